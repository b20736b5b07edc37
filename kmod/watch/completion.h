/* SPDX-License-Identifier: GPL-2.0 */
/* Takes a polled completion to the ledger that holds its request. In an RCU section. */
#ifndef CQS_COMPLETION_H
#define CQS_COMPLETION_H

#include "watch/messages.h"

void cqs_completion_odd(struct cqs_qp *qp, const struct ib_cq *cq, const struct ib_wc *wc);
void cqs_completion_unknown(const struct cqs_qp *qp, struct cqs_ledger *ledger, u32 bytes_received);

static __always_inline void cqs_completion_receive(struct cqs_qp *qp, const struct ib_wc *wc,
						   u64 now_ns)
{
	struct cqs_sge buffer;
	bool is_known = cqs_ledger_receive(qp->receives, wc->wr_id, wc->byte_len, &buffer);

	if (unlikely(!is_known))
		cqs_completion_unknown(qp, qp->receives, wc->byte_len);
	if (wc->wc_flags & IB_WC_WITH_INVALIDATE || READ_ONCE(qp->work.commands))
		cqs_messages_arrived(qp, wc, is_known ? &buffer : NULL, now_ns);
}

static __always_inline void cqs_completion_record(const struct ib_cq *cq, const struct ib_wc *wc,
						  const struct cqs_timing *timing)
{
	struct cqs_qp *qp = cqs_qp_followed(wc->qp);

	if (!qp)
		return;
	if (unlikely(wc->status != IB_WC_SUCCESS || (cq != qp->send_cq && cq != qp->recv_cq)))
		return cqs_completion_odd(qp, cq, wc);
	if (wc->opcode & IB_WC_RECV)
		cqs_completion_receive(qp, wc, timing->now_ns);
	else if (unlikely(!cqs_ledger_complete(&qp->send, wc->wr_id, &qp->latency, timing)))
		cqs_completion_unknown(qp, &qp->send, 0);
}

#endif
