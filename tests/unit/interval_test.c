// SPDX-License-Identifier: GPL-2.0
/* What happened between two readings, while devices are renamed and QPs come and go. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "model/interval.h"
#include "model/summary.h"

static struct cqs_pool *pool;

/* So many sends, which each took @ns. */
static struct cqs_counters sends(u64 count, u64 ns)
{
	struct cqs_counters counters = cqs_counters_zero();

	*cqs_list_add(pool, &counters.posted) = (struct cqs_count){ "send", count };
	counters.outcomes.of[CQS_COMPLETED].value = count;
	counters.histogram.max = count ? ns : 0;
	if (count)
		*cqs_list_add(pool, &counters.histogram.buckets) =
			(struct cqs_bucket){ ns & ~63ULL, count };
	counters.latency = cqs_histogram_latency(&counters.histogram);
	return counters;
}

static struct cqs_queue *add_account(struct cqs_stat *stat, const char *device, u64 count)
{
	struct cqs_queue *account = cqs_list_add(pool, &stat->traffic.accounts);

	*account = (struct cqs_queue){ { device, "ib_iser" }, .counters = sends(count, 1000) };
	return account;
}

static void add_qp(struct cqs_stat *stat, const char *device, u64 serial,
		   struct cqs_counters counters)
{
	*cqs_list_add(pool, &stat->traffic.qps) =
		(struct cqs_queue){ { device, "ib_iser", cqs_known(serial) },
				    .counters = counters };
}

static u64 completed(const struct cqs_queue *row)
{
	return cqs_counter(&row->counters, CQS_COMPLETED);
}

static void a_busy_device_that_takes_an_earlier_name_has_no_phantom_completions(void **state)
{
	struct cqs_stat before = {}, now = {};
	struct cqs_traffic since;

	add_account(&before, "old", 5000);
	add_account(&before, "busy", 300);
	add_qp(&before, "busy", 1, sends(300, 1000));
	add_account(&now, "old", 5310);
	add_qp(&now, "old", 1, sends(310, 1000));
	since = cqs_stat_since(pool, &now, &before);
	assert_int_equal(completed(since.accounts.at), 10);
	assert_int_equal(completed(&since.totals), 10);
}

static void two_devices_can_swap_their_names(void **state)
{
	struct cqs_stat before = {}, now = {};
	struct cqs_traffic since;

	add_account(&before, "a", 100);
	add_account(&before, "b", 7000);
	add_qp(&before, "a", 1, sends(100, 1000));
	add_qp(&before, "b", 2, sends(7000, 1000));
	add_account(&now, "a", 7002);
	add_account(&now, "b", 101);
	add_qp(&now, "b", 1, sends(101, 1000));
	add_qp(&now, "a", 2, sends(7002, 1000));
	since = cqs_stat_since(pool, &now, &before);
	assert_int_equal(completed(&since.accounts.at[0]), 2);
	assert_int_equal(completed(&since.accounts.at[1]), 1);
}

/* Without QPs nothing says for sure which account went where, but the total must be right. */
static void renaming_and_merging_idle_accounts_adds_nothing(void **state)
{
	srandom(12);
	for (int round = 0; round < 2000; round++) {
		struct cqs_stat before = {}, now = {};
		u64 counts[6] = {}, added = 0;
		int moved = (int)(random() % 4), target = (int)(random() % 6);

		for (int i = 0; i < 4; i++) {
			u64 earlier = 1 + random() % 1000,
			    more = random() % 2 ? random() % 1000 : 0;

			add_account(&before, cqs_pool_format(pool, "rxe%d", i), earlier);
			counts[i == moved ? target : i] += earlier + more;
			added += more;
		}
		for (int i = 0; i < 6; i++) {
			if (counts[i])
				add_account(&now, cqs_pool_format(pool, "rxe%d", i), counts[i]);
		}
		now.traffic = cqs_stat_since(pool, &now, &before);
		assert_int_equal(completed(&now.traffic.totals), added);
	}
}

/* The account is read first, when its QP has completed fewer; and it once had a slower request. */
static struct cqs_stat lagging_stat(u64 lag, u64 count, u64 ns)
{
	struct cqs_counters retired = sends(40, 1031), earlier = sends(count - lag, ns);
	struct cqs_stat stat = {};
	struct cqs_queue *account = add_account(&stat, "rxe0", 0);

	retired.histogram.max = 9000;
	account->retired = cqs_pool_copy(pool, &retired, sizeof(retired));
	account->counters = retired;
	cqs_counters_add(pool, &account->counters, &earlier);
	add_qp(&stat, "rxe0", 1, sends(count, ns));
	cqs_traffic_align_accounts(pool, &stat.traffic);
	cqs_traffic_add_up(pool, &stat.traffic);
	return stat;
}

static void an_owner_agrees_with_its_only_qp(void **state)
{
	struct cqs_stat before = lagging_stat(3, 100, 1030), now = lagging_stat(9, 250, 1055);
	struct cqs_traffic since = cqs_stat_since(pool, &now, &before);

	assert_int_equal(completed(now.traffic.owners.at), 290);
	assert_int_equal(completed(since.owners.at), 150);
	assert_int_equal(since.qps.at->counters.latency.max, 1055);
	assert_memory_equal(&since.owners.at->counters.latency, &since.qps.at->counters.latency,
			    sizeof(struct cqs_latency));
}

static void a_qp_that_goes_between_the_readings_stays_counted(void **state)
{
	struct cqs_counters retired = sends(40, 1000);
	struct cqs_stat stat = {};

	add_account(&stat, "rxe0", 40 + 500 + 7)->retired = &retired;
	add_qp(&stat, "rxe0", 1, sends(8, 1000));
	cqs_traffic_align_accounts(pool, &stat.traffic);
	assert_int_equal(completed(stat.traffic.accounts.at), 547);
}

static struct cqs_summary summary_of(struct cqs_status now, struct cqs_status before)
{
	return cqs_summarize(pool, &(struct cqs_stat){ .status = now },
			     &(struct cqs_stat){ .status = before }, &(struct cqs_incident_list){});
}

static void an_error_counts_though_its_record_is_gone(void **state)
{
	struct cqs_status before = { .errors_seen = cqs_known(4) }, now = before;

	now.resets = cqs_known(1);
	now.lost = 9;
	assert_int_equal(summary_of(now, before).errors, 0);
	assert_null(summary_of(now, before).blind_spot);
	now.errors_seen.value++;
	assert_int_equal(summary_of(now, before).errors, 1);
}

static void a_summary_says_when_it_cannot_know(void **state)
{
	struct cqs_status none = {}, missed = { .errors_seen = cqs_known(0), .missed = 1 };

	assert_null(summary_of(none, none).blind_spot);
	assert_null(summary_of(missed, missed).blind_spot);
	assert_non_null(summary_of(missed, none).blind_spot);
	assert_non_null(summary_of((struct cqs_status){ .lost = 1 }, none).blind_spot);
	assert_non_null(summary_of((struct cqs_status){ .resets = cqs_known(1) }, none).blind_spot);
}

static void only_user_qps_of_that_time_are_told_of(void **state)
{
	struct cqs_count earlier[] = { { "gone", 3 }, { "stays", 1 } };
	struct cqs_count later[] = { { "gone", 3 }, { "new", 2 }, { "stays", 1 } };
	struct cqs_user_qp alive = { .id.owner = "stays" };
	struct cqs_stat before = { .status.user_qps_seen = { earlier, 2 },
				   .user_qps = { &alive, 1 } };
	struct cqs_stat now = { .status.user_qps_seen = { later, 3 } };
	struct cqs_counts since = cqs_user_qps_since(pool, &now, &before);

	assert_int_equal(since.nr, 2);
	assert_int_equal(cqs_counts_get(&since, "new"), 2);
	assert_int_equal(cqs_counts_get(&since, "stays"), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_busy_device_that_takes_an_earlier_name_has_no_phantom_completions),
		cmocka_unit_test(two_devices_can_swap_their_names),
		cmocka_unit_test(renaming_and_merging_idle_accounts_adds_nothing),
		cmocka_unit_test(an_owner_agrees_with_its_only_qp),
		cmocka_unit_test(a_qp_that_goes_between_the_readings_stays_counted),
		cmocka_unit_test(an_error_counts_though_its_record_is_gone),
		cmocka_unit_test(a_summary_says_when_it_cannot_know),
		cmocka_unit_test(only_user_qps_of_that_time_are_told_of),
	};

	pool = cqs_pool_new();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
