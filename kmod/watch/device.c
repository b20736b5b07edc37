// SPDX-License-Identifier: GPL-2.0
#include "events/events.h"
#include "watch/device.h"

DEFINE_MUTEX(cqs_registry_lock);
DEFINE_SRCU(cqs_sleepers);
DEFINE_HASHTABLE(cqs_devices, CQS_DEVICE_HASH_BITS);

/* Once, at its first sign: clients that are newer than we are close their QPs before our remove(). */
void cqs_device_log_removal(struct cqs_device *device)
{
	if (READ_ONCE(device->following) && !atomic_xchg(&device->removal_is_logged, true))
		cqs_events_log(device->ib, &(struct cqs_event){ .type = CQS_EVENT_DEVICE_REMOVED });
}

struct cqs_device *cqs_device_enter(const struct ib_device *ib, int *cookie)
	__acquires(&cqs_sleepers)
{
	struct cqs_device *device;

	*cookie = srcu_read_lock(&cqs_sleepers);
	rcu_read_lock();
	device = cqs_device_of(ib);
	rcu_read_unlock();
	return device;
}

void cqs_device_leave(int cookie) __releases(&cqs_sleepers)
{
	srcu_read_unlock(&cqs_sleepers, cookie);
}
