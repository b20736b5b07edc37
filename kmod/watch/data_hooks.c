// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for the driver's posts, polls and arming. Nothing here changes a request, a completion
 * or a result. For a followed queue it all runs in an RCU section.
 */
#include <linux/sched/task_stack.h>

#include "callchain/capture.h"
#include "watch/completion.h"
#include "watch/cq.h"
#include "watch/data_hooks.h"
#include "watch/messages.h"
#include "watch/refusal.h"
#include "watch/transfers.h"

/* If a CQ that is polled on demand has lain this long, a longer latency says nothing. */
#define UNPOLLED_MS 10

static_assert((int)CQS_OP_RDMA_WRITE == IB_WR_RDMA_WRITE);
static_assert((int)CQS_OP_MASKED_ATOMIC_FETCH_AND_ADD == IB_WR_MASKED_ATOMIC_FETCH_AND_ADD);

/* Calls the driver for what is not followed. On behalf of user space, it may sleep. */
#define pass_through(op, queue, ...)                                                        \
	({                                                                                  \
		typeof(queue) __queue = (queue);                                            \
		int __cookie;                                                               \
		struct cqs_device *__device = cqs_device_enter(__queue->device, &__cookie); \
		int __result = __device->driver.op(__queue, __VA_ARGS__);                   \
                                                                                            \
		cqs_device_leave(__cookie);                                                 \
		__result;                                                                   \
	})

/* In an RCU section. Returns the record of a followed queue and its device, or else NULL. */
static __always_inline struct cqs_qp *look_up(const void *queue, struct cqs_device **device)
{
	struct cqs_qp *qp = cqs_qp_find(queue);

	*device = qp ? smp_load_acquire(&qp->device) : NULL; /* as in cqs_qp_followed() */
	return likely(*device) ? qp : NULL;
}

static __always_inline u8 pack_opcode(enum ib_wr_opcode opcode)
{
	if (likely((unsigned int)opcode < CQS_OP_REG_MR))
		return opcode;
	if (opcode == IB_WR_REG_MR)
		return CQS_OP_REG_MR;
	return opcode == IB_WR_REG_MR_INTEGRITY ? CQS_OP_REG_MR_INTEGRITY : CQS_OP_OTHER;
}

/* A drain posts one empty request to a QP in the error state, and waits for it on its own stack. */
static bool is_drain_marker(const struct cqs_qp *qp, bool is_alone, int num_sge, const void *cqe)
{
	return is_alone && !num_sge && cqs_qp_is_in_error(&qp->error) && object_is_on_stack(cqe);
}

/* Such a request has a completion only if it asks for one, even where the QP signals all. */
static bool is_done_at_post(const struct cqs_qp *qp, u8 opcode)
{
	return qp->quirks->registers_at_post &&
	       (opcode == CQS_OP_REG_MR || opcode == CQS_OP_LOCAL_INV || opcode == CQS_OP_OTHER);
}

static __always_inline void enter_sends(struct cqs_qp *qp, struct cqs_post *post,
					const struct ib_send_wr *wr, bool is_odd)
{
	struct cqs_ledger *ledger = &qp->send;
	u64 now_ns = cqs_clock_ns();
	unsigned long flags;

	post->now_ns = now_ns;
	cqs_lock(&ledger->lock, flags);
	cqs_ledger_begin(ledger, post);
	for (; wr; wr = wr->next) {
		bool is_signalled = wr->send_flags & IB_SEND_SIGNALED;
		u8 opcode = pack_opcode(wr->opcode);
		struct cqs_transfer transfer = cqs_transfer_of_send(wr, opcode);

		if (!is_odd || !is_done_at_post(qp, opcode))
			is_signalled |= ledger->all_signalled;
		if (cqs_opcode_is(opcode, CQS_OPS_CHANGING_KEYS))
			post->changes_keys = true;
		cqs_ledger_enter(ledger, post, now_ns, wr->wr_id, opcode, is_signalled, &transfer);
	}
	cqs_unlock(&ledger->lock, flags);
}

static void enter_marker(struct cqs_ledger *ledger, struct cqs_post *post, u64 wr_id, u8 opcode)
{
	unsigned long flags;

	cqs_lock(&ledger->lock, flags);
	cqs_ledger_begin(ledger, post);
	cqs_ledger_enter(ledger, post, cqs_clock_ns(), wr_id, opcode, true,
			 &(struct cqs_transfer){});
	cqs_unlock(&ledger->lock, flags);
	post->is_marker = true;
}

static noinline void enter_odd_sends(struct cqs_qp *qp, struct cqs_post *post,
				     const struct ib_send_wr *wr)
{
	if (wr && wr->opcode == IB_WR_RDMA_WRITE &&
	    is_drain_marker(qp, !wr->next, wr->num_sge, wr->wr_cqe))
		enter_marker(&qp->send, post, wr->wr_id, CQS_OP_DRAIN_SQ);
	else
		enter_sends(qp, post, wr, true);
}

/* Returns how many they are. */
static u32 refuse_all(struct cqs_qp *qp, struct cqs_post *post, const struct ib_send_wr *wr)
{
	u32 nr = 0;

	for (; wr; wr = wr->next, nr++) {
		u8 opcode = post->is_marker ? CQS_OP_DRAIN_SQ : pack_opcode(wr->opcode);
		struct cqs_transfer transfer = cqs_transfer_of_send(wr, opcode);

		cqs_ledger_refuse(&qp->send, post, opcode, cqs_posted_bytes(opcode, &transfer));
	}
	return nr;
}

/* After a post, only the refused requests may be read: the others can be reused already. */
static __cold noinline void withdraw_sends(struct cqs_device *device, struct cqs_qp *qp,
					   struct cqs_post *post, const struct ib_send_wr *wr,
					   int err)
{
	struct cqs_refused_post refused = { .err = err, .chain = post->chain };

	if (!wr)
		return;
	if (err == -ENOMEM && qp->quirks->bad_wr_is_head) {
		refused.opcode = cqs_ledger_refuse_some(&qp->send, post);
		cqs_messages_refused(qp, NULL, 1, post);
	} else {
		refused.opcode = post->is_marker ? CQS_OP_DRAIN_SQ : pack_opcode(wr->opcode);
		refused.num_sge = wr->num_sge;
		cqs_messages_refused(qp, wr, refuse_all(qp, post, wr), post);
	}
	cqs_refusal_post(device, qp, &refused);
}

int cqs_hook_post_send(struct ib_qp *ib, const struct ib_send_wr *wr,
		       const struct ib_send_wr **bad_wr)
{
	const struct ib_send_wr *refused = NULL;
	struct cqs_device *device;
	struct cqs_post post = {};
	struct cqs_qp *qp;
	int err;

	rcu_read_lock();
	qp = look_up(ib, &device);
	if (!qp) {
		rcu_read_unlock();
		return pass_through(post_send, ib, wr, bad_wr);
	}

	post.chain = cqs_capture_post(CQS_CALLER, qp->tag);
	if (unlikely(READ_ONCE(qp->has_odd_posts)))
		enter_odd_sends(qp, &post, wr);
	else
		enter_sends(qp, &post, wr, false);
	if (post.changes_keys || READ_ONCE(qp->work.commands))
		cqs_messages_post(qp, wr, &post);
	err = device->driver.post_send(ib, wr, &refused);
	if (unlikely(refused))
		*bad_wr = refused;
	if (unlikely(err))
		withdraw_sends(device, qp, &post, refused ?: wr, err);
	if (post.has_unsignalled)
		cqs_ledger_settle(&qp->send, post.first_number);
	rcu_read_unlock();
	return err;
}

static __always_inline void enter_receives(struct cqs_qp *qp, struct cqs_post *post,
					   const struct ib_recv_wr *wr)
{
	struct cqs_ledger *ledger = qp->receives;
	unsigned long flags;
	u64 now_ns;

	if (unlikely(READ_ONCE(qp->has_odd_posts)) && wr &&
	    is_drain_marker(qp, !wr->next, wr->num_sge, wr->wr_cqe))
		return enter_marker(ledger, post, wr->wr_id, CQS_OP_DRAIN_RQ);

	now_ns = cqs_clock_ns();
	cqs_lock(&ledger->lock, flags);
	cqs_ledger_begin(ledger, post);
	for (; wr; wr = wr->next) {
		struct cqs_transfer transfer = cqs_transfer_of_sges(wr->sg_list, wr->num_sge);

		cqs_ledger_enter(ledger, post, now_ns, wr->wr_id, CQS_OP_RECV, true, &transfer);
	}
	cqs_unlock(&ledger->lock, flags);
}

static __cold noinline void withdraw_receives(struct cqs_device *device, struct cqs_qp *qp,
					      struct cqs_post *post, const struct ib_recv_wr *wr,
					      int err)
{
	struct cqs_refused_post refused = {
		.err = err,
		.chain = post->chain,
		.num_sge = wr ? wr->num_sge : 0,
		.opcode = post->is_marker ? CQS_OP_DRAIN_RQ : CQS_OP_RECV,
	};

	for (; wr; wr = wr->next)
		cqs_ledger_refuse(qp->receives, post, refused.opcode, 0);
	cqs_refusal_post(device, qp, &refused);
}

/* The two verbs that post receives differ only in the type of their queue. */
#define DEFINE_RECEIVE_HOOK(op, type)                                                     \
	int cqs_hook_##op(struct type *ib, const struct ib_recv_wr *wr,                   \
			  const struct ib_recv_wr **bad_wr)                               \
	{                                                                                 \
		const struct ib_recv_wr *refused = NULL;                                  \
		struct cqs_device *device;                                                \
		struct cqs_post post = {};                                                \
		struct cqs_qp *qp;                                                        \
		int err;                                                                  \
                                                                                          \
		rcu_read_lock();                                                          \
		qp = look_up(ib, &device);                                                \
		if (qp) {                                                                 \
			post.chain = cqs_capture_post(CQS_CALLER, qp->tag);               \
			enter_receives(qp, &post, wr);                                    \
			err = device->driver.op(ib, wr, &refused);                        \
			if (unlikely(refused))                                            \
				*bad_wr = refused;                                        \
			if (unlikely(err))                                                \
				withdraw_receives(device, qp, &post, refused ?: wr, err); \
		}                                                                         \
		rcu_read_unlock();                                                        \
		return qp ? err : pass_through(op, ib, wr, bad_wr);                       \
	}

DEFINE_RECEIVE_HOOK(post_recv, ib_qp)
DEFINE_RECEIVE_HOOK(post_srq_recv, ib_srq)

/* No followed QP uses this CQ, or there was no memory for its record. In an RCU section. */
static noinline int poll_without_record(struct ib_cq *ib, int max, struct ib_wc *wc)
{
	int nr = cqs_device_of(ib->device)->driver.poll_cq(ib, max, wc);
	struct cqs_timing timing = { nr > 0 ? cqs_clock_ns() : 0, U64_MAX };

	for (int i = 0; i < nr; i++)
		cqs_completion_record(ib, &wc[i], &timing);
	return nr;
}

static __always_inline int poll_with_record(struct cqs_cq *cq, struct ib_cq *ib, int max,
					    struct ib_wc *wc)
{
	u64 now = get_jiffies_64(), polled = READ_ONCE(cq->polled);
	struct cqs_timing timing = { .limit_ns = U64_MAX };
	/* Only the core polls into this array, and it then calls the handlers. */
	bool runs_handlers = wc == ib->wc;
	int nr;

	if (unlikely(now != polled)) {
		if (runs_handlers)
			cqs_cq_time_batch(cq);
		if (cq->context == CQS_POLL_DIRECT && now - polled > msecs_to_jiffies(UNPOLLED_MS))
			WRITE_ONCE(cq->unpolled_until_ns, cqs_clock_ns());
		WRITE_ONCE(cq->polled, now);
	}
	nr = cq->poll_cq(ib, max, wc);
	if (nr <= 0) {
		if (runs_handlers)
			cq->nr_in_batch = 0;
		return nr;
	}
	timing.now_ns = cqs_clock_ns();
	if (runs_handlers)
		cqs_cq_begin_batch(cq, wc, nr, timing.now_ns);
	else if (cq->context == CQS_POLL_DIRECT)
		timing.limit_ns = timing.now_ns - READ_ONCE(cq->unpolled_until_ns) +
				  UNPOLLED_MS * NSEC_PER_MSEC;
	for (int i = 0; i < nr; i++)
		cqs_completion_record(ib, &wc[i], &timing);
	return nr;
}

int cqs_hook_poll_cq(struct ib_cq *ib, int max, struct ib_wc *wc)
{
	struct cqs_cq *cq;
	int nr;

	if (unlikely(ib->uobject))
		return pass_through(poll_cq, ib, max, wc);
	rcu_read_lock();
	cq = cqs_cq_find(ib);
	nr = likely(cq) ? poll_with_record(cq, ib, max, wc) : poll_without_record(ib, max, wc);
	rcu_read_unlock();
	return nr;
}

int cqs_hook_req_notify_cq(struct ib_cq *ib, enum ib_cq_notify_flags flags)
{
	struct cqs_cq *cq;
	int result;

	rcu_read_lock();
	cq = cqs_cq_find(ib);
	if (!cq) {
		rcu_read_unlock();
		return pass_through(req_notify_cq, ib, flags);
	}
	cqs_cq_arm(cq);
	result = cq->req_notify_cq(ib, flags);
	rcu_read_unlock();
	return result;
}
