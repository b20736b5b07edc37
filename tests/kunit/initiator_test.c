// SPDX-License-Identifier: GPL-2.0
/* The initiator's handlers, against a target that may answer anything. */
#include "peer.h"
#include "watch/incident.h"

#define SENSE_DATA_LEN (2 + CQS_SENSE_LEN)

static void succeed(struct peer *peer)
{
	initiator_response(peer);
	peer_send(peer);
}

static void answer_status(struct peer *peer, u8 status, u8 key, u8 code)
{
	u8 sense[SENSE_DATA_LEN] = { [1] = CQS_SENSE_LEN, [2] = 0x70, [4] = key, [14] = code };

	initiator_response(peer)->response.cmd_status = status;
	if (status == SAM_STAT_CHECK_CONDITION)
		peer_set_text(peer, sense, sizeof(sense));
	peer_send(peer);
}

static void expect_logout(struct peer *peer)
{
	peer_hear(peer, ISCSI_OP_LOGOUT);
	initiator_reply(peer, ISCSI_OP_LOGOUT_RSP);
	peer_send(peer);
	KUNIT_EXPECT_EQ(peer->test, peer->initiator->state, CQS_INITIATOR_DONE);
}

static void time_out(struct peer *peer)
{
	peer->params.timeout_ns = 1;
	peer_settle(peer);
}

static struct peer *logged_in(struct kunit *test)
{
	initiator_start(test->priv);
	initiator_answer_login(test->priv, TARGET_NAME);
	return test->priv;
}

static u64 posted(struct kunit *test, u8 opcode)
{
	return totals_of(test, NULL)->counters.posted[opcode];
}

/* Long enough to need the places that signalled requests give back. */
static void load_runs_to_its_logout(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 0);
	struct cqs_side_stats stats;

	KUNIT_EXPECT_EQ(test, peer->initiator->geometry.blocks, DISK_SIZE / CQS_SECTOR_SIZE);
	initiator_run(peer, 60);
	for (unsigned int i = 0; i < 60; i++)
		succeed(peer);
	expect_logout(peer);
	cqs_iser_read(CQS_INITIATOR, &stats);
	KUNIT_EXPECT_EQ(test, stats.commands, 60);
	KUNIT_EXPECT_EQ(test, cqs_histogram_count(&peer->initiator->latency[false].histogram), 60);
	EXPECT_ERRORS(peer, "");
}

static void key_is_invalidated_by_one_side_only(struct kunit *test)
{
	struct peer *peer = test->priv;
	u64 before;

	SKIP_IF_DRIVER(test, refuses_local_inv);
	peer->params.depth = 1;
	with_initiator(test, 3);
	before = posted(test, IB_WR_LOCAL_INV);
	initiator_response(peer);
	peer_write(peer, CQS_HEADERS_LEN, be32_to_cpu(peer->heard->iser.read_stag));
	peer_settle(peer);
	KUNIT_EXPECT_EQ(test, posted(test, IB_WR_LOCAL_INV), before);
	succeed(peer);
	KUNIT_EXPECT_EQ(test, posted(test, IB_WR_LOCAL_INV), before + 1);
	EXPECT_ERRORS(peer, "");
}

static void target_leaves_the_key_valid(struct kunit *test)
{
	struct peer *peer = test->priv;

	peer->params.depth = 1;
	initiator_response(with_initiator(test, 2));
	peer_write(peer, CQS_HEADERS_LEN, 0);
	peer_settle(peer);
	if (fake_driver->refuses_local_inv)
		EXPECT_FATAL(peer, "post_failed", "needs a target that sends with invalidate");
	else
		peer_hear(peer, ISCSI_OP_SCSI_CMD);
}

/* As cxgb4, the device warns of a long page list that is registered twice. */
static void large_buffer_is_registered_again(struct kunit *test)
{
	struct peer *peer = test->priv;
	u64 before;

	peer->params.block_size = SZ_256K;
	peer->params.depth = 1;
	with_initiator(test, 0);
	before = posted(test, CQS_OP_REG_MR);
	initiator_run(peer, 3);
	for (unsigned int i = 0; i < 3; i++)
		succeed(peer);
	expect_logout(peer);
	KUNIT_EXPECT_EQ(test, posted(test, CQS_OP_REG_MR), before + 3);
	EXPECT_ERRORS(peer, "");
}

static void device_maps_no_pages(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 0);

	rig.device->shortage = FAKE_LACKS_PAGE_LIST;
	initiator_run(peer, 1);
	EXPECT_HAS(test, peer_verdict(peer), "could not map a buffer of 4096 bytes");
	KUNIT_EXPECT_NULL(test, peer_listen(peer));
}

/* Its send queue is within max_qp_wr, but not within a quarter of it. */
static void deep_load_makes_do_with_the_queue_that_is_granted(struct kunit *test)
{
	bool is_short = fake_driver->overstates_max_qp_wr;
	struct peer *peer = test->priv;

	peer->params.depth = 150;
	peer->config.window = 150;
	with_initiator(test, 160);
	KUNIT_EXPECT_EQ(test, peer->initiator->depth_reached < 150, is_short);
	KUNIT_EXPECT_EQ(test, peer->initiator->depth_limit == CQS_DEPTH_SEND_QUEUE, is_short);
	for (unsigned int i = 0; i < 160; i++)
		succeed(peer);
	expect_logout(peer);
	EXPECT_ERRORS(peer, "");
}

static void no_kernel_address_goes_out(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 1);

	KUNIT_EXPECT_LT(test, be64_to_cpu(peer_hear(peer, ISCSI_OP_SCSI_CMD)->iser.read_va),
			BIT_ULL(48));
}

static void write_is_immediate_only_if_agreed(struct kunit *test)
{
	struct peer *peer = test->priv;

	peer->params.read_percent = 0;
	peer->login.keys.ours[CQS_KEY_TARGET_SEGMENT] = SZ_2K;
	with_initiator(test, 1);
	KUNIT_EXPECT_EQ(test, cqs_pdu_data_len(peer_hear(peer, ISCSI_OP_SCSI_CMD)), 0);
	KUNIT_EXPECT_TRUE(test, peer->heard->iser.flags & ISER_WSV);
}

static void closed_window_holds_commands_back(struct kunit *test)
{
	struct peer *peer = test->priv;

	peer->config.window = 1;
	peer->params.read_percent = 0;
	with_initiator(test, 2);
	KUNIT_EXPECT_EQ(test, cqs_pdu_data_len(peer_hear(peer, ISCSI_OP_SCSI_CMD)), SZ_4K);
	KUNIT_EXPECT_NULL(test, peer_listen(peer));
	KUNIT_EXPECT_EQ(test, peer->initiator->depth_reached, 1);
	KUNIT_EXPECT_EQ(test, peer->initiator->depth_limit, CQS_DEPTH_WINDOW);
	initiator_reply(peer, ISCSI_OP_NOOP_IN)->nop_in.ttt = CQS_NO_TAG;
	peer_send(peer);
	peer_hear(peer, ISCSI_OP_SCSI_CMD);
}

static void response_with_a_tag_out_of_range(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 1);

	initiator_response(peer)->any.itt = (__force itt_t)peer->params.depth;
	peer_send(peer);
	EXPECT_FATAL(peer, "bad_tag", "for no command");
}

static void response_for_a_tasks_earlier_use(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 3);

	succeed(peer);
	peer_send(peer);
	EXPECT_FATAL(peer, "bad_tag", "for no command");
	KUNIT_EXPECT_EQ(test, peer->initiator->succeeded, 1);
}

static void response_for_an_idle_task(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 2);

	succeed(peer);
	peer_send(peer);
	EXPECT_FATAL(peer, "bad_tag", "for no command");
}

static void response_invalidates_another_key(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 1);

	initiator_response(peer);
	peer_write(peer, CQS_HEADERS_LEN, be32_to_cpu(peer->heard->iser.read_stag) + 1);
	peer_settle(peer);
	EXPECT_FATAL(peer, "bad_stag", "another command's STag");
}

static void response_with_a_residual(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 1);

	initiator_response(peer)->response.flags |= ISCSI_FLAG_CMD_UNDERFLOW;
	peer->pdu->response.residual_count = cpu_to_be32(512);
	peer_send(peer);
	EXPECT_FATAL(peer, "bad_length", "512 bytes too few");
	KUNIT_EXPECT_EQ(test, peer->initiator->succeeded, 0);
}

/* Returns the buffer, for the test to spoil before it sends the response. */
static u8 *answer_read(struct peer *peer)
{
	struct cqs_task *task;

	initiator_response(peer);
	task = initiator_task(peer);
	cqs_pattern_fill(&task->data, cqs_initiator_pattern(peer->initiator, task));
	return task->data.extents[0];
}

static void verify_finds_one_wrong_bit(struct kunit *test)
{
	struct peer *peer = test->priv;

	peer->params.verify = true;
	answer_read(with_initiator(test, 2));
	peer_send(peer);
	EXPECT_ERRORS(peer, "");
	answer_read(peer)[SZ_4K - 1] ^= 0x80;
	peer_send(peer);
	EXPECT_ERRORS(peer, "miscompare 1");
	EXPECT_HAS(test, peer_verdict(peer),
		   "byte 8191 of the disk, in block 15, was read back wrong: it is corrupt");
	EXPECT_HAS(test, peer_verdict(peer), "1 of the read's 4096 bytes differ");
	expect_logout(peer);
}

static void verify_finds_data_that_never_came(struct kunit *test)
{
	struct peer *peer = test->priv;

	peer->params.verify = true;
	succeed(with_initiator(test, 1));
	EXPECT_ERRORS(peer, "miscompare 1");
	EXPECT_HAS(test, peer_verdict(peer), "no data came");
}

static void verify_names_the_block_whose_data_came(struct kunit *test)
{
	struct peer *peer = test->priv;

	peer->params.verify = true;
	answer_read(with_initiator(test, 1));
	cqs_pattern_fill(&initiator_task(peer)->data, (struct cqs_pattern){ .offset = 3 * SZ_4K });
	peer_send(peer);
	EXPECT_HAS(test, peer_verdict(peer),
		   "in block 0, was read back wrong: it is the data of block 24");
}

static void failed_command_ends_the_load_in_order(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 100);

	answer_status(peer, SAM_STAT_CHECK_CONDITION, MEDIUM_ERROR, 0x11);
	EXPECT_ERRORS(peer, "command_failed 1");
	EXPECT_HAS(test, peer_verdict(peer), "a read of LUN 0 failed: a medium error");
	succeed(peer);
	expect_logout(peer);
	KUNIT_EXPECT_EQ(test, cqs_histogram_count(&peer->initiator->latency[false].histogram), 1);
}

static void target_failure_is_no_success(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 1);

	initiator_response(peer)->response.response = ISCSI_STATUS_TARGET_FAILURE;
	peer_send(peer);
	EXPECT_ERRORS(peer, "command_failed 1");
	EXPECT_HAS(test, peer_verdict(peer), "did not carry it out");
}

static void unit_attention_is_retried(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 1);

	answer_status(peer, SAM_STAT_CHECK_CONDITION, UNIT_ATTENTION, 0x29);
	succeed(peer);
	expect_logout(peer);
	EXPECT_ERRORS(peer, "retried 1");
	KUNIT_EXPECT_FALSE(test, peer->verdict.failed);
}

static void unit_attentions_without_end(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 1);

	for (unsigned int i = 0; i < 17; i++)
		answer_status(peer, SAM_STAT_CHECK_CONDITION, UNIT_ATTENTION, 0x29);
	EXPECT_ERRORS(peer, "retried 16, command_failed 1");
	EXPECT_HAS(test, peer_verdict(peer), "without end");
}

/* Only the alarm can send it again. */
static void busy_target_is_tried_again_later(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 1);
	struct fake_request request;

	answer_status(peer, SAM_STAT_TASK_SET_FULL, 0, 0);
	for (unsigned int i = 0; i < 60 * HZ && !fake_peek(peer->conn->qp, &request); i++)
		schedule_timeout_idle(1);
	succeed(peer);
	EXPECT_ERRORS(peer, "retried 1");
	KUNIT_EXPECT_GE(test, peer->initiator->latency[false].histogram.max, 10 * NSEC_PER_MSEC);
}

static void unanswered_command(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 2);

	succeed(peer);
	time_out(peer);
	EXPECT_FATAL(peer, "timeout", "left a command unanswered");
	EXPECT_HAS(test, peer_verdict(peer), "READ of 4096 bytes at block 8, LUN 0, task tag 0x");
	EXPECT_HAS(test, peer_verdict(peer), "others were answered since");
}

static void unanswered_probe(struct kunit *test)
{
	struct peer *peer = logged_in(test);

	succeed(peer);
	time_out(peer);
	EXPECT_FATAL(peer, "timeout", "READ CAPACITY (16), LUN 0");
	EXPECT_HAS(test, peer_verdict(peer), "none was answered since");
}

static void unanswered_login(struct kunit *test)
{
	struct peer *peer = test->priv;

	initiator_start(peer);
	time_out(peer);
	EXPECT_FATAL(peer, "timeout", "left the session unanswered for 0 ms: the login");
}

static void first_command_waits_out_the_pause(struct kunit *test)
{
	struct peer *peer = test->priv;

	peer->params.login_pause_ns = NO_TIMEOUT;
	logged_in(test);
	time_out(peer);
	KUNIT_EXPECT_NULL(test, peer_listen(peer));
	EXPECT_ERRORS(peer, "");

	peer->params.timeout_ns = NO_TIMEOUT;
	peer->params.login_pause_ns = 0;
	peer_settle(peer);
	initiator_answer_probes(peer);
	KUNIT_EXPECT_EQ(test, peer->initiator->state, CQS_INITIATOR_READY);
}

static void idle_session_does_not_time_out(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 0);

	time_out(peer);
	EXPECT_ERRORS(peer, "");
}

static void command_is_rejected(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 1);

	initiator_reply(peer, ISCSI_OP_REJECT)->reject.reason = ISCSI_REASON_PROTOCOL_ERROR;
	peer_send(peer);
	EXPECT_FATAL(peer, "rejected", "a protocol error");
}

static void reject_for_an_unknown_reason(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 1);

	initiator_reply(peer, ISCSI_OP_REJECT)->reject.reason = 0xff;
	peer_send(peer);
	EXPECT_FATAL(peer, "rejected", "unknown (reason 0xff)");
}

static void target_asks_for_a_logout(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 1);

	initiator_reply(peer, ISCSI_OP_ASYNC_EVENT)->async.async_event = ISCSI_ASYNC_MSG_SCSI_EVENT;
	peer_send(peer);
	EXPECT_ERRORS(peer, "");
	peer->pdu->async.async_event = ISCSI_ASYNC_MSG_REQUEST_LOGOUT;
	peer_send(peer);
	EXPECT_FATAL(peer, "disconnected", "ending the session");
}

static void ping_is_answered_with_its_tag(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 0);

	initiator_reply(peer, ISCSI_OP_NOOP_IN)->nop_in.ttt = cpu_to_be32(77);
	peer_send(peer);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(peer_hear(peer, ISCSI_OP_NOOP_OUT)->nop_out.ttt), 77);
}

static void flood_of_pings(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 0);

	initiator_reply(peer, ISCSI_OP_NOOP_IN);
	for (unsigned int i = 0; i < 200 && !peer->conn->halted; i++)
		peer_send(peer);
	EXPECT_FATAL(peer, "post_failed", "full of pings");
}

static void login_response_after_the_login(struct kunit *test)
{
	struct peer *peer = with_initiator(test, 0);

	initiator_reply(peer, ISCSI_OP_LOGIN_RSP);
	peer_send(peer);
	EXPECT_FATAL(peer, "bad_opcode", "opcode 0x23");
}

static void login_is_refused(struct kunit *test)
{
	struct peer *peer = test->priv;

	initiator_start(peer);
	initiator_answer_login(peer, "iqn.other");
	EXPECT_ERRORS(peer, "login_failed 1");
	EXPECT_HAS(test, peer_verdict(peer), "no target of this name");
	KUNIT_EXPECT_EQ(test, peer->initiator->state, CQS_INITIATOR_DONE);
}

static void no_memory_for_the_session(struct kunit *test)
{
	struct peer *peer = test->priv;

	KUNIT_ASSERT_EQ(test, initiator_open(peer), 0);
	peer->initiator->login.keys.ours[CQS_KEY_INITIATOR_SEGMENT] = TOO_LARGE;
	peer->login.keys.ours[CQS_KEY_INITIATOR_SEGMENT] = TOO_LARGE;
	cqs_conn_run(peer->conn);
	peer_settle(peer);
	initiator_answer_login(peer, TARGET_NAME);
	EXPECT_FATAL(peer, "no_resources", "could not get buffers");
}

static void missing_lun(struct kunit *test)
{
	struct peer *peer = test->priv;

	peer->params.lun = 300;
	succeed(logged_in(test));
	EXPECT_ERRORS(peer, "command_failed 1");
	EXPECT_HAS(test, peer_verdict(peer), "a probe of LUN 300 failed: the target has no such");
	expect_logout(peer);
}

static void target_with_only_the_old_commands(struct kunit *test)
{
	struct peer *peer = logged_in(test);

	for (unsigned int i = 0; i < 2; i++) {
		succeed(peer);
		answer_status(peer, SAM_STAT_CHECK_CONDITION, ILLEGAL_REQUEST, CQS_ASC_BAD_OPCODE);
	}
	KUNIT_EXPECT_EQ(test, peer->initiator->state, CQS_INITIATOR_READY);
	KUNIT_EXPECT_EQ(test, peer->initiator->geometry.blocks, DISK_SIZE / CQS_SECTOR_SIZE);
	EXPECT_ERRORS(peer, "");
}

static void capacity_that_overflows(struct kunit *test)
{
	struct peer *peer = test->priv;

	peer->config.unit.sectors = U64_MAX;
	with_initiator(test, 0);
	EXPECT_FATAL(peer, "bad_length", "cannot be used");
}

static void block_size_of_zero(struct kunit *test)
{
	struct peer *peer = logged_in(test);

	succeed(peer);
	initiator_response(peer);
	put_unaligned_be32(0, initiator_task(peer)->data.extents[0] + 8);
	peer_send(peer);
	initiator_answer_probes(peer);
	EXPECT_FATAL(peer, "bad_length", "512 blocks of 0 bytes");
}

static void expect_unfit(struct peer *peer, const char *words)
{
	KUNIT_EXPECT_LT(peer->test, initiator_open(peer), 0);
	EXPECT_FATAL(peer, "no_resources", words);
}

static void device_without_fast_registration(struct kunit *test)
{
	rig.device->ib.attrs.device_cap_flags = 0;
	expect_unfit(test->priv, "no fast registration");
}

static void depth_past_the_devices_queues(struct kunit *test)
{
	struct peer *peer = test->priv;

	peer->params.depth = CQS_MAX_LOAD_DEPTH;
	expect_unfit(peer, "a depth of at most");
}

static void block_size_past_the_devices_mrs(struct kunit *test)
{
	struct peer *peer = test->priv;

	peer->params.block_size = CQS_MAX_BLOCK_SIZE;
	expect_unfit(peer, "a block size of at most 262144");
}

static void device_has_no_mr(struct kunit *test)
{
	rig.device->shortage = FAKE_LACKS_MR;
	expect_unfit(test->priv, "could not get buffers and MRs");
}

/* Most of its requests are unsignalled, so only their wr_cqe tells the ledger which one failed. */
static void incident_names_the_request_that_failed(struct kunit *test)
{
	struct cqs_incident *incident = zeroed(test, sizeof(*incident));
	struct peer *peer = with_initiator(test, 1);
	struct fake_request request;
	unsigned long id = 0;

	SKIP_IF_DRIVER(test, error_blames_oldest);
	SKIP_IF_DRIVER(test, registers_at_post);
	while (fake_peek(peer->conn->qp, &request) && request.opcode != IB_WR_REG_MR)
		fake_execute(peer->conn->qp, &request);
	fake_fail_send(peer->conn->qp, IB_WC_MW_BIND_ERR);
	peer_settle(peer);
	EXPECT_FATAL(peer, "wc_error", "failed with mw_bind_err");
	cqs_incident_catch_up();
	KUNIT_ASSERT_TRUE(test, cqs_incident_read(&id, incident));
	KUNIT_EXPECT_EQ(test, incident->record.cause.candidates[0].opcode, CQS_OP_REG_MR);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(load_runs_to_its_logout),
	KUNIT_CASE(key_is_invalidated_by_one_side_only),
	KUNIT_CASE(target_leaves_the_key_valid),
	KUNIT_CASE(large_buffer_is_registered_again),
	KUNIT_CASE(device_maps_no_pages),
	KUNIT_CASE(deep_load_makes_do_with_the_queue_that_is_granted),
	KUNIT_CASE(no_kernel_address_goes_out),
	KUNIT_CASE(write_is_immediate_only_if_agreed),
	KUNIT_CASE(closed_window_holds_commands_back),
	KUNIT_CASE(response_with_a_tag_out_of_range),
	KUNIT_CASE(response_for_a_tasks_earlier_use),
	KUNIT_CASE(response_for_an_idle_task),
	KUNIT_CASE(response_invalidates_another_key),
	KUNIT_CASE(response_with_a_residual),
	KUNIT_CASE(verify_finds_one_wrong_bit),
	KUNIT_CASE(verify_finds_data_that_never_came),
	KUNIT_CASE(verify_names_the_block_whose_data_came),
	KUNIT_CASE(failed_command_ends_the_load_in_order),
	KUNIT_CASE(target_failure_is_no_success),
	KUNIT_CASE(unit_attention_is_retried),
	KUNIT_CASE(unit_attentions_without_end),
	KUNIT_CASE(busy_target_is_tried_again_later),
	KUNIT_CASE(unanswered_command),
	KUNIT_CASE(unanswered_probe),
	KUNIT_CASE(unanswered_login),
	KUNIT_CASE(first_command_waits_out_the_pause),
	KUNIT_CASE(idle_session_does_not_time_out),
	KUNIT_CASE(command_is_rejected),
	KUNIT_CASE(reject_for_an_unknown_reason),
	KUNIT_CASE(target_asks_for_a_logout),
	KUNIT_CASE(ping_is_answered_with_its_tag),
	KUNIT_CASE(flood_of_pings),
	KUNIT_CASE(login_response_after_the_login),
	KUNIT_CASE(login_is_refused),
	KUNIT_CASE(no_memory_for_the_session),
	KUNIT_CASE(missing_lun),
	KUNIT_CASE(target_with_only_the_old_commands),
	KUNIT_CASE(capacity_that_overflows),
	KUNIT_CASE(block_size_of_zero),
	KUNIT_CASE(device_without_fast_registration),
	KUNIT_CASE(depth_past_the_devices_queues),
	KUNIT_CASE(block_size_past_the_devices_mrs),
	KUNIT_CASE(device_has_no_mr),
	KUNIT_CASE(incident_names_the_request_that_failed),
	{},
};

static struct kunit_suite suite = {
	.name = "initiator",
	.init = peer_begin_case,
	.test_cases = cases,
};

kunit_test_suite(suite);
