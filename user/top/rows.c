// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "model/counters.h"
#include "top/rows.h"

const struct cqs_column_spec cqs_columns[CQS_NR_COLUMNS] = {
	[CQS_COLUMN_NAME] = { "name", "NAME", CQS_AS_NAME, 0 },
	[CQS_COLUMN_POSTED] = { "posted", "POST/s", CQS_AS_RATE, 1 },
	[CQS_COLUMN_COMPLETED] = { "completed", "DONE/s", CQS_AS_RATE, 7 },
	[CQS_COLUMN_FAILED] = { "failed", "FAILED", CQS_AS_COUNT, 4 },
	[CQS_COLUMN_FLUSHED] = { "flushed", "FLUSHED", CQS_AS_COUNT, 9 },
	[CQS_COLUMN_PENDING] = { "pending", "PENDING", CQS_AS_COUNT, 3 },
	[CQS_COLUMN_OLDEST] = { "oldest", "OLDEST", CQS_AS_TIME, 5 },
	[CQS_COLUMN_P50] = { "p50", "P50", CQS_AS_TIME, 6 },
	[CQS_COLUMN_P99] = { "p99", "P99", CQS_AS_TIME, 2 },
	[CQS_COLUMN_P999] = { "p999", "P99.9", CQS_AS_TIME, 10 },
	[CQS_COLUMN_MAX] = { "max", "MAX", CQS_AS_TIME, 8 },
};

static char *name_of(const json_t *stat, enum cqs_grouping grouping)
{
	const char *owner = cqs_string(stat, "owner"), *device = cqs_string(stat, "device");
	const char *before = grouping == CQS_QUEUES ? owner : " ";

	if (!json_object_get(stat, "serial"))
		return cqs_format("%s", owner);
	if (!json_object_get(stat, "qpn"))
		return cqs_format("%s %s SRQ", before, device);
	return cqs_format("%s %s QP %llu", before, device, cqs_number(stat, "qpn"));
}

/* A failure is rare and must stay in sight, so failures and flushes are sums, not rates. */
static void fill_values(double *values, const json_t *stat, const json_t *change, double seconds)
{
	const json_t *latency = json_object_get(change, "latency_ns");

	values[CQS_COLUMN_POSTED] = (double)cqs_counters_posted(change) / seconds;
	values[CQS_COLUMN_COMPLETED] = (double)cqs_number(change, "completed") / seconds;
	values[CQS_COLUMN_FAILED] = (double)cqs_number(stat, "failed");
	values[CQS_COLUMN_FLUSHED] = (double)cqs_number(stat, "flushed");
	values[CQS_COLUMN_PENDING] = (double)cqs_number(stat, "in_flight");
	values[CQS_COLUMN_OLDEST] = (double)cqs_number(stat, "oldest_ns");
	for (int column = CQS_COLUMN_P50; column <= CQS_COLUMN_MAX; column++)
		values[column] = (double)cqs_number(latency, cqs_columns[column].name);
}

static void add_rows(struct cqs_rows *rows, const struct cqs_sample *sample, const char *list,
		     enum cqs_grouping grouping)
{
	const json_t *stats = json_object_get(sample->stat, list), *stat, *starved;
	const json_t *changes = json_object_get(sample->interval, list);
	double seconds = json_real_value(json_object_get(sample->interval, "seconds"));

	rows->at = cqs_must(
		reallocarray(rows->at, rows->nr + json_array_size(stats) + 1, sizeof(*rows->at)));
	cqs_for_each(stat, stats) {
		struct cqs_row *row = &rows->at[rows->nr++];

		*row = (struct cqs_row){ .stat = stat, .name = name_of(stat, grouping) };
		row->is_queue = json_object_get(stat, "serial");
		fill_values(row->values, stat, json_array_get(changes, stat_at), seconds);
		cqs_for_each(starved, json_object_get(sample->pending, "no_receives"))
			row->no_receives |= cqs_sample_belongs(starved, stat);
	}
}

static int compare(const void *left, const void *right, void *context)
{
	const struct cqs_row *a = left, *b = right;
	const struct cqs_order *order = context;
	double x = a->values[order->column], y = b->values[order->column];
	int result = (x < y) - (x > y) ?: strverscmp(a->name, b->name);

	if (a->group != b->group)
		return a->group < b->group ? -1 : 1;
	return a->is_queue - b->is_queue ?: (order->reversed ? -result : result);
}

/* The first @nr_owners rows are the owners, in their order. */
static void group_by_owner(struct cqs_rows *rows, size_t nr_owners)
{
	for (size_t i = 0; i < rows->nr; i++) {
		struct cqs_row *row = &rows->at[i];

		while (row->group < nr_owners &&
		       !cqs_sample_belongs(row->stat, rows->at[row->group].stat))
			row->group++;
	}
}

struct cqs_rows cqs_rows_make(const struct cqs_sample *sample, struct cqs_order order)
{
	struct cqs_rows rows = {};
	size_t nr_owners;

	if (order.grouping != CQS_QUEUES) {
		add_rows(&rows, sample, "owners", order.grouping);
		qsort_r(rows.at, rows.nr, sizeof(*rows.at), compare, &order);
	}
	nr_owners = rows.nr;
	if (order.grouping != CQS_OWNERS) {
		add_rows(&rows, sample, "qps", order.grouping);
		add_rows(&rows, sample, "srqs", order.grouping);
		group_by_owner(&rows, nr_owners);
		qsort_r(rows.at, rows.nr, sizeof(*rows.at), compare, &order);
	}
	return rows;
}

void cqs_rows_free(struct cqs_rows *rows)
{
	for (size_t i = 0; i < rows->nr; i++)
		free(rows->at[i].name);
	free(rows->at);
	*rows = (struct cqs_rows){};
}

/* "16.7 min" would touch the cell before it. */
static struct cqs_text time_cell(u64 ns)
{
	struct cqs_text cell = cqs_units_show(CQS_TIME, ns);
	char *space = strchr(cell.text, ' ');

	if (space && strlen(cell.text) > CQS_CELL_LEN)
		memmove(space, space + 1, strlen(space));
	return cell;
}

struct cqs_text cqs_rows_cell(const struct cqs_row *row, enum cqs_column column)
{
	const char *prefix = " kMGTPE";
	double value = row->values[column];
	struct cqs_text cell = { "-" };

	if (cqs_columns[column].form == CQS_AS_TIME)
		return value ? time_cell((u64)value) : cell;
	for (; value >= 999999.5 && prefix[1]; prefix++)
		value /= 1000;
	snprintf(cell.text, sizeof(cell.text), "%.*f%.*s",
		 cqs_columns[column].form == CQS_AS_RATE && value && value < 9.95, value,
		 *prefix != ' ', prefix);
	return cell;
}
