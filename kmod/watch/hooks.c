// SPDX-License-Identifier: GPL-2.0
/*
 * The functions that stand in for the driver's. None changes a request, a completion or a result.
 * Those of the data path run in an RCU section; any that may sleep holds cqs_sleepers instead.
 */
#include <linux/srcu.h>

#include "callchain/capture.h"
#include "watch/qp.h"

#if IS_ENABLED(CONFIG_PREEMPTION) && !IS_ENABLED(CONFIG_TASKS_RCU)
#error "Unhooking on a preemptible kernel needs CONFIG_TASKS_RCU, which CONFIG_KPROBES selects"
#endif

DEFINE_SRCU(cqs_sleepers);

static struct cqs_device *enter_sleeper(const struct ib_device *ib, int *cookie)
	__acquires(&cqs_sleepers)
{
	struct cqs_device *device;

	*cookie = srcu_read_lock(&cqs_sleepers);
	rcu_read_lock();
	device = cqs_device_of(ib);
	rcu_read_unlock();
	return device;
}

static int leave_sleeper(int cookie, int result) __releases(&cqs_sleepers)
{
	srcu_read_unlock(&cqs_sleepers, cookie);
	return result;
}

/* Calls the driver for what is not followed. On behalf of user space, it may sleep. */
#define pass_through(op, queue, wr, bad_wr)                                              \
	({                                                                               \
		typeof(queue) __queue = (queue);                                         \
		int __cookie;                                                            \
		struct cqs_device *__device = enter_sleeper(__queue->device, &__cookie); \
		int __err = __device->driver.op(__queue, wr, bad_wr);                    \
                                                                                         \
		leave_sleeper(__cookie, __err);                                          \
	})

/* In an RCU section. Returns the record of a followed queue and its device, or else NULL. */
static __always_inline struct cqs_qp *look_up(const void *queue, struct cqs_device **device)
{
	struct cqs_qp *qp = cqs_qp_find(queue);

	*device = qp ? smp_load_acquire(&qp->device) : NULL; /* as in cqs_qp_followed() */
	return likely(*device) ? qp : NULL;
}

/* After a post, only the refused requests may be read: the others can be reused already. */
static int hook_post_send(struct ib_qp *ib, const struct ib_send_wr *wr,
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
	cqs_ledger_post_send(&qp->send, &post, wr);
	err = device->driver.post_send(ib, wr, &refused);
	if (unlikely(refused))
		*bad_wr = refused;
	if (unlikely(err)) {
		for (wr = refused ?: wr; wr; wr = wr->next)
			cqs_ledger_refuse(&qp->send, &post, cqs_opcode_pack(wr->opcode));
	}
	if (post.has_unsignalled)
		cqs_ledger_settle(&qp->send, &post);
	rcu_read_unlock();
	return err;
}

static __always_inline void finish_recv(struct cqs_qp *qp, struct cqs_post *post, int err,
					const struct ib_recv_wr *wr,
					const struct ib_recv_wr *refused,
					const struct ib_recv_wr **bad_wr)
{
	if (unlikely(refused))
		*bad_wr = refused;
	if (unlikely(err)) {
		for (wr = refused ?: wr; wr; wr = wr->next)
			cqs_ledger_refuse(qp->receives, post, CQS_OP_RECV);
	}
}

static int hook_post_recv(struct ib_qp *ib, const struct ib_recv_wr *wr,
			  const struct ib_recv_wr **bad_wr)
{
	const struct ib_recv_wr *refused = NULL;
	struct cqs_device *device;
	struct cqs_post post = {};
	struct cqs_qp *qp;
	int err;

	rcu_read_lock();
	qp = look_up(ib, &device);
	if (!qp) {
		rcu_read_unlock();
		return pass_through(post_recv, ib, wr, bad_wr);
	}

	post.chain = cqs_capture_post(CQS_CALLER, qp->tag);
	cqs_ledger_post_recv(qp->receives, &post, wr);
	err = device->driver.post_recv(ib, wr, &refused);
	finish_recv(qp, &post, err, wr, refused, bad_wr);
	rcu_read_unlock();
	return err;
}

static int hook_post_srq_recv(struct ib_srq *ib, const struct ib_recv_wr *wr,
			      const struct ib_recv_wr **bad_wr)
{
	const struct ib_recv_wr *refused = NULL;
	struct cqs_device *device;
	struct cqs_post post = {};
	struct cqs_qp *srq;
	int err;

	rcu_read_lock();
	srq = look_up(ib, &device);
	if (!srq) {
		rcu_read_unlock();
		return pass_through(post_srq_recv, ib, wr, bad_wr);
	}

	post.chain = cqs_capture_post(CQS_CALLER, srq->tag);
	cqs_ledger_post_recv(srq->receives, &post, wr);
	err = device->driver.post_srq_recv(ib, wr, &refused);
	finish_recv(srq, &post, err, wr, refused, bad_wr);
	rcu_read_unlock();
	return err;
}

static int hook_poll_cq(struct ib_cq *cq, int max, struct ib_wc *wc)
{
	int nr;

	if (unlikely(cq->uobject))
		return pass_through(poll_cq, cq, max, wc);
	rcu_read_lock();
	nr = cqs_device_of(cq->device)->driver.poll_cq(cq, max, wc);
	if (nr > 0)
		cqs_completions_record(cq, wc, nr);
	rcu_read_unlock();
	return nr;
}

static int hook_create_qp(struct ib_qp *ib, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	int cookie;
	struct cqs_device *device = enter_sleeper(ib->device, &cookie);
	int err = device->driver.create_qp(ib, init, udata);

	atomic_inc(&device->churn);
	if (!err && cqs_is_followable(ib)) {
		struct cqs_facts facts = {
			.is_new = true,
			.all_signalled = init->sq_sig_type == IB_SIGNAL_ALL_WR,
			.max_send_wr = init->cap.max_send_wr,
			.max_recv_wr = ib->srq ? cqs_facts_srq_size(ib->srq) :
						 init->cap.max_recv_wr,
		};

		cqs_registry_forget(ib);
		cqs_registry_follow_qp(device, ib, &facts);
	}
	return leave_sleeper(cookie, err);
}

static int hook_destroy_qp(struct ib_qp *ib, struct ib_udata *udata)
{
	int cookie;
	struct cqs_device *device = enter_sleeper(ib->device, &cookie);
	int err = device->driver.destroy_qp(ib, udata);

	atomic_inc(&device->churn);
	if (!err && cqs_is_followable(ib))
		cqs_registry_bury_qp(ib);
	return leave_sleeper(cookie, err);
}

/* Every QP is modified before it is used, so this also catches one that adoption raced with. */
static int modify_followable(struct cqs_device *device, struct ib_qp *ib, struct ib_qp_attr *attr,
			     int mask, struct cqs_origin origin)
{
	enum ib_qp_state state = attr->qp_state;
	/* An orderly disconnection on iWARP begins with SQD. */
	bool closes = state == IB_QPS_ERR ||
		      (state == IB_QPS_SQD && rdma_protocol_iwarp(ib->device, ib->port ?: 1));
	struct cqs_facts facts;
	int err;

	/* First, since the flushes can be polled before the driver returns. */
	if (closes && cqs_trouble_is_untold(ib)) {
		cqs_facts_query(ib, &facts);
		cqs_trouble_closing(ib, facts.in_error, origin);
	}
	err = device->driver.modify_qp(ib, attr, mask, NULL);
	if (err || closes || state == IB_QPS_RTR)
		return err;
	if (state == IB_QPS_RESET)
		cqs_trouble_restart(ib);
	cqs_facts_query(ib, &facts);
	cqs_registry_follow_qp(device, ib, &facts);
	return 0;
}

static int hook_modify_qp(struct ib_qp *ib, struct ib_qp_attr *attr, int mask,
			  struct ib_udata *udata)
{
	int cookie;
	struct cqs_device *device = enter_sleeper(ib->device, &cookie);

	if (udata || !(mask & IB_QP_STATE) || !cqs_is_followable(ib))
		return leave_sleeper(cookie, device->driver.modify_qp(ib, attr, mask, udata));
	return leave_sleeper(cookie, modify_followable(device, ib, attr, mask, CQS_CALLER));
}

static int hook_create_srq(struct ib_srq *ib, struct ib_srq_init_attr *init, struct ib_udata *udata)
{
	int cookie;
	struct cqs_device *device = enter_sleeper(ib->device, &cookie);
	int err = device->driver.create_srq(ib, init, udata);

	if (!err && !udata && init->srq_type == IB_SRQT_BASIC) {
		cqs_registry_forget(ib);
		cqs_registry_follow_srq(device, ib, init->attr.max_wr);
	}
	return leave_sleeper(cookie, err);
}

static int hook_destroy_srq(struct ib_srq *ib, struct ib_udata *udata)
{
	int cookie;
	int err = enter_sleeper(ib->device, &cookie)->driver.destroy_srq(ib, udata);

	if (!err && !ib->uobject)
		cqs_registry_forget(ib);
	return leave_sleeper(cookie, err);
}

void cqs_hooks_install(struct cqs_device *device)
{
	struct ib_device_ops *ops = &device->ib->ops;

#define X(op) device->driver.op = ops->op;
	CQS_HOOKS(X)
#undef X
	smp_wmb(); /* a CPU that calls a hook finds the driver's function */
#define X(op) WRITE_ONCE(ops->op, ops->op ? hook_##op : NULL);
	CQS_HOOKS(X)
#undef X
}

/* Fails if another module has hooked on top, and so still calls us. Then cqs_hooks_wait(). */
bool cqs_hooks_remove(struct cqs_device *device)
{
	struct ib_device_ops *ops = &device->ib->ops;
	bool covered = false;

#define X(op) covered |= ops->op != hook_##op && ops->op != device->driver.op;
	CQS_HOOKS(X)
#undef X
	if (covered)
		return false;
#define X(op) WRITE_ONCE(ops->op, device->driver.op);
	CQS_HOOKS(X)
#undef X
	return true;
}

/* Waits until no task is in, or on its way into, a hook or an event wrapper that was removed. */
void cqs_hooks_wait(void)
{
	synchronize_rcu_tasks(); /* those that read the old pointer are inside */
	synchronize_rcu();
	synchronize_srcu(&cqs_sleepers);
	synchronize_rcu_tasks(); /* and have run their last instructions here */
}
