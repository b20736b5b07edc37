// SPDX-License-Identifier: GPL-2.0
/* How a QP came to the error state, and the log that keeps it. */
#include "readings.h"

static char *heard;
static DECLARE_COMPLETION(has_heard);

static void hear(const struct cqs_incident *incident)
{
	describe_incident(heard, incident);
	complete(&has_heard);
}

static void stop_listening(void *unused)
{
	cqs_incident_listen(NULL);
}

static void listen(struct kunit *test)
{
	heard = new_text(test);
	reinit_completion(&has_heard);
	cqs_incident_listen(hear);
	at_end(test, stop_listening, NULL);
}

static struct ib_qp *fail(struct ib_qp *qp, enum ib_wc_status status)
{
	post(qp, IB_WR_SEND, 1, SIGNALLED);
	fake_fail_send(qp, status);
	fake_flush(qp);
	poll_all(qp->send_cq);
	return qp;
}

static void add_error(struct kunit *test)
{
	release_qp(test, fail(new_qp(test), IB_WC_RETRY_EXC_ERR));
}

static void add_teardown(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	move_to(qp, IB_QPS_ERR);
	release_qp(test, qp);
}

static void working_qp_has_none(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	post(qp, IB_WR_SEND, 1, SIGNALLED);
	finish_sends(qp);
	post(qp, IB_WR_SEND, 2, SIGNALLED);
	release_qp(test, qp);
	EXPECT_INCIDENTS(test, "");
}

static void error_names_the_opcode_that_was_posted(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);
	const struct cqs_incident *incident;
	u64 before = ktime_get_real_ns();

	SKIP_IF_DRIVER(test, error_blames_oldest);
	post(qp, IB_WR_RDMA_WRITE, 0, UNSIGNALLED);
	post(qp, IB_WR_SEND_WITH_INV, 1, SIGNALLED);
	post_receives(qp, 2, 3);
	fake_fail_send(qp, IB_WC_REM_ACCESS_ERR);
	fake_flush(qp);
	poll_all(rig.cq);
	release_qp(test, qp);

	EXPECT_INCIDENTS(test, "qp 16 error rem_access_err on rdma_write +4");
	incident = incident_at(test, 0);
	KUNIT_EXPECT_STREQ(test, incident->who.owner, "consumer");
	KUNIT_EXPECT_STREQ(test, incident->who.device, "fake1");
	KUNIT_EXPECT_EQ(test, incident->record.cause.vendor_err, FAKE_VENDOR_ERR);
	KUNIT_EXPECT_TRUE(test, in_range64(incident->record.time_ns, before,
					   ktime_get_real_ns() - before));
}

static void error_on_a_receive(struct kunit *test)
{
	struct ib_qp *own = new_qp(test), *shared = new_qp(test, .srq = new_srq(test, 4));

	post_receives(own, 1, 1);
	post_receives(shared, 1, 1);
	fake_receive(own, "long", 4, 0);
	fake_fail_receive(shared, IB_WC_LOC_PROT_ERR);
	poll_all(rig.cq);
	EXPECT_INCIDENTS(test,
			 "qp 16 error loc_len_err on recv +0, qp 17 error loc_prot_err on recv +0");
}

/* Consumers that number their buffers use the same numbers on both queues. */
static void error_on_a_receive_with_a_sends_wr_id(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test, .recv_cq = new_cq(test, rig.device));

	post(qp, IB_WR_SEND, 1, SIGNALLED);
	post_receives(qp, 1, 1);
	fake_fail_receive(qp, IB_WC_LOC_LEN_ERR);
	poll_all(qp->recv_cq);
	EXPECT_INCIDENTS(test, "qp 16 error loc_len_err on recv +0");
}

static void error_on_a_request_from_before_the_watch(struct kunit *test)
{
	struct ib_qp *qp;

	unwatch(test);
	qp = new_qp(test);
	post(qp, IB_WR_SEND, 1, SIGNALLED);
	watch(test);
	fake_fail_send(qp, IB_WC_RETRY_EXC_ERR);
	poll_all(rig.cq);
	EXPECT_INCIDENTS(test, "qp 16 error retry_exc_err on ? +0");
	KUNIT_EXPECT_EQ(test, incident_at(test, 0)->record.cause.candidates[0].chain, 0);
}

static void status_without_a_name(struct kunit *test)
{
	fail(new_qp(test), IB_WC_GENERAL_ERR + 1000);
	fail(new_qp(test), -1);
	EXPECT_INCIDENTS(test, "qp 16 error 1021 on send +0, qp 17 error 4294967295 on send +0");
}

static void first_error_is_the_cause(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	SKIP_IF_DRIVER(test, error_blames_oldest);
	post(qp, IB_WR_RDMA_READ, 1, SIGNALLED);
	post(qp, IB_WR_SEND, 2, SIGNALLED);
	fake_fail_send(qp, IB_WC_REM_ACCESS_ERR);
	fake_fail_send(qp, IB_WC_GENERAL_ERR);
	poll_all(rig.cq);
	move_to(qp, IB_QPS_ERR);
	EXPECT_INCIDENTS(test, "qp 16 error rem_access_err on rdma_read +0");
	KUNIT_EXPECT_EQ(test, incident_at(test, 0)->record.closed_by, 0);
}

static void poll_in_worker(struct work_struct *work)
{
	poll_all(rig.cq);
}

static void cause_has_the_posters_chain(struct kunit *test)
{
	static DECLARE_WORK(work, poll_in_worker);
	struct ib_qp *qp = new_qp(test);
	u32 chain;

	post(qp, IB_WR_SEND, 1, SIGNALLED);
	fake_fail_send(qp, IB_WC_RETRY_EXC_ERR);
	schedule_work(&work);
	flush_work(&work);
	chain = incident_at(test, 0)->record.cause.candidates[0].chain;
	KUNIT_EXPECT_TRUE(test, chain_begins_in(chain, post));
	EXPECT_HAS(test, chain_text(test, chain), __func__);
}

static void cause_survives_a_flood_of_flushes(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	set_parameter(test, "incident_capacity", 1);
	listen(test);
	fail(qp, IB_WC_RNR_RETRY_EXC_ERR);
	cqs_incident_catch_up();
	for (unsigned int i = 0; i < 100; i++) {
		post_receives(qp, 0, 50);
		poll_all(rig.cq);
	}
	EXPECT_INCIDENTS(test, "qp 16 error rnr_retry_exc_err on send +5000");
	KUNIT_EXPECT_STREQ(test, heard, "qp 16 error rnr_retry_exc_err on send +0");
}

static void teardown_names_who_closed(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	post_receives(qp, 1, 3);
	move_to(qp, IB_QPS_ERR);
	poll_all(rig.cq);
	move_to(qp, IB_QPS_ERR);
	EXPECT_INCIDENTS(test, "qp 16 teardown +3");
	EXPECT_HAS(test, chain_text(test, incident_at(test, 0)->record.closed_by), __func__);
}

static void flushes_without_a_cause(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	post_receives(qp, 1, 3);
	fake_flush(qp);
	poll_all(rig.cq);
	move_to(qp, IB_QPS_ERR);
	EXPECT_INCIDENTS(test, "qp 16 unknown +3");
}

static void closing_a_qp_that_had_failed_is_no_teardown(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	fake_flush(qp);
	move_to(qp, IB_QPS_ERR);
	EXPECT_INCIDENTS(test, "qp 16 unknown +0");
}

/* As SRP's, which is polled from its other CQ. */
static void late_error_updates_the_same_record(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test, .recv_cq = new_cq(test, rig.device));
	const struct cqs_incident *early;

	listen(test);
	post(qp, IB_WR_SEND, 1, SIGNALLED);
	post_receives(qp, 2, 2);
	fake_fail_send(qp, IB_WC_RETRY_EXC_ERR);
	fake_flush(qp);
	fake_execute_all(qp);
	poll_all(qp->recv_cq);
	early = incident_at(test, 0);
	move_to(qp, IB_QPS_ERR);
	poll_all(qp->send_cq);

	EXPECT_INCIDENTS(test, "qp 16 error retry_exc_err on send +2");
	KUNIT_EXPECT_EQ(test, incident_at(test, 0)->record.id, early->record.id);
	KUNIT_EXPECT_EQ(test, incident_at(test, 0)->record.time_ns, early->record.time_ns);
	EXPECT_HAS(test, heard, "qp 16 unknown +");
	EXPECT_HAS(test, heard, ", qp 16 error retry_exc_err on send +2");
}

static void listener_hears_without_being_asked(struct kunit *test)
{
	listen(test);
	fail(new_qp(test), IB_WC_LOC_QP_OP_ERR);
	KUNIT_ASSERT_GT(test, wait_for_completion_timeout(&has_heard, 60 * HZ), 0);
	KUNIT_EXPECT_STREQ(test, heard, "qp 16 error loc_qp_op_err on send +0");
}

static void last_requests_surround_the_failure(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);
	const struct cqs_incident_record *record;
	char *text = new_text(test);

	SKIP_IF_DRIVER(test, error_blames_oldest);
	for (u64 wr_id = 1; wr_id <= 10; wr_id++)
		post(qp, IB_WR_SEND, wr_id, wr_id % 2 ? UNSIGNALLED : SIGNALLED);
	fake_execute_all(qp);
	post(qp, IB_WR_SEND, 11, SIGNALLED);
	post(qp, IB_WR_SEND, 12, SIGNALLED);
	fake_fail_send(qp, IB_WC_LOC_PROT_ERR);
	poll_all(rig.cq);
	record = &incident_at(test, 0)->record;
	for (unsigned int i = 0; i < record->nr_recent; i++)
		add_count(text, cqs_counter_names[record->recent[i].outcome],
			  record->recent[i].wr_id);
	KUNIT_EXPECT_STREQ(test, text,
			   "implied 5, completed 6, implied 7, completed 8, "
			   "implied 9, completed 10, failed 11, pending 12");
}

static void fatal_qp_events(struct kunit *test)
{
	fake_qp_event(new_qp(test), IB_EVENT_QP_FATAL);
	fake_qp_event(new_qp(test), IB_EVENT_QP_REQ_ERR);
	fake_qp_event(new_qp(test), IB_EVENT_QP_ACCESS_ERR);
	fake_qp_event(new_qp(test), IB_EVENT_COMM_EST);
	fake_qp_event(new_qp(test), IB_EVENT_QP_LAST_WQE_REACHED);
	EXPECT_INCIDENTS(test, "qp 16 event qp_fatal +0, qp 17 event qp_req_err +0, "
			       "qp 18 event qp_access_err +0");
	KUNIT_EXPECT_EQ(test, rig.nr_events, 5);
}

static void event_explains_flushes_and_an_error_explains_more(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	post_receives(qp, 1, 1);
	post(qp, IB_WR_SEND, 2, SIGNALLED);
	fake_fail_receive(qp, IB_WC_WR_FLUSH_ERR);
	poll_all(rig.cq);
	fake_qp_event(qp, IB_EVENT_QP_ACCESS_ERR);
	fake_qp_event(qp, IB_EVENT_QP_FATAL);
	EXPECT_INCIDENTS(test, "qp 16 event qp_access_err +1");
	fake_fail_send(qp, IB_WC_REM_OP_ERR);
	poll_all(rig.cq);
	EXPECT_INCIDENTS(test, "qp 16 error rem_op_err on send +1");
}

static void cq_error_strikes_the_qps_on_it(struct kunit *test)
{
	struct ib_cq *cq = new_cq(test, rig.device);
	struct ib_qp *first = new_qp(test, .cq = cq);

	new_qp(test, .cq = cq, .recv_cq = rig.cq);
	new_qp(test);
	new_qp(test, .recv_cq = cq);
	release_qp(test, first);
	fake_cq_error(cq);
	EXPECT_INCIDENTS(test, "qp 17 event cq_err +0, qp 19 event cq_err +0");
	KUNIT_EXPECT_EQ(test, rig.nr_events, 1);
}

static void device_error_strikes_the_qps_on_it(struct kunit *test)
{
	struct fake_device *device = new_device(test, 2);

	new_qp(test, .pd = new_pd(test, device, "consumer"), .cq = new_cq(test, device));
	new_qp(test);
	listen(test);
	ib_dispatch_event(&(struct ib_event){
		.device = &device->ib, .event = IB_EVENT_DEVICE_FATAL, .element.port_num = 1 });
	KUNIT_ASSERT_GT(test, wait_for_completion_timeout(&has_heard, 60 * HZ), 0);
	EXPECT_INCIDENTS(test, "qp 16 event device_fatal +0");
	KUNIT_EXPECT_STREQ(test, incident_at(test, 0)->who.device, "fake2");
}

static void two_ends_of_a_connection_are_linked(struct kunit *test)
{
	struct ib_qp *one = new_qp(test, .peer_host = 1, .peer_qpn = 17);
	struct ib_qp *other = new_qp(test, .peer_host = 1, .peer_qpn = 16);
	const struct cqs_incident *first, *second;

	fail(one, IB_WC_REM_ACCESS_ERR);
	move_to(other, IB_QPS_ERR);
	first = incident_at(test, 0);
	second = incident_at(test, 1);
	KUNIT_EXPECT_EQ(test, first->peer, second->record.id);
	KUNIT_EXPECT_EQ(test, second->peer, first->record.id);
	KUNIT_EXPECT_STREQ(test, first->info.connection.local, "192.0.2.1");
	KUNIT_EXPECT_EQ(test, first->info.connection.rnr_retry, 6);
}

static void equal_numbers_alone_link_nothing(struct kunit *test)
{
	struct ib_qp *one = new_qp(test, .peer_host = 9, .peer_qpn = 17);
	struct ib_qp *other = new_qp(test, .peer_host = 9, .peer_qpn = 16);

	/* Their peers are on another machine. */
	fail(one, IB_WC_REM_ACCESS_ERR);
	fail(other, IB_WC_REM_ACCESS_ERR);
	/* These never lived at one time. */
	fail(new_qp(test, .peer_host = 1, .peer_qpn = 19), IB_WC_REM_ACCESS_ERR);
	fail(new_qp(test, .peer_host = 1, .peer_qpn = 18), IB_WC_REM_ACCESS_ERR);
	for (unsigned int i = 0; i < 4; i++)
		KUNIT_EXPECT_EQ(test, incident_at(test, i)->peer, 0);
}

static void qp_that_is_reset_can_fail_anew(struct kunit *test)
{
	struct ib_qp *qp = fail(new_qp(test), IB_WC_RETRY_EXC_ERR);

	move_to(qp, IB_QPS_RESET);
	move_to(qp, IB_QPS_RTS);
	move_to(qp, IB_QPS_ERR);
	EXPECT_INCIDENTS(test, "qp 16 error retry_exc_err on send +0, qp 16 teardown +0");
}

/* Adapters give a QP's number out again at once, and the allocator its address. */
static void qp_that_was_replaced_unwatched_can_fail_anew(struct kunit *test)
{
	struct ib_qp *qp = fail(new_qp(test), IB_WC_RETRY_EXC_ERR);

	unwatch(test);
	replace_qp(test, qp, qp->qp_num);
	watch(test);
	fail(qp, IB_WC_LOC_PROT_ERR);
	EXPECT_INCIDENTS(
		test, "qp 16 error retry_exc_err on send +0, qp 16 error loc_prot_err on send +0");
}

static void second_watch_repeats_no_incident(struct kunit *test)
{
	struct ib_qp *qp = fail(new_qp(test), IB_WC_RETRY_EXC_ERR);

	unwatch(test);
	watch(test);
	post_receives(qp, 1, 1);
	poll_all(rig.cq);
	EXPECT_INCIDENTS(test, "qp 16 error retry_exc_err on send +1");
}

static void flushes_after_a_reset_begin_no_incident(struct kunit *test)
{
	struct ib_qp *qp = fail(new_qp(test), IB_WC_RETRY_EXC_ERR);

	set_parameter(test, "incident_capacity", 1);
	add_error(test);
	cqs_incident_catch_up();
	cqs_watch_reset();
	post_receives(qp, 1, 2);
	poll_all(rig.cq);
	EXPECT_INCIDENTS(test, "");
}

static void storm_of_teardowns_never_pushes_out_an_error(struct kunit *test)
{
	set_parameter(test, "incident_capacity", 3);
	add_teardown(test);
	add_error(test);
	add_error(test);
	for (unsigned int i = 0; i < 20; i++)
		add_teardown(test);
	EXPECT_INCIDENTS(test, "qp 17 error retry_exc_err on send +0, "
			       "qp 18 error retry_exc_err on send +0, qp 38 teardown +0, lost 20");
}

static void log_full_of_errors_keeps_the_first_and_the_last(struct kunit *test)
{
	set_parameter(test, "incident_capacity", 3);
	for (unsigned int i = 0; i < 10; i++)
		add_error(test);
	add_teardown(test);
	EXPECT_INCIDENTS(test, "qp 16 error retry_exc_err on send +0, "
			       "qp 24 error retry_exc_err on send +0, "
			       "qp 25 error retry_exc_err on send +0, lost 8");
}

static void lost_incident_comes_back_with_its_cause(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	set_parameter(test, "incident_capacity", 1);
	post(qp, IB_WR_SEND, 1, SIGNALLED);
	fake_fail_send(qp, IB_WC_RETRY_EXC_ERR);
	fake_qp(qp)->state = IB_QPS_RTS; /* the driver has not noticed yet */
	move_to(qp, IB_QPS_ERR);
	cqs_incident_catch_up();
	add_teardown(test);
	EXPECT_INCIDENTS(test, "qp 17 teardown +0, lost 1");
	poll_all(rig.cq);
	EXPECT_INCIDENTS(test, "qp 16 error retry_exc_err on send +0, lost 1");
}

/* Each incident is kept or counted as lost, and an error is lost only to other errors. */
static void random_incidents_are_all_accounted_for(struct kunit *test)
{
	struct cqs_incident *incident = zeroed(test, sizeof(*incident));
	struct rnd_state *random = seeded(test);
	unsigned int capacity = 1 + below(random, 16), nr_errors = 0;
	unsigned int nr_kept = 0, nr_errors_kept = 0;

	set_parameter(test, "incident_capacity", capacity);
	for (unsigned int i = 0; i < 30; i++) {
		bool is_error = !below(random, 4);

		(is_error ? add_error : add_teardown)(test);
		nr_errors += is_error;
	}
	for (unsigned long id = 0; cqs_incident_read(&id, incident); id++) {
		nr_kept++;
		nr_errors_kept += incident->record.kind == CQS_KIND_ERROR;
	}
	KUNIT_EXPECT_EQ(test, nr_kept, capacity);
	KUNIT_EXPECT_EQ(test, cqs_incident_lost(), 30 - capacity);
	KUNIT_EXPECT_EQ(test, nr_errors_kept, min(nr_errors, capacity));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(working_qp_has_none),
	KUNIT_CASE(error_names_the_opcode_that_was_posted),
	KUNIT_CASE(error_on_a_receive),
	KUNIT_CASE(error_on_a_receive_with_a_sends_wr_id),
	KUNIT_CASE(error_on_a_request_from_before_the_watch),
	KUNIT_CASE(status_without_a_name),
	KUNIT_CASE(first_error_is_the_cause),
	KUNIT_CASE(cause_has_the_posters_chain),
	KUNIT_CASE_SLOW(cause_survives_a_flood_of_flushes),
	KUNIT_CASE(teardown_names_who_closed),
	KUNIT_CASE(flushes_without_a_cause),
	KUNIT_CASE(closing_a_qp_that_had_failed_is_no_teardown),
	KUNIT_CASE(late_error_updates_the_same_record),
	KUNIT_CASE(listener_hears_without_being_asked),
	KUNIT_CASE(last_requests_surround_the_failure),
	KUNIT_CASE(fatal_qp_events),
	KUNIT_CASE(event_explains_flushes_and_an_error_explains_more),
	KUNIT_CASE(cq_error_strikes_the_qps_on_it),
	KUNIT_CASE(device_error_strikes_the_qps_on_it),
	KUNIT_CASE(two_ends_of_a_connection_are_linked),
	KUNIT_CASE(equal_numbers_alone_link_nothing),
	KUNIT_CASE(qp_that_is_reset_can_fail_anew),
	KUNIT_CASE(qp_that_was_replaced_unwatched_can_fail_anew),
	KUNIT_CASE(second_watch_repeats_no_incident),
	KUNIT_CASE(flushes_after_a_reset_begin_no_incident),
	KUNIT_CASE(storm_of_teardowns_never_pushes_out_an_error),
	KUNIT_CASE(log_full_of_errors_keeps_the_first_and_the_last),
	KUNIT_CASE(lost_incident_comes_back_with_its_cause),
	KUNIT_CASE_PARAM(random_incidents_are_all_accounted_for, seeds_gen_params),
	{},
};

static struct kunit_suite suite = { .name = "incident",
				    .init = rig_begin_case,
				    .test_cases = cases };

kunit_test_suite(suite);
