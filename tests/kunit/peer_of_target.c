// SPDX-License-Identifier: GPL-2.0
/* Plays an initiator. */
#include "peer.h"

/* The numbers soon wrap. */
#define FIRST_CMD_SN (U32_MAX - 1)

static void ended(struct cqs_conn *conn)
{
	container_of(conn->verdict, struct peer, verdict)->ended = true;
}

static const struct cqs_conn_ops ops = {
	.side = CQS_TARGET,
	.turn = cqs_target_turn,
	.shrink = cqs_target_shrink,
	.ended = ended,
	.release = cqs_target_release,
};

KUNIT_DEFINE_ACTION_WRAPPER(destroy_disk, cqs_ram_destroy, struct cqs_ram *);

int target_open(struct peer *peer)
{
	struct ib_qp_init_attr attr;
	int err;

	KUNIT_ASSERT_EQ(peer->test, cqs_ram_init(&peer->config.disk, DISK_SIZE), 0);
	at_end(peer->test, destroy_disk, &peer->config.disk);
	peer->memory = zeroed(peer->test, DISK_SIZE);
	peer->target = zeroed(peer->test, sizeof(*peer->target));
	peer->cmd_sn = FIRST_CMD_SN;
	cqs_conn_init(&peer->target->conn, &ops, &peer->verdict, 0);
	peer_attach(peer, &peer->target->conn);
	err = cqs_target_open(peer->target, &peer->config, &attr);
	if (err)
		return err;
	peer_connect(peer, &attr);
	return cqs_target_prepare(peer->target);
}

void target_start(struct peer *peer)
{
	KUNIT_ASSERT_EQ(peer->test, target_open(peer), 0);
	cqs_conn_run(peer->conn);
	peer_settle(peer);
}

/* Returns CQS_LOGIN_GOES_ON if the target stops answering. */
enum cqs_login_step target_log_in(struct peer *peer, const char *name)
{
	enum cqs_login_step step = CQS_LOGIN_GOES_ON;

	cqs_login_begin(&peer->login, peer->params.initiator, name, peer->pdu);
	while (step == CQS_LOGIN_GOES_ON) {
		peer->pdu->login.cmdsn = cpu_to_be32(peer->cmd_sn);
		peer_send(peer);
		if (!peer_listen(peer))
			break;
		step = cqs_login_continue(&peer->login, peer->heard, peer->pdu);
	}
	return step;
}

struct peer *with_target(struct kunit *test)
{
	struct peer *peer = test->priv;

	target_start(peer);
	KUNIT_ASSERT_EQ(test, target_log_in(peer, TARGET_NAME), CQS_LOGIN_DONE);
	return peer;
}

/* Begins the next PDU. Its tag is its CmdSN, without the bit that could make it the reserved one. */
struct cqs_pdu *target_request(struct peer *peer, u8 opcode)
{
	cqs_pdu_begin(peer->pdu, opcode, (__force itt_t)(peer->cmd_sn & S32_MAX));
	peer->pdu->command.cmdsn = cpu_to_be32(peer->cmd_sn);
	peer->cmd_sn += !(opcode & ISCSI_OP_IMMEDIATE);
	return peer->pdu;
}

/* With an STag for the start of peer->memory. */
struct cqs_pdu *target_command(struct peer *peer, bool is_write, u64 lba, u32 len)
{
	struct cqs_pdu *pdu = target_request(peer, ISCSI_OP_SCSI_CMD);

	cqs_scsi_read_write(pdu->command.cdb, is_write, lba, len / CQS_SECTOR_SIZE);
	pdu->command.data_length = cpu_to_be32(len);
	if (is_write) {
		pdu->command.flags |= ISCSI_FLAG_CMD_WRITE;
		pdu->iser.flags |= ISER_WSV;
		pdu->iser.write_stag = cpu_to_be32(PEER_STAG);
		pdu->iser.write_va = cpu_to_be64(PEER_ADDRESS);
	} else {
		pdu->command.flags |= ISCSI_FLAG_CMD_READ;
		pdu->iser.flags |= ISER_RSV;
		pdu->iser.read_stag = cpu_to_be32(PEER_STAG);
		pdu->iser.read_va = cpu_to_be64(PEER_ADDRESS);
	}
	return pdu;
}
