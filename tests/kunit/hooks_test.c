// SPDX-License-Identifier: GPL-2.0
/* Hooking and unhooking, adoption, devices that come and go, and whose the counts are. */
#include <linux/delay.h>

#include "callchain/capture.h"
#include "readings.h"
#include "watch/hooks.h"
#include "watch/survey.h"

static bool is_unhooked(const struct fake_device *device)
{
	bool same = true;

#define X(op) same &= READ_ONCE(device->ib.ops.op) == fake_ops.op;
	CQS_HOOKS(X)
#undef X
	return same;
}

static void send_one(struct ib_qp *qp)
{
	post(qp, IB_WR_SEND, 1, SIGNALLED);
	finish_sends(qp);
}

static void unwatch_leaves_no_trace_but_the_counts(struct kunit *test)
{
	const void *cq_handler = rig.cq->event_handler, *qp_handler;
	struct ib_qp *qp;

	unwatch(test);
	qp = new_qp(test);
	qp_handler = qp->event_handler;
	watch(test);
	KUNIT_EXPECT_FALSE(test, is_unhooked(rig.device));
	send_one(qp);
	post_receives(qp, 2, 1);
	unwatch(test);

	KUNIT_EXPECT_TRUE(test, is_unhooked(rig.device));
	KUNIT_EXPECT_PTR_EQ(test, (const void *)rig.cq->event_handler, cq_handler);
	KUNIT_EXPECT_PTR_EQ(test, (const void *)qp->event_handler, qp_handler);
	send_one(qp);
	EXPECT_COUNTS_OF(test, qp, "posted 2, completed 1, abandoned 1");
}

static void requests_and_completions_pass_unchanged(struct kunit *test)
{
	struct ib_send_wr wr = { .wr_id = 7, .opcode = IB_WR_SEND }, copy = wr;
	struct ib_qp *qp = new_qp(test, .size = 1);
	struct ib_wc given = { .wr_id = 7, .qp = qp, .status = IB_WC_FATAL_ERR }, polled;
	const struct ib_send_wr *bad_wr = NULL;
	struct fake_request seen;

	KUNIT_EXPECT_EQ(test, ib_post_send(qp, &wr, &bad_wr), 0);
	KUNIT_EXPECT_NULL(test, bad_wr);
	KUNIT_EXPECT_EQ(test, ib_post_send(qp, &wr, &bad_wr), -ENOMEM);
	KUNIT_EXPECT_PTR_EQ(test, bad_wr, &wr);
	KUNIT_EXPECT_MEMEQ(test, &wr, &copy, sizeof(wr));
	KUNIT_ASSERT_TRUE(test, fake_peek(qp, &seen));
	KUNIT_EXPECT_TRUE(test, seen.wr_id == 7 && seen.flags == UNSIGNALLED);

	fake_complete(rig.cq, &given);
	KUNIT_ASSERT_EQ(test, ib_poll_cq(rig.cq, 1, &polled), 1);
	KUNIT_EXPECT_MEMEQ(test, &polled, &given, offsetof(struct ib_wc, ex));
}

static void other_qps_go_straight_through(struct kunit *test)
{
	struct ib_qp *datagram = new_qp(test, .is_datagram = true), *user;

	unwatch(test);
	user = new_qp(test);
	user->res.user = true;
	watch(test);
	post(datagram, IB_WR_SEND, 1, SIGNALLED);
	post_receives(user, 2, 1);
	move_to(datagram, IB_QPS_ERR);
	move_to(user, IB_QPS_ERR);
	user->res.user = false;
	KUNIT_EXPECT_EQ(test, poll_all(rig.cq), 2);
	EXPECT_COUNTS(test, "");
}

static void adoption_with_traffic_in_flight(struct kunit *test)
{
	struct ib_qp *qp;

	unwatch(test);
	rig.device->next_qpn = 0xff0010; /* as qedr numbers them */
	qp = new_qp(test);
	post(qp, IB_WR_REG_MR, 1, UNSIGNALLED);
	post(qp, IB_WR_SEND, 2, SIGNALLED);
	post_receives(qp, 3, 2);
	watch(test);

	post(qp, IB_WR_REG_MR, 1, UNSIGNALLED);
	post(qp, IB_WR_SEND, 5, SIGNALLED);
	post_receives(qp, 6, 1);
	fake_receive(qp, NULL, 0, 0);
	finish_sends(qp);
	EXPECT_COUNTS(test, "posted 3, completed 3, implied 1, pending 1, untracked 2");
}

static void adoption_of_a_qp_that_signals_everything(struct kunit *test)
{
	struct ib_qp *qp;

	unwatch(test);
	qp = new_qp(test, .all_signalled = true);
	watch(test);
	post(qp, IB_WR_SEND, 1, UNSIGNALLED);
	post(qp, IB_WR_SEND, 2, UNSIGNALLED);
	finish_sends(qp);
	EXPECT_COUNTS(test, "posted 2, completed 2");
}

static void adoption_of_an_srq(struct kunit *test)
{
	struct ib_qp *qp;

	unwatch(test);
	qp = new_qp(test, .srq = new_srq(test, 4));
	post_receives(qp, 1, 1);
	watch(test);
	post_receives(qp, 2, 2);
	fake_receive(qp, NULL, 0, 0);
	fake_receive(qp, NULL, 0, 0);
	poll_all(rig.cq);
	EXPECT_COUNTS_OF(test, qp->srq, "posted 2, completed 2, pending 1, untracked 1");
}

static void second_watch_carries_on(struct kunit *test)
{
	struct ib_qp *staying = new_qp(test), *going = new_qp(test), *replaced = new_qp(test);

	send_one(staying);
	send_one(going);
	send_one(replaced);
	unwatch(test);
	release_qp(test, going);
	replace_qp(test, replaced, 99);
	watch(test);
	send_one(staying);
	EXPECT_COUNTS_OF(test, staying, "posted 2, completed 2");
	EXPECT_COUNTS_OF(test, replaced, "");
	EXPECT_COUNTS(test, "posted 4, completed 4");
}

static void owners_sums_outlive_their_qps(struct kunit *test)
{
	struct ib_pd *pd = new_pd(test, rig.device, "odd\n\xff");
	struct ib_qp *one = new_qp(test), *two = new_qp(test, .pd = pd);

	send_one(one);
	send_one(two);
	release_qp(test, two);
	send_one(new_qp(test, .pd = pd));
	release_qp(test, one);
	KUNIT_EXPECT_STREQ(test, accounts(test), "consumer on fake1 1, odd\\x0a\\xff on fake1 2");
	KUNIT_EXPECT_EQ(test, cqs_histogram_count(&totals_of(test, NULL)->latency), 3);
	cqs_watch_reset();
	KUNIT_EXPECT_STREQ(test, accounts(test), "odd\\x0a\\xff on fake1 0");
}

static noinline void post_two_at_once(struct ib_qp *qp)
{
	struct ib_recv_wr second = {}, first = { .next = &second };

	WARN_ON(ib_post_recv(qp, &first, NULL));
}

static void chain_counts_calls_of_the_verb(struct kunit *test)
{
	struct cqs_identity *who = zeroed(test, sizeof(*who));
	struct ib_qp *qp = new_qp(test);
	u64 nr_calls = 0;

	for (unsigned int i = 0; i < 3; i++)
		post_two_at_once(qp);
	cqs_for_each_chain(&cqs_chains, id) {
		u32 tag = cqs_store_find(&cqs_chains, id)->tag;
		u64 count;

		if (CQS_TAG_SOURCE(tag) != CQS_SOURCE_POST)
			continue;
		count = cqs_chain_count(id);
		if (!count)
			continue;
		nr_calls += count;
		KUNIT_ASSERT_TRUE(test, cqs_snapshot_owner(CQS_TAG_NUMBER(tag), who));
		KUNIT_EXPECT_TRUE(test, chain_begins_in(id, post_two_at_once));
		KUNIT_EXPECT_STREQ(test, who->owner, "consumer");
	}
	KUNIT_EXPECT_EQ(test, nr_calls, 3);
}

static void dump_while_qps_come_and_go(struct kunit *test)
{
	struct cqs_qp_row *row = zeroed(test, sizeof(*row));
	struct ib_qp *lasting[6], *passing[ARRAY_SIZE(lasting)];
	unsigned int nr_rows = 0, nr_lasting = 0;

	for (unsigned int i = 0; i < ARRAY_SIZE(lasting); i++) {
		lasting[i] = new_qp(test);
		passing[i] = new_qp(test, .size = 1);
		post(lasting[i], IB_WR_SEND, 1, SIGNALLED);
	}
	for (unsigned long cursor = 0; cqs_snapshot_qp(&cursor, row); cursor++) {
		if (row->totals.counters.count[CQS_PENDING]) {
			KUNIT_ASSERT_LT(test, nr_lasting, ARRAY_SIZE(lasting));
			KUNIT_EXPECT_EQ(test, row->who.qpn, lasting[nr_lasting++]->qp_num);
		}
		if (nr_rows < ARRAY_SIZE(passing)) {
			release_qp(test, passing[nr_rows++ * 5 % ARRAY_SIZE(passing)]);
			new_qp(test);
		}
	}
	KUNIT_EXPECT_EQ(test, nr_lasting, ARRAY_SIZE(lasting));
}

static void withdraw(void *set)
{
	cqs_watch_stop(set);
}

static void device_is_watched_while_any_set_covers_it(struct kunit *test)
{
	struct cqs_watch_set *set = zeroed(test, sizeof(*set)), *more = zeroed(test, sizeof(*more));
	struct fake_device *second;

	cqs_watch_set_init(set);
	at_end(test, withdraw, set);
	strscpy(more->names[more->nr_names++], "fake2");
	KUNIT_EXPECT_EQ(test, cqs_watch_start(set, more), -ENODEV);

	second = new_device(test, 2);
	KUNIT_EXPECT_FALSE(test, is_unhooked(second));
	KUNIT_EXPECT_EQ(test, cqs_watch_start(set, more), 0);
	unwatch(test);
	KUNIT_EXPECT_TRUE(test, is_unhooked(rig.device));
	KUNIT_EXPECT_FALSE(test, is_unhooked(second));
	KUNIT_EXPECT_EQ(test, cqs_watch_stop(set), 0);
	KUNIT_EXPECT_TRUE(test, is_unhooked(second));
}

static bool becomes_unhooked(const struct fake_device *device)
{
	for (unsigned int i = 0; i < 3000 && !is_unhooked(device); i++)
		msleep(20);
	return is_unhooked(device);
}

static struct ib_qp *last_qp;

/* After cqscope's own remove(), and with time for it to unhook too early. */
static void close_last_qp(void)
{
	struct kunit *test = current->kunit_test;
	struct ib_cq *cq = last_qp->send_cq;
	struct ib_pd *pd = last_qp->pd;

	msleep(100);
	move_to(last_qp, IB_QPS_ERR);
	poll_all(cq);
	release_qp(test, last_qp);
	release_cq(test, cq);
	release_pd(test, pd);
}

static void flushes_after_the_device_is_removed_are_counted(struct kunit *test)
{
	struct fake_device *device = new_device(test, 2);

	last_qp = new_qp(test, .pd = new_pd(test, device, "consumer"), .cq = new_cq(test, device));
	post_receives(last_qp, 1, 5);
	rig.in_remove = close_last_qp;
	get_device(&device->ib.dev);
	release_device(test, device);
	rig.in_remove = NULL;
	EXPECT_COUNTS(test, "posted 5, flushed 5");
	KUNIT_EXPECT_TRUE(test, becomes_unhooked(device));
	put_device(&device->ib.dev);
}

static int (*covered_poll_cq)(struct ib_cq *cq, int max, struct ib_wc *wc);

static int poll_on_top(struct ib_cq *cq, int max, struct ib_wc *wc)
{
	return covered_poll_cq(cq, max, wc);
}

static void hooks_stay_while_another_module_is_on_top(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	covered_poll_cq = xchg(&rig.device->ib.ops.poll_cq, poll_on_top);
	KUNIT_EXPECT_EQ(test, cqs_watch_stop(&rig.watch), -EBUSY);
	KUNIT_EXPECT_TRUE(test, rig.device->ib.ops.poll_cq == poll_on_top);
	post(qp, IB_WR_SEND, 1, SIGNALLED);
	fake_execute_all(qp);
	KUNIT_EXPECT_EQ(test, poll_all(rig.cq), 1);
	EXPECT_COUNTS(test, "");

	WRITE_ONCE(rig.device->ib.ops.poll_cq, covered_poll_cq);
	KUNIT_EXPECT_TRUE(test, becomes_unhooked(rig.device));
}

static DECLARE_COMPLETION(is_asleep);
static DECLARE_COMPLETION(unwatch_returned);
static bool left_behind;

static void sleep_in_driver(void)
{
	complete(&is_asleep);
	left_behind = wait_for_completion_timeout(&unwatch_returned, 2 * HZ);
}

static void modify_or_unwatch(void *qp, unsigned int index)
{
	if (index == 0)
		move_to(qp, IB_QPS_RTS);
	if (index == 1) {
		wait_for_completion(&is_asleep);
		cqs_watch_stop(&rig.watch);
		cqs_hooks_wait();
		complete(&unwatch_returned);
	}
}

static void unloading_waits_for_a_hook_that_sleeps(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	rig.device->in_modify_qp = sleep_in_driver;
	race(test, modify_or_unwatch, qp);
	KUNIT_EXPECT_FALSE(test, left_behind);
	KUNIT_EXPECT_TRUE(test, is_unhooked(rig.device));
}

static DECLARE_COMPLETION(may_wake);

static void hang_in_driver(void)
{
	complete(&is_asleep);
	wait_for_completion(&may_wake);
}

static void modify_or_command(void *qp, unsigned int index)
{
	static const struct cqs_watch_set everything = { .all = true };

	if (index == 0)
		move_to(qp, IB_QPS_RTS);
	if (index == 1) {
		wait_for_completion(&is_asleep);
		cqs_watch_reset();
		cqs_survey_refresh();
		cqs_watch_stop(&rig.watch);
		cqs_watch_start(&rig.watch, &everything);
		complete(&may_wake);
	}
}

/* If one of them waited for the driver, this case would never end. */
static void driver_that_hangs_holds_up_no_command(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	rig.device->in_modify_qp = hang_in_driver;
	race(test, modify_or_command, qp);
	send_one(qp);
	EXPECT_COUNTS(test, "posted 1, completed 1");
}

static void deleted_devices_give_up_their_places(struct kunit *test)
{
	struct cqs_watch_set *set = zeroed(test, sizeof(*set)), *more = zeroed(test, sizeof(*more));

	cqs_watch_set_init(set);
	at_end(test, withdraw, set);
	for (unsigned int i = 0; i < CQS_MAX_WATCHED_NAMES; i++)
		snprintf(set->names[set->nr_names++], IB_DEVICE_NAME_MAX, "deleted%u", i);
	strscpy(more->names[more->nr_names++], "fake1");
	KUNIT_EXPECT_EQ(test, cqs_watch_start(set, more), 0);
	unwatch(test);
	KUNIT_EXPECT_FALSE(test, is_unhooked(rig.device));
}

static void use_account(struct kunit *test, const char *device, const char *owner)
{
	struct cqs_member member;
	struct cqs_account *account;

	guard(mutex)(&cqs_registry_lock);
	account = cqs_account_get(device, owner);
	KUNIT_EXPECT_NOT_NULL(test, account);
	if (!account)
		return;
	cqs_account_join(account, &member);
	account->in_use = true;
	account->retired.counters.posted[CQS_OP_SEND]++;
	cqs_account_leave(&member);
	cqs_accounts_lose_device(device);
}

static void accounts_come_free_and_their_sums_stay(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);
	char device[16];

	for (unsigned int i = 0; i < CQS_MAX_ACCOUNTS + 100; i++) {
		snprintf(device, sizeof(device), "old%u", i);
		use_account(test, device, "consumer");
	}
	send_one(qp);
	send_one(new_qp(test, .pd = new_pd(test, rig.device, "newcomer")));
	static_assert(CQS_MAX_ACCOUNTS == 1024);
	EXPECT_COUNTS(test, "posted 1126, completed 2");
}

static void renaming_to_an_earlier_name_leaves_one_account(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	use_account(test, "earlier", "consumer");
	send_one(qp);
	scoped_guard(mutex, &cqs_registry_lock)
		cqs_accounts_rename("fake1", "earlier");
	send_one(qp);
	KUNIT_EXPECT_STREQ(test, accounts(test), "consumer on earlier 3");
	scoped_guard(mutex, &cqs_registry_lock)
		cqs_accounts_rename("earlier", "fake1");
}

static void pooled_cq_is_not_wrapped(struct kunit *test)
{
	struct ib_cq *cq = new_cq(test, rig.device);
	const void *handler = cq->event_handler;

	cq->shared = true;
	new_qp(test, .cq = cq);
	KUNIT_EXPECT_PTR_EQ(test, (const void *)cq->event_handler, handler);
	cq->shared = false;
}

static bool toggling_ended;

static void send_or_toggle(void *qp, unsigned int index)
{
	static const struct cqs_watch_set everything = { .all = true };

	for (unsigned int i = 0; !index && i < 3; i++) {
		cqs_watch_stop(&rig.watch);
		cqs_watch_start(&rig.watch, &everything);
		msleep(20);
		if (!i)
			cqs_watch_reset();
	}
	if (!index)
		WRITE_ONCE(toggling_ended, true);
	for (u64 wr_id = index; !READ_ONCE(toggling_ended); wr_id += NR_RACERS) {
		post(qp, IB_WR_SEND, wr_id, wr_id % 3 ? SIGNALLED : UNSIGNALLED);
		finish_sends(qp);
		if (wr_id / NR_RACERS % 16 == 0)
			schedule_timeout_idle(1); /* unhooking waits until each task has slept */
	}
}

static void watching_starts_and_stops_under_traffic(struct kunit *test)
{
	struct ib_qp *qp = new_qp(test);

	race(test, send_or_toggle, qp);
	send_one(qp);
	KUNIT_EXPECT_TRUE_MSG(test, is_balanced(&totals_of(test, qp)->counters), "%s",
			      counts_of(test, qp));
	KUNIT_EXPECT_EQ(test, totals_of(test, qp)->counters.count[CQS_PENDING], 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(unwatch_leaves_no_trace_but_the_counts),
	KUNIT_CASE(requests_and_completions_pass_unchanged),
	KUNIT_CASE(other_qps_go_straight_through),
	KUNIT_CASE(adoption_with_traffic_in_flight),
	KUNIT_CASE(adoption_of_a_qp_that_signals_everything),
	KUNIT_CASE(adoption_of_an_srq),
	KUNIT_CASE(second_watch_carries_on),
	KUNIT_CASE(owners_sums_outlive_their_qps),
	KUNIT_CASE(chain_counts_calls_of_the_verb),
	KUNIT_CASE(dump_while_qps_come_and_go),
	KUNIT_CASE(device_is_watched_while_any_set_covers_it),
	KUNIT_CASE(flushes_after_the_device_is_removed_are_counted),
	KUNIT_CASE(hooks_stay_while_another_module_is_on_top),
	KUNIT_CASE_SLOW(unloading_waits_for_a_hook_that_sleeps),
	KUNIT_CASE(driver_that_hangs_holds_up_no_command),
	KUNIT_CASE(deleted_devices_give_up_their_places),
	KUNIT_CASE_SLOW(accounts_come_free_and_their_sums_stay),
	KUNIT_CASE(renaming_to_an_earlier_name_leaves_one_account),
	KUNIT_CASE(pooled_cq_is_not_wrapped),
	KUNIT_CASE_SLOW(watching_starts_and_stops_under_traffic),
	{},
};

static struct kunit_suite suite = { .name = "hooks", .init = rig_begin_case, .test_cases = cases };

kunit_test_suite(suite);
