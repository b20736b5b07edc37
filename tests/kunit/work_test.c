// SPDX-License-Identifier: GPL-2.0
/* What requests are for: their bytes, the history of their keys, and commands. */
#include <linux/nvme.h>

#include "readings.h"
#include "watch/commands.h"
#include "watch/seconds.h"
#include "watch/survey.h"

#define KERNEL_ADDRESS 0xffff8881c2345000ULL
#define ITS_PLACE 0x02345000

static int post_rdma(struct ib_qp *qp, enum ib_wr_opcode opcode, u32 rkey, u32 len)
{
	struct ib_sge list[2] = { { KERNEL_ADDRESS, len - 1 }, { KERNEL_ADDRESS, 1 } };
	struct ib_rdma_wr wr = {
		.wr = { .opcode = opcode, .send_flags = SIGNALLED, .sg_list = list, .num_sge = 2 },
		.rkey = rkey,
		.remote_addr = KERNEL_ADDRESS,
	};

	return ib_post_send(qp, &wr.wr, NULL);
}

static void post_buffer(struct kunit *test, struct ib_qp *qp, u32 len)
{
	struct ib_sge sge = { (uintptr_t)zeroed(test, len), len, qp->pd->local_dma_lkey };
	struct ib_recv_wr wr = { .wr_id = sge.addr, .sg_list = &sge, .num_sge = 1 };

	KUNIT_ASSERT_EQ(
		test, qp->srq ? ib_post_srq_recv(qp->srq, &wr, NULL) : ib_post_recv(qp, &wr, NULL),
		0);
}

static void bytes_are_what_was_accepted_and_what_arrived(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test, .size = 2);
	const u64 *bytes;

	post_rdma(qp, IB_WR_RDMA_WRITE, 1, 1000);
	post_rdma(qp, IB_WR_RDMA_READ, 1, 30);
	KUNIT_EXPECT_NE(test, post_rdma(qp, IB_WR_RDMA_WRITE, 1, 7), 0);
	post_buffer(test, qp, 100);
	post_buffer(test, qp, 100);
	fake_receive(qp, "hello", 5, 0);
	poll_all(rig.cq);
	bytes = totals_of(test, qp)->counters.bytes;
	KUNIT_EXPECT_EQ(test, bytes[CQS_OP_RDMA_WRITE], 1000);
	KUNIT_EXPECT_EQ(test, bytes[CQS_OP_RDMA_READ], 30);
	KUNIT_EXPECT_EQ(test, bytes[CQS_OP_RECV], 5);
}

static noinline void register_region(struct ib_qp *qp, struct ib_mr *mr)
{
	struct ib_reg_wr wr = { .wr.opcode = IB_WR_REG_MR,
				.mr = mr,
				.access = IB_ACCESS_REMOTE_READ };

	ib_update_fast_reg_key(mr, ib_inc_rkey(mr->rkey));
	wr.key = mr->rkey;
	mr->iova = KERNEL_ADDRESS;
	mr->length = 4096;
	WARN_ON(ib_post_send(qp, &wr.wr, NULL));
}

static noinline void invalidate_region(struct ib_qp *qp, u32 rkey)
{
	struct ib_send_wr wr = { .opcode = IB_WR_LOCAL_INV, .ex.invalidate_rkey = rkey };

	WARN_ON(ib_post_send(qp, &wr, NULL));
}

static struct ib_mr *new_region(struct kunit *test, struct ib_qp *qp)
{
	struct ib_mr *mr = ib_alloc_mr(qp->pd, IB_MR_TYPE_MEM_REG, 1);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, mr);
	register_region(qp, mr);
	return mr;
}

static struct ib_qp *new_peer(struct kunit *test)
{
	struct fake_device *device = new_device(test, 2);
	struct ib_pd *pd = new_pd(test, device, "peer");

	return new_qp(test, .pd = pd, .cq = new_cq(test, device));
}

static const struct cqs_key_trace *refuse_write(struct kunit *test, u8 peer_host, u32 rkey)
{
	struct ib_qp *qp = new_qp(test, .peer_host = peer_host, .peer_qpn = 16);

	cqs_survey_refresh();
	post_rdma(qp, IB_WR_RDMA_WRITE, rkey, 8192);
	fake_fail_send(qp, IB_WC_REM_ACCESS_ERR);
	poll_all(rig.cq);
	return &incident_at(test, 0)->work.key;
}

static void incident_has_the_history_of_the_peers_key(struct kunit *test)
{
	struct ib_qp *peer = new_peer(test);
	struct ib_mr *mr;
	const struct cqs_key_trace *trace;
	const struct cqs_registration *key;
	u32 rkey;

	SKIP_IF_DRIVER(test, refuses_local_inv);
	mr = new_region(test, peer);
	rkey = mr->rkey;
	invalidate_region(peer, rkey);
	register_region(peer, mr);
	ib_dereg_mr(mr);
	trace = refuse_write(test, 2, rkey);
	KUNIT_ASSERT_TRUE(test, trace->has_region && trace->is_remote);
	KUNIT_EXPECT_STREQ(test, trace->row.device, "fake2");
	KUNIT_EXPECT_STREQ(test, trace->row.info.owner, "peer");
	EXPECT_HAS(test, chain_text(test, trace->row.info.ended.chain), __func__);
	key = cqs_region_key(&trace->row.info, 1);
	KUNIT_EXPECT_EQ(test, key->key, rkey);
	KUNIT_EXPECT_EQ(test, key->place, ITS_PLACE);
	KUNIT_EXPECT_EQ(test, key->length, 4096);
	KUNIT_EXPECT_EQ(test, key->access, IB_ACCESS_REMOTE_READ);
	EXPECT_HAS(test, chain_text(test, key->registered.chain), "register_region");
	EXPECT_HAS(test, chain_text(test, key->invalidated.chain), "invalidate_region");
}

static void own_region_is_not_taken_for_another_machines(struct kunit *test)
{
	struct ib_mr *mr = new_region(test, new_qp(test));
	const struct cqs_key_trace *trace = refuse_write(test, 9, mr->rkey);

	ib_dereg_mr(mr);
	KUNIT_EXPECT_TRUE(test, trace->has_key);
	KUNIT_EXPECT_FALSE(test, trace->has_region);
	KUNIT_EXPECT_STREQ(test, trace->row.device, "");
}

static void peers_send_invalidates_a_key(struct kunit *test)
{
	struct ib_qp *peer = new_peer(test);
	struct ib_mr *mr = new_region(test, peer);
	const struct cqs_key_trace *trace;

	post_receives(peer, 1, 1);
	fake_receive(peer, NULL, 0, mr->rkey);
	poll_all(peer->recv_cq);
	trace = refuse_write(test, 2, mr->rkey);
	ib_dereg_mr(mr);
	KUNIT_ASSERT_TRUE(test, trace->has_region);
	KUNIT_EXPECT_TRUE(test, cqs_region_key(&trace->row.info, 0)->by_peer);
}

static struct nvme_command *new_read(struct kunit *test, u16 id)
{
	struct nvme_command *command = zeroed(test, sizeof(*command));

	command->rw.opcode = nvme_cmd_read;
	command->rw.flags = NVME_CMD_SGL_METABUF;
	command->rw.command_id = id;
	command->rw.nsid = cpu_to_le32(1);
	command->rw.dptr.ksgl = (struct nvme_keyed_sgl_desc){
		cpu_to_le64(KERNEL_ADDRESS), { 0, 0x10 }, { id }, NVME_KEY_SGL_FMT_DATA_DESC << 4
	};
	return command;
}

static int send_from(struct ib_qp *qp, u64 address, u32 len, u32 lkey)
{
	struct ib_sge sge = { address, len, lkey };
	struct ib_send_wr wr = {
		.opcode = IB_WR_SEND, .send_flags = SIGNALLED, .sg_list = &sge, .num_sge = 1
	};

	return ib_post_send(qp, &wr, NULL);
}

#define send_message(qp, message) \
	send_from(qp, (uintptr_t)(message), sizeof(*(message)), (qp)->pd->local_dma_lkey)

static void receive_answer(struct ib_qp *qp, u16 id)
{
	fake_receive(qp, &(struct nvme_completion){ .command_id = id },
		     sizeof(struct nvme_completion), 0);
	poll_all(qp->recv_cq);
}

static const char *unanswered(struct kunit *test)
{
	struct cqs_commands_copy *copy = cqs_commands_copy(0);
	char *text = new_text(test);

	for (u32 i = 0; copy && i < copy->list.nr; i++)
		add_item(text, "%llu %s", copy->commands[i].message.id,
			 cqs_progress_names[copy->commands[i].progress]);
	if (copy && copy->unseen)
		add_item(text, "%s", copy->unseen);
	kvfree(copy);
	return text;
}

#define EXPECT_UNANSWERED(test, text) KUNIT_EXPECT_STREQ(test, unanswered(test), text)

static struct ib_qp *new_host(struct kunit *test, u32 size)
{
	return new_qp(test, .pd = new_pd(test, rig.device, "nvme_rdma"), .size = size);
}

static void commands_die_with_their_qp_and_refused_ones_never_began(struct kunit *test)
{
	struct ib_qp *qp = new_host(test, 2);
	const struct cqs_incident_work *work;
	const u64 *count;

	post_buffer(test, qp, 16);
	send_message(qp, new_read(test, 1));
	send_message(qp, new_read(test, 2));
	finish_sends(qp);
	send_message(qp, new_read(test, 3));
	send_message(qp, new_read(test, 4));
	KUNIT_EXPECT_NE(test, send_message(qp, new_read(test, 5)), 0);
	receive_answer(qp, 1);
	EXPECT_UNANSWERED(test, "2 delivered, 3 undelivered, 4 undelivered");

	fake_fail_send(qp, IB_WC_RETRY_EXC_ERR);
	poll_all(rig.cq);
	EXPECT_UNANSWERED(test, "");
	release_qp(test, qp);
	work = &incident_at(test, 0)->work;
	KUNIT_EXPECT_EQ(test, work->nr_died, 3);
	KUNIT_EXPECT_EQ(test, work->oldest[1].progress, CQS_PROGRESS_UNDELIVERED);
	count = totals_of(test, NULL)->commands.count;
	KUNIT_EXPECT_EQ(test, count[CQS_COMMANDS_STARTED], 4);
	KUNIT_EXPECT_EQ(test, count[CQS_COMMANDS_DIED], 3);
}

static void target_on_an_srq_shows_how_far_each_has_got(struct kunit *test)
{
	struct ib_qp *qp =
		new_qp(test, .pd = new_pd(test, rig.device, "nvmet_rdma"), .srq = new_srq(test, 8));
	struct nvme_completion *answer = zeroed(test, sizeof(*answer));

	for (u16 id = 1; id <= 3; id++) {
		post_buffer(test, qp, sizeof(struct nvme_command));
		fake_receive(qp, new_read(test, id), sizeof(struct nvme_command), 0);
		poll_all(rig.cq);
	}
	answer->command_id = 3;
	post_rdma(qp, IB_WR_RDMA_WRITE, 2, 4096);
	send_message(qp, answer);
	EXPECT_UNANSWERED(test, "1 delivered, 2 data_moving, 3 answer_posted");
	finish_sends(qp);
	EXPECT_UNANSWERED(test, "1 delivered, 2 delivered");
}

static void answer_in_an_unseen_receive_leaves_nothing_stuck(struct kunit *test)
{
	struct ib_qp *qp;

	unwatch(test);
	qp = new_host(test, 4);
	post_buffer(test, qp, 16);
	watch(test);
	send_message(qp, new_read(test, 1));
	EXPECT_UNANSWERED(test, "1 undelivered, partial");
	receive_answer(qp, 1);
	EXPECT_UNANSWERED(test, "partial");
}

static void only_mapped_ram_under_the_dma_key_is_read(struct kunit *test)
{
	struct ib_qp *qp = new_host(test, 16);
	u32 lkey = qp->pd->local_dma_lkey;

	for (int i = 0; i < 2; i++) {
		send_from(qp, (uintptr_t)new_read(test, 1), 64, lkey + 1);
		send_from(qp, 0, 64, lkey);
		send_from(qp, VMALLOC_START, 64, lkey);
		send_from(qp, U64_MAX - 8, 64, lkey);
	}
	EXPECT_UNANSWERED(test, "unreadable");
	KUNIT_EXPECT_EQ(test, totals_of(test, qp)->commands.count[CQS_COMMANDS_UNREAD], 8);
}

static const u8 *hole_in_linear_map(void)
{
	u8 byte;

	for (const u8 *at = (u8 *)PAGE_OFFSET; at < (u8 *)high_memory; at += SZ_16M) {
		if (copy_from_kernel_nofault(&byte, at, 1))
			return at;
	}
	return NULL;
}

static void a_fault_while_reading_is_survived(struct kunit *test)
{
	struct ib_qp *qp = new_host(test, 16);
	const u8 *hole = hole_in_linear_map();

	if (!hole)
		kunit_skip(test, "the linear map has no hole");
	KUNIT_EXPECT_EQ(test, cqs_peek8(hole), 0);
	KUNIT_EXPECT_EQ(test, cqs_peek16(hole), 0);
	KUNIT_EXPECT_EQ(test, cqs_peek32(hole), 0);
	KUNIT_EXPECT_EQ(test, cqs_peek64(hole), 0);
	send_from(qp, (uintptr_t)hole, 64, qp->pd->local_dma_lkey);
	send_from(qp, (uintptr_t)hole - 32, 64, qp->pd->local_dma_lkey);
	KUNIT_EXPECT_EQ(test, totals_of(test, qp)->commands.count[CQS_COMMANDS_UNREAD], 2);
}

static void other_owners_have_no_commands(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	send_message(qp, new_read(test, 1));
	EXPECT_UNANSWERED(test, "");
	KUNIT_EXPECT_EQ(test, totals_of(test, qp)->commands.count[CQS_COMMANDS_STARTED], 0);
}

static void history_keeps_the_work_of_a_destroyed_qp(struct kunit *test)
{
	struct cqs_history_copy *copy = zeroed(test, sizeof(*copy));
	struct ib_qp *qp = new_qp(test);
	u64 bytes = 0;

	post_rdma(qp, IB_WR_RDMA_WRITE, 1, 1000);
	cqs_seconds_catch_up();
	post_rdma(qp, IB_WR_RDMA_WRITE, 1, 24);
	release_qp(test, qp);
	for (unsigned long account = 0; cqs_seconds_copy(&account, copy); account++) {
		for (u32 i = 0; i < copy->nr; i++)
			bytes += copy->seconds[i].sum[CQS_MEASURE_BYTES];
	}
	KUNIT_EXPECT_EQ(test, bytes, 1024);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(bytes_are_what_was_accepted_and_what_arrived),
	KUNIT_CASE(incident_has_the_history_of_the_peers_key),
	KUNIT_CASE(own_region_is_not_taken_for_another_machines),
	KUNIT_CASE(peers_send_invalidates_a_key),
	KUNIT_CASE(commands_die_with_their_qp_and_refused_ones_never_began),
	KUNIT_CASE(target_on_an_srq_shows_how_far_each_has_got),
	KUNIT_CASE(answer_in_an_unseen_receive_leaves_nothing_stuck),
	KUNIT_CASE(only_mapped_ram_under_the_dma_key_is_read),
	KUNIT_CASE(a_fault_while_reading_is_survived),
	KUNIT_CASE(other_owners_have_no_commands),
	KUNIT_CASE(history_keeps_the_work_of_a_destroyed_qp),
	{},
};

static struct kunit_suite suite = { .name = "work", .init = rig_begin_case, .test_cases = cases };

kunit_test_suite(suite);
