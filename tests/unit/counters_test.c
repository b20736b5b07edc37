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
#include "model/stat.h"
#include "output/stat.h"

/* Odd, and too large for a double to hold. */
#define HUGE_COUNT ((1ULL << 53) + 1)
#define HUGE_TEXT "9007199254740993"

static json_t *decoded_row(void)
{
	struct nl_msg *message = nlmsg_alloc();
	struct nlattr *nest;
	json_t *row;

	nla_put_string(message, CQS_A_OWNER, "ib_iser");
	nla_put_u64(message, CQS_NR_ATTRIBUTES + 7, 1);
	nest = nla_nest_start(message, CQS_A_COUNTERS);
	nla_put_u64(message, CQS_NR_COUNTERS + 1, 1);
	nla_put_u64(message, CQS_COMPLETED + 1, HUGE_COUNT);
	nla_nest_end(message, nest);
	row = cqs_attributes_decode(nlmsg_attrdata(nlmsg_hdr(message), 0),
				    nlmsg_attrlen(nlmsg_hdr(message), 0));
	nlmsg_free(message);
	return row;
}

static void unknown_attributes_are_skipped(void **state)
{
	json_t *row = decoded_row();

	assert_string_equal(json_dumps(row, JSON_COMPACT),
			    "{\"owner\":\"ib_iser\",\"completed\":" HUGE_TEXT "}");
}

static void large_counters_are_exact_in_tables(void **state)
{
	json_t *stat = json_pack("{s[o]}", "owners", decoded_row());
	FILE *real = stdout;
	size_t len;
	char *text;

	stdout = open_memstream(&text, &len);
	cqs_stat_print_owners(stat);
	fclose(stdout);
	stdout = real;
	assert_non_null(strstr(text, " " HUGE_TEXT " "));
}

static json_t *row_of(u64 completed, const char *buckets, u64 max)
{
	return json_pack("{s{sI}sIs{sIso}}", "posted", "send", completed, "completed", completed,
			 "histogram", "max", max, "buckets", json_loads(buckets, 0, NULL));
}

static void a_rare_delay_moves_only_the_far_tail(void **state)
{
	json_t *row = row_of(5000, "[[100000, 4990], [50000000, 10]]", 50000123), *latency;

	cqs_counters_summarize(row);
	latency = json_object_get(row, "latency_ns");
	assert_int_equal(cqs_number(latency, "count"), 5000);
	assert_int_equal(cqs_number(latency, "p99"), 100000);
	assert_int_equal(cqs_number(latency, "p999"), 50000000);
	assert_int_equal(cqs_number(latency, "max"), 50000123);
}

static json_t *random_row(void)
{
	json_t *row = row_of(random(), "[]", 0), *histogram = json_object_get(row, "histogram");

	for (u64 ns = 1; ns < 50; ns++) {
		if (random() % 3 == 0)
			json_array_append_new(json_object_get(histogram, "buckets"),
					      json_pack("[II]", ns, 1 + (u64)random()));
	}
	return row;
}

static const json_t *buckets_of(const json_t *row)
{
	return json_object_get(json_object_get(row, "histogram"), "buckets");
}

static void an_interval_is_what_was_added(void **state)
{
	srandom(1);
	for (int i = 0; i < 500; i++) {
		json_t *before = random_row(), *added = random_row(), *now = cqs_counters_zero();
		json_t *since;

		cqs_counters_add(now, before);
		cqs_counters_add(now, added);
		since = cqs_counters_since(now, before);
		assert_int_equal(cqs_counters_posted(since), cqs_counters_posted(added));
		assert_int_equal(cqs_number(since, "completed"), cqs_number(added, "completed"));
		assert_true(json_equal(buckets_of(since), buckets_of(added)));
	}
}

static void an_interval_with_a_reset_counts_from_zero(void **state)
{
	json_t *since = cqs_counters_since(row_of(3, "[]", 0), row_of(1000, "[]", 0));

	assert_int_equal(cqs_number(since, "completed"), 3);
}

static json_t *stat_of(u64 resets, u64 completed)
{
	return json_pack("{sIsos[o]}", "resets", resets, "totals", row_of(completed, "[]", 0),
			 "qps", row_of(completed, "[]", 0));
}

static void a_reset_is_seen_though_the_counts_have_caught_up(void **state)
{
	json_t *with = cqs_stat_since(stat_of(1, 1000), stat_of(0, 3));
	json_t *without = cqs_stat_since(stat_of(1, 1000), stat_of(1, 3));

	assert_int_equal(cqs_number(json_object_get(with, "totals"), "completed"), 1000);
	assert_int_equal(cqs_counters_posted(json_array_get(json_object_get(with, "qps"), 0)),
			 1000);
	assert_int_equal(cqs_number(json_object_get(without, "totals"), "completed"), 997);
}

static void a_status_without_a_name_gets_no_invented_meaning(void **state)
{
	json_t *incident = json_pack("{sss{ss}}", "kind", "error", "cause", "status", "250");

	assert_non_null(strstr(cqs_explain(incident), "no usual meaning"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(unknown_attributes_are_skipped),
		cmocka_unit_test(large_counters_are_exact_in_tables),
		cmocka_unit_test(a_rare_delay_moves_only_the_far_tail),
		cmocka_unit_test(an_interval_is_what_was_added),
		cmocka_unit_test(an_interval_with_a_reset_counts_from_zero),
		cmocka_unit_test(a_reset_is_seen_though_the_counts_have_caught_up),
		cmocka_unit_test(a_status_without_a_name_gets_no_invented_meaning),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
