// SPDX-License-Identifier: GPL-2.0
/* The names that users see for what is watched. */
#include "uapi/cqscope.h"
#include "watch/words.h"

const char *const cqs_opcode_names[CQS_NR_OPCODES] = {
	[IB_WR_RDMA_WRITE] = "rdma_write",
	[IB_WR_RDMA_WRITE_WITH_IMM] = "rdma_write_with_imm",
	[IB_WR_SEND] = "send",
	[IB_WR_SEND_WITH_IMM] = "send_with_imm",
	[IB_WR_RDMA_READ] = "rdma_read",
	[IB_WR_ATOMIC_CMP_AND_SWP] = "atomic_cmp_and_swp",
	[IB_WR_ATOMIC_FETCH_AND_ADD] = "atomic_fetch_and_add",
	[IB_WR_LOCAL_INV] = "local_inv",
	[IB_WR_BIND_MW] = "bind_mw",
	[IB_WR_SEND_WITH_INV] = "send_with_inv",
	[IB_WR_LSO] = "lso",
	[IB_WR_RDMA_READ_WITH_INV] = "rdma_read_with_inv",
	[IB_WR_MASKED_ATOMIC_CMP_AND_SWP] = "masked_atomic_cmp_and_swp",
	[IB_WR_MASKED_ATOMIC_FETCH_AND_ADD] = "masked_atomic_fetch_and_add",
	/* By number, as older kernels lack these two. */
	[14] = "flush",
	[15] = "atomic_write",
	[CQS_OP_REG_MR] = "reg_mr",
	[CQS_OP_REG_MR_INTEGRITY] = "reg_mr_integrity",
	[CQS_OP_RECV] = "recv",
	[CQS_OP_OTHER] = "other",
};

const char *const cqs_counter_names[CQS_NR_COUNTERS] = {
#define X(name, key, help) key,
	CQS_COUNTERS(X)
#undef X
};

/* NULL unless the event leaves a QP unusable. */
const char *cqs_event_name(enum ib_event_type event)
{
	switch (event) {
	case IB_EVENT_CQ_ERR:
		return "cq_err";
	case IB_EVENT_QP_FATAL:
		return "qp_fatal";
	case IB_EVENT_QP_REQ_ERR:
		return "qp_req_err";
	case IB_EVENT_QP_ACCESS_ERR:
		return "qp_access_err";
	case IB_EVENT_DEVICE_FATAL:
		return "device_fatal";
	default:
		return NULL;
	}
}
