// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "top/rows.h"

const struct cqs_column_spec cqs_columns[CQS_NR_COLUMNS] = {
	[CQS_COLUMN_NAME] = { "name", "NAME", CQS_AS_NAME, 0 },
	[CQS_COLUMN_POSTED] = { "posted", "POST/s", CQS_AS_RATE, 1 },
	[CQS_COLUMN_COMPLETED] = { "completed", "DONE/s", CQS_AS_RATE, 12 },
	[CQS_COLUMN_FAILED] = { "failed", "FAILED", CQS_AS_COUNT, 4 },
	[CQS_COLUMN_FLUSHED] = { "flushed", "FLUSHED", CQS_AS_COUNT, 13 },
	[CQS_COLUMN_PENDING] = { "pending", "PENDING", CQS_AS_COUNT, 3 },
	[CQS_COLUMN_OLDEST] = { "oldest", "OLDEST", CQS_AS_TIME, 5 },
	[CQS_COLUMN_P50] = { "p50", "P50", CQS_AS_TIME, 9 },
	[CQS_COLUMN_P99] = { "p99", "P99", CQS_AS_TIME, 2 },
	[CQS_COLUMN_P999] = { "p999", "P99.9", CQS_AS_TIME, 11 },
	[CQS_COLUMN_MAX] = { "max", "MAX", CQS_AS_TIME, 10 },
	[CQS_COLUMN_BYTES] = { "bytes", "BYTES/s", CQS_AS_SIZE, 6 },
	[CQS_COLUMN_COMMANDS] = { "commands", "CMD/s", CQS_AS_RATE, 14 },
	[CQS_COLUMN_COMMAND_P99] = { "command-p99", "CMD-P99", CQS_AS_TIME, 7 },
	[CQS_COLUMN_COMMAND_AGE] = { "command-age", "CMD-AGE", CQS_AS_TIME, 8 },
};

static char *name_of(const struct cqs_queue *queue, enum cqs_grouping grouping)
{
	const struct cqs_queue_id *id = &queue->id;
	const char *state = queue->info.state;
	const char *before = grouping == CQS_QUEUES ? id->owner : " ";

	if (!id->serial.is_known)
		return cqs_format("%s", id->owner);
	if (!id->qpn.is_known)
		return cqs_format("%s %s SRQ", before, id->device);
	if (state && strcmp(state, "rts") != 0)
		return cqs_format("%s %s QP %llu %s", before, id->device, id->qpn.value, state);
	return cqs_format("%s %s QP %llu", before, id->device, id->qpn.value);
}

/* A failure is rare and must stay in sight, so failures and flushes are sums, not rates. */
static void fill_values(double *values, const struct cqs_queue *queue,
			const struct cqs_counters *change, double seconds)
{
	values[CQS_COLUMN_POSTED] = (double)cqs_counts_sum(&change->posted) / seconds;
	values[CQS_COLUMN_COMPLETED] = (double)cqs_counter(change, CQS_COMPLETED) / seconds;
	values[CQS_COLUMN_FAILED] = (double)cqs_counter(&queue->counters, CQS_FAILED);
	values[CQS_COLUMN_FLUSHED] = (double)cqs_counter(&queue->counters, CQS_FLUSHED);
	values[CQS_COLUMN_PENDING] = (double)queue->in_flight.value;
	values[CQS_COLUMN_OLDEST] = (double)queue->oldest_ns.value;
	values[CQS_COLUMN_P50] = (double)change->latency.p50;
	values[CQS_COLUMN_P99] = (double)change->latency.p99;
	values[CQS_COLUMN_P999] = (double)change->latency.p999;
	values[CQS_COLUMN_MAX] = (double)change->latency.max;
	values[CQS_COLUMN_BYTES] = (double)cqs_counts_sum(&change->bytes) / seconds;
	values[CQS_COLUMN_COMMANDS] =
		(double)cqs_command_counter(change, CQS_COMMANDS_ANSWERED) / seconds;
	values[CQS_COLUMN_COMMAND_P99] = change->commands ? (double)change->commands->latency.p99 :
							    0;
	values[CQS_COLUMN_COMMAND_AGE] = (double)queue->oldest_command_ns.value;
}

static void add_rows(struct cqs_rows *rows, const struct cqs_top_sample *sample,
		     const struct cqs_queues *queues, const struct cqs_queues *changes,
		     enum cqs_grouping grouping)
{
	rows->at = cqs_must(reallocarray(rows->at, rows->nr + queues->nr + 1, sizeof(*rows->at)));
	for (size_t i = 0; i < queues->nr; i++) {
		const struct cqs_queue *queue = &queues->at[i];
		struct cqs_row *row = &rows->at[rows->nr++];

		*row = (struct cqs_row){ .queue = queue, .name = name_of(queue, grouping) };
		row->is_queue = queue->id.serial.is_known;
		fill_values(row->values, queue, &changes->at[i].counters, sample->interval.seconds);
		cqs_list_for_each(starved, &sample->recording->pending.no_receives)
			row->no_receives |= cqs_queue_belongs(&starved->queue, &queue->id);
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
		       !cqs_queue_belongs(&row->queue->id, &rows->at[row->group].queue->id))
			row->group++;
	}
}

struct cqs_rows cqs_rows_make(const struct cqs_top_sample *sample, struct cqs_order order)
{
	const struct cqs_traffic *now = &sample->recording->stat.traffic;
	const struct cqs_traffic *change = &sample->interval.traffic;
	struct cqs_rows rows = {};
	size_t nr_owners;

	if (order.grouping != CQS_QUEUES) {
		add_rows(&rows, sample, &now->owners, &change->owners, order.grouping);
		qsort_r(rows.at, rows.nr, sizeof(*rows.at), compare, &order);
	}
	nr_owners = rows.nr;
	if (order.grouping != CQS_OWNERS) {
		add_rows(&rows, sample, &now->qps, &change->qps, order.grouping);
		add_rows(&rows, sample, &now->srqs, &change->srqs, order.grouping);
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
static struct cqs_text narrow_cell(enum cqs_unit unit, u64 value)
{
	struct cqs_text cell = cqs_units_show(unit, value);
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
		return value ? narrow_cell(CQS_TIME, (u64)value) : cell;
	if (cqs_columns[column].form == CQS_AS_SIZE)
		return narrow_cell(CQS_SIZE, (u64)MIN(value, 0x1p63));
	for (; value >= 999999.5 && prefix[1]; prefix++)
		value /= 1000;
	snprintf(cell.text, sizeof(cell.text), "%.*f%.*s",
		 cqs_columns[column].form == CQS_AS_RATE && value && value < 9.95, value,
		 *prefix != ' ', prefix);
	return cell;
}
