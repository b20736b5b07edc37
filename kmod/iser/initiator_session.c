// SPDX-License-Identifier: GPL-2.0
/* All that an initiator does besides commands that succeed. */
#include "iser/initiator.h"

#define MAX_ATTENTIONS 16
#define BUSY_PAUSE_NS (10 * NSEC_PER_MSEC)

/* No task has this index. */
#define CONTROL_TAG ((__force itt_t)0x7ffffffe)

void cqs_initiator_enter(struct cqs_initiator *initiator, enum cqs_initiator_state state)
{
	smp_store_release(&initiator->state, state); /* pairs with each reader of it */
	wake_up_all(&initiator->conn.verdict->news);
}

/* Posts at once, so that a second use of @tx in one batch finds it free. */
static void send_now(struct cqs_initiator *initiator, struct cqs_tx *tx)
{
	struct cqs_conn *conn = &initiator->conn;
	struct cqs_pdu *pdu = tx->buffer.pdu;

	if (READ_ONCE(conn->halted))
		return;
	if (!initiator->send_room)
		return cqs_conn_fail(conn, CQS_ERR_POST_FAILED, "the send queue is full of pings");
	pdu->command.cmdsn = cpu_to_be32(initiator->cmd_sn);
	pdu->command.exp_statsn = cpu_to_be32(initiator->exp_stat_sn);
	cqs_tx_ready(conn, tx, &initiator->send_cqe, cqs_pdu_data_len(pdu));
	cqs_initiator_queue(initiator, &tx->wr);
	cqs_conn_post(conn);
}

static void send_login(struct cqs_initiator *initiator)
{
	struct cqs_pdu *request = initiator->control.buffer.pdu;

	request->login.itt = CONTROL_TAG;
	memcpy(request->login.isid, initiator->isid, sizeof(initiator->isid));
	send_now(initiator, &initiator->control);
}

void cqs_initiator_log_in(struct cqs_initiator *initiator)
{
	const struct cqs_load_params *params = initiator->params;

	initiator->heard_ns = initiator->conn.now_ns;
	cqs_login_begin(&initiator->login, params->initiator, params->target,
			cqs_tx_take(&initiator->conn, &initiator->control));
	send_login(initiator);
}

static void continue_login(struct cqs_initiator *initiator, const struct cqs_pdu *response)
{
	const u32 *agreed = initiator->login.keys.value;
	struct cqs_conn *conn = &initiator->conn;

	switch (cqs_login_continue(&initiator->login, response,
				   cqs_tx_take(conn, &initiator->control))) {
	case CQS_LOGIN_GOES_ON:
		return send_login(initiator);
	case CQS_LOGIN_FAILED:
		WRITE_ONCE(conn->leaving, true);
		cqs_conn_fail(conn, CQS_ERR_LOGIN_FAILED, "the login failed: %s",
			      initiator->login.why);
		return cqs_initiator_enter(initiator, CQS_INITIATOR_DONE);
	case CQS_LOGIN_DONE:
		WRITE_ONCE(conn->awaits_login, false);
		if (agreed[CQS_KEY_IMMEDIATE_DATA])
			initiator->max_immediate =
				min(agreed[CQS_KEY_TARGET_SEGMENT], agreed[CQS_KEY_FIRST_BURST]);
		initiator->heard_ns = conn->now_ns;
		initiator->logged_in_ns = conn->now_ns;
		if (!cqs_initiator_add_receives(initiator))
			cqs_initiator_enter(initiator, CQS_INITIATOR_PROBING);
	}
}

void cqs_initiator_log_out(struct cqs_initiator *initiator)
{
	struct cqs_conn *conn = &initiator->conn;

	/* Some targets disconnect so quickly that their answer is flushed. */
	WRITE_ONCE(conn->leaving, true);
	initiator->heard_ns = conn->now_ns;
	cqs_initiator_enter(initiator, CQS_INITIATOR_LOGOUT);
	cqs_pdu_begin(cqs_tx_take(conn, &initiator->control), ISCSI_OP_LOGOUT | ISCSI_OP_IMMEDIATE,
		      CONTROL_TAG);
	send_now(initiator, &initiator->control);
}

static void answer_ping(struct cqs_initiator *initiator, const struct iscsi_nopin *ping)
{
	struct cqs_pdu *pong;

	if (ping->ttt == CQS_NO_TAG) /* it only moves the window */
		return;
	pong = cqs_tx_take(&initiator->conn, &initiator->pong);
	cqs_pdu_begin(pong, ISCSI_OP_NOOP_OUT | ISCSI_OP_IMMEDIATE, RESERVED_ITT);
	pong->nop_out.lun = ping->lun;
	pong->nop_out.ttt = ping->ttt;
	send_now(initiator, &initiator->pong);
}

static const char *reject_reason(u8 reason)
{
	static const char *const reasons[] = {
		[ISCSI_REASON_PROTOCOL_ERROR] = "a protocol error",
		[ISCSI_REASON_CMD_NOT_SUPPORTED] = "not supported",
		[ISCSI_REASON_IMM_CMD_REJECT] = "too many immediate commands",
		[ISCSI_REASON_TASK_IN_PROGRESS] = "the task is in progress",
		[ISCSI_REASON_BOOKMARK_INVALID] = "an invalid field",
		[ISCSI_REASON_BOOKMARK_NO_RESOURCES] = "it is out of resources",
		[ISCSI_REASON_NEGOTIATION_RESET] = "it is waiting for a logout",
	};

	return reason < ARRAY_SIZE(reasons) && reasons[reason] ? reasons[reason] : "unknown";
}

void cqs_initiator_session_pdu(struct cqs_initiator *initiator, const struct cqs_pdu *pdu)
{
	enum cqs_initiator_state state = READ_ONCE(initiator->state);
	struct cqs_conn *conn = &initiator->conn;
	u8 opcode = cqs_pdu_opcode(pdu);

	cqs_initiator_hear_window(initiator, pdu);
	if (opcode == ISCSI_OP_NOOP_IN && state != CQS_INITIATOR_LOGIN)
		return answer_ping(initiator, &pdu->nop_in);

	initiator->exp_stat_sn = be32_to_cpu(pdu->response.statsn) + 1;
	if (opcode == ISCSI_OP_LOGIN_RSP && state == CQS_INITIATOR_LOGIN)
		continue_login(initiator, pdu);
	else if (opcode == ISCSI_OP_LOGOUT_RSP && state == CQS_INITIATOR_LOGOUT)
		cqs_initiator_enter(initiator, CQS_INITIATOR_DONE);
	else if (opcode == ISCSI_OP_REJECT)
		cqs_conn_fail(conn, CQS_ERR_REJECTED, "the target rejected a PDU: %s (reason %#x)",
			      reject_reason(pdu->reject.reason), pdu->reject.reason);
	else if (opcode != ISCSI_OP_ASYNC_EVENT)
		cqs_conn_fail(conn, CQS_ERR_BAD_OPCODE, "a PDU came with the unexpected opcode %#x",
			      opcode);
	else if (pdu->async.async_event >= ISCSI_ASYNC_MSG_REQUEST_LOGOUT &&
		 pdu->async.async_event <= ISCSI_ASYNC_MSG_DROPPING_ALL_CONNECTIONS)
		cqs_conn_fail(conn, CQS_ERR_DISCONNECTED, "the target is ending the session");
}

struct command_text {
	char text[80];
};

static struct command_text describe(const struct cqs_initiator *initiator,
				    const struct cqs_task *task)
{
	struct command_text command;

	if (task->is_probe)
		strscpy(command.text, cqs_initiator_probe_name(initiator), sizeof(command.text));
	else
		snprintf(command.text, sizeof(command.text), "%s of %u bytes at block %llu",
			 task->io.is_write ? "WRITE" : "READ", task->length,
			 task->io.block * (task->length / initiator->geometry.block_size));
	return command;
}

static const char *what_is_awaited(const struct cqs_initiator *initiator)
{
	if (initiator->state == CQS_INITIATOR_LOGIN)
		return "the login got no response";
	if (initiator->state == CQS_INITIATOR_LOGOUT)
		return "the logout got no response";
	return list_empty(&initiator->waiting) ? "its command window stayed closed" :
						 "a command was put off all that time";
}

/* @oldest is NULL if no command is under way. */
void cqs_initiator_timed_out(struct cqs_initiator *initiator, const struct cqs_task *oldest)
{
	u64 ms = div_u64(initiator->params->timeout_ns, NSEC_PER_MSEC);
	struct cqs_conn *conn = &initiator->conn;

	if (!oldest || conn->now_ns - oldest->sent_ns < initiator->params->timeout_ns)
		return cqs_conn_fail(conn, CQS_ERR_TIMEOUT,
				     "the target left the session unanswered for %llu ms: %s", ms,
				     what_is_awaited(initiator));
	cqs_conn_fail(
		conn, CQS_ERR_TIMEOUT,
		"the target left a command unanswered for %llu ms: %s, LUN %u, task tag %#x, CmdSN %u; %s",
		ms, describe(initiator, oldest).text, initiator->params->lun, oldest->tag,
		oldest->cmd_sn,
		initiator->heard_ns > oldest->sent_ns ? "others were answered since" :
							"none was answered since");
}

/* @task is idle again, and @pdu is its response. */
void cqs_initiator_failed(struct cqs_initiator *initiator, struct cqs_task *task,
			  const struct cqs_pdu *pdu)
{
	u8 status = pdu->response.response ? SAM_STAT_TASK_ABORTED : pdu->response.cmd_status;
	bool is_busy = status == SAM_STAT_BUSY || status == SAM_STAT_TASK_SET_FULL;
	struct cqs_sense sense = cqs_scsi_sense(pdu);
	struct cqs_conn *conn = &initiator->conn;
	const char *what = task->io.is_write ? "a write" : "a read";

	if (is_busy || (status == SAM_STAT_CHECK_CONDITION && sense.key == UNIT_ATTENTION &&
			++task->attentions <= MAX_ATTENTIONS)) {
		task->not_before_ns = conn->now_ns + (is_busy ? BUSY_PAUSE_NS : 0);
		task->fault = CQS_FAULT_NONE;
		list_move_tail(&task->node, &initiator->waiting);
		return cqs_conn_fail(conn, CQS_ERR_RETRIED, "a command is sent again");
	}
	if (task->is_probe && cqs_initiator_probe_refused(initiator, sense))
		return;

	/* No more are begun, so the block may stay marked as busy. */
	initiator->quota = 0;
	cqs_conn_fail(conn, CQS_ERR_COMMAND_FAILED,
		      "%s of LUN %u failed: %s (%s; status %#x, sense %x/%02x/%02x)",
		      task->is_probe ? "a probe" : what, initiator->params->lun,
		      cqs_scsi_explain(status, sense), describe(initiator, task).text, status,
		      sense.key, sense.code, sense.qualifier);
	if (task->is_probe)
		cqs_initiator_log_out(initiator);
}
