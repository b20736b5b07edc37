/* SPDX-License-Identifier: GPL-2.0 */
/* The little that a provider needs of libibverbs' private ABI 34, which no package has a header for. */
#ifndef CQS_STANDIN_PRIVATE_H
#define CQS_STANDIN_PRIVATE_H

#include <infiniband/verbs.h>

/* The places in struct verbs_context_ops. */
enum slot {
	SLOT_ALLOC_PD = 5,
	SLOT_CREATE_AH = 13,
	SLOT_CREATE_CQ = 15,
	SLOT_CREATE_CQ_EX = 16,
	SLOT_CREATE_QP = 19,
	SLOT_CREATE_QP_EX = 20,
	SLOT_CREATE_SRQ = 22,
	SLOT_CREATE_SRQ_EX = 23,
	SLOT_DEALLOC_PD = 26,
	SLOT_DEREG_MR = 28,
	SLOT_DESTROY_AH = 29,
	SLOT_DESTROY_CQ = 31,
	SLOT_DESTROY_QP = 34,
	SLOT_DESTROY_SRQ = 36,
	SLOT_FREE_CONTEXT = 39,
	SLOT_MODIFY_QP = 47,
	SLOT_POLL_CQ = 53,
	SLOT_POST_RECV = 54,
	SLOT_POST_SEND = 55,
	SLOT_POST_SRQ_RECV = 57,
	SLOT_QUERY_DEVICE_EX = 58,
	SLOT_QUERY_PORT = 60,
	SLOT_QUERY_QP = 61,
	SLOT_REG_DMABUF_MR = 67,
	SLOT_REG_MR = 68,
	SLOT_REQ_NOTIFY_CQ = 69,
	SLOT_REREG_MR = 70,
	NR_SLOTS = 76,
};

struct verbs_context_ops {
	void *slots[NR_SLOTS];
};

struct verbs_device_ops {
	const char *name;
	uint32_t abi_versions[2];
	void *matching[3];
	struct verbs_context *(*alloc_context)(struct ibv_device *device, int cmd_fd, void *data);
	void *others[3];
};

/* Without @sysfs, libibverbs asks the kernel for nothing when it opens the device. */
struct verbs_device {
	struct ibv_device device;
	const struct verbs_device_ops *ops;
	int refcount;
	void *list[2];
	void *sysfs;
	uint64_t core_support;
};

struct verbs_mr {
	struct ibv_mr mr;
	int type;
	int access;
};

#define VERBS_MR_DMABUF 3

struct verbs_qp {
	union {
		struct ibv_qp qp;
		struct ibv_qp_ex ex;
	};
	uint32_t comp_mask;
	void *xrcd;
};

#define VERBS_QP_EX 2

void *_verbs_init_and_alloc_context(struct ibv_device *device, int cmd_fd, size_t size,
				    struct verbs_context *offset, uint32_t driver_id);
void verbs_set_ops(struct verbs_context *context, const struct verbs_context_ops *ops);
void verbs_init_cq(struct ibv_cq *cq, struct ibv_context *context, struct ibv_comp_channel *channel,
		   void *cq_context);
void verbs_uninit_context(struct verbs_context *context);

#endif
