// SPDX-License-Identifier: GPL-2.0
/* Which request is blamed for an error, where many share a wr_id. */
#include "readings.h"

#define SHARED 7

/* As ib_iser and xprtrdma post them. The invalidation succeeds, and the next request fails. */
static void fail_after_invalidating(struct kunit *test, enum ib_wr_opcode opcode,
				    enum ib_wc_status status)
{
	struct ib_qp *qp = new_qp(test);

	SKIP_IF_DRIVER(test, refuses_local_inv);
	SKIP_IF_DRIVER(test, registers_at_post);
	post(qp, IB_WR_LOCAL_INV, SHARED, UNSIGNALLED);
	fake_execute_all(qp);
	post(qp, opcode, SHARED, UNSIGNALLED);
	fake_fail_send(qp, status);
	poll_all(rig.cq);
}

static void each_request_that_may_have_failed_is_a_candidate(struct kunit *test)
{
	fail_after_invalidating(test, IB_WR_REG_MR, IB_WC_MW_BIND_ERR);
	EXPECT_HAS(test, incidents(test), "qp 16 error mw_bind_err on local_inv or reg_mr +");
}

static void status_rules_a_candidate_out(struct kunit *test)
{
	fail_after_invalidating(test, IB_WR_RDMA_READ, IB_WC_REM_ACCESS_ERR);
	EXPECT_HAS(test, incidents(test), "qp 16 error rem_access_err on rdma_read +");
}

/* As rtrs: one wr_cqe for both queues, and unsignalled writes that are long done. */
static struct ib_qp *new_rtrs_qp(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	for (unsigned int i = 0; i < 3; i++) {
		post(qp, IB_WR_RDMA_WRITE_WITH_IMM, SHARED, UNSIGNALLED);
		post_receives(qp, SHARED, 1);
	}
	fake_execute_all(qp);
	return qp;
}

static void receive_that_completes_retires_no_send(struct kunit *test)
{
	struct ib_qp *qp = new_rtrs_qp(test);

	fake_receive(qp, NULL, 0, 0);
	poll_all(rig.cq);
	EXPECT_GROUPS(test, qp, "3 rdma_write_with_imm idle, 2 recv* idle");
}

static void error_of_a_receive_is_not_charged_to_an_old_send(struct kunit *test)
{
	struct ib_qp *qp = new_rtrs_qp(test);

	fake_fail_receive(qp, IB_WC_LOC_LEN_ERR);
	fake_fail_receive(qp, IB_WC_WR_FLUSH_ERR);
	fake_fail_receive(qp, IB_WC_WR_FLUSH_ERR);
	poll_all(rig.cq);
	EXPECT_INCIDENTS(test, "qp 16 error loc_len_err on recv or rdma_write_with_imm +2");
	KUNIT_EXPECT_NULL(test, strstr(groups(test, qp, 0), "recv"));
	EXPECT_COUNTS(test, "posted 6, failed 1, flushed 2, pending 3");
}

static void error_of_a_send_is_not_charged_to_a_receive(struct kunit *test)
{
	struct ib_qp *qp = new_rtrs_qp(test);

	post(qp, IB_WR_RDMA_WRITE_WITH_IMM, SHARED, SIGNALLED);
	fake_fail_send(qp, IB_WC_RETRY_EXC_ERR);
	poll_all(rig.cq);
	EXPECT_HAS(test, incidents(test), "qp 16 error retry_exc_err on rdma_write_with_imm");
	KUNIT_EXPECT_NULL(test, strstr(incidents(test), "recv"));
	/* There flushes of sends follow, which nothing tells from those of receives. */
	if (!fake_driver->error_blames_oldest)
		EXPECT_HAS(test, groups(test, qp, 0), "3 recv*");
}

/* With the statuses that a sound device can give for it. */
static const struct kind {
	enum ib_wr_opcode opcode;
	u8 recorded_as;
	enum ib_wc_status statuses[3];
} kinds[] = {
	{ IB_WR_SEND,
	  CQS_OP_SEND,
	  { IB_WC_RNR_RETRY_EXC_ERR, IB_WC_REM_INV_REQ_ERR, IB_WC_LOC_PROT_ERR } },
	{ IB_WR_RDMA_READ,
	  CQS_OP_RDMA_READ,
	  { IB_WC_REM_ACCESS_ERR, IB_WC_RETRY_EXC_ERR, IB_WC_LOC_LEN_ERR } },
	{ IB_WR_REG_MR,
	  CQS_OP_REG_MR,
	  { IB_WC_MW_BIND_ERR, IB_WC_LOC_QP_OP_ERR, IB_WC_LOC_PROT_ERR } },
};

/* Fails the oldest request of a queue, and returns its opcode. */
static u8 fail_at_random(struct ib_qp *qp, struct rnd_state *random)
{
	struct fake_request oldest;

	if (below(random, 4) && fake_peek(qp, &oldest)) {
		for (const struct kind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++) {
			if (kind->opcode != oldest.opcode)
				continue;
			fake_fail_send(qp, kind->statuses[below(random, 3)]);
			return kind->recorded_as;
		}
	}
	fake_fail_receive(qp, below(random, 2) ? IB_WC_LOC_LEN_ERR : IB_WC_LOC_PROT_ERR);
	return CQS_OP_RECV;
}

/* Few wr_ids, some requests done and polled, then one fails and the rest are flushed. */
static u8 play_one_qp(struct ib_qp *qp, struct rnd_state *random)
{
	struct fake_request done;
	u8 opcode;

	post_receives(qp, below(random, 3), 1 + below(random, 3));
	for (u32 nr = 1 + below(random, 12); nr; nr--) {
		post(qp, kinds[below(random, ARRAY_SIZE(kinds))].opcode, below(random, 3),
		     below(random, 3) ? UNSIGNALLED : SIGNALLED);
		if (below(random, 2))
			fake_execute(qp, &done);
		if (!below(random, 4))
			poll_all(rig.cq);
	}
	opcode = fail_at_random(qp, random);
	fake_flush(qp);
	poll_all(rig.cq);
	return opcode;
}

static void request_that_failed_is_always_a_candidate(struct kunit *test)
{
	struct rnd_state *random = seeded(test);

	for (unsigned int i = 0; i < 12; i++) {
		struct ib_qp *qp = new_qp(test);
		u8 opcode = play_one_qp(qp, random);
		const struct cqs_cause *cause = &incident_at(test, i)->record.cause;
		bool is_listed = false;

		for (u32 at = 0; at < cause->nr_candidates; at++)
			is_listed |= cause->candidates[at].opcode == opcode;
		KUNIT_EXPECT_TRUE_MSG(test, is_listed, "on qp %u a %s failed: %s", qp->qp_num,
				      cqs_opcode_names[opcode], incidents(test));
		KUNIT_EXPECT_TRUE(test, is_balanced(&totals_of(test, qp)->counters));
		release_qp(test, qp);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(each_request_that_may_have_failed_is_a_candidate),
	KUNIT_CASE(status_rules_a_candidate_out),
	KUNIT_CASE(receive_that_completes_retires_no_send),
	KUNIT_CASE(error_of_a_receive_is_not_charged_to_an_old_send),
	KUNIT_CASE(error_of_a_send_is_not_charged_to_a_receive),
	KUNIT_CASE_PARAM(request_that_failed_is_always_a_candidate, seeds_gen_params),
	{},
};

static struct kunit_suite suite = { .name = "blame", .init = rig_begin_case, .test_cases = cases };

kunit_test_suite(suite);
