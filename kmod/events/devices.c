// SPDX-License-Identifier: GPL-2.0
/* The devices that are followed, and their events that concern no single QP. */
#include <linux/hashtable.h>
#include <linux/slab.h>

#include "events/events.h"
#include "events/ports.h"

struct followed_device {
	struct hlist_node hash;
	struct ib_event_handler handler;
	struct cqs_port_sampler *sampler; /* holds the memory of the device, which RCU frees */
	char driver[sizeof_field(struct cqs_event, driver)];
	struct rcu_head rcu;
};

/* Changed by one caller at a time, and read under RCU. */
static DEFINE_HASHTABLE(followed, 6);

static struct followed_device *find(const struct ib_device *ib)
{
	struct followed_device *device;

	hash_for_each_possible_rcu(followed, device, hash, (unsigned long)ib, true) {
		if (device->handler.device == ib)
			return device;
	}
	return NULL;
}

/* Returns false, without having looked into @ib, if it is not followed. */
bool cqs_events_describe_device(const struct ib_device *ib, struct cqs_event *event)
{
	const struct followed_device *device;

	rcu_read_lock();
	device = find(ib);
	if (device) {
		cqs_event_set(event->device, ib->name);
		memcpy(event->driver, device->driver, sizeof(event->driver));
	}
	rcu_read_unlock();
	return device;
}

static void on_event(struct ib_event_handler *handler, struct ib_event *ib_event)
{
	struct followed_device *device = container_of(handler, struct followed_device, handler);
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
	struct followed_device *device;

	if (find(ib))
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
	hash_add_rcu(followed, &device->hash, (unsigned long)ib);
	ib_register_event_handler(&device->handler);
	return 0;
}

void cqs_events_unfollow(struct ib_device *ib)
{
	struct cqs_event event = { .type = CQS_EVENT_UNWATCHED };
	struct followed_device *device = find(ib);

	if (!device)
		return;
	ib_unregister_event_handler(&device->handler);
	/* So that the silence that follows is not taken for peace. */
	cqs_events_log(ib, &event);
	hash_del_rcu(&device->hash);
	cqs_port_sampler_stop(device->sampler);
	kfree_rcu(device, rcu);
}
