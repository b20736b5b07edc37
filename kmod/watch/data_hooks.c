// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for the driver's posts, polls and arming. Nothing here changes a request, a completion
 * or a result. For a followed queue it all runs in an RCU section.
 */
#include <linux/sched/task_stack.h>

#include "callchain/capture.h"
#include "compat.h"
#include "watch/clock.h"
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

/* Only with PREEMPT_RT can a hook be preempted. */
static __always_inline u32 capture_post(struct cqs_origin origin, const struct cqs_qp *qp)
{
	u32 chain;

	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		preempt_disable();
	chain = cqs_capture_post(origin, qp->tag);
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		preempt_enable();
	return chain;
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

/* Enters all from @wr on. Returns whether there is a Send among them. */
static noinline bool enter_any_sends(struct cqs_qp *qp, struct cqs_post *post,
				     const struct ib_send_wr *wr)
{
	bool has_send = false;

	for (; wr; wr = wr->next) {
		u8 opcode = pack_opcode(wr->opcode);
		struct cqs_transfer transfer = cqs_transfer_of_send(wr, opcode);
		bool is_signalled = wr->send_flags & IB_SEND_SIGNALED ||
				    (qp->send.all_signalled && !is_done_at_post(qp, opcode));

		cqs_ledger_enter(&qp->send, post, post->now_ns, wr->wr_id, opcode, is_signalled,
				 &transfer);
		if (cqs_opcode_is(opcode, CQS_OPS_CHANGING_KEYS))
			cqs_messages_change_key(qp, wr, post);
		has_send |= cqs_opcode_is(opcode, CQS_OPS_SENDING);
	}
	return has_send;
}

static __always_inline void commit_send(struct cqs_qp *qp, struct cqs_post *post,
					const struct ib_send_wr *wr, struct cqs_request *request,
					u8 opcode)
{
	request->wr_id = wr->wr_id;
	cqs_ledger_commit(&qp->send, post, request, opcode,
			  wr->send_flags & IB_SEND_SIGNALED || qp->send.all_signalled);
}

static __always_inline void enter_one_sge(struct cqs_qp *qp, struct cqs_post *post,
					  const struct ib_send_wr *wr, u8 opcode)
{
	struct cqs_request *request = cqs_ledger_reserve(&qp->send, post, post->now_ns);

	if (cqs_opcode_is(opcode, CQS_OPS_RDMA))
		cqs_transfer_set_one(&request->transfer, wr->sg_list, rdma_wr(wr)->rkey,
				     cqs_place(rdma_wr(wr)->remote_addr));
	else
		cqs_transfer_set_one(&request->transfer, wr->sg_list,
				     opcode == CQS_OP_SEND_WITH_INV ? wr->ex.invalidate_rkey : 0,
				     0);
	commit_send(qp, post, wr, request, opcode);
}

static __always_inline void enter_registration(struct cqs_qp *qp, struct cqs_post *post,
					       const struct ib_send_wr *wr)
{
	struct cqs_transfer transfer = cqs_transfer_of_registration(reg_wr(wr));
	struct cqs_request *request = cqs_ledger_reserve(&qp->send, post, post->now_ns);

	request->transfer = transfer;
	commit_send(qp, post, wr, request, CQS_OP_REG_MR);
	cqs_messages_register(qp, reg_wr(wr), post);
}

/*
 * What storage protocols post for each I/O is entered inline, with a constant opcode: registrations
 * and writes, and at the end a Send. Returns true if that Send is now at *@next. Else *@next is the
 * first request that is left, if any.
 */
static __always_inline bool enter_plain_sends(struct cqs_qp *qp, struct cqs_post *post,
					      const struct ib_send_wr **next)
{
	for (const struct ib_send_wr *wr = *next; wr; *next = wr = wr->next) {
		if (unlikely(!cqs_ledger_has_room(&qp->send)))
			break;
		if (wr->opcode == IB_WR_REG_MR && likely(reg_wr(wr)->mr)) {
			enter_registration(qp, post, wr);
		} else if (unlikely(!cqs_is_one_sge(wr->sg_list, wr->num_sge) ||
				    wr->send_flags & IB_SEND_INLINE)) {
			break;
		} else if (wr->opcode == IB_WR_RDMA_WRITE) {
			enter_one_sge(qp, post, wr, CQS_OP_RDMA_WRITE);
		} else {
			if (unlikely(wr->next))
				break;
			if (wr->opcode == IB_WR_SEND)
				enter_one_sge(qp, post, wr, CQS_OP_SEND);
			else if (likely(wr->opcode == IB_WR_SEND_WITH_INV))
				enter_one_sge(qp, post, wr, CQS_OP_SEND_WITH_INV);
			else
				break;
			return true;
		}
	}
	return false;
}

static __always_inline void end_sends(struct cqs_qp *qp, struct cqs_post *post)
{
	post->end_number = qp->send.next_number;
	cqs_unlock_bare(&qp->send.lock);
}

/* Headers are read after the ledger is unlocked, since an IOMMU may take locks of its own. */
static __always_inline void enter_sends(struct cqs_qp *qp, struct cqs_post *post,
					const struct ib_send_wr *wr, bool is_odd)
{
	unsigned long flags;

	cqs_irqs_save(flags);
	post->now_ns = cqs_quick_clock_ns();
	cqs_lock_bare(&qp->send.lock);
	cqs_ledger_begin(&qp->send, post);
	if (!is_odd && likely(enter_plain_sends(qp, post, &wr))) {
		end_sends(qp, post);
		cqs_messages_send_last(qp, wr, post);
	} else {
		u64 number = qp->send.next_number;
		bool has_send = wr && enter_any_sends(qp, post, wr);

		end_sends(qp, post);
		if (has_send)
			cqs_messages_send_all(qp, wr, number, post);
	}
	cqs_irqs_restore(flags);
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

static __always_inline int post_sends(struct cqs_device *device, struct cqs_qp *qp, u32 chain,
				      const struct ib_send_wr *wr, const struct ib_send_wr **bad_wr,
				      bool is_odd)
{
	const struct ib_send_wr *refused = NULL;
	struct cqs_post post = { .chain = chain };
	int err;

	if (is_odd && wr && wr->opcode == IB_WR_RDMA_WRITE &&
	    is_drain_marker(qp, !wr->next, wr->num_sge, wr->wr_cqe))
		enter_marker(&qp->send, &post, wr->wr_id, CQS_OP_DRAIN_SQ);
	else
		enter_sends(qp, &post, wr, is_odd);
	err = device->driver.post_send(qp->key, wr, &refused);
	if (unlikely(refused))
		*bad_wr = refused;
	if (unlikely(err))
		withdraw_sends(device, qp, &post, refused ?: wr, err);
	if (post.has_unsignalled)
		cqs_ledger_settle(&qp->send, post.first_number);
	return err;
}

static noinline int post_odd_sends(struct cqs_device *device, struct cqs_qp *qp, u32 chain,
				   const struct ib_send_wr *wr, const struct ib_send_wr **bad_wr)
{
	return post_sends(device, qp, chain, wr, bad_wr, true);
}

/* The hooks have no array on their stacks, and a canary would cost each post 6 instructions. */
__no_stack_protector int cqs_hook_post_send(struct ib_qp *ib, const struct ib_send_wr *wr,
					    const struct ib_send_wr **bad_wr)
{
	struct cqs_device *device;
	struct cqs_qp *qp;
	u32 chain;
	int err;

	cqs_data_hook_enter();
	qp = look_up(ib, &device);
	if (unlikely(!qp)) {
		cqs_data_hook_leave();
		return pass_through(post_send, ib, wr, bad_wr);
	}
	chain = capture_post(CQS_CALLER, qp);
	if (unlikely(READ_ONCE(qp->has_odd_posts)))
		err = post_odd_sends(device, qp, chain, wr, bad_wr);
	else
		err = post_sends(device, qp, chain, wr, bad_wr, false);
	cqs_data_hook_leave();
	return err;
}

static void enter_receives(struct cqs_ledger *ledger, struct cqs_post *post,
			   const struct ib_recv_wr *wr)
{
	unsigned long flags;
	u64 now_ns;

	cqs_irqs_save(flags);
	now_ns = cqs_quick_clock_ns();
	cqs_lock_bare(&ledger->lock);
	cqs_ledger_begin(ledger, post);
	for (; wr; wr = wr->next) {
		struct cqs_transfer transfer = cqs_transfer_of_sges(wr->sg_list, wr->num_sge);

		cqs_ledger_enter(ledger, post, now_ns, wr->wr_id, CQS_OP_RECV, true, &transfer);
	}
	cqs_unlock_bare(&ledger->lock);
	cqs_irqs_restore(flags);
}

/* For a receive that comes alone and has one entry. Returns false if there is no room. */
static __always_inline bool enter_plain_receive(struct cqs_ledger *ledger, struct cqs_post *post,
						const struct ib_recv_wr *wr)
{
	unsigned long flags;
	u64 now_ns;

	cqs_irqs_save(flags);
	now_ns = cqs_quick_clock_ns();
	cqs_lock_bare(&ledger->lock);
	if (likely(cqs_ledger_has_room(ledger))) {
		struct cqs_request *request;

		post->first_number = ledger->next_number; /* no receive is unsignalled */
		request = cqs_ledger_reserve(ledger, post, now_ns);
		request->wr_id = wr->wr_id;
		cqs_transfer_set_one(&request->transfer, wr->sg_list, 0, 0);
		cqs_ledger_commit(ledger, post, request, CQS_OP_RECV, true);
		cqs_unlock_bare(&ledger->lock);
		cqs_irqs_restore(flags);
		return true;
	}
	cqs_unlock_bare(&ledger->lock);
	cqs_irqs_restore(flags);
	return false;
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

static __always_inline int pass_receives(struct cqs_device *device, struct cqs_qp *qp,
					 struct cqs_post post, const struct ib_recv_wr *wr,
					 const struct ib_recv_wr **bad_wr, bool is_srq)
{
	const struct ib_recv_wr *refused = NULL;
	int err = is_srq ? device->driver.post_srq_recv(qp->key, wr, &refused) :
			   device->driver.post_recv(qp->key, wr, &refused);

	if (unlikely(refused))
		*bad_wr = refused;
	if (unlikely(err)) {
		struct cqs_post copy = post; /* so that the original stays in registers */

		withdraw_receives(device, qp, &copy, refused ?: wr, err);
	}
	return err;
}

static noinline int post_any_receives(struct cqs_device *device, struct cqs_qp *qp, u32 chain,
				      const struct ib_recv_wr *wr, const struct ib_recv_wr **bad_wr)
{
	struct cqs_post post = { .chain = chain };

	if (wr && is_drain_marker(qp, !wr->next, wr->num_sge, wr->wr_cqe))
		enter_marker(qp->receives, &post, wr->wr_id, CQS_OP_DRAIN_RQ);
	else
		enter_receives(qp->receives, &post, wr);
	return pass_receives(device, qp, post, wr, bad_wr, qp->is_srq);
}

static __always_inline int post_receives(struct cqs_device *device, struct cqs_qp *qp, u32 chain,
					 const struct ib_recv_wr *wr,
					 const struct ib_recv_wr **bad_wr, bool is_srq)
{
	struct cqs_post post = { .chain = chain };

	if (likely(wr && !wr->next && cqs_is_one_sge(wr->sg_list, wr->num_sge) &&
		   enter_plain_receive(qp->receives, &post, wr)))
		return pass_receives(device, qp, post, wr, bad_wr, is_srq);
	return post_any_receives(device, qp, chain, wr, bad_wr);
}

/* The two verbs that post receives differ only in the type of their queue. */
#define DEFINE_RECEIVE_HOOK(op, type, is_srq)                                                \
	__no_stack_protector int cqs_hook_##op(struct type *ib, const struct ib_recv_wr *wr, \
					       const struct ib_recv_wr **bad_wr)             \
	{                                                                                    \
		struct cqs_device *device;                                                   \
		struct cqs_qp *qp;                                                           \
		u32 chain;                                                                   \
		int err;                                                                     \
                                                                                             \
		cqs_data_hook_enter();                                                       \
		qp = look_up(ib, &device);                                                   \
		if (unlikely(!qp)) {                                                         \
			cqs_data_hook_leave();                                               \
			return pass_through(op, ib, wr, bad_wr);                             \
		}                                                                            \
		chain = capture_post(CQS_CALLER, qp);                                        \
		err = post_receives(device, qp, chain, wr, bad_wr, is_srq);                  \
		cqs_data_hook_leave();                                                       \
		return err;                                                                  \
	}

DEFINE_RECEIVE_HOOK(post_recv, ib_qp, false)
DEFINE_RECEIVE_HOOK(post_srq_recv, ib_srq, true)

/* No followed QP uses this CQ, or there was no memory for its record. In an RCU section. */
static noinline int poll_without_record(struct ib_cq *ib, int max, struct ib_wc *wc)
{
	int nr = cqs_device_of(ib->device)->driver.poll_cq(ib, max, wc);

	if (nr > 0)
		cqs_completions_record(ib, wc, nr, 0);
	return nr;
}

static __always_inline int poll_with_record(struct cqs_cq *cq, struct ib_cq *ib, int max,
					    struct ib_wc *wc)
{
	u64 now = get_jiffies_64(), polled = READ_ONCE(cq->polled);
	/* Only the core polls into this array, and it then calls the handlers. */
	bool runs_handlers = wc == ib->wc;
	u64 timed_from_ns = 0, now_ns;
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
	if (!runs_handlers && cq->context == CQS_POLL_DIRECT)
		timed_from_ns = READ_ONCE(cq->unpolled_until_ns) - UNPOLLED_MS * NSEC_PER_MSEC;
	now_ns = cqs_completions_record(ib, wc, nr, timed_from_ns);
	if (runs_handlers)
		cqs_cq_begin_batch(cq, wc, nr, now_ns);
	return nr;
}

int cqs_hook_poll_cq(struct ib_cq *ib, int max, struct ib_wc *wc)
{
	struct cqs_cq *cq;
	int nr;

	if (unlikely(ib->uobject))
		return pass_through(poll_cq, ib, max, wc);
	cqs_data_hook_enter();
	cq = cqs_cq_find(ib);
	nr = likely(cq) ? poll_with_record(cq, ib, max, wc) : poll_without_record(ib, max, wc);
	cqs_data_hook_leave();
	return nr;
}

int cqs_hook_req_notify_cq(struct ib_cq *ib, enum ib_cq_notify_flags flags)
{
	struct cqs_cq *cq;
	int result;

	cqs_data_hook_enter();
	cq = cqs_cq_find(ib);
	if (!cq) {
		cqs_data_hook_leave();
		return pass_through(req_notify_cq, ib, flags);
	}
	cqs_cq_arm(cq);
	result = cq->req_notify_cq(ib, flags);
	cqs_data_hook_leave();
	return result;
}
