// SPDX-License-Identifier: GPL-2.0
/* Plays a target, and the load's thread. */
#include "peer.h"

int initiator_open(struct peer *peer)
{
	struct ib_qp_init_attr attr;
	int err;

	peer->initiator = zeroed(peer->test, sizeof(*peer->initiator));
	cqs_initiator_init(peer->initiator, &peer->params, &peer->verdict, 0);
	peer_attach(peer, &peer->initiator->conn);
	err = cqs_initiator_open(peer->initiator, &attr);
	if (err)
		return err;
	peer_connect(peer, &attr);
	return cqs_initiator_prepare(peer->initiator);
}

void initiator_start(struct peer *peer)
{
	KUNIT_ASSERT_EQ(peer->test, initiator_open(peer), 0);
	cqs_conn_run(peer->conn);
	peer_settle(peer);
}

static void open_window(struct peer *peer)
{
	u32 cmd_sn = be32_to_cpu(peer->heard->command.cmdsn);

	peer->pdu->response.max_cmdsn = cpu_to_be32(cmd_sn + peer->config.window);
}

/* As the target called @name. */
void initiator_answer_login(struct peer *peer, const char *name)
{
	enum cqs_login_step step;

	do {
		step = cqs_login_answer(&peer->login, name, peer_hear(peer, ISCSI_OP_LOGIN),
					peer->pdu);
		open_window(peer);
		peer_send(peer);
	} while (step == CQS_LOGIN_GOES_ON);
}

/* Of the command that was heard last. */
struct cqs_task *initiator_task(struct peer *peer)
{
	return &peer->initiator->tasks[(__force u16)peer->heard->any.itt];
}

/* Begins a reply to the PDU that was heard last. */
struct cqs_pdu *initiator_reply(struct peer *peer, u8 opcode)
{
	cqs_pdu_begin(peer->pdu, opcode, peer->heard->any.itt);
	open_window(peer);
	return peer->pdu;
}

/* Hears a command and prepares a RAM disk's response. Only a probe gets its data. */
struct cqs_pdu *initiator_response(struct peer *peer)
{
	const struct iscsi_scsi_req *command = &peer_hear(peer, ISCSI_OP_SCSI_CMD)->command;
	u8 reply[CQS_SCSI_REPLY_LEN];
	struct cqs_scsi_plan plan;

	cqs_scsi_plan(&peer->config.unit, command, reply, &plan);
	if (!plan.on_disk)
		cqs_ram_write(&initiator_task(peer)->data, 0, reply, plan.length);
	cqs_scsi_respond(command, &plan, peer->pdu);
	open_window(peer);
	return peer->pdu;
}

void initiator_answer_probes(struct peer *peer)
{
	while (peer->initiator->state == CQS_INITIATOR_PROBING && !peer->conn->halted) {
		initiator_response(peer);
		peer_send(peer);
	}
}

void initiator_run(struct peer *peer, u64 ios)
{
	struct cqs_initiator *initiator = peer->initiator;

	KUNIT_ASSERT_EQ(peer->test, initiator->state, CQS_INITIATOR_READY);
	initiator->workload = (struct cqs_workload){
		.nr_blocks = DISK_SIZE / peer->params.block_size,
		.read_percent = peer->params.read_percent,
		.sequential = peer->params.sequential,
	};
	if (peer->params.verify)
		KUNIT_ASSERT_EQ(peer->test, cqs_workload_verify(&initiator->workload), 0);
	initiator->end_ns = CQS_NEVER;
	initiator->quota = ios;
	cqs_initiator_enter(initiator, CQS_INITIATOR_RUNNING);
	peer_settle(peer);
}

/* Logged in, and with a load of @ios under way unless that is 0. */
struct peer *with_initiator(struct kunit *test, u64 ios)
{
	struct peer *peer = test->priv;

	initiator_start(peer);
	initiator_answer_login(peer, TARGET_NAME);
	initiator_answer_probes(peer);
	if (ios)
		initiator_run(peer, ios);
	return peer;
}
