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

static void add_row(struct cqs_pool *pool, struct cqs_queues *rows, struct cqs_queues *changes,
		    struct cqs_queue_id id)
{
	struct cqs_queue *row = cqs_list_add(pool, rows), *change = cqs_list_add(pool, changes);

	row->id = id;
	row->counters.outcomes.of[CQS_FAILED].value = random() % 3;
	row->in_flight.value = random() % 200;
	row->oldest_ns.value = random();
	*cqs_list_add(pool, &change->counters.posted) =
		(struct cqs_count){ "recv", random() % 5000 };
	*cqs_list_add(pool, &change->counters.posted) = (struct cqs_count){ "send", 30 };
	change->counters.latency.p99 = random();
}

static struct cqs_top_sample random_sample(unsigned int seed)
{
	static const char *const owners[NR_OWNERS] = { "ib_iser", "ib_isert", "ib_srp", "rpcrdma" };
	struct cqs_top_sample sample = { cqs_recording_new(), .interval.seconds = 2 };
	struct cqs_traffic *now = &sample.recording->stat.traffic,
			   *change = &sample.interval.traffic;
	struct cqs_pool *pool = sample.recording->pool;

	srandom(seed);
	for (int i = 0; i < NR_OWNERS; i++)
		add_row(pool, &now->owners, &change->owners,
			(struct cqs_queue_id){ NULL, owners[i] });
	for (int i = 1; i <= NR_QPS; i++)
		add_row(pool, &now->qps, &change->qps,
			(struct cqs_queue_id){ "rxe0", owners[i % NR_OWNERS], cqs_known(i),
					       cqs_known(i) });
	cqs_list_add(pool, &sample.recording->pending.no_receives)->queue = now->qps.at[3].id;
	return sample;
}

static void check_order(const struct cqs_top_sample *sample, struct cqs_order order)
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
			assert_true(last[0] &&
				    cqs_queue_belongs(&row->queue->id, &last[0]->queue->id));
		last[1] = NULL;
		last[row->is_queue] = row;
	}
	cqs_rows_free(&rows);
}

static void every_column_sorts_and_queues_stay_under_their_owner(void **state)
{
	for (unsigned int seed = 0; seed < 600; seed++) {
		struct cqs_top_sample sample = random_sample(seed);

		check_order(&sample, (struct cqs_order){ seed % CQS_NR_GROUPINGS,
							 seed % CQS_NR_COLUMNS, seed % 2 });
		cqs_recording_free(sample.recording);
	}
}

static void rates_are_per_second_and_qp_numbers_sort_as_numbers(void **state)
{
	struct cqs_top_sample sample = random_sample(1);
	struct cqs_rows rows;

	sample.interval.traffic.owners.at->counters.posted.at->count = 70;
	rows = cqs_rows_make(&sample, (struct cqs_order){});
	assert_string_equal(cqs_rows_cell(&rows.at[0], CQS_COLUMN_POSTED).text, "50");
	assert_string_equal(cqs_rows_cell(&rows.at[0], CQS_COLUMN_P50).text, "-");
	assert_string_equal(rows.at[2].name, "  rxe0 QP 8");
	assert_string_equal(rows.at[3].name, "  rxe0 QP 12");
	for (size_t i = 0; i < rows.nr; i++)
		assert_int_equal(rows.at[i].no_receives, i < 2);
	cqs_rows_free(&rows);
	cqs_recording_free(sample.recording);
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
