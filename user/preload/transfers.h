/* SPDX-License-Identifier: GPL-2.0 */
/* Reads from a work request which memory it names, before the driver sees it. */
#ifndef CQS_PRELOAD_TRANSFERS_H
#define CQS_PRELOAD_TRANSFERS_H

#include <infiniband/verbs.h>

#include "record/request.h"

static_assert((int)CQS_OP_LSO == IBV_WR_TSO, "libibverbs numbers its opcodes as the kernel does");

static __always_inline u8 cqs_pack_opcode(u32 opcode)
{
	if (likely(opcode <= IBV_WR_TSO) || opcode == CQS_OP_FLUSH || opcode == CQS_OP_ATOMIC_WRITE)
		return opcode;
	return CQS_OP_OTHER;
}

/*
 * Sets the local half of @transfer. A driver refuses a list of more than @max entries unread, so
 * that may be shorter than it claims; but one entry is always taken, as inline data needs no more.
 */
static __always_inline void cqs_transfer_set_sges(struct cqs_transfer *transfer,
						  const struct ibv_sge *list, size_t nr, u32 max)
{
	u64 length = 0;

	transfer->num_sge = nr;
	if (likely(nr == 1 && list)) {
		transfer->first = (struct cqs_sge){ list->addr, list->length, list->lkey };
		transfer->length = list->length;
		return;
	}
	transfer->first = (struct cqs_sge){};
	if (list && nr && nr <= max) {
		transfer->first = (struct cqs_sge){ list->addr, list->length, list->lkey };
		while (nr--)
			length += list[nr].length;
	}
	transfer->length = min_t(u64, length, U32_MAX);
}

/* Only the fields that the opcode uses are read: programs leave the others unset. */
static __always_inline void cqs_transfer_set_send(struct cqs_transfer *transfer,
						  const struct ibv_send_wr *wr, u8 opcode, u32 max)
{
	transfer->access = 0;
	if (likely(cqs_opcode_is(opcode, CQS_OPS_WITH_SGES)))
		cqs_transfer_set_sges(transfer, wr->sg_list, (u32)wr->num_sge, max);
	else
		cqs_transfer_set_sges(transfer, NULL, 0, 0);
	if (wr->send_flags & IBV_SEND_INLINE)
		transfer->first = (struct cqs_sge){}; /* it has no key then */

	if (cqs_opcode_is(opcode, CQS_OPS_RDMA)) {
		transfer->rkey = wr->wr.rdma.rkey;
		transfer->remote_place = cqs_place(wr->wr.rdma.remote_addr);
	} else if (unlikely(cqs_opcode_is(opcode, CQS_OPS_ATOMIC))) {
		transfer->rkey = wr->wr.atomic.rkey;
		transfer->remote_place = cqs_place(wr->wr.atomic.remote_addr);
	} else {
		transfer->rkey = cqs_opcode_is(opcode, CQS_OPS_INVALIDATING) ? wr->invalidate_rkey :
									       0;
		transfer->remote_place = 0;
	}
}

#endif
