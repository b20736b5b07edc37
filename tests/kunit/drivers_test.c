// SPDX-License-Identifier: GPL-2.0
/* The recorder on each driver that departs from the rules. Documentation/drivers.md lists them. */
#include <linux/debug_locks.h>

#include "readings.h"
#include "watch/survey.h"
#include "watch/user_qps.h"

#define HOST 2
#define ADDRESS "192.0.2.2"

static void restore_device(void *device)
{
	rig.device = device;
}

/* For the rest of the case, the rig's device, PD and CQ are of this driver. */
static void use(struct kunit *test, const struct fake_driver *driver)
{
	KUNIT_ASSERT_NOT_NULL(test, driver);
	at_end(test, restore_device, rig.device);
	rig.device = new_device_as(test, HOST, driver);
	KUNIT_ASSERT_EQ(test, cqs_survey_await_adoption(), 0);
	rig.pd = new_pd(test, rig.device, "consumer");
	rig.cq = new_cq(test, rig.device);
}

static void use_driver(struct kunit *test, const char *name)
{
	use(test, fake_driver_named(name));
}

static void name_driver(const char *const *name, char *description)
{
	strscpy(description, *name, KUNIT_PARAM_DESC_SIZE);
}

/* Defines @list, for a case that runs once for each of these drivers. */
#define DRIVERS(list, ...)                                 \
	static const char *const list[] = { __VA_ARGS__ }; \
	KUNIT_ARRAY_PARAM(list, list, name_driver)

static void use_each_driver(struct kunit *test)
{
	use_driver(test, *(const char *const *)test->param_value);
}

static void cxgb4_calls_a_failed_qp_sqe(struct kunit *test)
{
	struct ib_qp *closed, *asked;

	use_driver(test, "cxgb4");
	closed = new_qp(test);
	asked = new_qp(test);
	fake_flush(closed);
	move_to(closed, IB_QPS_ERR);
	fake_flush(asked);
	KUNIT_EXPECT_EQ(test, info_of(test, asked)->state, IB_QPS_ERR);
	EXPECT_INCIDENTS(test, "qp 16 unknown +0, qp 17 unknown +0");
}

static void qp_whose_query_fails_is_not_called_working(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	fake_qp(qp)->query_error = -EIO;
	move_to(qp, IB_QPS_ERR);
	EXPECT_INCIDENTS(test, "qp 16 unknown +0");
}

static void cxgb4_tells_one_qp_that_the_device_has_failed(struct kunit *test)
{
	struct ib_qp *told;

	new_qp(test); /* on another device */
	use_driver(test, "cxgb4");
	rig.device->next_qpn = 30;
	told = new_qp(test);
	new_qp(test);
	fake_qp_event(told, IB_EVENT_DEVICE_FATAL);
	EXPECT_INCIDENTS(test, "qp 30 event device_fatal +0, qp 31 event device_fatal +0");
	KUNIT_EXPECT_EQ(test, rig.nr_events, 1);
}

static void cxgb4_keeps_the_size_of_an_srq_to_itself(struct kunit *test)
{
	struct ib_qp *qp;

	use_driver(test, "cxgb4");
	unwatch(test);
	qp = new_qp(test, .srq = new_srq(test, 200));
	watch(test);
	post_receives(qp, 1, 200);
	EXPECT_COUNTS_OF(test, qp->srq, "posted 200, pending 200");
}

static void fail_send(struct ib_qp *qp, enum ib_wc_status status)
{
	post(qp, IB_WR_SEND, 1, SIGNALLED);
	fake_fail_send(qp, status);
	poll_all(qp->send_cq);
}

/* The first of these succeeds, unsignalled, and the second fails. */
static void fail_second(struct ib_qp *qp, enum ib_wr_opcode first, enum ib_wr_opcode second,
			enum ib_wc_status status)
{
	post(qp, first, 1, UNSIGNALLED);
	fake_execute_all(qp);
	post(qp, second, 2, SIGNALLED);
	fake_fail_send(qp, status);
	poll_all(qp->send_cq);
}

static void irdma_reports_an_error_on_the_oldest_request(struct kunit *test)
{
	use_driver(test, "irdma");
	fail_second(new_qp(test), IB_WR_RDMA_WRITE, IB_WR_RDMA_READ, IB_WC_REM_ACCESS_ERR);
	EXPECT_INCIDENTS(test, "qp 16 error rem_access_err on rdma_write or rdma_read +1");
	EXPECT_COUNTS(test, "posted 2, failed 1, flushed 1");
}

static void irdma_reports_it_on_one_that_cannot_fail_so(struct kunit *test)
{
	use_driver(test, "irdma");
	fail_second(new_qp(test), IB_WR_REG_MR, IB_WR_SEND, IB_WC_RETRY_EXC_ERR);
	EXPECT_INCIDENTS(test, "qp 16 error retry_exc_err on send +1");
}

static void others_report_it_on_the_request_that_failed(struct kunit *test)
{
	use_driver(test, "mlx5");
	fail_second(new_qp(test), IB_WR_RDMA_WRITE, IB_WR_RDMA_READ, IB_WC_REM_ACCESS_ERR);
	EXPECT_INCIDENTS(test, "qp 16 error rem_access_err on rdma_read +0");
	EXPECT_COUNTS(test, "posted 2, failed 1, implied 1");
}

/* More are lost than a ledger has slack for. */
static void destroyed_qp_takes_receives_of_its_srq_along(struct kunit *test)
{
	struct ib_qp *staying;

	use_driver(test, "mlx5");
	staying = new_qp(test, .srq = new_srq(test, 41));
	for (u64 wr_id = 0; wr_id < 300; wr_id += 100) {
		struct ib_qp *going = new_qp(test, .srq = staying->srq);

		post_receives(going, wr_id, 41);
		for (unsigned int i = 0; i < 40; i++)
			fake_receive(going, NULL, 0, 0);
		release_qp(test, going);
		KUNIT_EXPECT_FALSE(test, pending_of(test, staying, 0)->no_receives);
		fake_receive(staying, NULL, 0, 0);
		KUNIT_EXPECT_EQ(test, poll_all(rig.cq), 1);
		KUNIT_EXPECT_TRUE(test, pending_of(test, staying, 0)->no_receives);
	}
	EXPECT_GROUPS(test, staying->srq, "");
	EXPECT_COUNTS_OF(test, staying->srq, "posted 123, completed 3, abandoned 120");
}

static void receives_that_a_destroyed_qp_may_have_taken_are_uncertain(struct kunit *test)
{
	struct ib_qp *staying, *going;

	use_driver(test, "mlx5");
	staying = new_qp(test, .srq = new_srq(test, 8));
	going = new_qp(test, .srq = staying->srq);
	post_receives(going, 0, 3);
	for (unsigned int i = 0; i < 3; i++)
		fake_receive(going, NULL, 0, 0);
	release_qp(test, going);
	EXPECT_GROUPS(test, staying->srq, "3 recv* uncertain");
	post_receives(staying, 3, 2);
	fake_receive(staying, NULL, 0, 0);
	poll_all(rig.cq);
	EXPECT_GROUPS(test, staying->srq, "1 recv* idle");
}

static void ignore(struct ib_cq *cq, struct ib_wc *wc)
{
}

static struct ib_cqe ignored = { .done = ignore };

#define IGNORED ((uintptr_t)&ignored)

static struct ib_qp *new_drainable_qp(struct kunit *test)
{
	return new_qp(test, .cq = new_handled_cq(test, IB_POLL_DIRECT));
}

DRIVERS(mellanox, "mlx4", "mlx5");

static void drain_posts_its_markers_unseen(struct kunit *test)
{
	struct ib_qp *qp;

	use_each_driver(test);
	qp = new_drainable_qp(test);
	post(qp, IB_WR_SEND, IGNORED, UNSIGNALLED);
	fake_execute_all(qp);
	ib_drain_qp(qp);
	EXPECT_GROUPS(test, qp, "");
	EXPECT_COUNTS(test, "posted 1, flushed 2, implied 1, untracked 2");
	EXPECT_INCIDENTS(test, "qp 16 teardown +2");
}

/* The send that had completed is flushed too, since the driver no longer reads the CQ. */
static void dead_device_refuses_posts_and_flushes_in_software(struct kunit *test)
{
	struct ib_send_wr send = { .wr_cqe = &ignored, .opcode = IB_WR_SEND };
	struct ib_recv_wr receive = { .wr_cqe = &ignored };
	struct ib_qp *qp;

	use_each_driver(test);
	qp = new_drainable_qp(test);
	post(qp, IB_WR_SEND, IGNORED, SIGNALLED);
	post(qp, IB_WR_SEND, IGNORED, UNSIGNALLED);
	fake_execute_all(qp);
	post(qp, IB_WR_RDMA_READ, IGNORED, SIGNALLED);
	post_receives(qp, IGNORED, 1);
	fake_device_kill(rig.device);

	KUNIT_EXPECT_EQ(test, ib_post_send(qp, &send, NULL), -EIO);
	KUNIT_EXPECT_EQ(test, ib_post_recv(qp, &receive, NULL), -EIO);
	EXPECT_HAS(test, logged(test, CQS_EVENT_POST_REFUSED),
		   "post_send by consumer, send, errno 5");
	ib_drain_qp(qp);
	EXPECT_GROUPS(test, qp, "");
	EXPECT_COUNTS(test, "posted 4, rejected 2, flushed 6, untracked 2");
	/* Its consumer closed it before the event came, but did not close a working QP. */
	EXPECT_INCIDENTS(test, "qp 16 unknown +6");

	ib_dispatch_event(&(struct ib_event){
		.device = qp->device, .event = IB_EVENT_DEVICE_FATAL, .element.port_num = 1 });
	flush_workqueue(ib_wq);
	EXPECT_INCIDENTS(test, "qp 16 event device_fatal +6");
}

/* The queue takes the write and the read, and has no room for the send. */
static struct ib_qp *post_too_long_a_chain(struct kunit *test)
{
	struct ib_rdma_wr chain[] = {
		{ { .wr_id = 1, .opcode = IB_WR_RDMA_WRITE, .next = &chain[1].wr } },
		{ { .wr_id = 2,
		    .opcode = IB_WR_RDMA_READ,
		    .send_flags = SIGNALLED,
		    .next = &chain[2].wr } },
		{ { .wr_id = 3, .opcode = IB_WR_SEND, .send_flags = SIGNALLED } },
	};
	const struct ib_send_wr *bad_wr = NULL;
	struct ib_qp *qp;

	use_driver(test, "erdma");
	qp = new_qp(test, .size = 2);
	KUNIT_EXPECT_EQ(test, ib_post_send(qp, &chain->wr, &bad_wr), -ENOMEM);
	KUNIT_EXPECT_PTR_EQ(test, bad_wr, &chain[0].wr);
	return qp;
}

static void erdma_disowns_requests_that_then_fail(struct kunit *test)
{
	struct ib_qp *qp = post_too_long_a_chain(test);

	fake_fail_send(qp, IB_WC_LOC_ACCESS_ERR);
	fake_flush(qp);
	poll_all(rig.cq);
	EXPECT_INCIDENTS(test, "qp 16 error loc_access_err on rdma_write +1");
	EXPECT_COUNTS(test, "posted 2, rejected 1, failed 1, flushed 1");
}

static void erdma_disowns_requests_that_then_succeed(struct kunit *test)
{
	finish_sends(post_too_long_a_chain(test));
	EXPECT_COUNTS(test, "posted 2, rejected 1, completed 1, implied 1");
}

/* The first two QPs of the device, each with the other's number, of which only a query tells. */
static void fail_pair_from_before_the_watch(struct kunit *test, u8 peer_host)
{
	struct ib_qp *pair[2];

	unwatch(test);
	for (unsigned int i = 0; i < ARRAY_SIZE(pair); i++) {
		pair[i] = new_qp(test);
		fake_qp(pair[i])->peer_host = peer_host;
		fake_qp(pair[i])->peer_qpn = pair[i]->qp_num ^ 1;
	}
	watch(test);
	fail_send(pair[0], IB_WC_REM_INV_REQ_ERR);
	move_to(pair[1], IB_QPS_ERR);
}

DRIVERS(portless, "bnxt_re", "erdma", "ionic");

static void query_gives_no_port(struct kunit *test)
{
	use_each_driver(test);
	fail_pair_from_before_the_watch(test, HOST);
	KUNIT_EXPECT_EQ(test, incident_at(test, 0)->info.port, 1);
	KUNIT_EXPECT_STREQ(test, incident_at(test, 0)->info.connection.local, ADDRESS);
	KUNIT_EXPECT_EQ(test, incident_at(test, 0)->peer, incident_at(test, 1)->record.id);
}

/* Two machines that were booted alike number their QPs alike. */
static void irdma_gives_no_address_so_numbers_link_nothing(struct kunit *test)
{
	use_driver(test, "irdma");
	fail_pair_from_before_the_watch(test, 9);
	KUNIT_EXPECT_EQ(test, incident_at(test, 0)->peer, 0);
}

static struct ib_qp *new_connected_qp(struct kunit *test)
{
	return new_qp(test, .peer_host = 9, .peer_qpn = 77);
}

DRIVERS(forgetful, "erdma", "irdma", "mlx4");

static void query_overrules_nothing_that_the_consumer_set(struct kunit *test)
{
	const struct cqs_connection *connection;

	use_each_driver(test);
	move_to(new_connected_qp(test), IB_QPS_ERR);
	connection = &incident_at(test, 0)->info.connection;
	KUNIT_EXPECT_STREQ(test, connection->local, ADDRESS);
	KUNIT_EXPECT_STREQ(test, connection->remote, "192.0.2.9");
	KUNIT_EXPECT_EQ(test, connection->peer_qpn, 77);
	KUNIT_EXPECT_EQ(test, connection->timeout, FAKE_TIMEOUT);
	KUNIT_EXPECT_EQ(test, connection->retry_cnt, FAKE_RETRY_CNT);
}

/* A timeout of 0 would mean that the QP waits for ever. */
static void irdma_gives_no_timeout(struct kunit *test)
{
	struct ib_qp *qp;

	use_driver(test, "irdma");
	unwatch(test);
	qp = new_connected_qp(test);
	watch(test);
	KUNIT_EXPECT_EQ(test, info_of(test, qp)->connection.known,
			IB_QP_DEST_QPN | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY);
}

static void mlx4_gives_the_hardwares_gid_index(struct kunit *test)
{
	struct ib_qp *qp;

	use_driver(test, "mlx4");
	unwatch(test);
	qp = new_connected_qp(test);
	watch(test);
	KUNIT_EXPECT_STREQ(test, info_of(test, qp)->connection.local, ADDRESS);
}

/* The core's own entry for the address may have been released then. */
static void mlx4_has_no_local_address_while_it_may_be_dying(struct kunit *test)
{
	struct ib_qp *qp;

	use_driver(test, "mlx4");
	unwatch(test);
	WRITE_ONCE(cqs_lists_dying_qps, true);
	qp = new_connected_qp(test);
	watch(test);
	KUNIT_EXPECT_STREQ(test, info_of(test, qp)->connection.local, "");
	KUNIT_EXPECT_STREQ(test, info_of(test, qp)->connection.remote, "192.0.2.9");
}

static void hns_goes_on_after_a_general_error(struct kunit *test)
{
	struct ib_qp *qp;

	use_driver(test, "hns");
	qp = new_qp(test);
	fail_send(qp, IB_WC_GENERAL_ERR);
	post_receives(qp, 2, 1);
	KUNIT_EXPECT_EQ(test, info_of(test, qp)->state, IB_QPS_RTS);
	EXPECT_GROUPS(test, qp, "1 recv* idle");
	EXPECT_INCIDENTS(test, "qp 16 error general_err on send +0");

	fail_send(qp, IB_WC_RETRY_EXC_ERR);
	EXPECT_INCIDENTS(
		test, "qp 16 error general_err on send +0, qp 16 error retry_exc_err on send +0");
}

static void hns_ends_the_qp_after_a_code_that_it_does_not_know(struct kunit *test)
{
	struct ib_qp *qp;

	use_driver(test, "hns");
	qp = new_qp(test);
	post_receives(qp, 2, 1);
	fail_send(qp, IB_WC_GENERAL_ERR);
	cqs_incident_catch_up();
	fake_flush(qp);
	poll_all(rig.cq);
	EXPECT_INCIDENTS(test, "qp 16 error general_err on send +1");
}

static void hfi1_registers_inside_the_post(struct kunit *test)
{
	struct ib_qp *all_signalled, *failing;

	use_driver(test, "hfi1");
	all_signalled = new_qp(test, .all_signalled = true);
	post(all_signalled, IB_WR_REG_MR, 1, UNSIGNALLED);
	post(all_signalled, IB_WR_SEND, 2, UNSIGNALLED);
	finish_sends(all_signalled);
	EXPECT_COUNTS(test, "posted 2, completed 1, implied 1");

	failing = new_qp(test);
	post(failing, IB_WR_REG_MR, 1, UNSIGNALLED);
	fail_send(failing, IB_WC_LOC_PROT_ERR);
	EXPECT_INCIDENTS(test, "qp 17 error loc_prot_err on send +0");
}

static void count_srq_event(struct ib_event *event, void *count)
{
	++*(unsigned int *)count;
}

KUNIT_DEFINE_ACTION_WRAPPER(destroy_srq, ib_destroy_srq, struct ib_srq *);

DRIVERS(with_srqs, "bnxt_re", "mlx5");

static void error_of_an_srq_reaches_its_handler(struct kunit *test)
{
	unsigned int *count = zeroed(test, sizeof(*count));
	struct ib_srq_init_attr attr = { count_srq_event, count, .attr.max_wr = 4 };
	struct ib_srq *srq;

	use_each_driver(test);
	srq = ib_create_srq(rig.pd, &attr);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, srq);
	at_end(test, destroy_srq, srq);
	fake_srq_error(new_qp(test, .srq = srq));
	KUNIT_EXPECT_EQ(test, *count, 1);
	KUNIT_EXPECT_EQ(test, rig.nr_events, 0);
	KUNIT_EXPECT_STREQ(test, logged(test, CQS_EVENT_ASYNC_EVENT), "srq_err by consumer");
}

/* Returns the state that is known of a program's QP that is older than the watch. */
static u8 watch_programs_qp(struct kunit *test, const struct fake_driver *driver)
{
	struct cqs_user_qp_row *row = zeroed(test, sizeof(*row));
	unsigned long cursor = 0;
	struct ib_qp *qp;

	use(test, driver);
	unwatch(test);
	qp = new_qp(test);
	qp->res.user = true;
	watch(test);
	KUNIT_EXPECT_NULL(test, (const void *)qp->device->ops.post_send);
	KUNIT_EXPECT_NULL(test, (const void *)qp->device->ops.poll_cq);
	fake_qp_event(qp, IB_EVENT_QP_FATAL);
	EXPECT_HAS(test, logged(test, CQS_EVENT_ASYNC_EVENT), "qp_fatal");
	KUNIT_ASSERT_TRUE(test, cqs_user_qp_read(&cursor, row));
	KUNIT_EXPECT_STREQ(test, row->info.driver, driver->name);
	return row->info.state;
}

static void efa_serves_only_programs_and_answers_few_questions(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, watch_programs_qp(test, &fake_efa), IB_QPS_RTS);
}

static void mana_serves_only_programs_and_answers_none(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, watch_programs_qp(test, &fake_mana), CQS_QPS_UNKNOWN);
}

/*
 * The core of the test kernel unlists a QP before its driver destroys it. These cases call the
 * driver themselves, and so hold a QP where an older core has it for a moment.
 */
static struct ib_qp *new_qp_of_an_old_core(struct kunit *test)
{
	use_each_driver(test);
	unwatch(test);
	WRITE_ONCE(cqs_lists_dying_qps, true);
	return new_qp(test);
}

static int destroy_nothing(struct ib_qp *qp, struct ib_udata *udata)
{
	return 0;
}

/* The rest of ib_destroy_qp(), for a QP that its driver has destroyed. No hook sees it. */
static void unlist_and_free(struct kunit *test, struct ib_qp *qp)
{
	struct ib_device_ops *ops = &qp->device->ops;
	typeof(ops->destroy_qp) hook = xchg(&ops->destroy_qp, destroy_nothing);

	release_qp(test, qp);
	WRITE_ONCE(ops->destroy_qp, hook);
}

static unsigned int nr_followed(struct kunit *test)
{
	struct cqs_qp_row *row = zeroed(test, sizeof(*row));
	unsigned int nr = 0;

	for (unsigned long cursor = 0; cqs_snapshot_qp(&cursor, row); cursor++)
		nr++;
	return nr;
}

DRIVERS(unsafe, "hns", "ionic", "qedr");
DRIVERS(safe_and_unsafe, "mlx5", "qedr");

static void dying_qp_is_not_queried(struct kunit *test)
{
	struct ib_qp *qp = new_qp_of_an_old_core(test);

	fake_ops.destroy_qp(qp, NULL);
	watch(test);
	KUNIT_EXPECT_EQ(test, cqs_survey_refresh(), 0);
	KUNIT_EXPECT_EQ(test, fake_qp(qp)->nr_queries, 0);
	unlist_and_free(test, qp);
	KUNIT_EXPECT_EQ(test, cqs_survey_refresh(), 0);
	KUNIT_EXPECT_EQ(test, nr_followed(test), 0);
}

/* KASAN would report a write to the QP or to its CQ. */
static void qp_that_was_freed_unseen_is_not_touched(struct kunit *test)
{
	struct ib_qp *qp = new_qp_of_an_old_core(test);

	fake_ops.destroy_qp(qp, NULL);
	watch(test);
	KUNIT_EXPECT_EQ(test, nr_followed(test), 1);
	unlist_and_free(test, qp);
	release_cq(test, rig.cq);
	KUNIT_EXPECT_EQ(test, nr_followed(test), 0);
	unwatch(test);
}

static void destroyed_qp_that_is_still_listed_does_not_come_back(struct kunit *test)
{
	struct ib_qp *qp = new_qp_of_an_old_core(test);

	watch(test);
	KUNIT_ASSERT_EQ(test, qp->device->ops.destroy_qp(qp, NULL), 0);
	unwatch(test);
	watch(test);
	KUNIT_EXPECT_EQ(test, nr_followed(test), 0);
	unlist_and_free(test, qp);
}

static void events_of_a_qp_that_may_be_dying_are_seen(struct kunit *test)
{
	struct ib_qp *qp = new_qp_of_an_old_core(test);
	const void *handler = qp->event_handler;

	watch(test);
	fake_qp_event(qp, IB_EVENT_QP_ACCESS_ERR);
	EXPECT_INCIDENTS(test, "qp 16 event qp_access_err +0");
	KUNIT_EXPECT_EQ(test, rig.nr_events, 1);
	unwatch(test);
	KUNIT_EXPECT_PTR_EQ(test, (const void *)qp->event_handler, handler);
}

static void qp_that_is_posted_to_may_be_queried(struct kunit *test)
{
	struct ib_qp *qp = new_qp_of_an_old_core(test);

	watch(test);
	KUNIT_EXPECT_EQ(test, info_of(test, qp)->state, CQS_QPS_UNKNOWN);
	post(qp, IB_WR_SEND, 1, SIGNALLED);
	KUNIT_EXPECT_EQ(test, info_of(test, qp)->state, IB_QPS_RTS);
	EXPECT_GROUPS(test, qp, "1 send*");
}

static void mlx5_destroys_qps_inside_its_destroy_qp(struct kunit *test)
{
	struct ib_qp_init_attr attr = { .qp_type = IB_QPT_UD };
	struct ib_qp *outer, *inner;

	use_driver(test, "mlx5");
	WRITE_ONCE(cqs_lists_dying_qps, true);
	outer = new_qp(test, .is_datagram = true);
	attr.send_cq = rig.cq;
	attr.recv_cq = rig.cq;
	inner = ib_create_qp(rig.pd, &attr);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, inner);
	fake_qp(outer)->inner = inner;
	release_qp(test, outer);
	KUNIT_EXPECT_TRUE_MSG(test, debug_locks, "lockdep has reported");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(cxgb4_calls_a_failed_qp_sqe),
	KUNIT_CASE(qp_whose_query_fails_is_not_called_working),
	KUNIT_CASE(cxgb4_tells_one_qp_that_the_device_has_failed),
	KUNIT_CASE(cxgb4_keeps_the_size_of_an_srq_to_itself),
	KUNIT_CASE(irdma_reports_an_error_on_the_oldest_request),
	KUNIT_CASE(irdma_reports_it_on_one_that_cannot_fail_so),
	KUNIT_CASE(others_report_it_on_the_request_that_failed),
	KUNIT_CASE(destroyed_qp_takes_receives_of_its_srq_along),
	KUNIT_CASE(receives_that_a_destroyed_qp_may_have_taken_are_uncertain),
	KUNIT_CASE_PARAM(drain_posts_its_markers_unseen, mellanox_gen_params),
	KUNIT_CASE_PARAM(dead_device_refuses_posts_and_flushes_in_software, mellanox_gen_params),
	KUNIT_CASE(erdma_disowns_requests_that_then_fail),
	KUNIT_CASE(erdma_disowns_requests_that_then_succeed),
	KUNIT_CASE_PARAM(query_gives_no_port, portless_gen_params),
	KUNIT_CASE_PARAM(query_overrules_nothing_that_the_consumer_set, forgetful_gen_params),
	KUNIT_CASE(irdma_gives_no_timeout),
	KUNIT_CASE(irdma_gives_no_address_so_numbers_link_nothing),
	KUNIT_CASE(mlx4_gives_the_hardwares_gid_index),
	KUNIT_CASE(mlx4_has_no_local_address_while_it_may_be_dying),
	KUNIT_CASE(hns_goes_on_after_a_general_error),
	KUNIT_CASE(hns_ends_the_qp_after_a_code_that_it_does_not_know),
	KUNIT_CASE(hfi1_registers_inside_the_post),
	KUNIT_CASE_PARAM(error_of_an_srq_reaches_its_handler, with_srqs_gen_params),
	KUNIT_CASE(efa_serves_only_programs_and_answers_few_questions),
	KUNIT_CASE(mana_serves_only_programs_and_answers_none),
	KUNIT_CASE_PARAM(dying_qp_is_not_queried, unsafe_gen_params),
	KUNIT_CASE_PARAM(qp_that_was_freed_unseen_is_not_touched, safe_and_unsafe_gen_params),
	KUNIT_CASE_PARAM(destroyed_qp_that_is_still_listed_does_not_come_back,
			 safe_and_unsafe_gen_params),
	KUNIT_CASE_PARAM(events_of_a_qp_that_may_be_dying_are_seen, safe_and_unsafe_gen_params),
	KUNIT_CASE_PARAM(qp_that_is_posted_to_may_be_queried, unsafe_gen_params),
	KUNIT_CASE(mlx5_destroys_qps_inside_its_destroy_qp),
	{},
};

/* Each case picks its driver, so this suite is not among those that fake_choice.c repeats. */
static int begin_case(struct kunit *test)
{
	return rig_begin_case(test);
}

static struct kunit_suite suite = { .name = "drivers", .init = begin_case, .test_cases = cases };

kunit_test_suite(suite);
