// SPDX-License-Identifier: GPL-2.0
/* All that a target does besides SCSI commands: login, discovery, pings, aborts and logout. */
#include "iser/target.h"

/* How long an initiator has to disconnect, once its session is over. */
#define LINGER_NS (2 * NSEC_PER_SEC)

static void end_session(struct cqs_target *target)
{
	WRITE_ONCE(target->conn.leaving, true);
	target->state = CQS_TARGET_ENDING;
	target->deadline_ns = target->conn.now_ns + LINGER_NS;
}

static void log_in(struct cqs_target *target, struct cqs_slot *slot, const struct cqs_pdu *request)
{
	struct cqs_pdu *response = cqs_tx_take(&target->conn, &slot->tx);
	enum cqs_login_step step;
	bool is_discovery;

	if (!target->login.rounds) {
		target->exp_cmd_sn = be32_to_cpu(request->login.cmdsn);
		target->max_cmd_sn = target->exp_cmd_sn + target->window - 1;
		target->stat_sn = be32_to_cpu(request->login.exp_statsn);
	}
	step = cqs_login_answer(&target->login, target->config->name, request, response);
	is_discovery = target->login.keys.value[CQS_KEY_SESSION_TYPE];
	if (step == CQS_LOGIN_DONE && !is_discovery && cqs_target_add_slots(target))
		step = cqs_login_lack_room(&target->login, response);
	if (step == CQS_LOGIN_FAILED) {
		cqs_conn_fail(&target->conn, CQS_ERR_LOGIN_FAILED, "a login was refused: %s",
			      target->login.why);
		end_session(target);
	} else if (step == CQS_LOGIN_DONE) {
		response->login_response.tsih = cpu_to_be16(target->conn.index % U16_MAX + 1);
		target->state = is_discovery ? CQS_TARGET_DISCOVERY : CQS_TARGET_NORMAL;
		target->deadline_ns = target->conn.now_ns + target->config->timeout_ns;
		/* open-iscsi ends a discovery without a logout. */
		if (is_discovery)
			WRITE_ONCE(target->conn.leaving, true);
	}
	cqs_target_answer(target, slot);
}

static u32 room_in(const struct cqs_target *target, const struct cqs_slot *slot)
{
	return min(slot->tx.buffer.size - CQS_HEADERS_LEN,
		   target->login.keys.value[CQS_KEY_INITIATOR_SEGMENT]);
}

static void list_targets(struct cqs_target *target, struct cqs_slot *slot,
			 const struct cqs_pdu *request)
{
	struct cqs_pdu *response = cqs_tx_take(&target->conn, &slot->tx);
	struct cqs_pairs answers = { .text = response->data, .size = room_in(target, slot) };

	if ((request->text.flags & ISCSI_FLAG_TEXT_CONTINUE) ||
	    !cqs_keys_answer_text(request->data, cqs_pdu_data_len(request), target->config->name,
				  target->config->portal, &answers))
		return cqs_conn_fail(&target->conn, CQS_ERR_BAD_LENGTH,
				     "a text request is malformed or too long");
	cqs_pdu_begin(response, ISCSI_OP_TEXT_RSP, request->any.itt);
	response->text_response.ttt = CQS_NO_TAG;
	cqs_pdu_set_data_len(response, answers.len);
	cqs_target_answer(target, slot);
}

static void echo(struct cqs_target *target, struct cqs_slot *slot, const struct cqs_pdu *request)
{
	u32 len = min(cqs_pdu_data_len(request), room_in(target, slot));
	struct cqs_pdu *response;

	if (request->any.itt == RESERVED_ITT) { /* it wants no answer */
		target->max_cmd_sn += !(request->any.opcode & ISCSI_OP_IMMEDIATE);
		return cqs_rx_queue(&target->conn, &slot->rx);
	}
	response = cqs_tx_take(&target->conn, &slot->tx);
	cqs_pdu_begin(response, ISCSI_OP_NOOP_IN, request->any.itt);
	response->nop_in.ttt = CQS_NO_TAG;
	memcpy(response->data, request->data, len);
	cqs_pdu_set_data_len(response, len);
	cqs_target_answer(target, slot);
}

/*
 * Aborts the command with the tag @only, or all if that is NULL. Each is freed like an answered
 * one: when the next answer has left, and so all of its own RDMA has ended.
 */
static bool abort_commands(struct cqs_target *target, const itt_t *only)
{
	struct cqs_slot *slot, *next;
	bool found = false;

	list_for_each_entry_safe(slot, next, &target->active, node) {
		const struct cqs_pdu *command = slot->rx.buffer.pdu;

		if (only && command->any.itt != *only)
			continue;
		target->nr_held -= slot->state == CQS_SLOT_HELD;
		target->max_cmd_sn += !(command->any.opcode & ISCSI_OP_IMMEDIATE);
		target->nr_answered++;
		slot->state = CQS_SLOT_ANSWERED;
		list_move_tail(&slot->node, &target->answered);
		found = true;
	}
	return found;
}

static u8 manage(struct cqs_target *target, const struct iscsi_tm *request)
{
	u8 function = ISCSI_TM_FUNC_VALUE(request);

	if (function != ISCSI_TM_FUNC_TARGET_WARM_RESET && get_unaligned_be64(&request->lun))
		return ISCSI_TMF_RSP_NO_LUN;
	switch (function) {
	case ISCSI_TM_FUNC_ABORT_TASK:
		return abort_commands(target, &request->rtt) ? ISCSI_TMF_RSP_COMPLETE :
							       ISCSI_TMF_RSP_NO_TASK;
	case ISCSI_TM_FUNC_ABORT_TASK_SET:
	case ISCSI_TM_FUNC_CLEAR_TASK_SET:
	case ISCSI_TM_FUNC_LOGICAL_UNIT_RESET:
	case ISCSI_TM_FUNC_TARGET_WARM_RESET:
		abort_commands(target, NULL);
		return ISCSI_TMF_RSP_COMPLETE;
	default:
		return ISCSI_TMF_RSP_NOT_SUPPORTED;
	}
}

/* The initiator takes its buffers back on this answer, so RDMA READs must end before it. */
static void answer_behind_fence(struct cqs_target *target, struct cqs_slot *slot, u8 opcode,
				u8 result)
{
	struct cqs_pdu *response = cqs_tx_take(&target->conn, &slot->tx);

	cqs_pdu_begin(response, opcode, slot->rx.buffer.pdu->any.itt);
	response->management_response.response = result;
	cqs_target_answer(target, slot);
	slot->tx.wr.send_flags |= IB_SEND_FENCE;
}

static void log_out(struct cqs_target *target, struct cqs_slot *slot, const struct cqs_pdu *request)
{
	bool to_recover = (request->logout.flags & ISCSI_FLAG_LOGOUT_REASON_MASK) ==
			  ISCSI_LOGOUT_REASON_RECOVERY;

	abort_commands(target, NULL);
	end_session(target);
	answer_behind_fence(target, slot, ISCSI_OP_LOGOUT_RSP,
			    to_recover ? ISCSI_LOGOUT_RECOVERY_UNSUPPORTED : ISCSI_LOGOUT_SUCCESS);
}

static bool is_allowed(enum cqs_target_state state, const struct cqs_pdu *pdu)
{
	switch (cqs_pdu_opcode(pdu)) {
	case ISCSI_OP_LOGIN:
		return state == CQS_TARGET_LOGIN && (pdu->any.opcode & ISCSI_OP_IMMEDIATE);
	case ISCSI_OP_TEXT:
	case ISCSI_OP_NOOP_OUT:
	case ISCSI_OP_LOGOUT:
		return state != CQS_TARGET_LOGIN;
	case ISCSI_OP_SCSI_DATA_OUT:
	case ISCSI_OP_SCSI_TMFUNC:
		return state == CQS_TARGET_NORMAL;
	default:
		return false;
	}
}

void cqs_target_session_pdu(struct cqs_target *target, struct cqs_slot *slot)
{
	const struct cqs_pdu *pdu = slot->rx.buffer.pdu;
	u8 opcode = cqs_pdu_opcode(pdu);

	if (target->state == CQS_TARGET_ENDING)
		return;
	if (!is_allowed(target->state, pdu))
		return cqs_conn_fail(&target->conn, CQS_ERR_BAD_OPCODE,
				     "a PDU came with the unexpected opcode %#x", opcode);
	if (opcode == ISCSI_OP_LOGIN) /* which does not put off the deadline */
		return log_in(target, slot, pdu);

	target->deadline_ns = target->conn.now_ns + target->config->timeout_ns;
	target->pinged = false;
	if (opcode == ISCSI_OP_SCSI_DATA_OUT)
		return cqs_target_data_out(target, slot);
	if (!cqs_target_in_sequence(target, pdu))
		return;
	if (opcode == ISCSI_OP_TEXT)
		list_targets(target, slot, pdu);
	else if (opcode == ISCSI_OP_NOOP_OUT)
		echo(target, slot, pdu);
	else if (opcode == ISCSI_OP_LOGOUT)
		log_out(target, slot, pdu);
	else
		answer_behind_fence(target, slot, ISCSI_OP_SCSI_TMFUNC_RSP,
				    manage(target, &pdu->management));
}

static void ping_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct cqs_target *target = cqs_target_of(cq);

	target->ping_cqe.done = NULL;
	if (wc->status != IB_WC_SUCCESS)
		cqs_conn_wc_error(&target->conn, wc, "a ping");
}

static void ping(struct cqs_target *target)
{
	struct cqs_pdu *pdu = cqs_tx_take(&target->conn, &target->ping);

	cqs_pdu_begin(pdu, ISCSI_OP_NOOP_IN, RESERVED_ITT);
	pdu->nop_in.statsn = cpu_to_be32(target->stat_sn);
	pdu->nop_in.exp_cmdsn = cpu_to_be32(target->exp_cmd_sn);
	pdu->nop_in.max_cmdsn = cpu_to_be32(target->max_cmd_sn);
	target->ping_cqe.done = ping_done;
	cqs_tx_ready(&target->conn, &target->ping, &target->ping_cqe, 0);
	target->ping.wr.send_flags |= IB_SEND_SIGNALED;
	cqs_conn_queue(&target->conn, &target->ping.wr);
	target->pinged = true;
}

/* The initiator has been silent for the whole timeout. */
void cqs_target_deadline(struct cqs_target *target)
{
	struct cqs_conn *conn = &target->conn;

	target->deadline_ns = conn->now_ns + target->config->timeout_ns;
	if (target->state == CQS_TARGET_ENDING)
		conn->ops->ended(conn);
	else if (target->state == CQS_TARGET_LOGIN)
		cqs_conn_fail(conn, CQS_ERR_TIMEOUT, "the login did not end in time");
	else if (target->state == CQS_TARGET_NORMAL && !target->pinged && !target->ping_cqe.done)
		ping(target);
	else
		cqs_conn_fail(conn, CQS_ERR_TIMEOUT, "the initiator has gone silent");
}
