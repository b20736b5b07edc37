// SPDX-License-Identifier: GPL-2.0
/* What is known of a QP and its CQs apart from the requests, and what is logged of its life. */
#include <linux/delay.h>

#include "readings.h"
#include "watch/cq.h"
#include "watch/user_qps.h"

static const struct cqs_cq_row *cq_row(struct kunit *test, u32 serial)
{
	struct cqs_cq_row *row = zeroed(test, sizeof(*row));
	unsigned long cursor = serial;

	KUNIT_ASSERT_TRUE(test, cqs_cq_read(&cursor, row) && cursor == serial);
	return row;
}

static void qp_has_an_identity(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test, .size = 5, .peer_host = 9, .peer_qpn = 77);
	const struct cqs_qp_info *info = info_of(test, qp);

	KUNIT_EXPECT_EQ(test, info->state, IB_QPS_RTS);
	KUNIT_EXPECT_EQ(test, cqs_qp_info_established(info), CQS_ESTABLISHED);
	KUNIT_EXPECT_EQ(test, info->max_send_wr, 5);
	KUNIT_EXPECT_EQ(test, info->connection.peer_qpn, 77);
	KUNIT_EXPECT_STREQ(test, info->connection.remote, "192.0.2.9");
	KUNIT_EXPECT_FALSE(test, info->adopted);
	unwatch(test);
	KUNIT_EXPECT_EQ(test, info_of(test, qp)->state, CQS_QPS_UNKNOWN);
	watch(test);
	KUNIT_EXPECT_TRUE(test, info_of(test, qp)->adopted);
	KUNIT_EXPECT_EQ(test, info_of(test, qp)->state, IB_QPS_RTS);
}

static void life_of_a_qp_is_logged(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test, .is_unconnected = true);

	move_to(qp, IB_QPS_INIT);
	move_to(qp, IB_QPS_INIT);
	move_to(qp, IB_QPS_ERR);
	move_to(qp, IB_QPS_ERR);
	release_qp(test, qp);
	KUNIT_EXPECT_STREQ(test, logged(test, CQS_EVENT_QP_CREATED),
			   "rc by consumer, max_send_wr 16, max_recv_wr 16");
	KUNIT_EXPECT_STREQ(test, logged(test, CQS_EVENT_QP_STATE),
			   "init by consumer, reset, err by consumer, init");
	KUNIT_EXPECT_STREQ(test, logged(test, CQS_EVENT_QP_DESTROYED), " by consumer");
}

static void incident_tells_what_was_established_and_outstanding(struct kunit *test)
{
	struct ib_qp *never = new_qp(test, .is_unconnected = true), *working = new_qp(test);
	const struct cqs_incident *incident;

	move_to(never, IB_QPS_INIT);
	move_to(never, IB_QPS_ERR);
	post(working, IB_WR_SEND, 1, SIGNALLED);
	post_receives(working, 2, 3);
	move_to(working, IB_QPS_ERR);

	incident = incident_at(test, 0);
	KUNIT_EXPECT_EQ(test, cqs_qp_info_established(&incident->info), CQS_NEVER_ESTABLISHED);
	KUNIT_EXPECT_EQ(test, incident->info.state, IB_QPS_INIT);
	incident = incident_at(test, 1);
	KUNIT_EXPECT_EQ(test, cqs_qp_info_established(&incident->info), CQS_ESTABLISHED);
	KUNIT_EXPECT_EQ(test, incident->record.sends.nr, 1);
	KUNIT_EXPECT_EQ(test, incident->record.receives.nr, 3);
}

static void error_that_nobody_polls_is_found(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	post(qp, IB_WR_SEND, 1, SIGNALLED);
	fake_fail_send(qp, IB_WC_RETRY_EXC_ERR);
	KUNIT_EXPECT_EQ(test, info_of(test, qp)->state, IB_QPS_ERR);
	EXPECT_INCIDENTS(test, "qp 16 unknown +0");
	poll_all(rig.cq);
	EXPECT_INCIDENTS(test, "qp 16 error retry_exc_err on send +0");
}

static void errors_are_counted_through_a_reset_and_a_full_log(struct kunit *test)
{
	u64 before = cqs_incident_errors_seen();
	struct ib_qp *qp = new_qp(test);

	set_parameter(test, "incident_capacity", 0);
	move_to(new_qp(test), IB_QPS_ERR);
	post(qp, IB_WR_SEND, 1, SIGNALLED);
	post_receives(qp, 2, 2);
	fake_fail_send(qp, IB_WC_REM_ACCESS_ERR);
	fake_flush(qp);
	poll_all(rig.cq);
	EXPECT_INCIDENTS(test, "lost 2");
	cqs_watch_reset();
	KUNIT_EXPECT_EQ(test, cqs_incident_errors_seen(), before + 1);
}

static void failed_verb_is_logged_with_its_limits(struct kunit *test)
{
	struct ib_pd *other = new_pd(test, rig.device, "other");
	struct ib_mr *mrs[] = { ib_alloc_mr(rig.pd, IB_MR_TYPE_MEM_REG, 1),
				ib_alloc_mr(rig.pd, IB_MR_TYPE_MEM_REG, 1),
				ib_alloc_mr(other, IB_MR_TYPE_MEM_REG, 1) };

	rig.device->shortage = FAKE_LACKS_MR;
	KUNIT_EXPECT_EQ(test, PTR_ERR(ib_alloc_mr(rig.pd, IB_MR_TYPE_MEM_REG, 65)), -ENOSPC);
	for (unsigned int i = 0; i < ARRAY_SIZE(mrs); i++) {
		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, mrs[i]);
		ib_dereg_mr(mrs[i]);
	}
	KUNIT_EXPECT_STREQ(test, logged(test, CQS_EVENT_VERB_FAILED),
			   "alloc_mr by consumer, errno 28, pages 65/64, live 3, worked 2");
}

static void each_failed_verb_is_logged(struct kunit *test)
{
	struct ib_qp_init_attr qp = { .send_cq = rig.cq, .recv_cq = rig.cq, .qp_type = IB_QPT_RC };
	struct ib_srq_init_attr srq = { .attr.max_wr = 7 };
	struct ib_cq_init_attr cq = { .cqe = 2000 };
	const char *text;

	rig.device->shortage = FAKE_LACKS_PD;
	KUNIT_EXPECT_TRUE(test, IS_ERR(__ib_alloc_pd(&rig.device->ib, 0, "late")));
	rig.device->shortage = FAKE_LACKS_CQ;
	KUNIT_EXPECT_TRUE(test, IS_ERR(ib_create_cq(&rig.device->ib, NULL, NULL, NULL, &cq)));
	rig.device->shortage = FAKE_LACKS_QP;
	qp.cap.max_send_wr = 2000;
	KUNIT_EXPECT_TRUE(test, IS_ERR(ib_create_qp(rig.pd, &qp)));
	rig.device->shortage = FAKE_LACKS_SRQ;
	KUNIT_EXPECT_TRUE(test, IS_ERR(ib_create_srq(rig.pd, &srq)));

	text = logged(test, CQS_EVENT_VERB_FAILED);
	EXPECT_HAS(test, text, "alloc_pd by late, errno 28");
	EXPECT_HAS(test, text, "errno 28, cqe 2000/1024");
	EXPECT_HAS(test, text, "create_qp by consumer, rc, errno 28, max_send_wr 2000/1024");
	EXPECT_HAS(test, text, "create_srq by consumer, errno 28, max_wr 7");
}

static void refused_post_is_logged_with_the_fill(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test, .size = 2);

	post(qp, IB_WR_SEND, 1, UNSIGNALLED);
	post(qp, IB_WR_SEND, 2, SIGNALLED);
	KUNIT_EXPECT_EQ(test, ib_post_send(qp, &(struct ib_send_wr){ .opcode = IB_WR_SEND }, NULL),
			-ENOMEM);
	KUNIT_EXPECT_STREQ(test, logged(test, CQS_EVENT_POST_REFUSED),
			   "post_send by consumer, send, errno 12, queued 2/2, unsignalled 1");
}

static void programs_qp_is_listed_without_requests(struct kunit *test)
{
	struct cqs_user_qp_row *row = zeroed(test, sizeof(*row));
	struct cqs_programs *programs = zeroed(test, sizeof(*programs));
	unsigned long cursor = 0;
	struct ib_qp *qp;

	unwatch(test);
	qp = new_qp(test);
	qp->res.user = true;
	watch(test);
	move_to(qp, IB_QPS_ERR);
	KUNIT_EXPECT_TRUE(test, cqs_user_qp_read(&cursor, row));
	KUNIT_EXPECT_EQ(test, row->qpn, qp->qp_num);
	KUNIT_EXPECT_EQ(test, row->info.state, IB_QPS_ERR);
	release_qp(test, qp);
	KUNIT_EXPECT_FALSE(test, cqs_user_qp_read(&cursor, row));
	cqs_user_qps_read_programs(programs);
	KUNIT_EXPECT_TRUE(test, programs->nr == 1 && programs->at[0].nr_qps == 1);
	EXPECT_INCIDENTS(test, "");
}

static void cq_knows_what_can_land_on_it(struct kunit *test)
{
	struct ib_srq *srq = new_srq(test, 100);
	struct ib_qp *first = new_qp(test, .size = 3), *apart;
	u32 serial = info_of(test, first)->send_cq;

	new_qp(test, .size = 5, .srq = srq);
	new_qp(test, .size = 5, .srq = srq);
	apart = new_qp(test, .size = 7, .recv_cq = new_cq(test, rig.device));
	KUNIT_EXPECT_EQ(test, cq_row(test, serial)->demand, 3 + 3 + 5 + 5 + 100 + 7);
	KUNIT_EXPECT_EQ(test, cq_row(test, serial)->nr_qps, 4);
	KUNIT_EXPECT_EQ(test, cq_row(test, info_of(test, apart)->recv_cq)->demand, 7);
	release_qp(test, first);
	KUNIT_EXPECT_EQ(test, cq_row(test, serial)->demand, 5 + 5 + 100 + 7);

	KUNIT_EXPECT_EQ(test, cq_row(test, serial)->polled_ns, 0);
	poll_all(rig.cq);
	KUNIT_EXPECT_NE(test, cq_row(test, serial)->polled_ns, 0);
	KUNIT_EXPECT_EQ(test, cq_row(test, serial)->armed_ns, 0);
	ib_req_notify_cq(rig.cq, IB_CQ_NEXT_COMP);
	KUNIT_EXPECT_NE(test, cq_row(test, serial)->armed_ns, 0);
}

#define NAP_MS 50

static DECLARE_COMPLETION(has_napped);

static void take_a_nap(struct ib_cq *cq, struct ib_wc *wc)
{
	msleep(NAP_MS);
	complete(&has_napped);
}

static void cq_names_its_slowest_handler(struct kunit *test)
{
	static struct ib_cqe cqe = { .done = take_a_nap };
	struct ib_cq *cq = new_handled_cq(test, IB_POLL_WORKQUEUE);
	struct ib_qp *qp = new_qp(test, .cq = cq);
	const struct cqs_handler_run *slowest;

	post(qp, IB_WR_SEND, (uintptr_t)&cqe, SIGNALLED);
	fake_execute_all(qp);
	wait_for_completion(&has_napped);
	flush_work(&cq->work);
	slowest = &cq_row(test, info_of(test, qp)->send_cq)->slowest;
	KUNIT_EXPECT_GE(test, slowest->duration_ns, NAP_MS / 2 * NSEC_PER_MSEC);
	KUNIT_ASSERT_EQ(test, slowest->nr, 1);
	KUNIT_EXPECT_STREQ(test, slowest->handlers[0].function, "take_a_nap");
	KUNIT_EXPECT_STREQ(test, slowest->handlers[0].module, KBUILD_MODNAME);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(qp_has_an_identity),
	KUNIT_CASE(life_of_a_qp_is_logged),
	KUNIT_CASE(incident_tells_what_was_established_and_outstanding),
	KUNIT_CASE(error_that_nobody_polls_is_found),
	KUNIT_CASE(errors_are_counted_through_a_reset_and_a_full_log),
	KUNIT_CASE(failed_verb_is_logged_with_its_limits),
	KUNIT_CASE(each_failed_verb_is_logged),
	KUNIT_CASE(refused_post_is_logged_with_the_fill),
	KUNIT_CASE(programs_qp_is_listed_without_requests),
	KUNIT_CASE(cq_knows_what_can_land_on_it),
	KUNIT_CASE(cq_names_its_slowest_handler),
	{},
};

static struct kunit_suite suite = { .name = "identity",
				    .init = rig_begin_case,
				    .test_cases = cases };

kunit_test_suite(suite);
