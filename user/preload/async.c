// SPDX-License-Identifier: GPL-2.0
/* Sees each asynchronous event as the program reads it. One that it never reads is not seen. */
#include "lib/status.h"
#include "preload/control_lock.h"
#include "preload/events.h"
#include "preload/incident.h"
#include "preload/shared.h"

/* Blames every QP on @cq, or without one every QP of @context. */
static void blame_all(const struct cqs_context *context, const struct ibv_cq *cq,
		      enum ibv_event_type type)
{
	CQS_LOCKED;
	for (struct cqs_queue *queue = cqs_queue_next(NULL); queue; queue = cqs_queue_next(queue)) {
		if (queue->shared && !queue->info.is_srq && queue->context == context &&
		    (!cq || queue->send_cq == cq || queue->recv_cq == cq))
			cqs_incident_event(queue, queue->shared, type);
	}
}

/* The queue cannot be destroyed before the program has acknowledged the event. */
static void note_queue_event(const struct cqs_context *context, const void *ib,
			     enum ibv_event_type type, bool is_fatal)
{
	struct cqs_queue *queue = cqs_queue_find(ib);
	struct cqs_shared_queue *shared = queue ? cqs_queue_followed(queue) : NULL;
	const char *name = cqs_async_event_name(type);
	struct cqs_event event = queue ? cqs_event_of_queue(queue, CQS_EVENT_ASYNC_EVENT, name) :
					 cqs_event_of(context->device, CQS_EVENT_ASYNC_EVENT, name);

	cqs_events_log(&event);
	if (is_fatal)
		atomic64_inc(&cqs_shared.header->errors_seen);
	if (is_fatal && shared)
		cqs_incident_event(queue, shared, type);
}

static void note_wide_event(const struct cqs_context *context, const struct ibv_cq *cq,
			    enum ibv_event_type type)
{
	struct cqs_event event =
		cqs_event_of(context->device, CQS_EVENT_ASYNC_EVENT, cqs_async_event_name(type));

	cqs_events_log(&event);
	atomic64_inc(&cqs_shared.header->errors_seen);
	blame_all(context, cq, type);
}

static void note_port_event(const struct cqs_context *context, const struct ibv_async_event *async)
{
	struct cqs_event event;

	if (async->event_type == IBV_EVENT_PORT_ERR)
		event = cqs_event_of(context->device, CQS_EVENT_PORT_DOWN, NULL);
	else if (async->event_type == IBV_EVENT_PORT_ACTIVE)
		event = cqs_event_of(context->device, CQS_EVENT_PORT_UP, NULL);
	else
		event = cqs_event_of(context->device, CQS_EVENT_PORT_EVENT,
				     cqs_async_event_name(async->event_type));
	event.port = async->element.port_num;
	cqs_events_log(&event);
}

static void note_event(const struct cqs_context *context, const struct ibv_async_event *async)
{
	enum ibv_event_type type = async->event_type;

	switch (type) {
	case IBV_EVENT_QP_FATAL:
	case IBV_EVENT_QP_REQ_ERR:
	case IBV_EVENT_QP_ACCESS_ERR:
		return note_queue_event(context, async->element.qp, type, true);
	case IBV_EVENT_COMM_EST:
	case IBV_EVENT_SQ_DRAINED:
	case IBV_EVENT_PATH_MIG:
	case IBV_EVENT_PATH_MIG_ERR:
	case IBV_EVENT_QP_LAST_WQE_REACHED:
	case IBV_EVENT_SRQ_ERR:
	case IBV_EVENT_SRQ_LIMIT_REACHED:
	case IBV_EVENT_WQ_FATAL:
		return note_queue_event(context, async->element.qp, type, false);
	case IBV_EVENT_CQ_ERR:
		return note_wide_event(context, async->element.cq, type);
	case IBV_EVENT_DEVICE_FATAL:
		return note_wide_event(context, NULL, type);
	default:
		return note_port_event(context, async);
	}
}

void cqs_hook_async_event(struct ibv_context *ib, struct ibv_async_event *event)
{
	struct cqs_context *context = cqs_context_find(ib);

	context->driver.async_event(ib, event);
	if (cqs_context_is_recorded(context))
		note_event(context, event);
}
