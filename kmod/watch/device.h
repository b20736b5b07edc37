/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_DEVICE_H
#define CQS_DEVICE_H

#include <linux/hashtable.h>
#include <rdma/ib_verbs.h>

#include "lib/text.h"

/* The entries of ib_device_ops that are swapped. A QP's end is hooked before its beginning. */
#define CQS_HOOKS(X)     \
	X(destroy_qp)    \
	X(destroy_srq)   \
	X(poll_cq)       \
	X(post_send)     \
	X(post_recv)     \
	X(post_srq_recv) \
	X(modify_qp)     \
	X(create_srq)    \
	X(create_qp)

struct cqs_device {
	struct hlist_node hash;
	struct ib_device *ib; /* with a reference on its memory */
	struct {
#define X(op) typeof_member(struct ib_device_ops, op) op;
		CQS_HOOKS(X)
#undef X
	} driver;

	/* Protected by the registry's lock */
	bool following;
	unsigned int nr_followed;
	char name[CQS_NAME_LEN];

	/* Protected by the lock in devices.c */
	struct list_head node;
	bool hooked;
	char raw_name[IB_DEVICE_NAME_MAX];

	bool removed; /* set under both locks */

	atomic_t churn; /* QPs made and destroyed while hooked */
	struct ib_event_handler event_handler;
	struct rcu_head rcu;
};

#define CQS_DEVICE_HASH_BITS 6

extern struct hlist_head cqs_devices[1 << CQS_DEVICE_HASH_BITS];

/* For hooks, in an RCU section. The record of a hooked device outlasts every hook call. */
static inline struct cqs_device *cqs_device_of(const struct ib_device *ib)
{
	struct cqs_device *device;

	hash_for_each_possible_rcu(cqs_devices, device, hash, (unsigned long)ib) {
		if (device->ib == ib)
			break;
	}
	return device;
}

/* devices.c */
void cqs_devices_review(void);

/* hooks.c */
void cqs_hooks_install(struct cqs_device *device);
bool cqs_hooks_remove(struct cqs_device *device);
void cqs_hooks_wait(void);

/* Held by each hook that may sleep. */
extern struct srcu_struct cqs_sleepers;

/* adopt.c */
void cqs_adopt_all(struct cqs_device *device);

#endif
