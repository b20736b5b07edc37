// SPDX-License-Identifier: GPL-2.0
/* The target's handlers, against an initiator that may send anything. */
#include "peer.h"

#define SECTOR CQS_SECTOR_SIZE

static const struct iscsi_scsi_rsp *hear_response(struct peer *peer)
{
	return &peer_hear(peer, ISCSI_OP_SCSI_CMD_RSP)->response;
}

static void succeed(struct peer *peer)
{
	itt_t itt = peer->pdu->any.itt;

	peer_send(peer);
	KUNIT_ASSERT_EQ(peer->test, hear_response(peer)->itt, itt);
	KUNIT_ASSERT_EQ(peer->test, peer->heard->response.cmd_status, SAM_STAT_GOOD);
}

static void expect_refusal(struct peer *peer, u8 code)
{
	peer_send(peer);
	KUNIT_EXPECT_EQ(peer->test, hear_response(peer)->cmd_status, SAM_STAT_CHECK_CONDITION);
	KUNIT_EXPECT_EQ(peer->test, cqs_scsi_sense(peer->heard).code, code);
	KUNIT_EXPECT_FALSE(peer->test, peer->verdict.failed);
}

static void expect_on_disk(struct peer *peer, u64 lba, const void *data, u32 len)
{
	memset(peer->memory, 0, len);
	target_command(peer, false, lba, len);
	succeed(peer);
	KUNIT_ASSERT_EQ(peer->test, memcmp(peer->memory, data, len), 0);
}

static void pass_deadline(struct peer *peer)
{
	peer->target->deadline_ns = 0;
	peer_settle(peer);
}

static void expect_hang_up(struct peer *peer)
{
	KUNIT_EXPECT_FALSE(peer->test, peer->ended);
	pass_deadline(peer);
	KUNIT_EXPECT_TRUE(peer->test, peer->ended);
}

/* Sends a write of four sectors that promises Data-Outs, and returns its tag. */
static itt_t begin_write(struct peer *peer)
{
	target_command(peer, true, 0, 4 * SECTOR)->command.flags &= ~ISCSI_FLAG_CMD_FINAL;
	peer_send(peer);
	return peer->pdu->any.itt;
}

/* Of what peer->pdu->data holds. */
static void send_data(struct peer *peer, itt_t itt, u32 offset, u32 len, bool is_last)
{
	cqs_pdu_begin(peer->pdu, ISCSI_OP_SCSI_DATA_OUT, itt);
	peer->pdu->data_out.flags = is_last ? ISCSI_FLAG_CMD_FINAL : 0;
	peer->pdu->data_out.offset = cpu_to_be32(offset);
	cqs_pdu_set_data_len(peer->pdu, len);
	peer_send(peer);
}

static u8 manage(struct peer *peer, u8 function, itt_t task, u8 lun)
{
	struct cqs_pdu *pdu = target_request(peer, ISCSI_OP_SCSI_TMFUNC | ISCSI_OP_IMMEDIATE);

	pdu->management.flags |= function;
	pdu->management.rtt = task;
	pdu->management.lun.scsi_lun[1] = lun;
	peer_send(peer);
	return peer_hear(peer, ISCSI_OP_SCSI_TMFUNC_RSP)->management_response.response;
}

static void read_is_a_write_and_a_send_with_invalidate(struct kunit *test)
{
	struct peer *peer = with_target(test);
	struct cqs_side_stats stats;

	cqs_watch_reset();
	target_command(peer, false, 0, SZ_4K);
	succeed(peer);
	KUNIT_EXPECT_EQ(test, peer->request.opcode, IB_WR_SEND_WITH_INV);
	KUNIT_EXPECT_EQ(test, peer->request.key, PEER_STAG);
	EXPECT_COUNTS(test, "posted 3, completed 2, implied 1, pending 1, untracked 1");
	cqs_iser_read(CQS_TARGET, &stats);
	KUNIT_EXPECT_EQ(test, stats.commands, 1);
	EXPECT_ERRORS(peer, "");
}

static void no_remote_invalidation_unless_agreed(struct kunit *test)
{
	struct peer *peer = test->priv;

	peer->config.remote_invalidation = false;
	target_command(with_target(test), false, 0, SECTOR);
	succeed(peer);
	KUNIT_EXPECT_EQ(test, peer->request.opcode, IB_WR_SEND);
}

/* Writes come as immediate data, Data-Outs and RDMA in any mix, and cross extents. */
static void random_writes_are_read_back(struct kunit *test)
{
	struct peer *peer = with_target(test);
	struct rnd_state *random = seeded(test);
	u8 *disk = zeroed(test, DISK_SIZE);

	for (unsigned int i = 0; i < 8; i++) {
		u32 sectors = 1 + below(random, i % 2 ? 8 : DISK_SIZE / SECTOR);
		u32 lba = below(random, DISK_SIZE / SECTOR - sectors + 1), len = sectors * SECTOR;
		u32 unasked = below(random, min(sectors, 4U) + 1) * SECTOR;
		u32 done = min(unasked, below(random, 2) * SECTOR);
		struct cqs_pdu *pdu = target_command(peer, true, lba, len);
		u8 *data = disk + lba * SECTOR;
		itt_t itt = pdu->any.itt;

		for (u32 at = 0; at < len; at += SECTOR)
			prandom_bytes_state(random, data + at, 8);
		memcpy(peer->memory, data + unasked, len - unasked);
		peer_set_text(peer, data, done);
		if (done < unasked)
			pdu->command.flags &= ~ISCSI_FLAG_CMD_FINAL;
		peer_send(peer);
		for (; done < unasked; done += SECTOR) {
			memcpy(pdu->data, data + done, SECTOR);
			send_data(peer, itt, done, SECTOR, done + SECTOR == unasked);
		}
		KUNIT_ASSERT_EQ(test, hear_response(peer)->cmd_status, SAM_STAT_GOOD);
	}
	expect_on_disk(peer, 0, disk, DISK_SIZE);
	EXPECT_ERRORS(peer, "");
}

static void rdma_write_fails(struct kunit *test)
{
	struct peer *peer = with_target(test);

	target_command(peer, false, 0, SECTOR);
	peer_send(peer);
	fake_fail_send(peer->conn->qp, IB_WC_REM_ACCESS_ERR);
	peer_settle(peer);
	EXPECT_FATAL(peer, "wc_error", "an RDMA WRITE failed with rem_access_err");
	KUNIT_EXPECT_TRUE(test, chain_begins_in(peer_error_chain(peer), cqs_target_rdma_done));
}

static void rdma_read_fails(struct kunit *test)
{
	struct peer *peer = with_target(test);

	target_command(peer, true, 0, SECTOR);
	peer_send(peer);
	fake_fail_send(peer->conn->qp, IB_WC_REM_ACCESS_ERR);
	peer_settle(peer);
	EXPECT_FATAL(peer, "wc_error", "an RDMA READ failed with rem_access_err");
}

/* On iWARP an RDMA READ takes an MR from a pool, which this QP was made without. */
static void transfer_cannot_be_mapped(struct kunit *test)
{
	struct peer *peer = with_target(test);

	target_command(peer, true, 0, SECTOR);
	fake_claim_iwarp(rig.device, true);
	peer_send(peer);
	fake_claim_iwarp(rig.device, false);
	EXPECT_FATAL(peer, "no_resources", "could not map a transfer");
}

static void command_without_an_stag(struct kunit *test)
{
	struct peer *peer = with_target(test);

	target_command(peer, false, 0, SECTOR)->iser.flags ^= ISER_RSV | ISER_WSV;
	peer_send(peer);
	EXPECT_FATAL(peer, "bad_stag", "without an STag");
}

static void lba_out_of_range(struct kunit *test)
{
	struct peer *peer = with_target(test);

	target_command(peer, false, DISK_SIZE / SECTOR - 1, 2 * SECTOR);
	expect_refusal(peer, CQS_ASC_BAD_LBA);
	cqs_pdu_set_data_len(target_command(peer, true, U64_MAX, SECTOR), SECTOR);
	expect_refusal(peer, CQS_ASC_BAD_LBA);
	target_command(peer, false, DISK_SIZE / SECTOR - 1, SECTOR);
	succeed(peer);
	EXPECT_ERRORS(peer, "bad_lba 2");
}

static void commands_that_are_not_supported(struct kunit *test)
{
	struct peer *peer = with_target(test);

	target_command(peer, false, 0, 0)->command.cdb[0] = FORMAT_UNIT;
	expect_refusal(peer, CQS_ASC_BAD_OPCODE);
	target_command(peer, false, 0, SECTOR)->command.lun.scsi_lun[1] = 1;
	expect_refusal(peer, CQS_ASC_NO_LUN);
	target_command(peer, false, 0, 2 * SECTOR)->command.data_length = cpu_to_be32(SECTOR);
	expect_refusal(peer, CQS_ASC_BAD_FIELD);
	EXPECT_ERRORS(peer, "unsupported 3");
}

static void more_immediate_data_than_the_command_has(struct kunit *test)
{
	struct peer *peer = with_target(test);

	cqs_pdu_set_data_len(target_command(peer, true, 0, SECTOR), SECTOR + 1);
	peer_send(peer);
	EXPECT_FATAL(peer, "bad_length", "more data unasked");
}

static void more_data_than_the_first_burst(struct kunit *test)
{
	struct peer *peer = test->priv;
	itt_t itt;

	peer->login.keys.ours[CQS_KEY_FIRST_BURST] = SECTOR;
	itt = begin_write(with_target(test));
	send_data(peer, itt, 0, SECTOR, false);
	EXPECT_ERRORS(peer, "");
	send_data(peer, itt, SECTOR, 1, false);
	EXPECT_FATAL(peer, "bad_length", "more data unasked");
}

static void data_at_the_wrong_offset(struct kunit *test)
{
	struct peer *peer = with_target(test);

	send_data(peer, begin_write(peer), U32_MAX, SECTOR, true);
	EXPECT_FATAL(peer, "bad_offset", "offset 4294967295 in place of 0");
}

static void data_for_no_command(struct kunit *test)
{
	struct peer *peer = with_target(test);

	begin_write(peer);
	send_data(peer, RESERVED_ITT, 0, SECTOR, true);
	EXPECT_FATAL(peer, "bad_tag", "awaits none");
}

static void data_for_a_command_that_has_had_its_last(struct kunit *test)
{
	struct peer *peer = with_target(test);
	itt_t itt = begin_write(peer);

	send_data(peer, itt, 0, SECTOR, true);
	send_data(peer, itt, SECTOR, SECTOR, true);
	EXPECT_FATAL(peer, "bad_tag", "awaits none");
}

static void command_out_of_sequence(struct kunit *test)
{
	struct peer *peer = with_target(test);

	peer->cmd_sn++;
	target_command(peer, false, 0, SECTOR);
	peer_send(peer);
	EXPECT_FATAL(peer, "bad_sequence", "CmdSN 4294967295 came");
}

static void ping_out_of_sequence(struct kunit *test)
{
	struct peer *peer = with_target(test);

	peer->cmd_sn--;
	target_request(peer, ISCSI_OP_NOOP_OUT);
	peer_send(peer);
	EXPECT_FATAL(peer, "bad_sequence", "CmdSN 4294967293 came");
}

static void command_past_the_window(struct kunit *test)
{
	struct peer *peer = with_target(test);

	for (unsigned int i = 0; i < peer->config.window; i++)
		begin_write(peer);
	EXPECT_ERRORS(peer, "");
	begin_write(peer);
	EXPECT_FATAL(peer, "bad_sequence", "CmdSN 2 came when the window was 2 to 1");
}

/* Every answer is seen at once, and the completion of none. */
static void full_window_never_finds_the_receives_gone(struct kunit *test)
{
	struct peer *peer = with_target(test);
	u32 first = peer->cmd_sn;

	while (iscsi_sna_lte(peer->cmd_sn, peer->target->max_cmd_sn)) {
		KUNIT_ASSERT_LT(test, peer->cmd_sn - first, 100);
		target_command(peer, false, 0, SECTOR);
		peer_send(peer);
	}
	KUNIT_EXPECT_FALSE(test, list_empty(&peer->target->backlog));
	for (u32 number = first; number != peer->cmd_sn; number++)
		KUNIT_ASSERT_EQ(test, (__force u32)hear_response(peer)->itt, number & S32_MAX);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(peer->heard->response.max_cmdsn),
			peer->cmd_sn + peer->config.window - 1);
	KUNIT_EXPECT_NULL(test, peer_listen(peer));
	EXPECT_ERRORS(peer, "");
}

static void window_shrinks_to_fit_the_device(struct kunit *test)
{
	struct peer *peer = test->priv;

	SKIP_IF_DRIVER(test, overstates_max_qp_wr);
	rig.device->ib.attrs.max_qp_wr = 100;
	peer->config.window = 64;
	target_command(with_target(test), false, 0, SECTOR);
	KUNIT_EXPECT_LE(test, fake_qp(peer->conn->qp)->sends.size, 100);
	succeed(peer);
}

static void window_shrinks_to_the_queue_that_is_granted(struct kunit *test)
{
	struct peer *peer = test->priv;
	u32 quarter = rig.device->ib.attrs.max_qp_wr / 4;

	peer->config.window = 32;
	target_command(with_target(test), false, 0, SECTOR);
	KUNIT_EXPECT_EQ(test, fake_qp(peer->conn->qp)->sends.size <= quarter,
			fake_driver->overstates_max_qp_wr);
	succeed(peer);
}

static void command_before_the_login(struct kunit *test)
{
	struct peer *peer = test->priv;

	target_start(peer);
	target_command(peer, false, 0, SECTOR);
	peer_send(peer);
	EXPECT_FATAL(peer, "bad_opcode", "opcode 0x1");
}

static void second_login(struct kunit *test)
{
	struct peer *peer = with_target(test);

	target_log_in(peer, TARGET_NAME);
	EXPECT_FATAL(peer, "bad_opcode", "opcode 0x3");
}

static void login_to_another_name(struct kunit *test)
{
	struct peer *peer = test->priv;

	target_start(peer);
	KUNIT_EXPECT_EQ(test, target_log_in(peer, "iqn.other"), CQS_LOGIN_FAILED);
	KUNIT_EXPECT_EQ(test, peer->heard->login_response.status_detail,
			ISCSI_LOGIN_STATUS_TGT_NOT_FOUND);
	EXPECT_HAS(test, peer_verdict(peer), "no target of this name");

	target_command(peer, false, 0, SECTOR);
	peer_send(peer);
	KUNIT_EXPECT_NULL(test, peer_listen(peer));
	expect_hang_up(peer);
	EXPECT_ERRORS(peer, "login_failed 1");
}

static const struct cqs_pdu *send_login(struct peer *peer, u8 flags, const char *text, u32 len)
{
	target_request(peer, ISCSI_OP_LOGIN | ISCSI_OP_IMMEDIATE)->login.flags = flags;
	peer_set_text(peer, text, len);
	peer_send(peer);
	return peer_hear(peer, ISCSI_OP_LOGIN_RSP);
}

static void login_that_never_ends(struct kunit *test)
{
	struct peer *peer = test->priv;
	unsigned int rounds = 0;

	target_start(peer);
	while (!send_login(peer, ISCSI_FLAG_LOGIN_CONTINUE, "", 0)->login_response.status_class)
		KUNIT_ASSERT_LT(test, ++rounds, 100);
	EXPECT_ERRORS(peer, "login_failed 1");
	EXPECT_HAS(test, peer_verdict(peer), "does not end");
}

/* This one waits for the real alarm. */
static void login_that_never_begins(struct kunit *test)
{
	struct peer *peer = test->priv;

	peer->config.timeout_ns = 200 * NSEC_PER_MSEC;
	target_start(peer);
	wait_event_idle_timeout(peer->verdict.news, READ_ONCE(peer->verdict.failed), 60 * HZ);
	flush_work(&peer->conn->work);
	EXPECT_FATAL(peer, "timeout", "the login did not end in time");
}

static void no_memory_for_the_session(struct kunit *test)
{
	struct peer *peer = test->priv;

	peer->config.segment = TOO_LARGE;
	peer->login.keys.ours[CQS_KEY_TARGET_SEGMENT] = TOO_LARGE;
	target_start(peer);
	KUNIT_EXPECT_EQ(test, target_log_in(peer, TARGET_NAME), CQS_LOGIN_FAILED);
	EXPECT_HAS(test, peer->login.why, "the target has no room");
	EXPECT_HAS(test, peer_verdict(peer), "no memory for its buffers");
	expect_hang_up(peer);
}

static struct peer *with_discovery(struct kunit *test)
{
	static const char keys[] = "InitiatorName=iqn.peer\0SessionType=Discovery";
	struct peer *peer = test->priv;

	target_start(peer);
	send_login(peer,
		   ISCSI_FLAG_LOGIN_TRANSIT | ISCSI_FLAG_LOGIN_CURRENT_STAGE1 |
			   ISCSI_FLAG_LOGIN_NEXT_STAGE3,
		   keys, sizeof(keys));
	KUNIT_ASSERT_EQ(test, peer->target->state, CQS_TARGET_DISCOVERY);
	return peer;
}

static void discovery_lists_the_target_and_takes_no_command(struct kunit *test)
{
	static const char answer[] = "TargetName=" TARGET_NAME "\0TargetAddress=192.0.2.1:3260,1";
	struct peer *peer = with_discovery(test);

	target_request(peer, ISCSI_OP_TEXT);
	peer_set_text(peer, "SendTargets=All", sizeof("SendTargets=All"));
	peer_send(peer);
	KUNIT_ASSERT_EQ(test, cqs_pdu_data_len(peer_hear(peer, ISCSI_OP_TEXT_RSP)), sizeof(answer));
	KUNIT_EXPECT_MEMEQ(test, peer->heard->data, answer, sizeof(answer));

	target_command(peer, false, 0, SECTOR);
	peer_send(peer);
	EXPECT_FATAL(peer, "bad_opcode", "opcode 0x1");
}

static void silent_discovery_session(struct kunit *test)
{
	struct peer *peer = with_discovery(test);

	pass_deadline(peer);
	EXPECT_FATAL(peer, "timeout", "gone silent");
}

static void malformed_text(struct kunit *test)
{
	struct peer *peer = with_target(test);

	target_request(peer, ISCSI_OP_TEXT);
	peer_set_text(peer, "SendTargets", sizeof("SendTargets"));
	peer_send(peer);
	EXPECT_FATAL(peer, "bad_length", "text request is malformed");
}

static void continued_text(struct kunit *test)
{
	struct peer *peer = with_target(test);

	target_request(peer, ISCSI_OP_TEXT)->text.flags = ISCSI_FLAG_TEXT_CONTINUE;
	peer_send(peer);
	EXPECT_FATAL(peer, "bad_length", "too long");
}

static void echo_is_cut_to_its_buffer(struct kunit *test)
{
	struct peer *peer = with_target(test);

	/* The slots of the login are larger, and come first. */
	for (unsigned int i = 0; i < 3; i++) {
		cqs_pdu_set_data_len(target_request(peer, ISCSI_OP_NOOP_OUT), SZ_1K);
		memset(peer->pdu->data, i + 1, SZ_1K);
		peer_send(peer);
		KUNIT_EXPECT_GE(test, cqs_pdu_data_len(peer_hear(peer, ISCSI_OP_NOOP_IN)), SECTOR);
		KUNIT_EXPECT_MEMEQ(test, peer->heard->data, peer->pdu->data, SECTOR);
	}
	KUNIT_EXPECT_EQ(test, cqs_pdu_data_len(peer->heard), CQS_MIN_SEGMENT);
}

static void silence_brings_a_ping_and_then_the_end(struct kunit *test)
{
	struct peer *peer = with_target(test);

	pass_deadline(peer);
	KUNIT_EXPECT_TRUE(test, peer_hear(peer, ISCSI_OP_NOOP_IN)->nop_in.ttt != CQS_NO_TAG);
	target_request(peer, ISCSI_OP_NOOP_OUT | ISCSI_OP_IMMEDIATE)->any.itt = RESERVED_ITT;
	peer_send(peer);
	KUNIT_EXPECT_NULL(test, peer_listen(peer));

	pass_deadline(peer);
	peer_hear(peer, ISCSI_OP_NOOP_IN);
	EXPECT_ERRORS(peer, "");
	pass_deadline(peer);
	EXPECT_FATAL(peer, "timeout", "gone silent");
}

static void ping_fails(struct kunit *test)
{
	struct peer *peer = with_target(test);

	pass_deadline(peer);
	fake_fail_send(peer->conn->qp, IB_WC_RETRY_EXC_ERR);
	peer_settle(peer);
	EXPECT_FATAL(peer, "wc_error", "a ping failed with retry_exc_err");
}

static void aborted_transfer_gets_no_response(struct kunit *test)
{
	struct peer *peer = with_target(test);
	itt_t itt = target_command(peer, true, 0, SECTOR)->any.itt;

	peer_send(peer);
	KUNIT_EXPECT_EQ(test, manage(peer, ISCSI_TM_FUNC_ABORT_TASK, itt, 0),
			ISCSI_TMF_RSP_COMPLETE);
	KUNIT_EXPECT_TRUE(test, peer->request.flags & IB_SEND_FENCE);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(peer->heard->response.max_cmdsn),
			peer->cmd_sn + peer->config.window - 1);
	KUNIT_EXPECT_NULL(test, peer_listen(peer));
	EXPECT_ERRORS(peer, "");
}

static void management_that_cannot_be_done(struct kunit *test)
{
	struct peer *peer = with_target(test);
	itt_t itt = begin_write(peer);

	KUNIT_EXPECT_EQ(test, manage(peer, ISCSI_TM_FUNC_ABORT_TASK, RESERVED_ITT, 0),
			ISCSI_TMF_RSP_NO_TASK);
	KUNIT_EXPECT_EQ(test, manage(peer, ISCSI_TM_FUNC_ABORT_TASK, itt, 1), ISCSI_TMF_RSP_NO_LUN);
	KUNIT_EXPECT_EQ(test, manage(peer, ISCSI_TM_FUNC_TASK_REASSIGN, itt, 0),
			ISCSI_TMF_RSP_NOT_SUPPORTED);
	send_data(peer, itt, 0, SECTOR, true);
	KUNIT_EXPECT_EQ(test, hear_response(peer)->itt, itt);
}

static void resets_give_every_slot_back(struct kunit *test)
{
	struct peer *peer = with_target(test);

	for (unsigned int round = 0; round < 10; round++) {
		for (unsigned int i = 0; i < peer->config.window; i++)
			begin_write(peer);
		KUNIT_ASSERT_EQ(test, manage(peer, ISCSI_TM_FUNC_LOGICAL_UNIT_RESET, 0, 0),
				ISCSI_TMF_RSP_COMPLETE);
	}
	EXPECT_ERRORS(peer, "");
}

static void logout_with_a_command_open(struct kunit *test)
{
	struct peer *peer = with_target(test);

	begin_write(peer);
	target_request(peer, ISCSI_OP_LOGOUT);
	peer_send(peer);
	KUNIT_EXPECT_EQ(test, peer_hear(peer, ISCSI_OP_LOGOUT_RSP)->management_response.response,
			ISCSI_LOGOUT_SUCCESS);
	fake_flush(peer->conn->qp);
	peer_settle(peer);
	expect_hang_up(peer);
	EXPECT_ERRORS(peer, "");
}

static void spoil(struct peer *peer, struct rnd_state *random)
{
	static const u8 opcodes[] = { ISCSI_OP_NOOP_OUT, ISCSI_OP_SCSI_TMFUNC, ISCSI_OP_TEXT };
	struct iscsi_scsi_req *command = &peer->pdu->command;

	switch (below(random, 6)) {
	case 0:
		command->opcode = opcodes[below(random, ARRAY_SIZE(opcodes))];
		command->flags = ISCSI_FLAG_CMD_FINAL | below(random, 8);
		break;
	case 1:
		command->cdb[below(random, 10)] ^= BIT(below(random, 8));
		break;
	case 2:
		command->flags ^= ISCSI_FLAG_CMD_READ;
		break;
	case 3:
		command->opcode |= ISCSI_OP_IMMEDIATE;
		peer->cmd_sn--;
		break;
	}
}

/* Odd but legal PDUs, with the send queue served at random: no slot is lost, no window either. */
static void random_requests_leave_the_target_whole(struct kunit *test)
{
	struct peer *peer = with_target(test);
	struct rnd_state *random = seeded(test);
	unsigned int nr_receives = kfifo_len(&fake_qp(peer->conn->qp)->receives.requests);

	for (unsigned int i = 0; i < 150; i++) {
		if (below(random, 3) && iscsi_sna_lte(peer->cmd_sn, peer->target->max_cmd_sn) &&
		    !kfifo_is_empty(&fake_qp(peer->conn->qp)->receives.requests)) {
			target_command(peer, below(random, 2), below(random, DISK_SIZE / SECTOR),
				       below(random, 16) * SECTOR);
			spoil(peer, random);
			peer_send(peer);
		} else {
			peer_listen(peer);
		}
	}
	while (peer_listen(peer))
		;
	KUNIT_EXPECT_STREQ(test, peer_verdict(peer), "");
	KUNIT_EXPECT_EQ(test, kfifo_len(&fake_qp(peer->conn->qp)->receives.requests), nr_receives);
	KUNIT_EXPECT_EQ(test, peer->target->max_cmd_sn, peer->cmd_sn + peer->config.window - 1);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(read_is_a_write_and_a_send_with_invalidate),
	KUNIT_CASE(no_remote_invalidation_unless_agreed),
	KUNIT_CASE_PARAM(random_writes_are_read_back, seeds_gen_params),
	KUNIT_CASE(rdma_write_fails),
	KUNIT_CASE(rdma_read_fails),
	KUNIT_CASE(transfer_cannot_be_mapped),
	KUNIT_CASE(command_without_an_stag),
	KUNIT_CASE(lba_out_of_range),
	KUNIT_CASE(commands_that_are_not_supported),
	KUNIT_CASE(more_immediate_data_than_the_command_has),
	KUNIT_CASE(more_data_than_the_first_burst),
	KUNIT_CASE(data_at_the_wrong_offset),
	KUNIT_CASE(data_for_no_command),
	KUNIT_CASE(data_for_a_command_that_has_had_its_last),
	KUNIT_CASE(command_out_of_sequence),
	KUNIT_CASE(ping_out_of_sequence),
	KUNIT_CASE(command_past_the_window),
	KUNIT_CASE(full_window_never_finds_the_receives_gone),
	KUNIT_CASE(window_shrinks_to_fit_the_device),
	KUNIT_CASE(window_shrinks_to_the_queue_that_is_granted),
	KUNIT_CASE(command_before_the_login),
	KUNIT_CASE(second_login),
	KUNIT_CASE(login_to_another_name),
	KUNIT_CASE(login_that_never_ends),
	KUNIT_CASE(login_that_never_begins),
	KUNIT_CASE(no_memory_for_the_session),
	KUNIT_CASE(discovery_lists_the_target_and_takes_no_command),
	KUNIT_CASE(silent_discovery_session),
	KUNIT_CASE(malformed_text),
	KUNIT_CASE(continued_text),
	KUNIT_CASE(echo_is_cut_to_its_buffer),
	KUNIT_CASE(silence_brings_a_ping_and_then_the_end),
	KUNIT_CASE(ping_fails),
	KUNIT_CASE(aborted_transfer_gets_no_response),
	KUNIT_CASE(management_that_cannot_be_done),
	KUNIT_CASE(resets_give_every_slot_back),
	KUNIT_CASE(logout_with_a_command_open),
	KUNIT_CASE_PARAM(random_requests_leave_the_target_whole, seeds_gen_params),
	{},
};

static struct kunit_suite suite = { .name = "target",
				    .init = peer_begin_case,
				    .test_cases = cases };

kunit_test_suite(suite);
