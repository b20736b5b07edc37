// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for the driver's polls and arming, and takes completions to the ledgers that hold their
 * requests. Programs spin on an empty CQ, so such a poll is only counted.
 */
#include "preload/clock.h"
#include "preload/incident.h"
#include "preload/messages.h"
#include "preload/poll.h"
#include "preload/shared.h"

/* If a CQ has lain this long, a longer latency says nothing. */
#define UNPOLLED_NS (10 * NSEC_PER_MSEC)

static __cold noinline void record_failure(const struct cqs_cq *cq, const struct ibv_wc *wc)
{
	const struct cqs_context *context = cq->context;
	struct cqs_queue *queue = cqs_queue_numbered(context, wc->qp_num);
	struct cqs_shared_queue *shared = queue ? cqs_queue_followed(queue) : NULL;
	struct cqs_cause cause = { wc->status, wc->vendor_err, context->device->quirks };
	struct cqs_ledger *sends, *receives;

	if (wc->status != IBV_WC_WR_FLUSH_ERR && cqs_shared_is_open())
		atomic64_inc(&cqs_shared.header->errors_seen);
	if (!shared)
		return;
	/* Its opcode means nothing, so only the CQ and the wr_id tell which queue it was. */
	sends = cq->ib == queue->send_cq ? &shared->send : NULL;
	receives = cq->ib == queue->recv_cq ? queue->receives : NULL;
	if (!sends && !receives) {
		atomic64_inc(&cqs_shared.header->strays);
		return;
	}
	if (!cqs_ledger_fail(sends, receives, wc->wr_id, &cause))
		cqs_ledger_untracked(sends ?: receives, wc->status, 0);
	cqs_incident_completion(queue, shared, &cause);
}

static __always_inline bool is_receive(enum ibv_wc_opcode opcode)
{
	return opcode == IBV_WC_RECV || opcode == IBV_WC_RECV_RDMA_WITH_IMM;
}

static __always_inline void record_receive(struct cqs_queue *queue, const struct ibv_wc *wc,
					   u64 now_ns)
{
	struct cqs_sge buffer;

	if (unlikely(!cqs_ledger_receive(queue->receives, wc->wr_id, wc->byte_len, &buffer))) {
		cqs_ledger_untracked(queue->receives, IBV_WC_SUCCESS, wc->byte_len);
		buffer = (struct cqs_sge){};
	}
	/* An RDMA write with immediate data takes a receive, and puts nothing in it. */
	if (unlikely(READ_ONCE(queue->reads_messages)) && wc->opcode == IBV_WC_RECV)
		cqs_messages_arrived(queue, &(struct cqs_program_message){ buffer, wc->byte_len },
				     now_ns);
}

static __always_inline void record(const struct cqs_cq *cq, const struct ibv_wc *wc,
				   const struct cqs_timing *timing)
{
	struct cqs_shared_queue *shared;
	struct cqs_queue *queue;

	if (unlikely(wc->status != IBV_WC_SUCCESS))
		return record_failure(cq, wc);
	queue = cqs_queue_numbered(cq->context, wc->qp_num);
	shared = likely(queue) ? cqs_queue_followed(queue) : NULL;
	if (unlikely(!shared))
		return;
	if (is_receive(wc->opcode))
		record_receive(queue, wc, timing->now_ns);
	else if (unlikely(!cqs_ledger_complete(&shared->send, wc->wr_id, &shared->latency, timing)))
		cqs_ledger_untracked(&shared->send, IBV_WC_SUCCESS, 0);
}

/* A pause is a long time in which the program neither polled nor waited for an event. */
static __always_inline struct cqs_timing time_poll(struct cqs_shared_cq *cq)
{
	u64 now_ns = cqs_quick_clock_ns();

	if (unlikely((s64)(now_ns - cq->found_ns) > UNPOLLED_NS) &&
	    cq->nr_polls - cq->nr_polls_then <= 1 && !cq->armed_ns)
		cq->timed_from_ns = now_ns - UNPOLLED_NS;
	cq->found_ns = now_ns;
	cq->nr_polls_then = cq->nr_polls;
	return (struct cqs_timing){ now_ns, now_ns - cq->timed_from_ns };
}

static noinline int record_all(const struct cqs_cq *cq, const struct ibv_wc *wc, int nr)
{
	struct cqs_timing timing = time_poll(READ_ONCE(cq->shared));

	for (const struct ibv_wc *end = wc + nr; wc != end; wc++)
		record(cq, wc, &timing);
	return nr;
}

/* Programs that mind latency mostly find one, which needs neither a loop nor its registers. */
static noinline int record_one(const struct cqs_cq *cq, const struct ibv_wc *wc)
{
	struct cqs_timing timing = time_poll(READ_ONCE(cq->shared));

	record(cq, wc, &timing);
	return 1;
}

/* No followed QP uses this CQ, or there was no memory for its record. */
static __cold noinline int poll_without_record(struct ibv_cq *ib, int max, struct ibv_wc *wc)
{
	struct cqs_cq cq = { .context = cqs_context_find(ib->context),
			     .shared = &cq.unshared,
			     .ib = ib };
	int nr = cq.context->driver.poll_cq(ib, max, wc);

	return nr > 0 ? record_all(&cq, wc, nr) : nr;
}

static noinline int poll_by_map(struct ibv_cq *ib, int max, struct ibv_wc *wc)
{
	const struct cqs_cq *cq = cqs_cq_find(ib);
	int nr;

	if (!cq)
		return poll_without_record(ib, max, wc);
	READ_ONCE(cq->shared)->nr_polls++;
	nr = cq->context->driver.poll_cq(ib, max, wc);
	return nr > 0 ? record_all(cq, wc, nr) : nr;
}

/*
 * Threads that share a CQ may lose each other's counts, which only have to move. The arguments wait
 * on the stack, since registers would have to be saved and restored.
 */
int cqs_hook_poll_cq(struct ibv_cq *ib, int max, struct ibv_wc *wc)
{
	const struct cqs_quick_cqs *quick = &cqs_quick_cqs;
	size_t row = cqs_quick_cq_row(ib);
	struct {
		size_t row;
		struct ibv_wc *wc;
	} kept;
	int nr;

	if (unlikely(!cqs_quick_row_is(cqs_opaque(quick), row, ib)))
		return poll_by_map(ib, max, wc);
	kept.row = row;
	kept.wc = wc;
	asm("" : "+m"(kept.row), "+m"(kept.wc));
	++*quick->nr_polls[cqs_opaque(row)];
	nr = quick->poll_cq[cqs_opaque(row)](ib, max, wc);
	if (likely(nr <= 0))
		return nr;
	asm("" : "+m"(kept.row), "+m"(kept.wc));
	if (nr == 1)
		return record_one(cqs_quick_cqs.record[kept.row], kept.wc);
	return record_all(cqs_quick_cqs.record[kept.row], kept.wc, nr);
}

static __cold noinline void record_failed_current(const struct cqs_cq *cq, struct ibv_cq_ex *ib)
{
	/* These are ordinary outcomes of tag matching. */
	if (ib->status == IBV_WC_TM_ERR || ib->status == IBV_WC_TM_RNDV_INCOMPLETE)
		return;
	record_failure(cq, &(struct ibv_wc){ .wr_id = ib->wr_id,
					     .status = ib->status,
					     .vendor_err = ibv_wc_read_vendor_err(ib),
					     .qp_num = ibv_wc_read_qp_num(ib) });
}

/* In tag matching, only a message that meets no tag takes a receive. Tags are not followed. */
static __cold noinline bool takes_a_receive(struct ibv_cq_ex *ib, enum ibv_wc_opcode opcode)
{
	return opcode == IBV_WC_TM_NO_TAG ||
	       (opcode == IBV_WC_TM_RECV &&
		!(ibv_wc_read_wc_flags(ib) & (IBV_WC_TM_MATCH | IBV_WC_TM_DATA_VALID)));
}

/* Reads only what a completion of its kind has. */
static __always_inline void record_current(const struct cqs_cq *cq, struct ibv_cq_ex *ib,
					   const struct cqs_timing *timing)
{
	struct ibv_wc wc = { .status = IBV_WC_SUCCESS };

	if (unlikely(ib->status != IBV_WC_SUCCESS))
		return record_failed_current(cq, ib);
	wc.qp_num = ibv_wc_read_qp_num(ib);
	wc.opcode = ibv_wc_read_opcode(ib);
	if (wc.opcode >= IBV_WC_RECV && wc.opcode <= IBV_WC_TM_NO_TAG) {
		if (unlikely(!is_receive(wc.opcode))) {
			if (!takes_a_receive(ib, wc.opcode))
				return;
			wc.opcode = IBV_WC_RECV;
		}
		wc.byte_len = ibv_wc_read_byte_len(ib);
	}
	wc.wr_id = ib->wr_id;
	record(cq, &wc, timing);
}

static noinline int record_first(struct ibv_cq_ex *ib)
{
	const struct cqs_cq *cq = cqs_cq_find(ib);
	struct cqs_timing timing = time_poll(READ_ONCE(cq->shared));

	record_current(cq, ib, &timing);
	return 0;
}

static noinline int start_poll_by_map(struct ibv_cq_ex *ib, struct ibv_poll_cq_attr *attr)
{
	const struct cqs_cq *cq = cqs_cq_find(ib);

	READ_ONCE(cq->shared)->nr_polls++;
	return cq->start_poll(ib, attr) ?: record_first(ib);
}

int cqs_hook_start_poll(struct ibv_cq_ex *ib, struct ibv_poll_cq_attr *attr)
{
	const struct cqs_quick_cqs *quick = &cqs_quick_cqs;
	size_t row = cqs_quick_cq_row(ib);
	int err;

	if (unlikely(!cqs_quick_row_is(cqs_opaque(quick), row, ib)))
		return start_poll_by_map(ib, attr);
	++*quick->nr_polls[cqs_opaque(row)];
	err = quick->start_poll[cqs_opaque(row)](ib, attr);
	return likely(err) ? err : record_first(ib);
}

int cqs_hook_next_poll(struct ibv_cq_ex *ib)
{
	const struct cqs_cq *cq = cqs_cq_find(ib);
	int err = cq->next_poll(ib);
	u64 now_ns;

	if (err)
		return err;
	/* The program may have posted, or waited, since the last one. */
	now_ns = cqs_quick_clock_ns();
	record_current(cq, ib,
		       &(struct cqs_timing){ now_ns,
					     now_ns - READ_ONCE(cq->shared)->timed_from_ns });
	return 0;
}

/* One that waits only for solicited receives hears nothing of its sends. */
int cqs_hook_req_notify_cq(struct ibv_cq *ib, int solicited_only)
{
	const struct cqs_cq *cq = cqs_cq_find(ib);

	if (cq && !solicited_only)
		READ_ONCE(cq->shared)->armed_ns = cqs_quick_clock_ns();
	return cqs_context_find(ib->context)->driver.req_notify_cq(ib, solicited_only);
}
