// SPDX-License-Identifier: GPL-2.0
/* What is shown of outstanding requests. */
#include "rig.h"

#define HOUR_NS (3600 * NSEC_PER_SEC)

static const struct cqs_pending *pending_of(struct kunit *test, const struct ib_qp *qp,
					    u64 min_age_ns)
{
	struct cqs_pending *pending = zeroed(test, sizeof(*pending));
	unsigned long cursor = 0;

	do {
		KUNIT_ASSERT_TRUE(test, cqs_watch_pending(&cursor, min_age_ns, pending));
		cursor++;
	} while (pending->who.qpn != qp->qp_num);
	return pending;
}

/* Newest first; a star marks the signalled. */
static const char *groups(struct kunit *test, const struct ib_qp *qp, u64 min_age_ns)
{
	const struct cqs_pending *pending = pending_of(test, qp, min_age_ns);
	char *text = new_text(test);

	for (unsigned int i = 0; i < pending->nr_groups; i++) {
		const struct cqs_group *group = &pending->groups[i];

		add_item(text, "%llu %s%s%s", group->count, cqs_opcode_names[group->opcode],
			 group->signalled ? "*" : "", group->idle ? " idle" : "");
	}
	return text;
}

static struct cqs_ledger *sends_of(const struct ib_qp *qp)
{
	guard(rcu)();
	return &cqs_qp_find(qp)->send;
}

static void let_an_hour_pass(const struct ib_qp *qp)
{
	struct cqs_ledger_slot *slot;

	list_for_each_entry(slot, &sends_of(qp)->outstanding, node)
		slot->request.posted_ns -= HOUR_NS;
}

static void silent_qp_shows_its_requests_and_has_no_incident(struct kunit *test)
{
	u64 last_incident = cqs_trouble_last_id();
	struct ib_qp *qp = new_qp(test);
	const struct cqs_group *group;

	post(qp, IB_WR_REG_MR, 1, UNSIGNALLED);
	post(qp, IB_WR_SEND, 2, SIGNALLED);
	post_receives(qp, 3, 4);
	let_an_hour_pass(qp);
	KUNIT_ASSERT_STREQ(test, groups(test, qp, 0), "1 send*, 1 reg_mr, 4 recv* idle");
	group = pending_of(test, qp, 0)->groups;
	KUNIT_EXPECT_GE(test, group->age_ns, HOUR_NS);
	EXPECT_HAS(test, chain_text(test, group->chain), __func__);

	finish_sends(qp);
	KUNIT_EXPECT_STREQ(test, groups(test, qp, 0), "4 recv* idle");
	KUNIT_EXPECT_EQ(test, cqs_trouble_last_id(), last_incident);
}

static void only_old_requests_when_asked(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	post(qp, IB_WR_RDMA_READ, 1, SIGNALLED);
	let_an_hour_pass(qp);
	post(qp, IB_WR_SEND, 2, SIGNALLED);
	KUNIT_EXPECT_STREQ(test, groups(test, qp, HOUR_NS), "1 rdma_read*");
}

static void unsignalled_request_is_as_late_as_the_one_behind_it(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	post(qp, IB_WR_REG_MR, 1, UNSIGNALLED);
	let_an_hour_pass(qp);
	KUNIT_EXPECT_STREQ(test, groups(test, qp, HOUR_NS), "1 reg_mr idle");
	post(qp, IB_WR_SEND, 2, SIGNALLED);
	KUNIT_EXPECT_STREQ(test, groups(test, qp, HOUR_NS), "");
}

static void too_many_chains_lose_no_request(struct kunit *test)
{
	const unsigned int nr = 2 * CQS_GROUPS_WITH_CHAIN;
	struct ib_qp *qp = new_qp(test, .size = nr);
	const struct cqs_pending *pending;
	struct cqs_ledger_slot *slot;
	u64 sum = 0;

	for (u64 i = 1; i <= nr; i++)
		post(qp, i % CQS_OP_REG_MR, i, i % 3 ? UNSIGNALLED : SIGNALLED);
	list_for_each_entry(slot, &sends_of(qp)->outstanding, node)
		slot->request.chain = slot->request.wr_id;
	pending = pending_of(test, qp, 0);
	for (unsigned int i = 0; i < pending->nr_groups; i++)
		sum += pending->groups[i].count;
	KUNIT_EXPECT_LT(test, pending->nr_groups, nr);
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

static struct kunit_case cases[] = {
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
