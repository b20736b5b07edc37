// SPDX-License-Identifier: GPL-2.0
/* The initiator's fast path: a SCSI command out, and its response in. */
#include <linux/nospec.h>

#include "iser/initiator.h"
#include "lib/hint.h"

void cqs_initiator_queue(struct cqs_initiator *initiator, struct ib_send_wr *wr)
{
	if (++initiator->unsignalled == CQS_SIGNAL_EVERY) {
		initiator->unsignalled = 0;
		wr->send_flags |= IB_SEND_SIGNALED;
	}
	initiator->send_room--;
	cqs_conn_queue(&initiator->conn, wr);
}

void cqs_initiator_send_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct cqs_initiator *initiator = cqs_initiator_of(cq);

	if (cqs_unlikely(wc->status != IB_WC_SUCCESS))
		return cqs_conn_wc_error(&initiator->conn, wc, "a send");

	initiator->send_room += CQS_SIGNAL_EVERY;
}

/* Needed only where the CPU looks at the data. */
void cqs_initiator_sync(struct cqs_initiator *initiator, struct cqs_task *task, bool for_cpu)
{
	struct ib_device *device = initiator->conn.device;

	if (ib_uses_virt_dma(device))
		return;
	if (for_cpu)
		dma_sync_sgtable_for_cpu(device->dma_device, &task->sg, DMA_BIDIRECTIONAL);
	else
		dma_sync_sgtable_for_device(device->dma_device, &task->sg, DMA_BIDIRECTIONAL);
}

/* A registration may use up the MR's page list: cxgb4 swaps its bytes in place. These two do not. */
static bool keeps_page_list(const struct ib_device *device)
{
	return device->ops.driver_id == RDMA_DRIVER_RXE || device->ops.driver_id == RDMA_DRIVER_SIW;
}

/* May sleep, in hns. */
static bool list_pages(struct cqs_task *task)
{
	struct ib_mr *mr = task->mr;

	if (cqs_unlikely(ib_map_mr_sg(mr, task->sg.sgl, task->sg.nents, NULL, PAGE_SIZE) !=
			 task->sg.nents))
		return false;
	/*
	 * With a software device this is a kernel address, which the peer must not learn. An adapter
	 * keeps its DMA address: ocrdma derives the offset into the first page from it.
	 */
	if (ib_uses_virt_dma(mr->device))
		mr->iova = (u64)((u16)task->tag + 1) << 32 | offset_in_page(mr->iova);
	task->has_page_list = keeps_page_list(mr->device);
	return true;
}

/* Registers the task's buffer under a new key, and tells the target of it in @iser. */
static void advertise(struct cqs_initiator *initiator, struct cqs_task *task,
		      struct iser_ctrl *iser)
{
	struct ib_mr *mr = task->mr;
	__be32 stag;

	if (task->registered) {
		task->invalidate = (struct ib_send_wr){ .wr_cqe = &task->invalidate_cqe,
							.opcode = IB_WR_LOCAL_INV,
							.ex.invalidate_rkey = mr->rkey };
		cqs_initiator_queue(initiator, &task->invalidate);
	}
	ib_update_fast_reg_key(mr, ib_inc_rkey(mr->rkey));
	task->registration.wr.send_flags = 0;
	task->registration.key = mr->rkey;
	task->registration.access = task->io.is_write ?
					    IB_ACCESS_REMOTE_READ :
					    IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE;
	cqs_initiator_queue(initiator, &task->registration.wr);
	task->registered = true;

	stag = cpu_to_be32(mr->rkey ^ (task->fault == CQS_FAULT_BAD_RKEY ? CQS_KEY_SPOILER : 0));
	if (task->io.is_write) {
		iser->flags |= ISER_WSV;
		iser->write_stag = stag;
		iser->write_va = cpu_to_be64(mr->iova);
	} else {
		iser->flags |= ISER_RSV;
		iser->read_stag = stag;
		iser->read_va = cpu_to_be64(mr->iova);
	}
}

/*
 * A write goes whole as immediate data, or not at all: targets disagree on what the STag's address
 * means when some data has come unasked. The window and the send queue must have room.
 */
void cqs_initiator_send(struct cqs_initiator *initiator, struct cqs_task *task)
{
	bool is_immediate = task->io.is_write && task->length <= initiator->max_immediate &&
			    task->fault != CQS_FAULT_BAD_RKEY;
	struct cqs_conn *conn = &initiator->conn;
	struct cqs_pdu *pdu = cqs_tx_take(conn, &task->tx);

	task->busy = true;
	task->sent_ns = conn->now_ns;
	list_move_tail(&task->node, &initiator->busy);
	if (!is_immediate && task->length && !task->has_page_list && !list_pages(task))
		return cqs_conn_fail(conn, CQS_ERR_NO_RESOURCES,
				     "the device could not map a buffer of %llu bytes",
				     task->data.size);

	task->tag += 1 << CQS_TAG_INDEX_BITS;
	task->cmd_sn = initiator->cmd_sn++;
	cqs_pdu_begin(pdu, ISCSI_OP_SCSI_CMD, (__force itt_t)task->tag);
	pdu->command.flags |= ISCSI_ATTR_SIMPLE;
	pdu->command.lun = initiator->lun;
	pdu->command.data_length = cpu_to_be32(task->length);
	pdu->command.cmdsn = cpu_to_be32(task->cmd_sn);
	pdu->command.exp_statsn = cpu_to_be32(initiator->exp_stat_sn);
	memcpy(pdu->command.cdb, task->cdb, sizeof(task->cdb));
	if (cqs_likely(task->length))
		pdu->command.flags |= task->io.is_write ? ISCSI_FLAG_CMD_WRITE :
							  ISCSI_FLAG_CMD_READ;
	if (is_immediate)
		cqs_pdu_set_data_len(pdu, task->length);
	else if (cqs_likely(task->length))
		advertise(initiator, task, &pdu->iser);

	cqs_tx_ready(conn, &task->tx, &task->send_cqe, 0);
	if (is_immediate)
		task->tx.sge[task->tx.wr.num_sge++] = (struct ib_sge){ sg_dma_address(task->sg.sgl),
								       task->length,
								       conn->pd->local_dma_lkey };
	if (cqs_unlikely(task->fault))
		cqs_fault_commit(conn, task->fault, &task->tx);
	cqs_initiator_queue(initiator, &task->tx.wr);
}

static void complete_io(struct cqs_initiator *initiator, struct cqs_task *task)
{
	u64 now = initiator->conn.now_ns;

	if (initiator->params->verify && !task->io.is_write)
		cqs_initiator_verify(initiator, task);
	cqs_workload_done(&initiator->workload, &task->io);
	WRITE_ONCE(initiator->succeeded, initiator->succeeded + 1);
	if (task->measured) {
		struct cqs_latency *latency = &initiator->latency[task->io.is_write];
		u64 ns = now - task->due_ns;

		WRITE_ONCE(latency->min_ns, min(latency->min_ns, ns));
		cqs_histogram_add(&latency->histogram, ns);
		WRITE_ONCE(initiator->last_ns, now);
	}
}

static struct cqs_task *task_for(struct cqs_initiator *initiator, u32 tag)
{
	u32 index = tag % (1 << CQS_TAG_INDEX_BITS), depth = initiator->params->depth;
	struct cqs_task *task;

	if (index >= depth)
		return NULL;
	task = &initiator->tasks[array_index_nospec(index, depth)];
	return task->busy && task->tag == tag ? task : NULL;
}

static void take_response(struct cqs_initiator *initiator, const struct ib_wc *wc,
			  const struct cqs_pdu *pdu)
{
	const u8 residual = ISCSI_FLAG_CMD_OVERFLOW | ISCSI_FLAG_CMD_UNDERFLOW;
	struct cqs_task *task = task_for(initiator, (__force u32)pdu->response.itt);
	struct cqs_conn *conn = &initiator->conn;

	if (cqs_unlikely(!task))
		return cqs_conn_fail(conn, CQS_ERR_BAD_TAG, "a response came for no command");
	if (wc->wc_flags & IB_WC_WITH_INVALIDATE) {
		if (cqs_unlikely(!task->registered || wc->ex.invalidate_rkey != task->mr->rkey))
			return cqs_conn_fail(conn, CQS_ERR_BAD_STAG,
					     "a response invalidated another command's STag");
		task->registered = false;
	}
	initiator->exp_stat_sn = be32_to_cpu(pdu->response.statsn) + 1;
	cqs_initiator_hear_window(initiator, pdu);
	if (cqs_unlikely(task->fault == CQS_FAULT_DROP_RESPONSE))
		return;

	task->busy = false;
	list_move(&task->node, &initiator->idle);
	if (cqs_unlikely(pdu->response.response || pdu->response.cmd_status))
		return cqs_initiator_failed(initiator, task, pdu);
	initiator->heard_ns = conn->now_ns;
	if (cqs_unlikely(task->is_probe))
		return cqs_initiator_probed(initiator, task);
	if (cqs_unlikely((pdu->response.flags & residual) && pdu->response.residual_count))
		return cqs_conn_fail(conn, CQS_ERR_BAD_LENGTH,
				     "the target moved %u bytes too few or too many",
				     be32_to_cpu(pdu->response.residual_count));
	complete_io(initiator, task);
}

void cqs_initiator_recv_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct cqs_rx *rx = container_of(wc->wr_cqe, struct cqs_rx, cqe);
	struct cqs_initiator *initiator = cqs_initiator_of(cq);
	struct cqs_conn *conn = &initiator->conn;
	const struct cqs_pdu *pdu;

	if (cqs_unlikely(wc->status != IB_WC_SUCCESS))
		return cqs_conn_wc_error(conn, wc, "a receive");
	if (cqs_unlikely(wc->byte_len < CQS_HEADERS_LEN))
		return cqs_conn_fail(conn, CQS_ERR_SHORT_PDU, "a PDU of only %u bytes came",
				     wc->byte_len);
	pdu = cqs_rx_take(conn, rx);
	if (cqs_unlikely(!cqs_pdu_is_control(pdu)))
		return cqs_conn_fail(conn, CQS_ERR_BAD_OPCODE, "a PDU came with iSER flags %#x",
				     pdu->iser.flags);
	if (cqs_unlikely(!cqs_pdu_fits(pdu, wc->byte_len)))
		return cqs_conn_fail(conn, CQS_ERR_BAD_LENGTH,
				     "a PDU claims more than its %u bytes", wc->byte_len);

	if (cqs_likely(cqs_pdu_opcode(pdu) == ISCSI_OP_SCSI_CMD_RSP))
		take_response(initiator, wc, pdu);
	else
		cqs_initiator_session_pdu(initiator, pdu);
	cqs_rx_queue(conn, rx);
}
