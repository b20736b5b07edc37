// SPDX-License-Identifier: GPL-2.0
/* The target's fast path: a SCSI command, its data, and its response. */
#include "iser/target.h"
#include "lib/hint.h"

static enum dma_data_direction direction_of(const struct cqs_slot *slot)
{
	return slot->plan.is_write ? DMA_FROM_DEVICE : DMA_TO_DEVICE;
}

/* Numbers the slot's finished PDU, and queues it. The command window moves on by one. */
void cqs_target_answer(struct cqs_target *target, struct cqs_slot *slot)
{
	struct cqs_pdu *pdu = slot->tx.buffer.pdu;

	target->max_cmd_sn += !(slot->rx.buffer.pdu->any.opcode & ISCSI_OP_IMMEDIATE);
	pdu->response.statsn = cpu_to_be32(target->stat_sn++);
	pdu->response.exp_cmdsn = cpu_to_be32(target->exp_cmd_sn);
	pdu->response.max_cmdsn = cpu_to_be32(target->max_cmd_sn);
	cqs_tx_ready(&target->conn, &slot->tx, &slot->send_cqe, cqs_pdu_data_len(pdu));
	cqs_conn_queue(&target->conn, &slot->tx.wr);
	target->last_answer = &slot->tx.wr;
	target->nr_answered++;
	slot->state = CQS_SLOT_ANSWERED;
	list_move_tail(&slot->node, &target->answered);
}

static void set_aside(struct cqs_target *target, struct cqs_slot *slot, enum cqs_slot_state state)
{
	slot->state = state;
	list_move_tail(&slot->node, &target->active);
}

static __cold void hold(struct cqs_target *target, struct cqs_slot *slot)
{
	bool for_ever = slot->fault == CQS_FAULT_DROP_RESPONSE;

	slot->held_until_ns = for_ever ? CQS_NEVER :
					 target->conn.now_ns + target->config->faults->delay_ns;
	slot->fault = CQS_FAULT_NONE;
	target->nr_held++;
	set_aside(target, slot, CQS_SLOT_HELD);
}

static void respond(struct cqs_target *target, struct cqs_slot *slot)
{
	const struct cqs_pdu *command = slot->rx.buffer.pdu;
	struct cqs_conn *conn = &target->conn;

	if (cqs_unlikely(slot->fault == CQS_FAULT_DELAY || slot->fault == CQS_FAULT_DROP_RESPONSE))
		return hold(target, slot);

	cqs_scsi_respond(&command->command, &slot->plan, cqs_tx_take(conn, &slot->tx));
	cqs_target_answer(target, slot);
	if (conn->remote_invalidation && (command->iser.flags & (ISER_RSV | ISER_WSV))) {
		slot->tx.wr.opcode = IB_WR_SEND_WITH_INV;
		slot->tx.wr.ex.invalidate_rkey = slot->stag;
	}
	if (cqs_unlikely(slot->fault))
		cqs_fault_commit(conn, slot->fault, &slot->tx);
}

/* Queues the RDMA for the next contiguous piece. Returns its last work request, or NULL. */
static struct ib_send_wr *queue_piece(struct cqs_target *target, struct cqs_slot *slot)
{
	struct scatterlist *sg = &slot->pieces[slot->nr_pieces].sg;
	struct rdma_rw_ctx *ctx = &slot->pieces[slot->nr_pieces].ctx;
	u32 stag = slot->stag ^ (slot->fault == CQS_FAULT_BAD_RKEY ? CQS_KEY_SPOILER : 0);
	u32 len = slot->plan.length - slot->done;
	struct cqs_conn *conn = &target->conn;
	struct ib_send_wr *wr, *last = NULL;
	void *data = slot->reply;
	int err;

	if (cqs_likely(slot->plan.on_disk))
		data = cqs_ram_at(&target->config->disk, slot->plan.offset + slot->done, &len);
	sg_init_one(sg, data, len);
	err = rdma_rw_ctx_init(ctx, conn->qp, conn->port, sg, 1, 0, slot->remote, stag,
			       direction_of(slot));
	if (cqs_unlikely(err < 0)) {
		cqs_conn_fail(conn, CQS_ERR_NO_RESOURCES, "could not map a transfer (%pe)",
			      ERR_PTR(err));
		return NULL;
	}
	slot->nr_pieces++;
	slot->done += len;
	slot->remote += len;

	/* Any of them can fail, so each needs a handler. */
	for (wr = rdma_rw_ctx_wrs(ctx, conn->qp, conn->port, NULL, NULL); wr; wr = wr->next) {
		wr->wr_cqe = &slot->rdma_cqe;
		wr->send_flags &= ~IB_SEND_SIGNALED;
		cqs_conn_queue(conn, wr);
		last = wr;
	}
	return last;
}

void cqs_target_end_transfer(struct cqs_target *target, struct cqs_slot *slot)
{
	for (u32 i = 0; i < slot->nr_pieces; i++)
		rdma_rw_ctx_destroy(&slot->pieces[i].ctx, target->conn.qp, target->conn.port,
				    &slot->pieces[i].sg, 1, direction_of(slot));
	slot->nr_pieces = 0;
}

/* Moves the next round of data. The response to a read goes right behind its last. */
static void advance(struct cqs_target *target, struct cqs_slot *slot)
{
	u8 needed = slot->plan.is_write ? ISER_WSV : ISER_RSV;
	struct ib_send_wr *last;

	if (slot->done >= slot->plan.length)
		return respond(target, slot);
	if (cqs_unlikely(!(slot->rx.buffer.pdu->iser.flags & needed)))
		return cqs_conn_fail(&target->conn, CQS_ERR_BAD_STAG,
				     "a command came without an STag for its data");
	do {
		last = queue_piece(target, slot);
	} while (last && slot->done < slot->plan.length &&
		 slot->nr_pieces < target->config->pieces);
	if (cqs_unlikely(!last))
		return;

	if (!slot->plan.is_write && slot->done == slot->plan.length)
		return respond(target, slot);
	last->send_flags |= IB_SEND_SIGNALED;
	set_aside(target, slot, CQS_SLOT_TRANSFERRING);
}

/* Stores data that came unasked in @pdu, which is the command of @slot or a Data-Out for it. */
static void take_data(struct cqs_target *target, struct cqs_slot *slot, const struct cqs_pdu *pdu)
{
	u32 expected = be32_to_cpu(slot->rx.buffer.pdu->command.data_length);
	const u32 *agreed = target->login.keys.value;
	u32 len = cqs_pdu_data_len(pdu);

	if (cqs_unlikely(len > min(expected, agreed[CQS_KEY_FIRST_BURST]) - slot->done))
		return cqs_conn_fail(&target->conn, CQS_ERR_BAD_LENGTH,
				     "a write sent more data unasked than it may");
	if (slot->plan.is_write && slot->done < slot->plan.length)
		cqs_ram_write(&target->config->disk, slot->plan.offset + slot->done, pdu->data,
			      min(len, slot->plan.length - slot->done));
	slot->done += len;
	if (!agreed[CQS_KEY_SOLICITED_ONLY])
		slot->remote += len;
	if (!(pdu->any.flags & ISCSI_FLAG_CMD_FINAL) && !agreed[CQS_KEY_INITIAL_R2T])
		return set_aside(target, slot, CQS_SLOT_AWAITING_DATA);
	advance(target, slot);
}

void cqs_target_data_out(struct cqs_target *target, struct cqs_slot *carrier)
{
	const struct cqs_pdu *pdu = carrier->rx.buffer.pdu;
	struct cqs_slot *slot;

	list_for_each_entry(slot, &target->active, node) {
		if (slot->state != CQS_SLOT_AWAITING_DATA ||
		    slot->rx.buffer.pdu->any.itt != pdu->any.itt)
			continue;
		if (cqs_unlikely(be32_to_cpu(pdu->data_out.offset) != slot->done))
			return cqs_conn_fail(&target->conn, CQS_ERR_BAD_OFFSET,
					     "data came for offset %u in place of %u",
					     be32_to_cpu(pdu->data_out.offset), slot->done);
		take_data(target, slot, pdu);
		return cqs_rx_queue(&target->conn, &carrier->rx);
	}
	cqs_conn_fail(&target->conn, CQS_ERR_BAD_TAG, "data came for a command that awaits none");
}

/* With one connection to a session, a command that is not the next can never become it. */
bool cqs_target_in_sequence(struct cqs_target *target, const struct cqs_pdu *pdu)
{
	u32 number = be32_to_cpu(pdu->command.cmdsn);

	if (pdu->any.opcode & ISCSI_OP_IMMEDIATE)
		return true;
	if (cqs_unlikely(number != target->exp_cmd_sn ||
			 iscsi_sna_gt(number, target->max_cmd_sn))) {
		cqs_conn_fail(&target->conn, CQS_ERR_BAD_SEQUENCE,
			      "CmdSN %u came when the window was %u to %u", number,
			      target->exp_cmd_sn, target->max_cmd_sn);
		return false;
	}
	target->exp_cmd_sn++;
	return true;
}

static __cold void draw_fault(struct cqs_target *target, struct cqs_slot *slot)
{
	struct cqs_fault_plan *faults = target->config->faults;
	bool is_possible = true;
	u32 len = 1;

	if (faults->kind == CQS_FAULT_BAD_RKEY)
		is_possible = slot->rx.buffer.pdu->iser.flags & (ISER_RSV | ISER_WSV);
	else if (faults->kind == CQS_FAULT_CORRUPT_DATA)
		is_possible = !slot->plan.is_write && slot->plan.length;
	slot->fault = cqs_fault_draw(faults, is_possible);
	if (slot->fault == CQS_FAULT_CORRUPT_DATA)
		*(u8 *)cqs_ram_at(&target->config->disk, slot->plan.offset, &len) ^= 1;
}

static void execute(struct cqs_target *target, struct cqs_slot *slot, const struct cqs_pdu *pdu)
{
	bool brings_data = pdu->command.flags & ISCSI_FLAG_CMD_WRITE;
	bool has_write_stag = pdu->iser.flags & ISER_WSV;

	cqs_scsi_plan(&target->config->unit, &pdu->command, slot->reply, &slot->plan);
	if (cqs_unlikely(slot->plan.refusal))
		cqs_conn_fail(&target->conn,
			      slot->plan.refusal == CQS_ASC_BAD_LBA ? CQS_ERR_BAD_LBA :
								      CQS_ERR_UNSUPPORTED,
			      "a command was refused");
	slot->done = 0;
	slot->fault = CQS_FAULT_NONE;
	slot->stag = be32_to_cpu(has_write_stag ? pdu->iser.write_stag : pdu->iser.read_stag);
	slot->remote = be64_to_cpu(has_write_stag ? pdu->iser.write_va : pdu->iser.read_va);
	if (cqs_likely(slot->plan.on_disk)) {
		this_cpu_inc(cqs_iser_stats[CQS_TARGET].commands);
		if (cqs_unlikely(target->config->faults))
			draw_fault(target, slot);
	}
	if (brings_data)
		take_data(target, slot, pdu);
	else
		advance(target, slot);
}

static void take_pdu(struct cqs_target *target, struct cqs_slot *slot)
{
	const struct cqs_pdu *pdu = slot->rx.buffer.pdu;

	if (cqs_unlikely(cqs_pdu_opcode(pdu) != ISCSI_OP_SCSI_CMD ||
			 target->state != CQS_TARGET_NORMAL))
		return cqs_target_session_pdu(target, slot);

	target->deadline_ns = target->conn.now_ns + target->config->timeout_ns;
	target->pinged = false;
	if (cqs_likely(cqs_target_in_sequence(target, pdu)))
		execute(target, slot, pdu);
}

/*
 * Each answer invites another command, but frees its slot only when its send completes, which can
 * be rounds later. Going on regardless would invite more commands than there are receives.
 */
static bool is_ahead_of_sends(const struct cqs_target *target)
{
	return target->nr_answered > target->max_cmd_sn + 1 - target->exp_cmd_sn + target->leeway;
}

static __cold void take_backlog(struct cqs_target *target)
{
	while (!list_empty(&target->backlog) && !is_ahead_of_sends(target) &&
	       !READ_ONCE(target->conn.halted)) {
		struct cqs_slot *slot = list_first_entry(&target->backlog, struct cqs_slot, node);

		list_del_init(&slot->node);
		take_pdu(target, slot);
	}
}

void cqs_target_recv_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct cqs_slot *slot = container_of(wc->wr_cqe, struct cqs_slot, rx.cqe);
	struct cqs_target *target = cqs_target_of(cq);
	struct cqs_conn *conn = &target->conn;
	const struct cqs_pdu *pdu;

	if (cqs_unlikely(wc->status != IB_WC_SUCCESS))
		return cqs_conn_wc_error(conn, wc, "a receive");
	if (cqs_unlikely(READ_ONCE(conn->halted)))
		return;
	if (cqs_unlikely(wc->byte_len < CQS_HEADERS_LEN))
		return cqs_conn_fail(conn, CQS_ERR_SHORT_PDU, "a PDU of only %u bytes came",
				     wc->byte_len);
	pdu = cqs_rx_take(conn, &slot->rx);
	if (cqs_unlikely(!cqs_pdu_is_control(pdu)))
		return cqs_conn_fail(conn, CQS_ERR_BAD_OPCODE, "a PDU came with iSER flags %#x",
				     pdu->iser.flags);
	if (cqs_unlikely(!cqs_pdu_fits(pdu, wc->byte_len)))
		return cqs_conn_fail(conn, CQS_ERR_BAD_LENGTH,
				     "a PDU claims more than its %u bytes", wc->byte_len);
	if (cqs_unlikely(is_ahead_of_sends(target) || !list_empty(&target->backlog)))
		return list_add_tail(&slot->node, &target->backlog);

	take_pdu(target, slot);
}

void cqs_target_rdma_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct cqs_slot *slot = container_of(wc->wr_cqe, struct cqs_slot, rdma_cqe);
	struct cqs_target *target = cqs_target_of(cq);

	if (cqs_unlikely(wc->status != IB_WC_SUCCESS))
		return cqs_conn_wc_error(&target->conn, wc,
					 slot->plan.is_write ? "an RDMA READ" : "an RDMA WRITE");
	/* It may have been aborted. */
	if (cqs_unlikely(slot->state != CQS_SLOT_TRANSFERRING || READ_ONCE(target->conn.halted)))
		return;

	cqs_target_end_transfer(target, slot);
	advance(target, slot);
}

/* Only a batch's last answer is signalled. It stands for those before it. */
void cqs_target_send_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct cqs_slot *slot, *last = container_of(wc->wr_cqe, struct cqs_slot, send_cqe);
	struct cqs_target *target = cqs_target_of(cq);

	if (cqs_unlikely(wc->status != IB_WC_SUCCESS))
		return cqs_conn_wc_error(&target->conn, wc, "a send");

	do {
		slot = list_first_entry(&target->answered, struct cqs_slot, node);
		list_del_init(&slot->node);
		target->nr_answered--;
		cqs_target_end_transfer(target, slot);
		cqs_rx_queue(&target->conn, &slot->rx);
	} while (slot != last);
	if (cqs_unlikely(!list_empty(&target->backlog)))
		take_backlog(target);
}

static __cold void release_held(struct cqs_target *target)
{
	struct cqs_slot *slot, *next;

	list_for_each_entry_safe(slot, next, &target->active, node) {
		if (slot->state != CQS_SLOT_HELD)
			continue;
		if (slot->held_until_ns > target->conn.now_ns) {
			cqs_conn_wake_by(&target->conn, slot->held_until_ns);
		} else {
			target->nr_held--;
			respond(target, slot);
		}
	}
}

void cqs_target_turn(struct cqs_conn *conn)
{
	struct cqs_target *target = container_of(conn, struct cqs_target, conn);

	if (cqs_unlikely(target->nr_held))
		release_held(target);
	if (cqs_unlikely(conn->now_ns >= target->deadline_ns))
		cqs_target_deadline(target);
	cqs_conn_wake_by(conn, target->deadline_ns);
	if (target->last_answer)
		target->last_answer->send_flags |= IB_SEND_SIGNALED;
	target->last_answer = NULL;
	cqs_conn_post(conn);
	barrier(); /* no tail call: the chain of the post should name the side */
}
