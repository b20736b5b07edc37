// SPDX-License-Identifier: GPL-2.0
/* The error branches that both sides have. Each case runs on each side. */
#include "iser/cm.h"
#include "peer.h"

static const enum cqs_side sides[] = { CQS_INITIATOR, CQS_TARGET };

static void name_side(const enum cqs_side *side, char *description)
{
	strscpy(description, cqs_side_names[*side], KUNIT_PARAM_DESC_SIZE);
}

KUNIT_ARRAY_PARAM(sides, sides, name_side);

static bool is_target(struct kunit *test)
{
	return *(const enum cqs_side *)test->param_value == CQS_TARGET;
}

/* Logged in and idle, with a ping in peer->pdu that it would answer. */
static struct peer *with_side(struct kunit *test)
{
	struct peer *peer = is_target(test) ? with_target(test) : with_initiator(test, 0);

	if (is_target(test))
		target_request(peer, ISCSI_OP_NOOP_OUT);
	else
		initiator_reply(peer, ISCSI_OP_NOOP_IN);
	return peer;
}

static void expect_handler(struct peer *peer, const void *initiators, const void *targets)
{
	u32 id = peer_error_chain(peer);

	KUNIT_EXPECT_TRUE_MSG(peer->test,
			      chain_begins_in(id, is_target(peer->test) ? targets : initiators),
			      "%s", chain_text(peer->test, id));
}

static void orderly_close_counts_no_error(struct kunit *test)
{
	struct peer *peer = with_side(test);

	peer_send(peer);
	peer_hear(peer, is_target(test) ? ISCSI_OP_NOOP_IN : ISCSI_OP_NOOP_OUT);
	peer_close(peer);
	EXPECT_ERRORS(peer, "");
	KUNIT_EXPECT_FALSE(test, peer->verdict.failed);
	KUNIT_EXPECT_EQ(test, totals_of(test, NULL)->counters.count[CQS_ABANDONED], 0);
}

static void receive_fails(struct kunit *test)
{
	struct peer *peer = with_side(test);

	fake_fail_receive(peer->conn->qp, IB_WC_LOC_LEN_ERR);
	peer_settle(peer);
	EXPECT_FATAL(peer, "wc_error", "a receive failed with loc_len_err");
	expect_handler(peer, cqs_initiator_recv_done, cqs_target_recv_done);
}

static void send_fails(struct kunit *test)
{
	struct peer *peer = with_side(test);

	SKIP_IF_DRIVER(test, error_blames_oldest);
	peer_send(peer);
	fake_fail_send(peer->conn->qp, IB_WC_RNR_RETRY_EXC_ERR);
	peer_settle(peer);
	EXPECT_FATAL(peer, "wc_error", "a send failed with rnr_retry_exc_err");
	expect_handler(peer, cqs_initiator_send_done, cqs_target_send_done);
}

static void status_without_a_name(struct kunit *test)
{
	struct peer *peer = with_side(test);

	fake_fail_receive(peer->conn->qp, 250);
	peer_settle(peer);
	EXPECT_FATAL(peer, "wc_error", "failed with 250");
}

static void flush_gives_way_to_its_cause(struct kunit *test)
{
	struct peer *peer = with_side(test);

	SKIP_IF_DRIVER(test, error_blames_oldest);
	peer_send(peer);
	fake_fail_receive(peer->conn->qp, IB_WC_WR_FLUSH_ERR);
	peer_settle(peer);
	EXPECT_FATAL(peer, "wc_flush", "a receive was flushed");

	fake_fail_send(peer->conn->qp, IB_WC_RETRY_EXC_ERR);
	fake_fail_receive(peer->conn->qp, IB_WC_WR_FLUSH_ERR);
	peer_settle(peer);
	EXPECT_ERRORS(peer, "wc_error 1, wc_flush 2");
	EXPECT_HAS(test, peer_verdict(peer), "retry_exc_err");
}

static void short_pdu(struct kunit *test)
{
	struct peer *peer = with_side(test);

	peer_send_bytes(peer, CQS_HEADERS_LEN - 1);
	EXPECT_FATAL(peer, "short_pdu", "only 75 bytes");
	expect_handler(peer, cqs_initiator_recv_done, cqs_target_recv_done);
}

static void iser_hello(struct kunit *test)
{
	struct peer *peer = with_side(test);

	peer->pdu->iser.flags = ISER_HELLO;
	peer_send(peer);
	EXPECT_FATAL(peer, "bad_opcode", "iSER flags 0x20");
}

static void unassigned_opcode(struct kunit *test)
{
	struct peer *peer = with_side(test);

	peer->pdu->any.opcode = 0x1b;
	peer_send(peer);
	EXPECT_FATAL(peer, "bad_opcode", "opcode 0x1b");
}

static void data_segment_longer_than_the_send(struct kunit *test)
{
	struct peer *peer = with_side(test);

	cqs_pdu_set_data_len(peer->pdu, 5);
	peer_send_bytes(peer, CQS_HEADERS_LEN + 4);
	EXPECT_FATAL(peer, "bad_length", "more than its 80 bytes");
}

static void additional_header(struct kunit *test)
{
	struct peer *peer = with_side(test);

	peer->pdu->any.hlength = 1;
	peer_send(peer);
	EXPECT_FATAL(peer, "bad_length", "claims more");
}

static void device_refuses_a_post(struct kunit *test)
{
	struct peer *peer = with_side(test);

	fake_qp(peer->conn->qp)->refuses = true;
	peer_send(peer);
	fake_qp(peer->conn->qp)->refuses = false;
	EXPECT_FATAL(peer, "post_failed", "refused a work request");
}

/* Whichever request is blamed, and however many are flushed. */
static void real_error_outlasts_its_flushes(struct kunit *test)
{
	struct peer *peer = with_side(test);

	peer_send(peer);
	fake_fail_send(peer->conn->qp, IB_WC_RETRY_EXC_ERR);
	fake_flush(peer->conn->qp);
	peer_settle(peer);
	EXPECT_HAS(test, peer_errors(peer), "wc_error 1, wc_flush");
	EXPECT_HAS(test, peer_verdict(peer), "a send failed with retry_exc_err");
}

static void device_dies_and_flushes(struct kunit *test)
{
	struct peer *peer = with_side(test);

	peer_send(peer);
	fake_device_kill(rig.device);
	peer_settle(peer);
	rig.device->is_dead = false;
	EXPECT_HAS(test, peer_verdict(peer), "its QP went to the error state");
	KUNIT_EXPECT_TRUE(test, peer->conn->halted);
}

/* It comes back before the end, since the core warns of a drain that cannot be posted. */
static void device_is_dead(struct kunit *test)
{
	struct peer *peer = with_side(test);

	rig.device->is_dead = true;
	peer_send(peer);
	rig.device->is_dead = false;
	EXPECT_FATAL(peer, "post_failed", "has failed or is being reset");
}

static void nothing_is_posted_after_an_error(struct kunit *test)
{
	struct peer *peer = with_side(test);

	peer_send_bytes(peer, 0);
	peer_send(peer);
	KUNIT_EXPECT_NULL(test, peer_listen(peer));
	EXPECT_ERRORS(peer, "short_pdu 1");
}

static void qp_event(struct kunit *test)
{
	struct peer *peer = with_side(test);

	fake_qp_event(peer->conn->qp, IB_EVENT_COMM_EST);
	EXPECT_ERRORS(peer, "");
	fake_qp_event(peer->conn->qp, IB_EVENT_QP_ACCESS_ERR);
	EXPECT_FATAL(peer, "async_event", ib_event_msg(IB_EVENT_QP_ACCESS_ERR));
}

static void cq_event(struct kunit *test)
{
	struct peer *peer = with_side(test);

	fake_cq_error(peer->conn->cq);
	EXPECT_FATAL(peer, "async_event", ib_event_msg(IB_EVENT_CQ_ERR));
}

static void tell(struct peer *peer, enum rdma_cm_event_type type)
{
	struct rdma_cm_id *id = zeroed(peer->test, sizeof(*id));

	id->device = peer->conn->device;
	id->port_num = peer->conn->port;
	cqs_cm_adopt(peer->conn, id);
	KUNIT_EXPECT_EQ(peer->test, id->event_handler(id, &(struct rdma_cm_event){ .event = type }),
			0);
}

static void peer_disconnects(struct kunit *test)
{
	struct peer *peer = with_side(test);

	tell(peer, RDMA_CM_EVENT_DISCONNECTED);
	EXPECT_FATAL(peer, "disconnected", "the peer disconnected");
	KUNIT_EXPECT_NULL(test, strstr(peer_verdict(peer), "login"));
}

static void target_disconnects_during_the_login(struct kunit *test)
{
	struct peer *peer = test->priv;

	initiator_start(peer);
	tell(peer, RDMA_CM_EVENT_DISCONNECTED);
	EXPECT_FATAL(peer, "disconnected",
		     "during the login: check the target's name, and whom it admits");
}

static void expected_disconnection_is_no_error(struct kunit *test)
{
	struct peer *peer = with_side(test);

	peer->conn->leaving = true;
	tell(peer, RDMA_CM_EVENT_DISCONNECTED);
	EXPECT_ERRORS(peer, "");
	KUNIT_EXPECT_TRUE(test, is_target(test) ? peer->ended : peer->conn->halted);
}

static void close_overtakes_the_last_send(struct kunit *test)
{
	struct peer *peer = with_side(test);

	peer_send(peer);
	peer->conn->leaving = true;
	fake_fail_send(peer->conn->qp, IB_WC_LOC_QP_OP_ERR);
	fake_qp_event(peer->conn->qp, IB_EVENT_QP_FATAL);
	fake_qp_event(peer->conn->qp, IB_EVENT_QP_REQ_ERR);
	peer_settle(peer);
	EXPECT_ERRORS(peer, "");
	KUNIT_EXPECT_FALSE(test, peer->verdict.failed);
}

static void qp_breaks_before_the_end(struct kunit *test)
{
	struct peer *peer = with_side(test);

	SKIP_IF_DRIVER(test, error_blames_oldest);
	peer_send(peer);
	fake_fail_send(peer->conn->qp, IB_WC_LOC_QP_OP_ERR);
	peer_settle(peer);
	EXPECT_FATAL(peer, "wc_error", "a send failed with loc_qp_op_err");
	fake_qp_event(peer->conn->qp, IB_EVENT_QP_FATAL);
	EXPECT_HAS(test, peer_verdict(peer), "loc_qp_op_err");
	EXPECT_ERRORS(peer, "wc_error 1, async_event 1");
}

static void device_is_removed(struct kunit *test)
{
	struct peer *peer = with_side(test);

	tell(peer, RDMA_CM_EVENT_DEVICE_REMOVAL);
	EXPECT_FATAL(peer, "disconnected", "was removed");
}

static void connecting_fails(struct kunit *test)
{
	struct peer *peer = with_side(test);

	tell(peer, RDMA_CM_EVENT_ADDR_ERROR);
	EXPECT_FATAL(peer, "connect_failed", "no RDMA device reaches");
	tell(peer, RDMA_CM_EVENT_UNREACHABLE);
	EXPECT_ERRORS(peer, "connect_failed 2");
}

static void connection_is_refused(struct kunit *test)
{
	struct peer *peer = with_side(test);

	fake_claim_iwarp(rig.device, true);
	tell(peer, RDMA_CM_EVENT_REJECTED);
	fake_claim_iwarp(rig.device, false);
	EXPECT_FATAL(peer, "connect_failed", "refused the connection");
}

static void open_without(struct kunit *test, enum fake_shortage shortage)
{
	struct peer *peer = test->priv;

	rig.device->shortage = shortage;
	KUNIT_EXPECT_EQ(test, is_target(test) ? target_open(peer) : initiator_open(peer), -ENOSPC);
	EXPECT_FATAL(peer, "no_resources", "could not get a PD and a CQ");
}

static void device_has_no_pd(struct kunit *test)
{
	open_without(test, FAKE_LACKS_PD);
}

static void device_has_no_cq(struct kunit *test)
{
	open_without(test, FAKE_LACKS_CQ);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(orderly_close_counts_no_error, sides_gen_params),
	KUNIT_CASE_PARAM(receive_fails, sides_gen_params),
	KUNIT_CASE_PARAM(send_fails, sides_gen_params),
	KUNIT_CASE_PARAM(status_without_a_name, sides_gen_params),
	KUNIT_CASE_PARAM(flush_gives_way_to_its_cause, sides_gen_params),
	KUNIT_CASE_PARAM(short_pdu, sides_gen_params),
	KUNIT_CASE_PARAM(iser_hello, sides_gen_params),
	KUNIT_CASE_PARAM(unassigned_opcode, sides_gen_params),
	KUNIT_CASE_PARAM(data_segment_longer_than_the_send, sides_gen_params),
	KUNIT_CASE_PARAM(additional_header, sides_gen_params),
	KUNIT_CASE_PARAM(device_refuses_a_post, sides_gen_params),
	KUNIT_CASE_PARAM(real_error_outlasts_its_flushes, sides_gen_params),
	KUNIT_CASE_PARAM(device_dies_and_flushes, sides_gen_params),
	KUNIT_CASE_PARAM(device_is_dead, sides_gen_params),
	KUNIT_CASE_PARAM(nothing_is_posted_after_an_error, sides_gen_params),
	KUNIT_CASE_PARAM(qp_event, sides_gen_params),
	KUNIT_CASE_PARAM(cq_event, sides_gen_params),
	KUNIT_CASE_PARAM(peer_disconnects, sides_gen_params),
	KUNIT_CASE(target_disconnects_during_the_login),
	KUNIT_CASE_PARAM(expected_disconnection_is_no_error, sides_gen_params),
	KUNIT_CASE_PARAM(close_overtakes_the_last_send, sides_gen_params),
	KUNIT_CASE_PARAM(qp_breaks_before_the_end, sides_gen_params),
	KUNIT_CASE_PARAM(device_is_removed, sides_gen_params),
	KUNIT_CASE_PARAM(connecting_fails, sides_gen_params),
	KUNIT_CASE_PARAM(connection_is_refused, sides_gen_params),
	KUNIT_CASE_PARAM(device_has_no_pd, sides_gen_params),
	KUNIT_CASE_PARAM(device_has_no_cq, sides_gen_params),
	{},
};

static struct kunit_suite suite = { .name = "conn", .init = peer_begin_case, .test_cases = cases };

kunit_test_suite(suite);
