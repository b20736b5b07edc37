/* SPDX-License-Identifier: GPL-2.0 */
/* The devices whose events are logged. One caller at a time changes the set. */
#ifndef CQS_EVENTS_FOLLOWED_H
#define CQS_EVENTS_FOLLOWED_H

#include <rdma/ib_verbs.h>

#include "record/event.h"

struct cqs_followed_device {
	struct hlist_node hash;
	struct ib_event_handler handler;
	struct cqs_port_sampler *sampler; /* holds the memory of the device, which RCU frees */
	char driver[sizeof_field(struct cqs_event, driver)];
	struct rcu_head rcu;
};

void cqs_followed_add(struct cqs_followed_device *device);
void cqs_followed_remove(struct cqs_followed_device *device);
struct cqs_followed_device *cqs_followed_find(const struct ib_device *ib);

/* In any context. Returns false, without having looked into @ib, if it is not followed. */
bool cqs_events_describe_device(const struct ib_device *ib, struct cqs_event *event);

#endif
