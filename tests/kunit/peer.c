// SPDX-License-Identifier: GPL-2.0
/* What is the same whichever side is under test. */
#include "callchain/capture.h"
#include "peer.h"

int peer_begin_case(struct kunit *test)
{
	struct peer *peer = zeroed(test, sizeof(*peer));

	peer->test = test;
	peer->pdu = zeroed(test, CQS_HEADERS_LEN + CQS_MAX_SEGMENT);
	peer->heard = zeroed(test, CQS_HEADERS_LEN + CQS_MAX_SEGMENT);
	cqs_verdict_init(&peer->verdict);
	cqs_login_init(&peer->login);
	peer->config = (struct cqs_target_config){
		.name = TARGET_NAME,
		.portal = "192.0.2.1:3260",
		.unit.sectors = DISK_SIZE / CQS_SECTOR_SIZE,
		.timeout_ns = NO_TIMEOUT,
		.window = 4,
		.segment = SZ_1K,
		.pieces = 2,
		.unsolicited = true,
		.remote_invalidation = true,
	};
	peer->params = (struct cqs_load_params){
		.target = TARGET_NAME,
		.initiator = "iqn.2026-12.invalid.cqscope:initiator",
		.read_percent = 100,
		.sequential = true,
		.block_size = SZ_4K,
		.depth = 2,
		.connections = 1,
		.timeout_ns = NO_TIMEOUT,
	};
	test->priv = peer;
	cqs_iser_reset();
	cqs_chains_reset();
	return rig_begin_case(test);
}

/* As cqs_cm_close(), which needs an rdma_cm id. */
static void close(void *context)
{
	struct cqs_conn *conn = context;

	cqs_conn_halt(conn);
	cqs_conn_drain(conn);
	if (conn->qp)
		ib_destroy_qp(conn->qp);
	cqs_conn_close(conn);
}

void peer_attach(struct peer *peer, struct cqs_conn *conn)
{
	peer->conn = conn;
	conn->device = &rig.device->ib;
	conn->port = 1;
	at_end(peer->test, close, conn);
}

void peer_close(struct peer *peer)
{
	kunit_release_action(peer->test, close, peer->conn);
}

static int create_qp(struct cqs_conn *conn, struct ib_qp_init_attr *attr)
{
	struct ib_qp *qp = ib_create_qp(conn->pd, attr);

	conn->qp = IS_ERR(qp) ? NULL : qp;
	return PTR_ERR_OR_ZERO(qp);
}

void peer_connect(struct peer *peer, struct ib_qp_init_attr *attr)
{
	KUNIT_ASSERT_EQ(peer->test, cqs_conn_create_qp(peer->conn, attr, create_qp), 0);
	move_to(peer->conn->qp, IB_QPS_RTS);
}

/* Gives the connection a turn, and waits until it has nothing more to do. */
void peer_settle(struct peer *peer)
{
	cqs_conn_wake(peer->conn);
	while (flush_work(&peer->conn->work))
		;
}

/* Does not wait for the PDU to be handled. */
void peer_write(struct peer *peer, u32 len, u32 invalidated_key)
{
	KUNIT_ASSERT_TRUE_MSG(peer->test,
			      fake_receive(peer->conn->qp, peer->pdu, len, invalidated_key),
			      "no receive is posted");
}

/* A response invalidates its command's key only for a device that cannot do so itself. */
static u32 key_to_invalidate(const struct peer *peer)
{
	const struct cqs_pdu *command = peer->heard;

	if (!fake_driver->refuses_local_inv || cqs_pdu_opcode(command) != ISCSI_OP_SCSI_CMD ||
	    cqs_pdu_opcode(peer->pdu) != ISCSI_OP_SCSI_CMD_RSP)
		return 0;
	return be32_to_cpu(command->iser.read_stag | command->iser.write_stag);
}

void peer_send_bytes(struct peer *peer, u32 len)
{
	peer_write(peer, len, key_to_invalidate(peer));
	peer_settle(peer);
}

void peer_send(struct peer *peer)
{
	peer_send_bytes(peer, CQS_HEADERS_LEN + cqs_pdu_data_len(peer->pdu));
}

static void move_data(struct peer *peer, const struct fake_request *request)
{
	u64 offset = request->remote - PEER_ADDRESS;
	void *local = ib_virt_dma_to_ptr(request->sge[0].addr);
	u32 len = request->sge[0].length;

	KUNIT_ASSERT_EQ(peer->test, request->key, PEER_STAG);
	KUNIT_ASSERT_TRUE(peer->test, offset <= DISK_SIZE && len <= DISK_SIZE - offset);
	if (request->opcode == IB_WR_RDMA_READ)
		memcpy(local, peer->memory + offset, len);
	else
		memcpy(peer->memory + offset, local, len);
}

static void gather(struct peer *peer, const struct fake_request *request)
{
	u32 len = 0;

	for (const struct ib_sge *sge = request->sge; sge < request->sge + request->num_sge;
	     sge++) {
		KUNIT_ASSERT_LE(peer->test, len + sge->length, CQS_HEADERS_LEN + CQS_MAX_SEGMENT);
		memcpy((u8 *)peer->heard + len, ib_virt_dma_to_ptr(sge->addr), sge->length);
		len += sge->length;
	}
	KUNIT_EXPECT_EQ(peer->test, len, CQS_HEADERS_LEN + cqs_pdu_data_len(peer->heard));
}

/* Carries out the connection's work requests up to its next PDU. NULL if there is none. */
const struct cqs_pdu *peer_listen(struct peer *peer)
{
	struct fake_request *request = &peer->request;

	while (fake_peek(peer->conn->qp, request)) {
		bool is_pdu = request->opcode == IB_WR_SEND ||
			      request->opcode == IB_WR_SEND_WITH_INV;

		if (is_pdu)
			gather(peer, request);
		else if (request->num_sge)
			move_data(peer, request);
		fake_execute(peer->conn->qp, request);
		peer_settle(peer);
		if (is_pdu)
			return peer->heard;
	}
	return NULL;
}

const struct cqs_pdu *peer_hear(struct peer *peer, u8 opcode)
{
	KUNIT_ASSERT_NOT_NULL_MSG(peer->test, peer_listen(peer), "no PDU %#x came: %s", opcode,
				  peer_verdict(peer));
	KUNIT_ASSERT_EQ(peer->test, cqs_pdu_opcode(peer->heard), opcode);
	return peer->heard;
}

void peer_set_text(struct peer *peer, const char *text, u32 len)
{
	memcpy(peer->pdu->data, text, len);
	cqs_pdu_set_data_len(peer->pdu, len);
}

const char *peer_errors(struct peer *peer)
{
	char *text = new_text(peer->test);
	struct cqs_side_stats stats;

	for (enum cqs_side side = 0; side < CQS_NR_SIDES; side++) {
		cqs_iser_read(side, &stats);
		for (unsigned int i = 0; i < CQS_NR_BRANCHES; i++)
			add_count(text,
				  side == peer->conn->ops->side ? cqs_branch_names[i] :
								  "other side",
				  stats.errors[i]);
	}
	return text;
}

const char *peer_verdict(struct peer *peer)
{
	char *text = new_text(peer->test);

	cqs_verdict_read(&peer->verdict, text);
	return text;
}

/* The first chain with the source "error" that has a count. */
u32 peer_error_chain(struct peer *peer)
{
	const char *side, *branch;

	cqs_for_each_chain(&cqs_chains, id) {
		u32 tag = cqs_store_find(&cqs_chains, id)->tag;

		if (CQS_TAG_SOURCE(tag) == CQS_SOURCE_ERROR && cqs_chain_count(id)) {
			cqs_iser_identify(CQS_TAG_NUMBER(tag), &side, &branch);
			KUNIT_EXPECT_STREQ(peer->test, side, cqs_side_names[peer->conn->ops->side]);
			EXPECT_HAS(peer->test, peer_errors(peer), branch);
			return id;
		}
	}
	return CQS_NO_CHAIN;
}
