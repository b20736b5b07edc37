// SPDX-License-Identifier: GPL-2.0
/* The faults that both sides commit in the same way. */
#include <rdma/rdma_cm.h>

#include "iser/fault.h"

/* Several times what any peer was told to expect. */
#define OVERLONG_DATA_LEN (CQS_FAULT_FOOTPRINT - CQS_HEADERS_LEN)

/* Assigned to no PDU, in either direction. */
#define UNASSIGNED_OPCODE 0x1b

/* Call for each I/O. A fault that is due waits for an I/O on which it is possible. */
enum cqs_fault cqs_fault_draw(struct cqs_fault_plan *plan, bool is_possible)
{
	s64 number = atomic64_inc_return(&plan->seen), next = atomic64_read(&plan->next);

	if (number < next || !is_possible ||
	    !atomic64_try_cmpxchg(&plan->next, &next, plan->every ? next + plan->every : S64_MAX))
		return CQS_FAULT_NONE;
	return plan->kind;
}

int cqs_fault_prepare(struct cqs_conn *conn, const struct cqs_fault_plan *plan)
{
	if (!plan || plan->kind != CQS_FAULT_OVERLONG_SEND)
		return 0;
	return cqs_buffer_init(conn, &conn->overlong, OVERLONG_DATA_LEN, DMA_TO_DEVICE);
}

/* @tx is ready, and not yet posted. */
void cqs_fault_commit(struct cqs_conn *conn, enum cqs_fault fault, struct cqs_tx *tx)
{
	switch (fault) {
	case CQS_FAULT_BAD_LKEY:
		/* Where the device's own key is 0, only another index is sure to be wrong. */
		tx->sge[0].lkey ^= CQS_KEY_SPOILER << 16 | CQS_KEY_SPOILER;
		break;
	case CQS_FAULT_NO_RECV:
		conn->starved = true;
		break;
	case CQS_FAULT_SHORT_PDU:
		tx->sge[0].length = CQS_HEADERS_LEN / 2;
		tx->wr.num_sge = 1;
		break;
	case CQS_FAULT_BAD_OPCODE:
		cqs_tx_take(conn, tx)->any.opcode = UNASSIGNED_OPCODE;
		ib_dma_sync_single_for_device(conn->device, tx->buffer.dma, tx->buffer.size,
					      DMA_TO_DEVICE);
		break;
	case CQS_FAULT_OVERLONG_SEND:
		tx->sge[1] = (struct ib_sge){ conn->overlong.dma, conn->overlong.size,
					      conn->pd->local_dma_lkey };
		tx->wr.num_sge = 2;
		break;
	case CQS_FAULT_DISCONNECT:
		cqs_conn_fail(conn, CQS_ERR_DISCONNECTED, "it disconnected on purpose");
		break;
	default:
		break;
	}
}
