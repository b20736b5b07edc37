/* SPDX-License-Identifier: GPL-2.0 */
/* The counters of accounts, QPs and SRQs. */
#ifndef CQS_CONTROL_QUEUES_H
#define CQS_CONTROL_QUEUES_H

#include "control/table.h"
#include "watch/watch.h"

extern const struct cqs_table cqs_table_accounts, cqs_table_qps;

void cqs_encode_identity(struct cqs_writer *w, const struct cqs_identity *who);
void cqs_encode_connection(struct cqs_writer *w, const struct cqs_connection *connection);
void cqs_show_identity(struct seq_file *file, const struct cqs_identity *who);
void cqs_show_totals(struct seq_file *file, const struct cqs_totals *totals, char gap);

#endif
