/* SPDX-License-Identifier: GPL-2.0 */
/* Who a QP is, for every table that lists QPs. */
#ifndef CQS_CONTROL_QP_INFO_H
#define CQS_CONTROL_QP_INFO_H

#include "control/table.h"
#include "watch/qp.h"

void cqs_encode_owner(struct cqs_writer *w, const char *device, const char *owner);

/* The info is left out for an SRQ. Its age is counted up to @now_ns. */
void cqs_encode_queue(struct cqs_writer *w, const struct cqs_identity *who,
		      const struct cqs_qp_info *info, u64 now_ns);
void cqs_encode_qp_info(struct cqs_writer *w, const struct cqs_qp_info *info, u64 now_ns);

void cqs_show_identity(struct seq_file *file, const struct cqs_identity *who);

/* A start for tables that tell the QPs' states. */
int cqs_refresh_states(struct cqs_cursor *cursor);

#endif
