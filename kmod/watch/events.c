// SPDX-License-Identifier: GPL-2.0
/*
 * Sees fatal asynchronous events on their way to the consumer, by wrapping its handlers.
 *
 * A handler that is NULL is left alone. Drivers test the pointer and then read it again to call it,
 * so putting a NULL back could crash them. That leaves out every CQ from ib_alloc_cq() and the pool.
 */
#include <linux/slab.h>
#include <linux/srcu.h>

#include "watch/qp.h"

typedef void event_fn(struct ib_event *event, void *context);

/* Lasts while followed QPs use the CQ, which keeps it from being destroyed. */
struct wrapped_cq {
	struct list_head node;
	struct ib_cq *cq;
	event_fn *handler;
	unsigned int users;
	struct rcu_head rcu;
};

/* Changed under the registry's lock, read under RCU. */
static LIST_HEAD(wrapped_cqs);

static struct wrapped_cq *find_cq(const struct ib_cq *cq)
{
	struct wrapped_cq *wrapped;

	list_for_each_entry_rcu(wrapped, &wrapped_cqs, node, lockdep_is_held(&cqs_registry_lock)) {
		if (wrapped->cq == cq)
			return wrapped;
	}
	return NULL;
}

/* Blames every QP on @device or on @cq. In an RCU section. */
static void blame_all(const struct cqs_device *device, const struct ib_cq *cq,
		      enum ib_event_type event)
{
	unsigned long serial;
	struct cqs_qp *qp;

	xa_for_each(&cqs_qps, serial, qp) {
		const struct cqs_device *its_device = READ_ONCE(qp->device);

		if (its_device && !qp->is_srq &&
		    (its_device == device || qp->send_cq == cq || qp->recv_cq == cq))
			cqs_trouble_event(qp, event);
	}
}

/* If the record has just gone, the consumer's handler is back in its place. */
static void cq_event(struct ib_event *event, void *context)
{
	int cookie = srcu_read_lock(&cqs_sleepers);
	struct wrapped_cq *wrapped;
	event_fn *handler;

	rcu_read_lock();
	wrapped = find_cq(event->element.cq);
	smp_rmb(); /* pairs with unwrap_cq() */
	handler = wrapped ? wrapped->handler : READ_ONCE(event->element.cq->event_handler);
	blame_all(NULL, event->element.cq, event->event);
	rcu_read_unlock();
	handler(event, context);
	srcu_read_unlock(&cqs_sleepers, cookie);
}

static void qp_event(struct ib_event *event, void *context)
{
	int cookie = srcu_read_lock(&cqs_sleepers);
	event_fn *handler;
	struct cqs_qp *qp;

	rcu_read_lock();
	qp = cqs_qp_find(event->element.qp);
	smp_rmb(); /* pairs with cqs_events_unwrap() */
	handler = qp ? qp->event_handler : READ_ONCE(event->element.qp->event_handler);
	if (qp && READ_ONCE(qp->device))
		cqs_trouble_event(qp, event->event);
	rcu_read_unlock();
	handler(event, context);
	srcu_read_unlock(&cqs_sleepers, cookie);
}

void cqs_events_device(struct ib_event_handler *handler, struct ib_event *event)
{
	if (event->event != IB_EVENT_DEVICE_FATAL)
		return;
	rcu_read_lock();
	blame_all(container_of(handler, struct cqs_device, event_handler), NULL, event->event);
	rcu_read_unlock();
}

static bool wrap_cq(struct ib_cq *cq)
{
	struct wrapped_cq *wrapped;

	if (!cq || !cq->event_handler || cq->shared)
		return false;
	wrapped = find_cq(cq);
	if (!wrapped) {
		wrapped = kzalloc(sizeof(*wrapped), GFP_KERNEL);
		if (!wrapped) {
			atomic64_inc(&cqs_missed);
			return false;
		}
		wrapped->cq = cq;
		wrapped->handler = cq->event_handler;
		list_add_rcu(&wrapped->node, &wrapped_cqs);
		smp_store_release(&cq->event_handler, cq_event); /* after the record */
	}
	wrapped->users++;
	return true;
}

static void unwrap_cq(struct ib_cq *cq)
{
	struct wrapped_cq *wrapped = find_cq(cq);

	if (--wrapped->users)
		return;
	WRITE_ONCE(cq->event_handler, wrapped->handler);
	smp_wmb(); /* pairs with cq_event() */
	list_del_rcu(&wrapped->node);
	kfree_rcu(wrapped, rcu);
}

void cqs_events_wrap(struct cqs_qp *qp)
{
	struct ib_qp *ib = qp->key;

	qp->wrapped = true;
	qp->send_cq_wrapped = wrap_cq(qp->send_cq);
	qp->recv_cq_wrapped = wrap_cq(qp->recv_cq);
	qp->event_handler = ib->event_handler;
	if (qp->event_handler)
		smp_store_release(&ib->event_handler, qp_event); /* after the record */
}

void cqs_events_unwrap(struct cqs_qp *qp)
{
	struct ib_qp *ib = qp->key;

	if (!qp->wrapped)
		return;
	qp->wrapped = false;
	if (qp->send_cq_wrapped)
		unwrap_cq(qp->send_cq);
	if (qp->recv_cq_wrapped)
		unwrap_cq(qp->recv_cq);
	if (ib->event_handler == qp_event)
		WRITE_ONCE(ib->event_handler, qp->event_handler);
	smp_wmb(); /* before the record can go; pairs with qp_event() */
}
