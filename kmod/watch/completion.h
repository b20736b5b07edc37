/* SPDX-License-Identifier: GPL-2.0 */
/* Takes a polled completion to the ledger that holds its request. In an RCU section. */
#ifndef CQS_COMPLETION_H
#define CQS_COMPLETION_H

#include "watch/qp.h"

void cqs_completion_odd(struct cqs_qp *qp, const struct ib_cq *cq, const struct ib_wc *wc);
void cqs_completion_unknown(const struct cqs_qp *qp, struct cqs_ledger *ledger);

static __always_inline void cqs_completion_record(const struct ib_cq *cq, const struct ib_wc *wc,
						  const struct cqs_timing *timing)
{
	struct cqs_qp *qp = cqs_qp_followed(wc->qp);
	struct cqs_histogram *latency = NULL;
	struct cqs_ledger *ledger;

	if (!qp)
		return;
	if (unlikely(wc->status != IB_WC_SUCCESS || (cq != qp->send_cq && cq != qp->recv_cq)))
		return cqs_completion_odd(qp, cq, wc);
	if (wc->opcode & IB_WC_RECV) {
		ledger = qp->receives;
	} else {
		ledger = &qp->send;
		latency = &qp->latency;
	}
	if (unlikely(!cqs_ledger_complete(ledger, wc->wr_id, latency, timing)))
		cqs_completion_unknown(qp, ledger);
}

#endif
