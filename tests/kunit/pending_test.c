// SPDX-License-Identifier: GPL-2.0
/* What is shown of outstanding requests. */
#include "readings.h"

static struct cqs_ledger *sends_of(const struct ib_qp *qp)
{
	guard(rcu)();
	return &cqs_qp_find(qp)->send;
}

#define for_each_send(request, qp)                                                    \
	for (u32 __i = 0; __i < sends_of(qp)->nr_slots &&                             \
			  ((request) = &cqs_ledger_slots(sends_of(qp))[__i].request); \
	     __i++)

/* Longer than a stall of the guest, and shorter than it has been up. */
#define A_WHILE_NS (4 * NSEC_PER_SEC)

static void let_a_while_pass(const struct ib_qp *qp)
{
	struct cqs_request *request;

	for_each_send(request, qp)
		request->posted_ns -= A_WHILE_NS;
}

static void silent_qp_shows_its_requests_and_has_no_incident(struct kunit *test)
{
	u64 last_incident = cqs_incident_last_id();
	struct ib_qp *qp = new_qp(test);
	const struct cqs_group *group;

	post(qp, IB_WR_REG_MR, 1, UNSIGNALLED);
	post(qp, IB_WR_SEND, 2, SIGNALLED);
	post_receives(qp, 3, 4);
	let_a_while_pass(qp);
	KUNIT_ASSERT_STREQ(test, groups(test, qp, 0), "1 send*, 1 reg_mr, 4 recv* idle");
	group = pending_of(test, qp, 0)->groups.at;
	KUNIT_EXPECT_GE(test, group->age_ns, A_WHILE_NS);
	EXPECT_HAS(test, chain_text(test, group->chain), __func__);

	finish_sends(qp);
	KUNIT_EXPECT_STREQ(test, groups(test, qp, 0), "4 recv* idle");
	KUNIT_EXPECT_EQ(test, cqs_incident_last_id(), last_incident);
}

static void only_old_requests_when_asked(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	post(qp, IB_WR_RDMA_READ, 1, SIGNALLED);
	let_a_while_pass(qp);
	post(qp, IB_WR_SEND, 2, SIGNALLED);
	KUNIT_EXPECT_STREQ(test, groups(test, qp, A_WHILE_NS), "1 rdma_read*");
}

static void unsignalled_request_is_as_late_as_the_one_behind_it(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	post(qp, IB_WR_REG_MR, 1, UNSIGNALLED);
	let_a_while_pass(qp);
	KUNIT_EXPECT_STREQ(test, groups(test, qp, A_WHILE_NS), "1 reg_mr idle");
	post(qp, IB_WR_SEND, 2, SIGNALLED);
	KUNIT_EXPECT_STREQ(test, groups(test, qp, A_WHILE_NS), "");
}

static void too_many_chains_lose_no_request(struct kunit *test)
{
	const unsigned int nr = 2 * CQS_GROUPS_WITH_CHAIN;
	struct ib_qp *qp = new_qp(test, .size = nr);
	const struct cqs_pending_row *pending;
	struct cqs_request *request;
	u64 sum = 0;

	SKIP_IF_DRIVER(test, refuses_local_inv);
	for (u64 i = 1; i <= nr; i++)
		post(qp, i % CQS_OP_REG_MR, i, i % 3 ? UNSIGNALLED : SIGNALLED);
	for_each_send(request, qp)
		request->chain = request->wr_id;
	pending = pending_of(test, qp, 0);
	for (unsigned int i = 0; i < pending->groups.nr; i++)
		sum += pending->groups.at[i].count;
	KUNIT_EXPECT_LT(test, pending->groups.nr, nr);
	KUNIT_EXPECT_EQ(test, sum, nr);
}

static void receive_one(struct ib_qp *qp)
{
	fake_receive(qp, NULL, 0, 0);
	poll_all(qp->recv_cq);
}

static void qp_without_receives(struct kunit *test)
{
	struct ib_qp *qps[] = { new_qp(test), new_qp(test, .srq = new_srq(test, 4)) };

	for (unsigned int i = 0; i < ARRAY_SIZE(qps); i++) {
		post_receives(qps[i], 1, 1);
		KUNIT_EXPECT_FALSE(test, pending_of(test, qps[i], 0)->no_receives);
		receive_one(qps[i]);
		KUNIT_EXPECT_TRUE(test, pending_of(test, qps[i], 0)->no_receives);
		move_to(qps[i], IB_QPS_ERR);
		KUNIT_EXPECT_FALSE(test, pending_of(test, qps[i], 0)->no_receives);
	}
}

static void adopted_qp_may_have_unseen_receives(struct kunit *test)
{
	struct ib_qp *qp;

	unwatch(test);
	qp = new_qp(test);
	post_receives(qp, 1, 1);
	watch(test);
	KUNIT_EXPECT_FALSE(test, pending_of(test, qp, 0)->no_receives);
	post_receives(qp, 2, 1);
	receive_one(qp);
	receive_one(qp);
	KUNIT_EXPECT_TRUE(test, pending_of(test, qp, 0)->no_receives);
}

static void qp_that_is_still_connecting_lacks_no_receives(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test, .is_unconnected = true);

	move_to(qp, IB_QPS_INIT);
	KUNIT_EXPECT_FALSE(test, pending_of(test, qp, 0)->no_receives);
}

static void reset_keeps_what_is_outstanding(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	post(qp, IB_WR_SEND, 1, SIGNALLED);
	cqs_watch_reset();
	EXPECT_GROUPS(test, qp, "1 send*");
	KUNIT_EXPECT_FALSE(test, pending_of(test, qp, 0)->is_partial);
	finish_sends(qp);
	EXPECT_GROUPS(test, qp, "");
}

static void late_watch_sees_a_part_until_a_send_completes(struct kunit *test)
{
	struct ib_qp *qp;

	unwatch(test);
	qp = new_qp(test);
	post(qp, IB_WR_SEND, 1, SIGNALLED);
	watch(test);
	post(qp, IB_WR_SEND, 2, SIGNALLED);
	KUNIT_EXPECT_TRUE(test, pending_of(test, qp, 0)->is_partial);
	finish_sends(qp);
	KUNIT_EXPECT_FALSE(test, pending_of(test, qp, 0)->is_partial);
}

static void nothing_is_idle_in_the_error_state(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	post(qp, IB_WR_SEND, 1, UNSIGNALLED);
	post_receives(qp, 2, 1);
	EXPECT_GROUPS(test, qp, "1 send idle, 1 recv* idle");
	move_to(qp, IB_QPS_ERR);
	EXPECT_GROUPS(test, qp, "1 send, 1 recv*");
}

/* As SRP's sends. */
static void cq_that_is_polled_on_demand_makes_nothing_late(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test, .cq = new_handled_cq(test, IB_POLL_DIRECT));

	post(qp, IB_WR_SEND, 1, SIGNALLED);
	fake_execute_all(qp);
	let_a_while_pass(qp);
	EXPECT_GROUPS(test, qp, "1 send* unpolled");
	poll_all(qp->send_cq);
	EXPECT_COUNTS(test, "posted 1, completed 1, untimed 1");
	KUNIT_EXPECT_EQ(test, totals_of(test, qp)->latency.max, 0);

	/* One that a poll has missed is late all the same. */
	post(qp, IB_WR_SEND, 2, SIGNALLED);
	let_a_while_pass(qp);
	poll_all(qp->send_cq);
	EXPECT_GROUPS(test, qp, "1 send*");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(qp_that_is_still_connecting_lacks_no_receives),
	KUNIT_CASE(reset_keeps_what_is_outstanding),
	KUNIT_CASE(late_watch_sees_a_part_until_a_send_completes),
	KUNIT_CASE(nothing_is_idle_in_the_error_state),
	KUNIT_CASE(cq_that_is_polled_on_demand_makes_nothing_late),
	KUNIT_CASE(silent_qp_shows_its_requests_and_has_no_incident),
	KUNIT_CASE(only_old_requests_when_asked),
	KUNIT_CASE(unsignalled_request_is_as_late_as_the_one_behind_it),
	KUNIT_CASE(too_many_chains_lose_no_request),
	KUNIT_CASE(qp_without_receives),
	KUNIT_CASE(adopted_qp_may_have_unseen_receives),
	{},
};

static struct kunit_suite suite = { .name = "pending",
				    .init = rig_begin_case,
				    .test_cases = cases };

kunit_test_suite(suite);
