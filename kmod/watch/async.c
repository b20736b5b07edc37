// SPDX-License-Identifier: GPL-2.0
/*
 * Sees asynchronous events on their way to the consumer, by wrapping its handlers. A wrapper that
 * finds no record calls the consumer's handler, which is then back in its place.
 *
 * A handler that is NULL is left alone. Drivers test the pointer and then read it again to call it,
 * so putting a NULL back could crash them. That leaves out every CQ from ib_alloc_cq() and the pool.
 */
#include "lib/status.h"
#include "events/events.h"
#include "watch/async.h"
#include "watch/incident.h"

typedef void event_fn(struct ib_event *event, void *context);

static bool is_fatal(enum ib_event_type type)
{
	return type == IB_EVENT_QP_FATAL || type == IB_EVENT_QP_REQ_ERR ||
	       type == IB_EVENT_QP_ACCESS_ERR;
}

/* @head may be NULL. */
static noinline void log_event(const struct ib_event *async, struct cqs_qp_head *head)
{
	struct cqs_event event = { .type = CQS_EVENT_ASYNC_EVENT };

	if (head)
		cqs_qp_head_begin_event(head, &event, event.type);
	else if (async->event == IB_EVENT_CQ_ERR)
		cqs_events_owner(&event, &async->element.cq->res);
	cqs_event_set(event.subject, cqs_async_event_name(async->event));
	cqs_events_log(async->device, &event);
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
			cqs_incident_event(qp, event);
	}
}

static void cq_event(struct ib_event *event, void *context)
{
	int cookie = srcu_read_lock(&cqs_sleepers);
	struct ib_cq *ib = event->element.cq;
	event_fn *handler;
	struct cqs_cq *cq;

	rcu_read_lock();
	cq = cqs_cq_find(ib);
	smp_rmb(); /* pairs with unwrap() */
	handler = (cq ? READ_ONCE(cq->event_handler) : NULL) ?: READ_ONCE(ib->event_handler);
	log_event(event, NULL);
	if (event->event == IB_EVENT_CQ_ERR)
		blame_all(NULL, ib, event->event);
	rcu_read_unlock();
	handler(event, context);
	srcu_read_unlock(&cqs_sleepers, cookie);
}

static void note_qp_event(const struct ib_event *event, struct cqs_device *device,
			  struct cqs_qp_head *head)
{
	log_event(event, head);
	/* Some drivers tell only one QP that the whole device has failed. */
	if (event->event == IB_EVENT_DEVICE_FATAL)
		blame_all(device, NULL, event->event);
	else if (is_fatal(event->event) && !head->is_users)
		cqs_incident_event(container_of(head, struct cqs_qp, head), event->event);
}

static void qp_event(struct ib_event *event, void *context)
{
	int cookie = srcu_read_lock(&cqs_sleepers);
	struct ib_qp *ib = event->element.qp;
	struct cqs_qp_head *head = NULL;
	struct cqs_device *device;
	event_fn *handler;

	rcu_read_lock();
	device = cqs_device_of(ib->device);
	if (device)
		head = cqs_qp_head_find(device, ib);
	smp_rmb(); /* pairs with unwrap() */
	handler = (head ? READ_ONCE(head->event_handler) : NULL) ?: READ_ONCE(ib->event_handler);
	if (head)
		note_qp_event(event, device, head);
	rcu_read_unlock();
	handler(event, context);
	srcu_read_unlock(&cqs_sleepers, cookie);
}

static struct ib_srq *srq_of(const struct ib_event *event)
{
	if (event->event == IB_EVENT_SRQ_ERR && cqs_quirks_of(event->device)->srq_error_names_qp)
		return event->element.qp->srq;
	return event->element.srq;
}

static void srq_event(struct ib_event *event, void *context)
{
	int cookie = srcu_read_lock(&cqs_sleepers);
	struct ib_srq *ib = srq_of(event);
	event_fn *handler;
	struct cqs_qp *srq;

	rcu_read_lock();
	srq = cqs_qp_followed(ib);
	smp_rmb(); /* pairs with unwrap() */
	handler = (srq ? READ_ONCE(srq->head.event_handler) : NULL) ?: READ_ONCE(ib->event_handler);
	if (srq)
		log_event(event, &srq->head);
	rcu_read_unlock();
	handler(event, context);
	srcu_read_unlock(&cqs_sleepers, cookie);
}

void cqs_async_device_event(struct ib_event_handler *handler, struct ib_event *event)
{
	if (event->event != IB_EVENT_DEVICE_FATAL)
		return;
	rcu_read_lock();
	blame_all(container_of(handler, struct cqs_device, event_handler), NULL, event->event);
	rcu_read_unlock();
}

static void wrap(event_fn **place, event_fn **saved, event_fn *wrapper)
{
	lockdep_assert_held(&cqs_registry_lock);
	if (!*place || *place == wrapper)
		return;
	WRITE_ONCE(*saved, *place);
	smp_store_release(place, wrapper); /* a driver that calls the wrapper finds the record */
}

static void unwrap(event_fn **place, event_fn *saved, event_fn *wrapper)
{
	lockdep_assert_held(&cqs_registry_lock);
	if (*place == wrapper)
		WRITE_ONCE(*place, saved);
	smp_wmb(); /* before the record can go; pairs with each wrapper */
}

void cqs_async_wrap_qp(struct cqs_qp_head *head)
{
	wrap(&((struct ib_qp *)head->key)->event_handler, &head->event_handler, qp_event);
}

void cqs_async_unwrap_qp(struct cqs_qp_head *head)
{
	unwrap(&((struct ib_qp *)head->key)->event_handler, head->event_handler, qp_event);
}

void cqs_async_wrap_srq(struct cqs_qp_head *head)
{
	wrap(&((struct ib_srq *)head->key)->event_handler, &head->event_handler, srq_event);
}

void cqs_async_unwrap_srq(struct cqs_qp_head *head)
{
	unwrap(&((struct ib_srq *)head->key)->event_handler, head->event_handler, srq_event);
}

void cqs_async_wrap_cq(struct cqs_cq *cq)
{
	if (!cq->key->shared)
		wrap(&cq->key->event_handler, &cq->event_handler, cq_event);
}

void cqs_async_unwrap_cq(struct cqs_cq *cq)
{
	unwrap(&cq->key->event_handler, cq->event_handler, cq_event);
}
