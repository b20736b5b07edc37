/* SPDX-License-Identifier: GPL-2.0 */
/* Takes what is posted and what arrives to the tables of commands and regions. In an RCU section. */
#ifndef CQS_MESSAGES_H
#define CQS_MESSAGES_H

#include "watch/qp.h"

/* Before the driver sees @wr, which the ledger has entered as @post. */
void cqs_messages_post(struct cqs_qp *qp, const struct ib_send_wr *wr, struct cqs_post *post);

/* The driver has refused the last @nr requests of @post, which @wr lists unless it is NULL. */
void cqs_messages_refused(struct cqs_qp *qp, const struct ib_send_wr *wr, u32 nr,
			  const struct cqs_post *post);

/* @buffer is the receive's first entry, or NULL if its post was not seen. */
void cqs_messages_arrived(struct cqs_qp *qp, const struct ib_wc *wc, const struct cqs_sge *buffer,
			  u64 now_ns);

#endif
