// SPDX-License-Identifier: GPL-2.0
/* Takes a polled completion to the ledger that holds its request. */
#include "watch/qp.h"

/*
 * A CQ can still hold completions of a destroyed QP, and a new QP can have its address. If all of
 * this QP's requests are known, one that is not must be the old QP's. Not so in the error state,
 * where some drivers post the requests of a drain behind the hooks' back.
 */
static bool is_stray(const struct cqs_qp *qp, const struct cqs_ledger *ledger)
{
	return READ_ONCE(ledger->whole) && !READ_ONCE(qp->trouble.in_error);
}

static __cold noinline void record_error(struct cqs_qp *qp, const struct ib_cq *cq,
					 const struct ib_wc *wc)
{
	/* wc->opcode means nothing here: only the CQ and the wr_id tell which queue it was. */
	struct cqs_ledger *first = cq == qp->send_cq ? &qp->send : qp->receives;
	struct cqs_ledger *second = cq == qp->recv_cq ? qp->receives : &qp->send;
	struct cqs_request request;

	if (cqs_ledger_fail(first, wc, &request) ||
	    (second != first && cqs_ledger_fail(second, wc, &request))) {
		cqs_trouble_completion(qp, wc, &request);
	} else if (is_stray(qp, first) && is_stray(qp, second)) {
		atomic64_inc(&cqs_strays);
	} else {
		cqs_ledger_untracked(first, wc);
		cqs_trouble_completion(qp, wc, NULL);
	}
}

static void record(struct cqs_qp *qp, const struct ib_cq *cq, const struct ib_wc *wc, u64 now)
{
	struct cqs_ledger *ledger;

	if (unlikely(cq != qp->send_cq && cq != qp->recv_cq))
		return atomic64_inc(&cqs_strays);
	if (unlikely(wc->status != IB_WC_SUCCESS))
		return record_error(qp, cq, wc);

	ledger = wc->opcode & IB_WC_RECV ? qp->receives : &qp->send;
	if (likely(cqs_ledger_complete(ledger, wc, now)))
		return;
	if (is_stray(qp, ledger))
		atomic64_inc(&cqs_strays);
	else
		cqs_ledger_untracked(ledger, wc);
}

/* In an RCU section. */
void cqs_completions_record(const struct ib_cq *cq, const struct ib_wc *wc, int nr)
{
	u64 now = ktime_get_mono_fast_ns();

	for (; nr--; wc++) {
		struct cqs_qp *qp = cqs_qp_followed(wc->qp);

		if (qp)
			record(qp, cq, wc, now);
	}
}
