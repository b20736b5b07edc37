// SPDX-License-Identifier: GPL-2.0
#include "watch/clock.h"
#include "watch/completion.h"
#include "watch/incident.h"
#include "watch/messages.h"

#define SAME_STATUS(name) static_assert((int)CQS_WC_##name == IB_WC_##name)
SAME_STATUS(SUCCESS);
SAME_STATUS(LOC_LEN_ERR);
SAME_STATUS(WR_FLUSH_ERR);
SAME_STATUS(MW_BIND_ERR);
SAME_STATUS(BAD_RESP_ERR);
SAME_STATUS(REM_INV_REQ_ERR);
SAME_STATUS(REM_ACCESS_ERR);
SAME_STATUS(REM_OP_ERR);
SAME_STATUS(RETRY_EXC_ERR);
SAME_STATUS(RNR_RETRY_EXC_ERR);
SAME_STATUS(RESP_TIMEOUT_ERR);
SAME_STATUS(GENERAL_ERR);

/*
 * A CQ can still hold completions of a destroyed QP, and a new QP can have its address. If all of
 * this QP's requests are known, one that is not must be the old QP's. Not so in the error state,
 * where some drivers post the requests of a drain behind the hooks' back. @ledger may be NULL.
 */
static bool is_stray(const struct cqs_qp *qp, const struct cqs_ledger *ledger)
{
	return !ledger || (READ_ONCE(ledger->whole) && !cqs_qp_is_in_error(&qp->error));
}

/* For a success whose request is not in @ledger. */
static __cold noinline void record_unknown(const struct cqs_qp *qp, struct cqs_ledger *ledger,
					   u32 bytes_received)
{
	if (is_stray(qp, ledger))
		atomic64_inc(&cqs_strays);
	else
		cqs_ledger_untracked(ledger, IB_WC_SUCCESS, bytes_received);
}

static u32 quirks_for_cause(const struct cqs_quirks *quirks)
{
	return (quirks->error_blames_oldest ? CQS_BLAMES_OLDEST : 0) |
	       (quirks->registers_at_post ? CQS_REGISTERS_AT_POST : 0) |
	       (quirks->remote_errors_on_receives ? CQS_REFUSES_RECEIVES : 0);
}

/* An error whose request was not seen is of the queue that has such requests, if only one does. */
static struct cqs_ledger *ledger_of_unseen(struct cqs_ledger *sends, struct cqs_ledger *receives)
{
	if (!sends || (receives && READ_ONCE(sends->whole) && !READ_ONCE(receives->whole)))
		return receives;
	return sends;
}

/* For an error, a flush, or a completion on a CQ that is not this QP's. */
static __cold noinline void record_odd(struct cqs_qp *qp, const struct ib_cq *cq,
				       const struct ib_wc *wc)
{
	/* wc->opcode means nothing here: only the CQ and the wr_id tell which queue it was. */
	struct cqs_ledger *sends = cq == qp->send_cq ? &qp->send : NULL;
	struct cqs_ledger *receives = cq == qp->recv_cq ? qp->receives : NULL;
	struct cqs_cause cause = {
		.status = wc->status,
		.vendor_err = wc->vendor_err,
		.quirks = quirks_for_cause(qp->quirks),
	};

	if (!cqs_ledger_fail(sends, receives, wc->wr_id, &cause)) {
		if (is_stray(qp, sends) && is_stray(qp, receives))
			return atomic64_inc(&cqs_strays);
		if (sends && wc->status == IB_WC_WR_FLUSH_ERR) {
			cqs_ledger_untracked(sends, wc->status, 0);
			cqs_ledger_drained(sends);
		} else {
			cqs_ledger_untracked(ledger_of_unseen(sends, receives), wc->status, 0);
		}
	}
	cqs_incident_completion(
		qp, &cause, wc->status != IB_WC_GENERAL_ERR || !qp->quirks->survives_general_err);
}

static __cold noinline void record_unknown_receive(struct cqs_qp *qp, const struct ib_wc *wc,
						   u64 now_ns)
{
	record_unknown(qp, qp->receives, wc->byte_len);
	cqs_messages_arrived(qp, wc, NULL, now_ns);
}

static __always_inline void record_receive(struct cqs_qp *qp, const struct ib_wc *wc, u64 now_ns)
{
	struct cqs_sge buffer;

	if (likely(cqs_ledger_receive(qp->receives, wc->wr_id, wc->byte_len, &buffer)))
		cqs_messages_arrived(qp, wc, &buffer, now_ns);
	else
		record_unknown_receive(qp, wc, now_ns);
}

static __always_inline void record_success(struct cqs_qp *qp, const struct ib_wc *wc,
					   const struct cqs_timing *timing)
{
	if (wc->opcode & IB_WC_RECV)
		record_receive(qp, wc, timing->now_ns);
	else if (unlikely(!cqs_ledger_complete(&qp->send, wc->wr_id, &qp->latency, timing)))
		record_unknown(qp, &qp->send, 0);
}

u64 cqs_completions_record(const struct ib_cq *cq, const struct ib_wc *wc, int nr,
			   u64 timed_from_ns)
{
	const struct ib_wc *end = wc + nr;
	struct cqs_timing timing;
	unsigned long flags;

	cqs_irqs_save(flags);
	timing.now_ns = cqs_quick_clock_ns();
	timing.limit_ns = timing.now_ns - timed_from_ns;
	do {
		struct cqs_qp *qp = cqs_qp_followed(wc->qp);

		if (!qp) {
			wc++;
		} else if (unlikely(wc->status != IB_WC_SUCCESS ||
				    (cq != qp->send_cq && cq != qp->recv_cq))) {
			cqs_irqs_restore(flags);
			record_odd(qp, cq, wc++);
			cqs_irqs_save(flags);
		} else {
			do {
				record_success(qp, wc++, &timing);
			} while (wc != end && wc->qp == qp->key && wc->status == IB_WC_SUCCESS);
		}
	} while (wc != end);
	cqs_irqs_restore(flags);
	return timing.now_ns;
}
