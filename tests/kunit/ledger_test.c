// SPDX-License-Identifier: GPL-2.0
/* From post to completion, through the hooks and the fake device. */
#include <linux/delay.h>

#include "readings.h"

#define MAX_BATCH 4

/* Posts @nr sends in one call, of which the last has @flags. Returns how many were accepted. */
static unsigned int post_batch(struct ib_qp *qp, u64 wr_id, u64 stride, unsigned int nr, int flags)
{
	struct ib_rdma_wr all[MAX_BATCH] = {};
	const struct ib_send_wr *bad_wr = &all->wr;

	for (unsigned int i = 0; i < nr; i++) {
		all[i].wr.wr_id = wr_id + i * stride;
		all[i].wr.opcode = i + 1 < nr ? IB_WR_RDMA_WRITE : IB_WR_SEND;
		all[i].wr.next = i + 1 < nr ? &all[i + 1].wr : NULL;
	}
	all[nr - 1].wr.send_flags = flags;
	return ib_post_send(qp, &all->wr, &bad_wr) ? rdma_wr(bad_wr) - all : nr;
}

static unsigned int post_receive_batch(struct ib_qp *qp, u64 wr_id, u64 stride, unsigned int nr)
{
	struct ib_recv_wr wr[MAX_BATCH] = {};
	const struct ib_recv_wr *bad_wr = wr;
	int err;

	for (unsigned int i = 0; i < nr; i++) {
		wr[i].wr_id = wr_id + i * stride;
		wr[i].next = i + 1 < nr ? &wr[i + 1] : NULL;
	}
	err = qp->srq ? ib_post_srq_recv(qp->srq, wr, &bad_wr) : ib_post_recv(qp, wr, &bad_wr);
	return err ? bad_wr - wr : nr;
}

static const char *opcodes(struct kunit *test)
{
	const struct cqs_counters *counters = &totals_of(test, NULL)->counters;
	char *text = new_text(test);

	for (unsigned int i = 0; i < CQS_NR_OPCODES; i++)
		add_count(text, cqs_opcode_names[i], counters->posted[i]);
	return text;
}

static void request_is_pending_until_it_is_polled(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	post(qp, IB_WR_SEND, 1, SIGNALLED);
	post_receives(qp, 2, 2);
	fake_execute_all(qp);
	fake_receive(qp, NULL, 0, 0);
	EXPECT_COUNTS(test, "posted 3, pending 3");
	poll_all(rig.cq);
	EXPECT_COUNTS(test, "posted 3, completed 2, pending 1");
}

static void posts_are_counted_by_opcode(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	SKIP_IF_DRIVER(test, refuses_local_inv);
	post(qp, IB_WR_REG_MR, 1, UNSIGNALLED);
	post(qp, IB_WR_LOCAL_INV, 2, UNSIGNALLED);
	post(qp, IB_WR_RDMA_READ, 3, UNSIGNALLED);
	post(qp, IB_WR_SEND_WITH_INV, 4, UNSIGNALLED);
	post(qp, IB_WR_RESERVED1, 5, UNSIGNALLED);
	post_receives(qp, 6, 2);
	KUNIT_EXPECT_STREQ(test, opcodes(test),
			   "rdma_read 1, local_inv 1, send_with_inv 1, reg_mr 1, recv 2, other 1");
}

static void completion_implies_only_what_came_before(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	post(qp, IB_WR_REG_MR, 1, UNSIGNALLED);
	post_batch(qp, 2, 1, 3, SIGNALLED);
	post(qp, IB_WR_SEND, 5, UNSIGNALLED);
	finish_sends(qp);
	EXPECT_COUNTS(test, "posted 5, completed 1, implied 3, pending 1");
}

static void receive_implies_no_send(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	post(qp, IB_WR_SEND, 1, UNSIGNALLED);
	post_receives(qp, 1, 1);
	fake_receive(qp, NULL, 0, 0);
	poll_all(rig.cq);
	EXPECT_COUNTS(test, "posted 2, completed 1, pending 1");
}

static void unsignalled_request_completes_when_it_fails(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	SKIP_IF_DRIVER(test, error_blames_oldest);
	post(qp, IB_WR_SEND, 1, UNSIGNALLED);
	fake_execute_all(qp);
	post_batch(qp, 2, 1, 3, UNSIGNALLED);
	fake_fail_send(qp, IB_WC_REM_ACCESS_ERR);
	fake_flush(qp);
	poll_all(rig.cq);
	EXPECT_COUNTS(test, "posted 4, failed 1, flushed 2, implied 1");
}

static void qp_that_signals_everything(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test, .all_signalled = true);

	post_batch(qp, 1, 1, 3, UNSIGNALLED);
	finish_sends(qp);
	EXPECT_COUNTS(test, "posted 3, completed 3");
}

static void wr_cqe_may_be_null_or_shared(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	for (u64 wr_id = 0; wr_id < 2; wr_id++) {
		post_batch(qp, wr_id, 0, 3, SIGNALLED);
		post_batch(qp, wr_id, 0, 2, SIGNALLED);
		post_receive_batch(qp, wr_id, 0, 1);
		fake_receive(qp, NULL, 0, 0);
		finish_sends(qp);
	}
	EXPECT_COUNTS(test, "posted 12, completed 6, implied 6");
}

/* Its opcode says that it was a send. */
static void failed_receive_retires_no_send(struct kunit *test)
{
	struct ib_qp *shared = new_qp(test);
	struct ib_qp *apart = new_qp(test, .recv_cq = new_cq(test, rig.device));

	post(shared, IB_WR_SEND, 1, UNSIGNALLED);
	post_receives(shared, 2, 1);
	fake_fail_receive(shared, IB_WC_LOC_LEN_ERR);
	poll_all(shared->recv_cq);
	EXPECT_COUNTS_OF(test, shared, "posted 2, failed 1, pending 1");

	post(apart, IB_WR_SEND, 1, UNSIGNALLED);
	post(apart, IB_WR_SEND, 2, UNSIGNALLED);
	post_receives(apart, 2, 1);
	fake_fail_receive(apart, IB_WC_LOC_LEN_ERR);
	poll_all(apart->recv_cq);
	EXPECT_COUNTS_OF(test, apart, "posted 3, failed 1, pending 2");
}

static struct ib_send_wr *freed_in_post;

static void finish_and_free(struct ib_qp *qp)
{
	finish_sends(qp);
	kfree(freed_in_post);
}

/* KASAN sees to it that the requests are not read afterwards. */
static void completion_before_the_post_returns(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);
	struct ib_send_wr *wr = kcalloc(2, sizeof(*wr), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, wr);
	wr[0] = (struct ib_send_wr){ .next = &wr[1], .opcode = IB_WR_SEND };
	wr[1] = (struct ib_send_wr){ .opcode = IB_WR_SEND, .send_flags = SIGNALLED };
	freed_in_post = wr;
	fake_qp(qp)->after_post = finish_and_free;
	KUNIT_EXPECT_EQ(test, ib_post_send(qp, wr, NULL), 0);
	EXPECT_COUNTS(test, "posted 2, completed 1, implied 1");
}

static void post_refused_part_way(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test, .size = 2);

	SKIP_IF_DRIVER(test, bad_wr_is_head);
	KUNIT_EXPECT_EQ(test, post_batch(qp, 1, 1, 4, SIGNALLED), 2);
	KUNIT_EXPECT_EQ(test, post_receive_batch(qp, 5, 1, 3), 2);
	EXPECT_COUNTS(test, "posted 4, rejected 3, pending 4");
	KUNIT_EXPECT_STREQ(test, opcodes(test), "rdma_write 2, recv 2");
	fake_flush(qp);
	poll_all(rig.cq);
	EXPECT_COUNTS(test, "posted 4, rejected 3, flushed 4");
}

static void post_refused_without_a_bad_wr(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	fake_qp(qp)->refuses = true;
	KUNIT_EXPECT_EQ(test, post_batch(qp, 1, 1, 3, SIGNALLED), 0);
	KUNIT_EXPECT_EQ(test, post_receive_batch(qp, 4, 1, 2), 0);
	EXPECT_COUNTS(test, "rejected 5");
}

/* A post from inside the driver stands for one from another CPU at that moment. */
static void post_signalled(struct ib_qp *qp)
{
	post(qp, IB_WR_SEND, 100, SIGNALLED);
}

static void overtaken_request_is_not_implied(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);
	struct fake_request first;

	fake_qp(qp)->before_post = post_signalled;
	post(qp, IB_WR_RDMA_WRITE, 1, UNSIGNALLED);
	fake_execute(qp, &first);
	poll_all(rig.cq);
	EXPECT_COUNTS(test, "posted 2, completed 1, pending 1");

	fake_fail_send(qp, IB_WC_REM_ACCESS_ERR);
	poll_all(rig.cq);
	EXPECT_COUNTS(test, "posted 2, completed 1, failed 1");
}

static void overlapped_request_is_implied_in_the_end(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	fake_qp(qp)->after_post = post_signalled;
	post(qp, IB_WR_RDMA_WRITE, 1, UNSIGNALLED);
	post(qp, IB_WR_SEND, 2, SIGNALLED);
	finish_sends(qp);
	EXPECT_COUNTS(test, "posted 3, completed 2, implied 1");
}

static void refusal_leaves_the_other_cpus_request(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test, .size = 2);

	SKIP_IF_DRIVER(test, bad_wr_is_head);
	fake_qp(qp)->before_post = post_signalled;
	KUNIT_EXPECT_EQ(test, post_batch(qp, 1, 1, 3, SIGNALLED), 1);
	finish_sends(qp);
	EXPECT_COUNTS(test, "posted 2, rejected 2, completed 1, pending 1");
}

static void qps_share_a_cq(struct kunit *test)
{
	struct ib_qp *one = new_qp(test), *other = new_qp(test);

	post_batch(one, 1, 1, 2, SIGNALLED);
	post_batch(other, 1, 1, 2, SIGNALLED);
	finish_sends(other);
	EXPECT_COUNTS_OF(test, one, "posted 2, pending 2");
	EXPECT_COUNTS_OF(test, other, "posted 2, completed 1, implied 1");
}

static void qp_numbers_repeat_across_devices(struct kunit *test)
{
	struct fake_device *device = new_device(test, 2);
	struct ib_qp *one = new_qp(test);
	struct ib_qp *other =
		new_qp(test, .pd = new_pd(test, device, "consumer"), .cq = new_cq(test, device));

	KUNIT_ASSERT_EQ(test, one->qp_num, other->qp_num);
	post(one, IB_WR_SEND, 1, SIGNALLED);
	post(other, IB_WR_SEND, 1, SIGNALLED);
	finish_sends(other);
	EXPECT_COUNTS_OF(test, one, "posted 1, pending 1");
	EXPECT_COUNTS_OF(test, other, "posted 1, completed 1");
}

static void leave_completions(struct ib_qp *qp)
{
	post(qp, IB_WR_SEND, 1, SIGNALLED);
	fake_execute_all(qp);
	post(qp, IB_WR_SEND, 2, SIGNALLED);
	post_receives(qp, 3, 1);
	fake_fail_send(qp, IB_WC_RETRY_EXC_ERR);
	fake_flush(qp);
}

/* KASAN sees to it that wc->qp is not dereferenced. */
static void completions_of_a_freed_qp(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	SKIP_IF_DRIVER(test, cleans_cq);
	leave_completions(qp);
	release_qp(test, qp);
	KUNIT_EXPECT_EQ(test, poll_all(rig.cq), 3);
	EXPECT_COUNTS(test, "posted 3, abandoned 3");
}

static void new_qp_at_the_old_address_gets_nothing(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);
	u64 last_incident = cqs_incident_last_id();

	SKIP_IF_DRIVER(test, cleans_cq);
	leave_completions(qp);
	replace_qp(test, qp, qp->qp_num);
	post_batch(qp, 10, 1, 2, SIGNALLED);
	KUNIT_EXPECT_EQ(test, poll_all(rig.cq), 3);
	EXPECT_COUNTS_OF(test, qp, "posted 2, pending 2");
	EXPECT_COUNTS(test, "posted 5, pending 2, abandoned 3, strays 3");
	KUNIT_EXPECT_EQ(test, cqs_incident_last_id(), last_incident);
}

static void completion_on_a_foreign_cq_is_a_stray(struct kunit *test)
{
	struct ib_cq *foreign = new_cq(test, rig.device);
	struct ib_qp *qp = new_qp(test);

	post(qp, IB_WR_SEND, 1, SIGNALLED);
	fake_complete(foreign, &(struct ib_wc){ .qp = qp, .wr_id = 1 });
	poll_all(foreign);
	EXPECT_COUNTS(test, "posted 1, pending 1, strays 1");
}

static void drain_flushes_its_own_requests(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test, .cq = new_handled_cq(test, IB_POLL_WORKQUEUE));

	SKIP_IF_DRIVER(test, drains_unseen);
	SKIP_IF_DRIVER(test, error_blames_oldest);
	post(qp, IB_WR_SEND, 0, UNSIGNALLED);
	fake_execute_all(qp);
	ib_drain_qp(qp);
	EXPECT_COUNTS(test, "posted 3, flushed 2, implied 1");
	KUNIT_EXPECT_STREQ(test, opcodes(test), "send 1, drain_sq 1, drain_rq 1");
}

/* As mlx5 does. */
static void drain_that_bypasses_the_hooks(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	SKIP_IF_DRIVER(test, error_blames_oldest);
	post(qp, IB_WR_SEND, 4, UNSIGNALLED);
	fake_execute_all(qp);
	post_receives(qp, 1, 1);
	move_to(qp, IB_QPS_ERR);
	fake_ops.post_send(qp, &(struct ib_send_wr){ .wr_id = 2 }, NULL);
	fake_ops.post_recv(qp, &(struct ib_recv_wr){ .wr_id = 3 }, NULL);
	poll_all(rig.cq);
	EXPECT_COUNTS(test, "posted 2, flushed 3, implied 1, untracked 2");
}

static void qp_reset_abandons_its_requests(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	post(qp, IB_WR_SEND, 1, SIGNALLED);
	post_receives(qp, 2, 1);
	move_to(qp, IB_QPS_RESET);
	move_to(qp, IB_QPS_RTS);
	post(qp, IB_WR_SEND, 1, SIGNALLED);
	finish_sends(qp);
	EXPECT_COUNTS(test, "posted 3, completed 1, abandoned 2");
}

static void without_memory_requests_are_only_counted(struct kunit *test)
{
	struct ib_qp *qp;

	SKIP_IF_DRIVER(test, bad_wr_is_head);
	set_parameter(test, "ledger_mb", 0);
	qp = new_qp(test, .size = 3);
	post(qp, IB_WR_SEND, 1, SIGNALLED);
	post_batch(qp, 2, 1, 3, SIGNALLED);
	finish_sends(qp);
	EXPECT_COUNTS(test, "posted 3, rejected 1, completed 1, abandoned 3, untracked 1");
}

static void full_ledger_abandons_the_newest(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test, .size = 1);
	const u64 *count;

	for (u64 wr_id = 0; wr_id < 100; wr_id++) {
		post(qp, IB_WR_SEND, wr_id, SIGNALLED);
		fake_execute_all(qp);
	}
	poll_all(rig.cq);
	count = totals_of(test, qp)->counters.count;
	KUNIT_EXPECT_EQ(test, count[CQS_COMPLETED], 100);
	KUNIT_EXPECT_GT(test, count[CQS_ABANDONED], 0);
	KUNIT_EXPECT_EQ(test, count[CQS_UNTRACKED], count[CQS_ABANDONED]);
	KUNIT_EXPECT_EQ(test, count[CQS_PENDING], 0);
}

static void reset_with_requests_in_flight(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	post_batch(qp, 1, 1, 2, SIGNALLED);
	cqs_watch_reset();
	EXPECT_COUNTS(test, "");
	post_batch(qp, 3, 1, 2, SIGNALLED);
	finish_sends(qp);
	EXPECT_COUNTS(test, "posted 2, completed 2, implied 1, untracked 1");
}

static void srq_serves_its_qps_in_any_order(struct kunit *test)
{
	struct ib_srq *srq = new_srq(test, 3);
	struct ib_qp *one = new_qp(test, .srq = srq);
	struct ib_qp *other = new_qp(test, .srq = srq, .cq = new_cq(test, rig.device));

	KUNIT_EXPECT_EQ(test, post_receive_batch(one, 1, 1, 4), 3);
	fake_receive(one, NULL, 0, 0);
	fake_receive(other, NULL, 0, 0);
	poll_all(other->recv_cq);
	EXPECT_COUNTS_OF(test, srq, "posted 3, rejected 1, completed 1, pending 2");
	poll_all(one->recv_cq);
	EXPECT_COUNTS_OF(test, srq, "posted 3, rejected 1, completed 2, pending 1");
	EXPECT_COUNTS_OF(test, one, "");
}

static void failure_of_an_abandoned_receive_is_counted_on_its_srq(struct kunit *test)
{
	struct ib_srq *srq = new_srq(test, 4);
	struct ib_qp *failing = new_qp(test, .srq = srq), *going = new_qp(test, .srq = srq);
	struct ib_qp *quick = new_qp(test, .srq = srq, .cq = new_cq(test, rig.device));

	post_receives(failing, 0, 2);
	fake_fail_receive(failing, IB_WC_LOC_LEN_ERR);
	release_qp(test, going);
	fake_receive(quick, NULL, 0, 0);
	poll_all(quick->recv_cq);
	EXPECT_COUNTS_OF(test, srq, "posted 2, completed 1, abandoned 1");
	poll_all(rig.cq);
	EXPECT_COUNTS_OF(test, srq, "posted 2, completed 1, failed 1, abandoned 1, untracked 1");
}

static void srq_outlives_a_failed_qp(struct kunit *test)
{
	struct ib_srq *srq = new_srq(test, 4);
	struct ib_qp *qp = new_qp(test, .srq = srq);

	post_receives(qp, 1, 3);
	post(qp, IB_WR_SEND, 4, SIGNALLED);
	fake_fail_receive(qp, IB_WC_LOC_LEN_ERR);
	fake_flush(qp);
	poll_all(rig.cq);
	EXPECT_COUNTS_OF(test, qp, "posted 1, flushed 1");
	release_qp(test, qp);
	EXPECT_COUNTS_OF(test, srq, "posted 3, failed 1, pending 2");
	release_srq(test, srq);
	EXPECT_COUNTS(test, "posted 4, failed 1, flushed 1, abandoned 2");
}

static void latency_is_from_post_to_poll(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);
	const struct cqs_histogram *latency;
	u64 begin = ktime_get_ns(), posted, waited;

	post(qp, IB_WR_SEND, 1, SIGNALLED);
	posted = ktime_get_ns();
	fake_execute_all(qp);
	msleep(20);
	waited = ktime_get_ns() - posted; /* less than asked for, if ticks were catching up */
	poll_all(rig.cq);
	latency = &totals_of(test, qp)->latency;
	KUNIT_EXPECT_GE(test, latency->max, waited);
	KUNIT_EXPECT_LE(test, latency->max, ktime_get_ns() - begin);
}

static void latency_is_only_of_successful_signalled_sends(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	post_batch(qp, 1, 1, 3, SIGNALLED);
	post_receives(qp, 4, 1);
	fake_receive(qp, NULL, 0, 0);
	fake_execute_all(qp);
	post(qp, IB_WR_SEND, 5, SIGNALLED);
	post(qp, IB_WR_SEND, 6, SIGNALLED);
	fake_fail_send(qp, IB_WC_RETRY_EXC_ERR);
	fake_flush(qp);
	poll_all(rig.cq);
	EXPECT_COUNTS(test, "posted 6, completed 2, failed 1, flushed 1, implied 2");
	KUNIT_EXPECT_EQ(test, cqs_histogram_count(&totals_of(test, NULL)->latency), 1);
}

static void counters_pass_32_bits(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);
	struct cqs_ledger *ledger;

	mutex_lock(&cqs_registry_lock);
	ledger = &cqs_qp_find(qp)->send;
	ledger->counters.posted[IB_WR_SEND] = U32_MAX;
	ledger->counters.count[CQS_COMPLETED] = U32_MAX;
	ledger->next_number = U32_MAX;
	mutex_unlock(&cqs_registry_lock);

	post(qp, IB_WR_SEND, 1, UNSIGNALLED);
	post(qp, IB_WR_SEND, 2, SIGNALLED);
	finish_sends(qp);
	release_qp(test, qp);
	EXPECT_COUNTS(test, "posted 4294967297, completed 4294967296, implied 1");
}

/* Random traffic on a few QPs, with the counts that their consumer sees. */
struct traffic {
	struct rnd_state *random;
	struct ib_qp *qps[4];
	u64 wr_id;
	u64 stride; /* 0 gives every request the same wr_id */
	u64 posted;
	u64 count[CQS_NR_COUNTERS];
};

static void poll_and_count(struct traffic *traffic, struct ib_cq *cq, unsigned int max)
{
	struct ib_wc wc;

	while (max-- && ib_poll_cq(cq, 1, &wc)) {
		if (wc.status == IB_WC_WR_FLUSH_ERR)
			traffic->count[CQS_FLUSHED]++;
		else
			traffic->count[wc.status ? CQS_FAILED : CQS_COMPLETED]++;
	}
}

static void settle(struct traffic *traffic, struct ib_qp *qp)
{
	poll_and_count(traffic, qp->send_cq, UINT_MAX);
	poll_and_count(traffic, qp->recv_cq, UINT_MAX);
}

static void random_post(struct traffic *traffic, struct ib_qp *qp)
{
	unsigned int nr = 1 + below(traffic->random, MAX_BATCH), accepted;
	unsigned int kind = below(traffic->random, 5);

	if (kind < 2)
		accepted = post_receive_batch(qp, traffic->wr_id, traffic->stride, nr);
	else
		accepted = post_batch(qp, traffic->wr_id, traffic->stride, nr,
				      kind > 2 ? SIGNALLED : UNSIGNALLED);
	traffic->wr_id += nr * traffic->stride;
	traffic->posted += accepted;
	traffic->count[CQS_REJECTED] += nr - accepted;
}

static void random_step(struct traffic *traffic)
{
	struct ib_qp *qp = traffic->qps[below(traffic->random, ARRAY_SIZE(traffic->qps))];
	unsigned int choice = below(traffic->random, 100);
	struct fake_request request;

	if (choice < 30) {
		random_post(traffic, qp);
	} else if (choice < 75) {
		poll_and_count(traffic, choice % 2 ? qp->send_cq : qp->recv_cq, 1 + choice % 8);
		fake_execute(qp, &request);
	} else if (choice < 93) {
		fake_receive(qp, NULL, 0, 0);
	} else if (choice < 95) {
		(choice % 2 ? fake_fail_send : fake_fail_receive)(qp, IB_WC_LOC_PROT_ERR);
		fake_flush(qp);
	} else if (fake_qp(qp)->state == IB_QPS_ERR) {
		settle(traffic, qp);
		move_to(qp, IB_QPS_RESET);
		move_to(qp, IB_QPS_RTS);
	}
}

static struct traffic *new_traffic(struct kunit *test)
{
	struct traffic *traffic = zeroed(test, sizeof(*traffic));
	struct ib_cq *cq = new_cq(test, rig.device);
	struct ib_srq *srq = new_srq(test, 8);

	traffic->random = seeded(test);
	traffic->stride = 1;
	traffic->qps[0] = new_qp(test, .size = 8);
	traffic->qps[1] = new_qp(test, .size = 8, .recv_cq = cq, .all_signalled = true);
	traffic->qps[2] = new_qp(test, .size = 8, .srq = srq);
	traffic->qps[3] = new_qp(test, .size = 8, .srq = srq, .cq = cq);
	return traffic;
}

static void random_traffic_is_counted_exactly(struct kunit *test)
{
	struct traffic *traffic = new_traffic(test);
	const struct cqs_counters *counters;
	u64 nr_untracked;

	SKIP_IF_DRIVER(test, bad_wr_is_head);
	for (unsigned int i = 1; i <= 2000; i++) {
		random_step(traffic);
		if (i % 50)
			continue;
		counters = &totals_of(test, NULL)->counters;
		KUNIT_ASSERT_TRUE_MSG(test, is_balanced(counters), "step %u", i);
		KUNIT_ASSERT_EQ(test, cqs_counters_posted(counters), traffic->posted);
		KUNIT_ASSERT_MEMEQ(test, counters->count, traffic->count,
				   (CQS_FLUSHED + 1) * sizeof(u64));
		KUNIT_ASSERT_EQ(test, atomic64_read(&cqs_strays), 0);
		/* After a QP's reset, its SRQ gives up on receives that are overtaken. */
		nr_untracked = counters->count[CQS_UNTRACKED];
		counters = &totals_of(test, traffic->qps[2]->srq)->counters;
		KUNIT_ASSERT_EQ(test, nr_untracked, counters->count[CQS_UNTRACKED]);
		KUNIT_ASSERT_LE(test, nr_untracked, counters->count[CQS_ABANDONED]);
	}
	for (unsigned int i = 0; i < ARRAY_SIZE(traffic->qps); i++) {
		move_to(traffic->qps[i], IB_QPS_ERR);
		post(traffic->qps[i], IB_WR_SEND, U64_MAX, SIGNALLED);
		settle(traffic, traffic->qps[i]);
		KUNIT_EXPECT_EQ(test, totals_of(test, traffic->qps[i])->counters.count[CQS_PENDING],
				0);
	}
}

/* With resets, a new watch, replaced QPs and wr_ids that repeat, the equation is what remains. */
static void random_upheaval_keeps_the_equation(struct kunit *test)
{
	struct traffic *traffic = new_traffic(test);

	for (unsigned int i = 1; i <= 2000; i++) {
		unsigned int choice = below(traffic->random, 400);

		random_step(traffic);
		if (!choice)
			cqs_watch_reset();
		else if (choice < 3)
			replace_qp(test, traffic->qps[0], traffic->qps[0]->qp_num);
		else if (choice < 10)
			traffic->stride ^= 1;
		if (i == 1000)
			unwatch(test);
		if (i == 1050)
			watch(test);
		if (i % 50 == 0)
			KUNIT_ASSERT_TRUE_MSG(test, is_balanced(&totals_of(test, NULL)->counters),
					      "step %u: %s", i, counts_of(test, NULL));
	}
}

#define NR_ROUNDS 500

static void post_and_poll(void *qp, unsigned int index)
{
	for (u64 round = 0; round < NR_ROUNDS; round++) {
		u64 wr_id = (u64)index << 32 | round << 2;

		post(qp, IB_WR_REG_MR, wr_id, UNSIGNALLED);
		post_batch(qp, wr_id + 1, 1, 2, SIGNALLED);
		finish_sends(qp);
	}
}

static void racing_posters_and_pollers(struct kunit *test)
{
	/* A racer can be preempted for long, and the ledger holds its requests meanwhile. */
	struct ib_qp *qp = new_qp(test, .size = 256);

	race(test, post_and_poll, qp);
	post_signalled(qp);
	finish_sends(qp);
	static_assert(NR_RACERS * NR_ROUNDS == 2000);
	EXPECT_COUNTS(test, "posted 6001, completed 2001, implied 4000");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(request_is_pending_until_it_is_polled),
	KUNIT_CASE(posts_are_counted_by_opcode),
	KUNIT_CASE(completion_implies_only_what_came_before),
	KUNIT_CASE(receive_implies_no_send),
	KUNIT_CASE(unsignalled_request_completes_when_it_fails),
	KUNIT_CASE(qp_that_signals_everything),
	KUNIT_CASE(wr_cqe_may_be_null_or_shared),
	KUNIT_CASE(failed_receive_retires_no_send),
	KUNIT_CASE(completion_before_the_post_returns),
	KUNIT_CASE(post_refused_part_way),
	KUNIT_CASE(post_refused_without_a_bad_wr),
	KUNIT_CASE(overtaken_request_is_not_implied),
	KUNIT_CASE(overlapped_request_is_implied_in_the_end),
	KUNIT_CASE(refusal_leaves_the_other_cpus_request),
	KUNIT_CASE(qps_share_a_cq),
	KUNIT_CASE(qp_numbers_repeat_across_devices),
	KUNIT_CASE(completions_of_a_freed_qp),
	KUNIT_CASE(new_qp_at_the_old_address_gets_nothing),
	KUNIT_CASE(completion_on_a_foreign_cq_is_a_stray),
	KUNIT_CASE(drain_flushes_its_own_requests),
	KUNIT_CASE(drain_that_bypasses_the_hooks),
	KUNIT_CASE(qp_reset_abandons_its_requests),
	KUNIT_CASE(without_memory_requests_are_only_counted),
	KUNIT_CASE(full_ledger_abandons_the_newest),
	KUNIT_CASE(reset_with_requests_in_flight),
	KUNIT_CASE(srq_serves_its_qps_in_any_order),
	KUNIT_CASE(failure_of_an_abandoned_receive_is_counted_on_its_srq),
	KUNIT_CASE(srq_outlives_a_failed_qp),
	KUNIT_CASE(latency_is_from_post_to_poll),
	KUNIT_CASE(latency_is_only_of_successful_signalled_sends),
	KUNIT_CASE(counters_pass_32_bits),
	KUNIT_CASE_PARAM(random_traffic_is_counted_exactly, seeds_gen_params),
	KUNIT_CASE_PARAM(random_upheaval_keeps_the_equation, seeds_gen_params),
	KUNIT_CASE_SLOW(racing_posters_and_pollers),
	{},
};

static struct kunit_suite suite = { .name = "ledger", .init = rig_begin_case, .test_cases = cases };

kunit_test_suite(suite);
