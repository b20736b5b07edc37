/* SPDX-License-Identifier: GPL-2.0 */
/* What is kept of an RDMA device. watch.c makes and frees these. */
#ifndef CQS_DEVICE_H
#define CQS_DEVICE_H

#include <linux/hashtable.h>
#include <rdma/ib_verbs.h>

#include "lib/text.h"
#include "watch/locking.h"
#include "watch/quirks.h"

/* The entries of ib_device_ops that are swapped. An object's end is hooked before its beginning. */
#define CQS_HOOKS(X) CQS_ENDING_HOOKS(X) CQS_DATA_HOOKS(X) CQS_MAKING_HOOKS(X)
#define CQS_ENDING_HOOKS(X) X(destroy_cq) X(destroy_qp) X(destroy_srq) X(dereg_mr)
#define CQS_DATA_HOOKS(X) X(poll_cq) X(req_notify_cq) X(post_send) X(post_recv) X(post_srq_recv)
#define CQS_MAKING_HOOKS(X) \
	X(modify_qp)        \
	X(create_srq)       \
	X(create_qp)        \
	X(create_cq)        \
	X(alloc_pd)         \
	X(alloc_mr)         \
	X(get_dma_mr)       \
	X(reg_user_mr)

#define CQS_DECLARE_HOOK(op) extern typeof(*((struct ib_device_ops *)NULL)->op) cqs_hook_##op;

struct cqs_device {
	struct hlist_node hash;
	struct ib_device *ib; /* with a reference on its memory */
	const struct cqs_quirks *quirks;
	struct {
#define X(op) typeof_member(struct ib_device_ops, op) op;
		CQS_HOOKS(X)
#undef X
	} driver;

	/* Written under the registry's lock */
	bool following;
	unsigned int nr_followed; /* kernel QPs and SRQs */
	struct xarray qps; /* each cqs_qp_head by QP number; may be read under RCU */
	char name[CQS_NAME_LEN];
	bool is_leaving; /* no survey may begin */
	unsigned long first_survey; /* the number of the request that began following */
	unsigned long surveyed; /* of the last request that has been met */

	/* Written under both that lock and devices_lock */
	struct list_head node;
	bool removed;

	/* Protected by devices_lock */
	bool hooked;
	u32 key_space; /* see keys.c; 0 unless its regions are followed */
	bool was_hooked; /* a task may still be in one of its hooks */
	char raw_name[IB_DEVICE_NAME_MAX];

	atomic_t removal_is_logged;
	struct rw_semaphore destroy_lock; /* see visit_next_qp() */
	struct work_struct survey;
	struct ib_event_handler event_handler;
	struct rcu_head rcu;
};

#define CQS_DEVICE_HASH_BITS 6

extern struct hlist_head cqs_devices[1 << CQS_DEVICE_HASH_BITS];

/* In an RCU section. The record of a hooked device outlasts every hook call. */
static inline struct cqs_device *cqs_device_of(const struct ib_device *ib)
{
	struct cqs_device *device;

	hash_for_each_possible_rcu(cqs_devices, device, hash, (unsigned long)ib) {
		if (device->ib == ib)
			break;
	}
	return device;
}

void cqs_device_log_removal(struct cqs_device *device);

/* A hook that may sleep begins and ends with these. */
struct cqs_device *cqs_device_enter(const struct ib_device *ib, int *cookie)
	__acquires(&cqs_sleepers);
void cqs_device_leave(int cookie) __releases(&cqs_sleepers);

#endif
