// SPDX-License-Identifier: GPL-2.0
/* The history by second, and which latencies are worth an event. */
#include "record/history.h"
#include "support.h"

static struct cqs_history history;

static bool add(u64 time, u64 longest_ns)
{
	bool stands_out = cqs_history_stands_out(&history, time, CQS_TIMED_COMMANDS, longest_ns);

	cqs_history_add(&history, &(struct cqs_second){ time, { 1 }, { 0, longest_ns } });
	return stands_out;
}

static void samples_of_one_second_are_joined(void **state)
{
	struct cqs_second second;

	history.nr_added = 0;
	add(100, 7);
	add(100, 5);
	cqs_history_add(&history, &(struct cqs_second){ 101 });
	assert_true(cqs_history_read(&history, &(u64){ 0 }, &second));
	assert_int_equal(second.sum[CQS_MEASURE_REQUESTS], 2);
	assert_int_equal(second.longest_ns[CQS_TIMED_COMMANDS], 7);
	assert_false(cqs_history_read(&history, &(u64){ 1 }, &second));
}

static void a_quarter_of_an_hour_is_kept(void **state)
{
	struct cqs_second second;
	u64 next = 5000 - CQS_HISTORY_SECONDS;

	history.nr_added = 0;
	for (u64 time = 0; time < 5000; time++)
		add(time, 1);
	assert_true(5000 - next >= 15 * 60);
	for (u64 number = 0; cqs_history_read(&history, &number, &second); number++)
		assert_int_equal(second.time, next++);
	assert_int_equal(next, 5000);
}

static void spikes_stand_out_at_any_speed_and_steady_traffic_seldom(void **state)
{
	for_each_seed(20) {
		unsigned int random = seed;
		u64 usual_ns = NSEC_PER_MSEC << below(&random, 12);
		u32 nr = 0;

		history.nr_added = 0;
		for (u64 time = 0; time < 1200; time++)
			nr += add(time, usual_ns + below(&random, 1000) * (usual_ns / 2000));
		require(nr <= 40);
		require(add(1200, 100 * usual_ns));
		require(add(1201, 4 * usual_ns));
		require(!add(1202, usual_ns));
	}
}

int main(void)
{
	const struct CMUnitTest seconds[] = {
		cmocka_unit_test(samples_of_one_second_are_joined),
		cmocka_unit_test(a_quarter_of_an_hour_is_kept),
		cmocka_unit_test(spikes_stand_out_at_any_speed_and_steady_traffic_seldom),
	};

	return cmocka_run_group_tests(seconds, NULL, NULL);
}
