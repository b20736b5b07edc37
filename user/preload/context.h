/* SPDX-License-Identifier: GPL-2.0 */
/* An open device, and the provider's functions that the hooks stand in for. */
#ifndef CQS_PRELOAD_CONTEXT_H
#define CQS_PRELOAD_CONTEXT_H

#include "preload/device.h"
#include "preload/map.h"

/* In struct ibv_context_ops, where programs call them inline. */
#define CQS_DATA_VERBS(X) X(post_send) X(post_recv) X(post_srq_recv) X(poll_cq) X(req_notify_cq)

/* In struct verbs_context, likewise. */
#define CQS_EXTENDED_VERBS(X) X(create_cq_ex) X(create_qp_ex) X(create_srq_ex)

/* In libibverbs' private table. Each has a copy in struct ibv_context_ops, which nobody calls. */
#define CQS_PRIVATE_VERBS(X) \
	X(alloc_pd)          \
	X(async_event)       \
	X(create_ah)         \
	X(create_cq)         \
	X(create_qp)         \
	X(create_srq)        \
	X(dereg_mr)          \
	X(destroy_cq)        \
	X(destroy_qp)        \
	X(destroy_srq)       \
	X(modify_qp)         \
	X(reg_mr)            \
	X(rereg_mr)          \
	X(resize_cq)

/* The private ones have had these types since rdma-core 28. */
struct cqs_verbs {
#define X(verb) typeof(((struct ibv_context_ops *)NULL)->verb) verb;
	CQS_DATA_VERBS(X)
#undef X
#define X(verb) typeof(((struct verbs_context *)NULL)->verb) verb;
	CQS_EXTENDED_VERBS(X)
#undef X
	struct ibv_pd *(*alloc_pd)(struct ibv_context *context);
	void (*async_event)(struct ibv_context *context, struct ibv_async_event *event);
	struct ibv_ah *(*create_ah)(struct ibv_pd *pd, struct ibv_ah_attr *attr);
	struct ibv_cq *(*create_cq)(struct ibv_context *context, int cqe,
				    struct ibv_comp_channel *channel, int comp_vector);
	struct ibv_qp *(*create_qp)(struct ibv_pd *pd, struct ibv_qp_init_attr *attr);
	struct ibv_srq *(*create_srq)(struct ibv_pd *pd, struct ibv_srq_init_attr *attr);
	int (*dereg_mr)(struct ibv_mr *mr);
	int (*destroy_cq)(struct ibv_cq *cq);
	int (*destroy_qp)(struct ibv_qp *qp);
	int (*destroy_srq)(struct ibv_srq *srq);
	int (*modify_qp)(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask);
	struct ibv_mr *(*reg_mr)(struct ibv_pd *pd, void *address, size_t length, uint64_t iova,
				 int access);
	int (*rereg_mr)(struct ibv_mr *mr, int flags, struct ibv_pd *pd, void *address,
			size_t length, int access);
	int (*resize_cq)(struct ibv_cq *cq, int cqe);
};

/* Each is defined in the file that has its subject. */
#define X(verb) extern typeof(*((struct cqs_verbs *)NULL)->verb) cqs_hook_##verb;
CQS_DATA_VERBS(X)
CQS_EXTENDED_VERBS(X)
CQS_PRIVATE_VERBS(X)
#undef X

struct cqs_context {
	struct cqs_entry entry;
	struct ibv_context *ib;
	struct cqs_device *device;
	u64 number; /* in each half, clear of a QP's number, with which it makes a key */
	struct cqs_verbs driver;
	struct ibv_qp_ex *(*to_qp_ex)(struct ibv_qp *qp);
};

extern struct cqs_map cqs_contexts;

/* Never NULL in a hook, which is installed only after the record. */
static inline struct cqs_context *cqs_context_find(const struct ibv_context *ib)
{
	return (struct cqs_context *)cqs_map_find(&cqs_contexts, (uintptr_t)ib);
}

/* Installs the hooks that are not there, or notes why it cannot. @caller can call libibverbs. */
void cqs_context_attach(struct ibv_context *ib, const void *caller);

/* As cqs_context_find(). It also puts back a hook that libibverbs overwrites as it ends an open. */
struct cqs_context *cqs_context_enter(struct ibv_context *ib);

/* Does this process have a segment that knows the device? A child gets one here. */
bool cqs_context_is_recorded(const struct cqs_context *context);

/* Under the control lock, when its queues and CQs have been dropped. */
void cqs_context_drop(struct cqs_context *context);

/* Saves the function in @slot and puts @hook there, unless it is there already or the slot is empty. */
void cqs_swap_hook(void *slot, void *saved, void *hook);

/* The context in what a provider takes for a struct verbs_context, or NULL. */
struct ibv_context *cqs_context_within(const void *extended);

/* Private functions of libibverbs, for which this library stands in. */
struct ibv_context *verbs_open_device(struct ibv_device *device, void *private_data);
void verbs_set_ops(void *extended, const void *verbs);
void verbs_uninit_context(void *extended);

#endif
