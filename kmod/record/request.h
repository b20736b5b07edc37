/* SPDX-License-Identifier: GPL-2.0 */
/* What is kept of a work request. */
#ifndef CQS_REQUEST_H
#define CQS_REQUEST_H

#include "record/transfer.h"

/* The first 16 have the values that the kernel's verbs and libibverbs share. */
#define CQS_OPCODES(X)                                                \
	X(RDMA_WRITE, "rdma_write")                                   \
	X(RDMA_WRITE_WITH_IMM, "rdma_write_with_imm")                 \
	X(SEND, "send")                                               \
	X(SEND_WITH_IMM, "send_with_imm")                             \
	X(RDMA_READ, "rdma_read")                                     \
	X(ATOMIC_CMP_AND_SWP, "atomic_cmp_and_swp")                   \
	X(ATOMIC_FETCH_AND_ADD, "atomic_fetch_and_add")               \
	X(LOCAL_INV, "local_inv")                                     \
	X(BIND_MW, "bind_mw")                                         \
	X(SEND_WITH_INV, "send_with_inv")                             \
	X(LSO, "lso")                                                 \
	X(RDMA_READ_WITH_INV, "rdma_read_with_inv")                   \
	X(MASKED_ATOMIC_CMP_AND_SWP, "masked_atomic_cmp_and_swp")     \
	X(MASKED_ATOMIC_FETCH_AND_ADD, "masked_atomic_fetch_and_add") \
	X(FLUSH, "flush")                                             \
	X(ATOMIC_WRITE, "atomic_write")                               \
	X(REG_MR, "reg_mr")                                           \
	X(REG_MR_INTEGRITY, "reg_mr_integrity")                       \
	X(RECV, "recv")                                               \
	X(OTHER, "other")                                             \
	X(DRAIN_SQ, "drain_sq")                                       \
	X(DRAIN_RQ, "drain_rq")

enum cqs_opcode {
#define X(opcode, name) CQS_OP_##opcode,
	CQS_OPCODES(X)
#undef X
	CQS_NR_OPCODES
};

/* Sets of opcodes */
#define CQS_OPS_RDMA                                                                        \
	(BIT(CQS_OP_RDMA_WRITE) | BIT(CQS_OP_RDMA_WRITE_WITH_IMM) | BIT(CQS_OP_RDMA_READ) | \
	 BIT(CQS_OP_RDMA_READ_WITH_INV))
#define CQS_OPS_ATOMIC                                                       \
	(BIT(CQS_OP_ATOMIC_CMP_AND_SWP) | BIT(CQS_OP_ATOMIC_FETCH_AND_ADD) | \
	 BIT(CQS_OP_MASKED_ATOMIC_CMP_AND_SWP) | BIT(CQS_OP_MASKED_ATOMIC_FETCH_AND_ADD))
#define CQS_OPS_SENDING (BIT(CQS_OP_SEND) | BIT(CQS_OP_SEND_WITH_IMM) | BIT(CQS_OP_SEND_WITH_INV))
#define CQS_OPS_REGISTERING (BIT(CQS_OP_REG_MR) | BIT(CQS_OP_REG_MR_INTEGRITY))
#define CQS_OPS_INVALIDATING (BIT(CQS_OP_LOCAL_INV) | BIT(CQS_OP_SEND_WITH_INV))
#define CQS_OPS_MOVING_DATA (CQS_OPS_SENDING | CQS_OPS_RDMA | CQS_OPS_ATOMIC)
#define CQS_OPS_WITH_SGES (CQS_OPS_MOVING_DATA | BIT(CQS_OP_RECV))
#define CQS_OPS_WITH_PEERS_KEY (CQS_OPS_RDMA | CQS_OPS_ATOMIC | BIT(CQS_OP_SEND_WITH_INV))
#define CQS_OPS_CHANGING_KEYS \
	(CQS_OPS_REGISTERING | BIT(CQS_OP_LOCAL_INV) | BIT(CQS_OP_RDMA_READ_WITH_INV))

static __always_inline bool cqs_opcode_is(u8 opcode, u32 set)
{
	return set >> opcode & 1;
}

/* The statuses that recording tells apart, with the values that both kinds of verbs share. */
enum cqs_wc_status {
	CQS_WC_SUCCESS = 0,
	CQS_WC_LOC_LEN_ERR = 1,
	CQS_WC_LOC_PROT_ERR = 4,
	CQS_WC_WR_FLUSH_ERR = 5,
	CQS_WC_MW_BIND_ERR = 6,
	CQS_WC_BAD_RESP_ERR = 7,
	CQS_WC_LOC_ACCESS_ERR = 8,
	CQS_WC_REM_INV_REQ_ERR = 9,
	CQS_WC_REM_ACCESS_ERR = 10,
	CQS_WC_REM_OP_ERR = 11,
	CQS_WC_RETRY_EXC_ERR = 12,
	CQS_WC_RNR_RETRY_EXC_ERR = 13,
	CQS_WC_RESP_TIMEOUT_ERR = 20,
	CQS_WC_GENERAL_ERR = 21,
};

/* An outcome is the counter that the request is in, or this: it may be the one that failed. */
#define CQS_CANDIDATE CQS_NR_COUNTERS

/* Whether a later call began while a request's own was in the driver. Kept for unsignalled ones. */
enum cqs_overlap {
	CQS_OVERLAP_NONE,
	CQS_OVERLAP_IN_DRIVER,
	CQS_OVERLAP_RETURNED,
};

/* Flags are bytes, since a reader in another process cannot trust a bool. */
struct cqs_request {
	u64 wr_id;
	u64 posted_ns;
	u64 number; /* its place among all that were posted to its queue, from 1 */
	u32 chain;
	u32 call; /* the number of the first request that was posted with it */
	u32 returned; /* for CQS_OVERLAP_RETURNED: the queue's next number at that time */
	union {
		struct {
			u8 opcode;
			u8 signalled;
			u8 overlap;
			u8 outcome;
		};
		u32 marks; /* all four */
	};
	struct cqs_transfer transfer;
};

struct cqs_counters {
	u64 count[CQS_NR_COUNTERS];
	u64 posted[CQS_NR_OPCODES];
	u64 bytes[CQS_NR_OPCODES]; /* as posted; for receives, as they arrived */
};

static inline bool cqs_opcode_is_receive(u8 opcode)
{
	return opcode == CQS_OP_RECV || opcode == CQS_OP_DRAIN_RQ;
}

/* What a request adds to the bytes when it is posted. */
static __always_inline u32 cqs_posted_bytes(u8 opcode, const struct cqs_transfer *transfer)
{
	return cqs_opcode_is(opcode, CQS_OPS_MOVING_DATA) ? transfer->length : 0;
}

extern const char *const cqs_opcode_names[CQS_NR_OPCODES];

/* Of the counters, and of CQS_CANDIDATE. */
extern const char *const cqs_counter_names[CQS_NR_COUNTERS + 1];

void cqs_counters_add(struct cqs_counters *sum, const struct cqs_counters *more);
u64 cqs_counters_posted(const struct cqs_counters *counters);

#endif
