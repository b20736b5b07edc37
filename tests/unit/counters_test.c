// SPDX-License-Identifier: GPL-2.0
/* From the module's attributes to the numbers that are printed. */
#include <netlink/attr.h>
#include <netlink/msg.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "kernel/attributes.h"
#include "model/counters.h"
#include "model/explain.h"
#include "model/interval.h"
#include "output/stat.h"

/* Odd, and too large for a double to hold. */
#define HUGE_COUNT ((1ULL << 53) + 1)
#define HUGE_TEXT "9007199254740993"

static struct cqs_pool *pool;

static struct cqs_queue decoded_row(void)
{
	struct nl_msg *message = nlmsg_alloc();
	struct cqs_queue row = {};
	struct nlattr *nest;

	nla_put_string(message, CQS_A_OWNER, "ib_iser");
	nla_put_u64(message, CQS_NR_ATTRIBUTES + 7, 1);
	nest = nla_nest_start(message, CQS_A_COUNTERS);
	nla_put_u64(message, CQS_NR_COUNTERS + 1, 1);
	nla_put_u64(message, CQS_COMPLETED + 1, HUGE_COUNT);
	nla_nest_end(message, nest);
	cqs_attributes_decode(pool, &cqs_queue_type, &row, nlmsg_attrdata(nlmsg_hdr(message), 0),
			      nlmsg_attrlen(nlmsg_hdr(message), 0));
	nlmsg_free(message);
	return row;
}

static void unknown_attributes_are_skipped_and_missing_ones_are_absent(void **state)
{
	struct cqs_queue row = decoded_row();

	assert_string_equal(row.id.owner, "ib_iser");
	assert_false(row.id.qpn.is_known);
	assert_int_equal(cqs_counter(&row.counters, CQS_COMPLETED), HUGE_COUNT);
	for (int i = 0; i < CQS_NR_COUNTERS; i++)
		assert_int_equal(row.counters.outcomes.of[i].is_known, i == CQS_COMPLETED);
}

static void large_counters_are_exact_in_tables(void **state)
{
	struct cqs_queue row = decoded_row();
	FILE *real = stdout;
	size_t len;
	char *text;

	stdout = open_memstream(&text, &len);
	cqs_stat_print_owners(&(struct cqs_traffic){ .owners = { &row, 1 } }, 0);
	fclose(stdout);
	stdout = real;
	assert_non_null(strstr(text, " " HUGE_TEXT " "));
	free(text);
}

static struct cqs_counters sends(u64 completed)
{
	struct cqs_counters counters = cqs_counters_zero();

	*cqs_list_add(pool, &counters.posted) = (struct cqs_count){ "send", completed };
	counters.outcomes.of[CQS_COMPLETED].value = completed;
	return counters;
}

static void a_rare_delay_moves_only_the_far_tail(void **state)
{
	struct cqs_bucket buckets[] = { { 100000, 4990 }, { 50000000, 10 } };
	struct cqs_latency latency =
		cqs_histogram_latency(&(struct cqs_histogram){ 0, 50000123, { buckets, 2 } });

	assert_int_equal(latency.count, 5000);
	assert_int_equal(latency.p99, 100000);
	assert_int_equal(latency.p999, 50000000);
	assert_int_equal(latency.max, 50000123);
}

static struct cqs_counters random_counters(void)
{
	static const char *const later_opcodes[] = { "send_with_imm", "send_with_inv", "write" };
	struct cqs_counters counters = sends(random());

	for (size_t i = 0; i < ARRAY_SIZE(later_opcodes); i++) {
		if (random() % 2)
			*cqs_list_add(pool, &counters.posted) =
				(struct cqs_count){ later_opcodes[i], random() };
	}
	for (u64 ns = 1; ns < 50; ns++) {
		if (random() % 3 == 0)
			*cqs_list_add(pool, &counters.histogram.buckets) =
				(struct cqs_bucket){ ns, 1 + (u64)random() };
	}
	return counters;
}

static void an_interval_is_what_was_added(void **state)
{
	srandom(1);
	for (int i = 0; i < 500; i++) {
		struct cqs_counters before = random_counters(), added = random_counters();
		struct cqs_counters now = cqs_counters_zero(), since;
		const struct cqs_buckets *buckets = &added.histogram.buckets;

		cqs_counters_add(pool, &now, &before);
		cqs_counters_add(pool, &now, &added);
		since = cqs_counters_since(pool, &now, &before);
		assert_int_equal(cqs_counts_sum(&since.posted), cqs_counts_sum(&added.posted));
		assert_int_equal(cqs_counts_get(&since.posted, "write"),
				 cqs_counts_get(&added.posted, "write"));
		assert_int_equal(cqs_counter(&since, CQS_COMPLETED),
				 cqs_counter(&added, CQS_COMPLETED));
		assert_int_equal(since.histogram.buckets.nr, buckets->nr);
		assert_memory_equal(since.histogram.buckets.at, buckets->at,
				    buckets->nr * sizeof(*buckets->at));
	}
}

static void an_interval_with_a_reset_counts_from_zero(void **state)
{
	struct cqs_counters now = sends(3), before = sends(1000);
	struct cqs_counters since = cqs_counters_since(pool, &now, &before);

	assert_int_equal(cqs_counter(&since, CQS_COMPLETED), 3);
}

/* Of one QP. */
static struct cqs_stat stat_of(u64 resets, const char *device, u64 completed)
{
	struct cqs_queue row = { .id = { device, "ib_iser" }, .counters = sends(completed) };
	struct cqs_stat stat = { .status.resets = cqs_known(resets) };

	*cqs_list_add(pool, &stat.traffic.accounts) = row;
	row.id.serial = cqs_known(1);
	*cqs_list_add(pool, &stat.traffic.qps) = row;
	cqs_traffic_add_up(pool, &stat.traffic);
	return stat;
}

static void a_reset_is_seen_though_the_counts_have_caught_up(void **state)
{
	struct cqs_stat now = stat_of(1, "rxe0", 1000);
	struct cqs_stat earlier = stat_of(0, "rxe0", 3), later = stat_of(1, "rxe0", 3);
	struct cqs_traffic with = cqs_stat_since(pool, &now, &earlier);
	struct cqs_traffic without = cqs_stat_since(pool, &now, &later);

	assert_int_equal(cqs_counter(&with.totals.counters, CQS_COMPLETED), 1000);
	assert_int_equal(cqs_counts_sum(&with.qps.at->counters.posted), 1000);
	assert_int_equal(cqs_counter(&without.totals.counters, CQS_COMPLETED), 997);
}

static void a_status_without_a_name_gets_no_invented_meaning(void **state)
{
	struct cqs_incident incident = { .kind = "error", .cause = &(struct cqs_cause){ "250" } };
	char *text = cqs_explain(&incident);

	assert_non_null(strstr(text, "no usual meaning"));
	free(text);
}

static void explains(struct cqs_incident incident, const char *wanted)
{
	char *text = cqs_explain(&incident);

	assert_non_null(strstr(text, wanted));
	assert_null(strstr(text, "orderly"));
	assert_null(strstr(text, "working"));
	free(text);
}

static void an_explanation_follows_the_driver_and_the_connection(void **state)
{
	struct cqs_cause cause = { "rem_access_err", "recv" };

	explains((struct cqs_incident){ .kind = "error", .info.driver = "erdma", .cause = &cause },
		 "local receive buffer");
	explains((struct cqs_incident){ .kind = "teardown", .info.established = { false, true } },
		 "never connected");
	explains((struct cqs_incident){ .kind = "teardown" }, "also after a timeout");
}

static void an_ambiguous_cause_blames_only_what_its_candidates_share(void **state)
{
	struct cqs_candidate candidates[] = { { "local_inv", .poster.chain = 5 },
					      { "reg_mr", .poster.chain = 5 } };
	struct cqs_cause cause = { "mw_bind_err", "local_inv", .candidates = { candidates, 2 } };

	cqs_cause_settle(&cause);
	assert_true(cause.ambiguous);
	assert_null(cause.opcode);
	assert_int_equal(cause.poster.chain, 5);

	candidates[1] = (struct cqs_candidate){ "local_inv", .poster.chain = 6 };
	cqs_cause_settle(&cause);
	assert_string_equal(cause.opcode, "local_inv");
	assert_int_equal(cause.poster.chain, 0);

	cause.nr_candidates = cqs_known(3);
	cqs_cause_settle(&cause);
	assert_null(cause.opcode);

	cause.candidates.nr = 1;
	cqs_cause_settle(&cause);
	assert_true(cause.ambiguous);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(unknown_attributes_are_skipped_and_missing_ones_are_absent),
		cmocka_unit_test(large_counters_are_exact_in_tables),
		cmocka_unit_test(a_rare_delay_moves_only_the_far_tail),
		cmocka_unit_test(an_interval_is_what_was_added),
		cmocka_unit_test(an_interval_with_a_reset_counts_from_zero),
		cmocka_unit_test(a_reset_is_seen_though_the_counts_have_caught_up),
		cmocka_unit_test(a_status_without_a_name_gets_no_invented_meaning),
		cmocka_unit_test(an_explanation_follows_the_driver_and_the_connection),
		cmocka_unit_test(an_ambiguous_cause_blames_only_what_its_candidates_share),
	};

	pool = cqs_pool_new();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
