/* SPDX-License-Identifier: GPL-2.0 */
/* Reads from a work request which memory it names, before the driver sees it. */
#ifndef CQS_WATCH_TRANSFERS_H
#define CQS_WATCH_TRANSFERS_H

#include <rdma/ib_verbs.h>

#include "record/request.h"

/* No adapter takes more. A list that claims to is refused unread, so it may be shorter. */
#define CQS_MAX_SGES 1024

static __always_inline bool cqs_sges_are_readable(const struct ib_sge *list, int nr)
{
	return nr - 1U < CQS_MAX_SGES && list;
}

/* For a list that is readable. */
static __always_inline u32 cqs_sges_length(const struct ib_sge *list, int nr)
{
	u64 length = list[0].length;

	if (likely(nr == 1))
		return length;
	while (--nr)
		length += list[nr].length;
	return min_t(u64, length, U32_MAX);
}

static __always_inline struct cqs_transfer cqs_transfer_of_sges(const struct ib_sge *list, int nr)
{
	struct cqs_transfer transfer = { .num_sge = nr };

	if (likely(cqs_sges_are_readable(list, nr))) {
		transfer.first = (struct cqs_sge){ list->addr, list->length, list->lkey };
		transfer.length = cqs_sges_length(list, nr);
	}
	return transfer;
}

static __always_inline bool cqs_is_one_sge(const struct ib_sge *list, int nr)
{
	return nr == 1 && list;
}

/* Writes straight into the ledger what cqs_transfer_of_sges() gives for one entry. */
static __always_inline void cqs_transfer_set_one(struct cqs_transfer *transfer,
						 const struct ib_sge *sge, u32 rkey,
						 u32 remote_place)
{
	static_assert(offsetof(struct cqs_sge, length) == offsetof(struct ib_sge, length) &&
		      offsetof(struct cqs_sge, lkey) == offsetof(struct ib_sge, lkey));
	memcpy(&transfer->first, sge, sizeof(transfer->first));
	transfer->rkey = rkey;
	transfer->remote_place = remote_place;
	transfer->num_sge = 1;
	transfer->access = 0;
	transfer->length = sge->length;
}

static __always_inline struct cqs_transfer cqs_transfer_of_registration(const struct ib_reg_wr *wr)
{
	return (struct cqs_transfer){
		.length = wr->mr ? min_t(u64, wr->mr->length, U32_MAX) : 0,
		.rkey = wr->key,
		.remote_place = wr->mr ? cqs_place(wr->mr->iova) : 0,
		.access = wr->access,
	};
}

/* Only the fields that the opcode uses are read: consumers leave the others unset. */
static __always_inline struct cqs_transfer cqs_transfer_of_send(const struct ib_send_wr *wr,
								u8 opcode)
{
	struct cqs_transfer transfer = {};

	if (likely(cqs_opcode_is(opcode, CQS_OPS_WITH_SGES))) {
		transfer = cqs_transfer_of_sges(wr->sg_list, wr->num_sge);
		/* It has no key then, and its address may be any that the CPU has. */
		if (unlikely(wr->send_flags & IB_SEND_INLINE))
			transfer.first = (struct cqs_sge){};
	}
	if (opcode == CQS_OP_SEND)
		return transfer;
	if (cqs_opcode_is(opcode, CQS_OPS_RDMA)) {
		transfer.rkey = rdma_wr(wr)->rkey;
		transfer.remote_place = cqs_place(rdma_wr(wr)->remote_addr);
	} else if (cqs_opcode_is(opcode, CQS_OPS_REGISTERING)) {
		transfer = cqs_transfer_of_registration(reg_wr(wr));
	} else if (cqs_opcode_is(opcode, CQS_OPS_INVALIDATING)) {
		transfer.rkey = wr->ex.invalidate_rkey;
	} else if (cqs_opcode_is(opcode, CQS_OPS_ATOMIC)) {
		transfer.rkey = atomic_wr(wr)->rkey;
		transfer.remote_place = cqs_place(atomic_wr(wr)->remote_addr);
	}
	return transfer;
}

#endif
