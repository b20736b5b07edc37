// SPDX-License-Identifier: GPL-2.0
/* Follows a device: its ports, and its events that concern no single QP. */
#include <linux/slab.h>

#include "lib/status.h"
#include "events/events.h"
#include "events/followed.h"
#include "events/ports.h"

static void on_event(struct ib_event_handler *handler, struct ib_event *ib_event)
{
	struct cqs_followed_device *device =
		container_of(handler, struct cqs_followed_device, handler);
	struct cqs_event event = { .type = CQS_EVENT_PORT_EVENT };

	switch (ib_event->event) {
	case IB_EVENT_PORT_ACTIVE:
	case IB_EVENT_PORT_ERR:
		cqs_port_sampler_changed(device->sampler, ib_event->element.port_num,
					 ib_event->event == IB_EVENT_PORT_ACTIVE);
		return;
	case IB_EVENT_LID_CHANGE:
	case IB_EVENT_PKEY_CHANGE:
	case IB_EVENT_SM_CHANGE:
	case IB_EVENT_CLIENT_REREGISTER:
	case IB_EVENT_GID_CHANGE:
		event.port = ib_event->element.port_num;
		break;
	default:
		event.type = CQS_EVENT_ASYNC_EVENT;
	}
	cqs_event_set(event.subject, cqs_async_event_name(ib_event->event));
	cqs_events_log(handler->device, &event);
}

int cqs_events_follow(struct ib_device *ib, const char *driver)
{
	struct cqs_followed_device *device;

	if (cqs_followed_find(ib))
		return 0;
	device = kzalloc(sizeof(*device), GFP_KERNEL);
	if (!device)
		return -ENOMEM;
	device->sampler = cqs_port_sampler_start(ib);
	if (!device->sampler) {
		kfree(device);
		return -ENOMEM;
	}
	cqs_event_set(device->driver, driver);
	INIT_IB_EVENT_HANDLER(&device->handler, ib, on_event);
	cqs_followed_add(device);
	ib_register_event_handler(&device->handler);
	return 0;
}

void cqs_events_unfollow(struct ib_device *ib)
{
	struct cqs_event event = { .type = CQS_EVENT_UNWATCHED };
	struct cqs_followed_device *device = cqs_followed_find(ib);

	if (!device)
		return;
	ib_unregister_event_handler(&device->handler);
	/* So that the silence that follows is not taken for peace. */
	cqs_events_log(ib, &event);
	cqs_followed_remove(device);
	cqs_port_sampler_stop(device->sampler);
	kfree_rcu(device, rcu);
}
