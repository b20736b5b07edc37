// SPDX-License-Identifier: GPL-2.0
/* The rows of top's table: their values, their order and their cells. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "top/rows.h"

#define NR_OWNERS 4
#define NR_QPS 40

static void add_row(struct cqs_sample *sample, const char *list, json_t *stat)
{
	cqs_set_number(stat, "failed", random() % 3);
	cqs_set_number(stat, "in_flight", random() % 200);
	cqs_set_number(stat, "oldest_ns", random());
	json_array_append_new(json_object_get(sample->stat, list), stat);
	json_array_append_new(json_object_get(sample->interval, list),
			      json_pack("{s{sisi}s{si}}", "posted", "send", 30, "recv",
					(int)(random() % 5000), "latency_ns", "p99",
					(int)random()));
}

static struct cqs_sample random_sample(unsigned int seed)
{
	static const char *const owners[NR_OWNERS] = { "ib_iser", "ib_isert", "ib_srp", "rpcrdma" };
	struct cqs_sample sample = {
		.stat = json_pack("{s[]s[]}", "owners", "qps"),
		.interval = json_pack("{s[]s[]sf}", "owners", "qps", "seconds", 2.0),
		.pending = json_pack("{s[{sssi}]}", "no_receives", "owner", "ib_iser", "serial", 4),
	};

	srandom(seed);
	for (int i = 0; i < NR_OWNERS; i++)
		add_row(&sample, "owners", json_pack("{ss}", "owner", owners[i]));
	for (int i = 1; i <= NR_QPS; i++)
		add_row(&sample, "qps",
			json_pack("{sssssisi}", "owner", owners[i % NR_OWNERS], "device", "rxe0",
				  "serial", i, "qpn", i));
	return sample;
}

static void check_order(const struct cqs_sample *sample, struct cqs_order order)
{
	struct cqs_rows rows = cqs_rows_make(sample, order);
	const struct cqs_row *last[2] = {}; /* owner and queue */

	assert_int_equal(rows.nr, (order.grouping == CQS_QUEUES ? 0 : NR_OWNERS) +
					  (order.grouping == CQS_OWNERS ? 0 : NR_QPS));
	for (const struct cqs_row *row = rows.at; row < rows.at + rows.nr; row++) {
		const struct cqs_row *above = last[row->is_queue];
		double fall = above ? above->values[order.column] - row->values[order.column] : 0;

		assert_true(order.reversed ? fall <= 0 : fall >= 0);
		if (row->is_queue && order.grouping == CQS_OWNERS_AND_QUEUES)
			assert_true(last[0] && cqs_sample_belongs(row->stat, last[0]->stat));
		last[1] = NULL;
		last[row->is_queue] = row;
	}
	cqs_rows_free(&rows);
}

static void every_column_sorts_and_queues_stay_under_their_owner(void **state)
{
	for (unsigned int seed = 0; seed < 600; seed++) {
		struct cqs_sample sample = random_sample(seed);

		check_order(&sample, (struct cqs_order){ seed % CQS_NR_GROUPINGS,
							 seed % CQS_NR_COLUMNS, seed % 2 });
		cqs_sample_free(&sample);
	}
}

static void rates_are_per_second_and_qp_numbers_sort_as_numbers(void **state)
{
	struct cqs_sample sample = random_sample(1);
	json_t *change = json_array_get(json_object_get(sample.interval, "owners"), 0);
	struct cqs_rows rows;

	cqs_set_number(json_object_get(change, "posted"), "recv", 70);
	rows = cqs_rows_make(&sample, (struct cqs_order){});
	assert_string_equal(cqs_rows_cell(&rows.at[0], CQS_COLUMN_POSTED).text, "50");
	assert_string_equal(cqs_rows_cell(&rows.at[0], CQS_COLUMN_P50).text, "-");
	assert_string_equal(rows.at[2].name, "  rxe0 QP 8");
	assert_string_equal(rows.at[3].name, "  rxe0 QP 12");
	for (size_t i = 0; i < rows.nr; i++)
		assert_int_equal(rows.at[i].no_receives, i < 2);
	cqs_rows_free(&rows);
	cqs_sample_free(&sample);
}

static void cells_fit_their_column(void **state)
{
	struct cqs_row row = {};

	for (u64 value = 1; value < 1ULL << 52; value += value / 50 + 1) {
		for (int column = CQS_COLUMN_POSTED; column < CQS_NR_COLUMNS; column++) {
			row.values[column] = (double)value;
			assert_in_range(strlen(cqs_rows_cell(&row, column).text), 1, CQS_CELL_LEN);
		}
	}
	row.values[CQS_COLUMN_POSTED] = 2345678;
	assert_string_equal(cqs_rows_cell(&row, CQS_COLUMN_POSTED).text, "2346k");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_column_sorts_and_queues_stay_under_their_owner),
		cmocka_unit_test(rates_are_per_second_and_qp_numbers_sort_as_numbers),
		cmocka_unit_test(cells_fit_their_column),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
