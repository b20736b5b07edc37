// SPDX-License-Identifier: GPL-2.0
#include <linux/hashtable.h>

#include "events/followed.h"

static DEFINE_HASHTABLE(followed, 6);

void cqs_followed_add(struct cqs_followed_device *device)
{
	hash_add_rcu(followed, &device->hash, (unsigned long)device->handler.device);
}

void cqs_followed_remove(struct cqs_followed_device *device)
{
	hash_del_rcu(&device->hash);
}

/* In an RCU section, or by the caller that changes the set. */
struct cqs_followed_device *cqs_followed_find(const struct ib_device *ib)
{
	struct cqs_followed_device *device;

	hash_for_each_possible_rcu(followed, device, hash, (unsigned long)ib, true) {
		if (device->handler.device == ib)
			return device;
	}
	return NULL;
}

bool cqs_events_describe_device(const struct ib_device *ib, struct cqs_event *event)
{
	const struct cqs_followed_device *device;

	rcu_read_lock();
	device = cqs_followed_find(ib);
	if (device) {
		cqs_event_set(event->device, ib->name);
		memcpy(event->driver, device->driver, sizeof(event->driver));
	}
	rcu_read_unlock();
	return device;
}
