// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>

#include "model/counters.h"
#include "model/stat.h"
#include "output/stat.h"
#include "output/table.h"
#include "util/units.h"

static void add_latency_columns(struct cqs_table *table)
{
	static const char *const headings[] = { ">P50", ">P99", ">P99.9", ">MAX" };

	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		cqs_table_column(table, headings[i]);
}

static void add_latency_cells(struct cqs_table *table, const json_t *row)
{
	static const char *const keys[] = { "p50", "p99", "p999", "max" };
	const json_t *latency = json_object_get(row, "latency_ns");

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (cqs_number(latency, "count"))
			cqs_table_cell(table, "%s", cqs_time_text(cqs_number(latency, keys[i])));
		else
			cqs_table_cell(table, "-");
	}
}

/* The rarer counters get a column only when they have something to show. */
static bool is_shown(const json_t *stat, enum cqs_counter counter)
{
	return counter == CQS_COMPLETED || counter == CQS_FAILED || counter == CQS_PENDING ||
	       cqs_number(json_object_get(stat, "totals"), cqs_counter_keys[counter]);
}

static void add_columns(struct cqs_table *table, const json_t *stat)
{
	const char *per = json_object_get(stat, "seconds") ? "/s" : "";

	cqs_table_column(table, *per ? ">POSTED/s" : ">POSTED");
	for (int i = 0; i < CQS_NR_COUNTERS; i++) {
		char *heading =
			cqs_format(">%s%s", cqs_counter_keys[i], i == CQS_PENDING ? "" : per);

		for (char *letter = heading; *letter && *letter != '/'; letter++)
			*letter = (char)toupper(*letter);
		if (is_shown(stat, i))
			cqs_table_column(table, heading);
		free(heading);
	}
	add_latency_columns(table);
}

static void add_count(struct cqs_table *table, u64 count, double seconds)
{
	double rate = seconds ? (double)count / seconds : 0;

	if (seconds)
		cqs_table_cell(table, "%.*f", count && rate < 10 ? 2 : 0, rate);
	else
		cqs_table_cell(table, "%llu", count);
}

static void add_cells(struct cqs_table *table, const json_t *stat, const json_t *row)
{
	double seconds = json_real_value(json_object_get(stat, "seconds"));

	add_count(table, cqs_counters_posted(row), seconds);
	for (int i = 0; i < CQS_NR_COUNTERS; i++) {
		if (is_shown(stat, i))
			add_count(table, cqs_number(row, cqs_counter_keys[i]),
				  i == CQS_PENDING ? 0 : seconds);
	}
	add_latency_cells(table, row);
}

void cqs_stat_print_owners(const json_t *stat)
{
	const json_t *owners = json_object_get(stat, "owners"), *owner;
	struct cqs_table table;

	cqs_table_begin(&table, (const char *[]){ "OWNER", NULL });
	add_columns(&table, stat);
	cqs_for_each(owner, owners) {
		cqs_table_cell(&table, "%s", cqs_string(owner, "owner"));
		add_cells(&table, stat, owner);
	}
	if (json_array_size(owners) != 1) {
		cqs_table_cell(&table, "total");
		add_cells(&table, stat, json_object_get(stat, "totals"));
	}
	cqs_table_end(&table);
}

static void print_counts(json_t *counts)
{
	const char *name, *gap = " ";
	json_t *count;

	json_object_foreach(counts, name, count) {
		if (json_integer_value(count)) {
			printf("%s%lld %s", gap, json_integer_value(count), name);
			gap = ", ";
		}
	}
	puts(*gap == ',' ? "" : " none");
}

static void print_opcodes(const json_t *stat)
{
	const json_t *owner;

	putchar('\n');
	cqs_for_each(owner, json_object_get(stat, "owners")) {
		printf("Posted by %s:", cqs_string(owner, "owner"));
		print_counts(json_object_get(owner, "posted"));
	}
}

static void add_queues(struct cqs_table *table, const json_t *stat, const char *list)
{
	const json_t *queue;

	cqs_for_each(queue, json_object_get(stat, list)) {
		cqs_table_cell(table, "%s", cqs_string(queue, "device"));
		if (json_object_get(queue, "qpn"))
			cqs_table_cell(table, "%llu", cqs_number(queue, "qpn"));
		else
			cqs_table_cell(table, "srq");
		cqs_table_cell(table, "%s", cqs_string(queue, "owner"));
		add_cells(table, stat, queue);
	}
}

static void print_queues(const json_t *stat)
{
	struct cqs_table table;

	if (!json_array_size(json_object_get(stat, "qps")) &&
	    !json_array_size(json_object_get(stat, "srqs")))
		return;
	putchar('\n');
	cqs_table_begin(&table, (const char *[]){ "DEVICE", ">QP", "OWNER", NULL });
	add_columns(&table, stat);
	add_queues(&table, stat, "qps");
	add_queues(&table, stat, "srqs");
	cqs_table_end(&table);
}

static bool any_counted(json_t *counts)
{
	const char *name;
	json_t *count;

	json_object_foreach(counts, name, count) {
		if (json_integer_value(count))
			return true;
	}
	return false;
}

static void print_iser(const json_t *stat)
{
	const char *name, *gap = "\n";
	json_t *side;

	json_object_foreach(json_object_get(stat, "iser"), name, side) {
		if (!any_counted(side) && !any_counted(json_object_get(side, "errors")))
			continue;
		printf("%siSER %s: %llu commands, %llu completions; error branches:", gap, name,
		       cqs_number(side, "commands"), cqs_number(side, "completions"));
		print_counts(json_object_get(side, "errors"));
		gap = "";
	}
}

static void print_loss(u64 count, const char *what)
{
	if (count)
		printf("%llu %s\n", count, what);
}

void cqs_stat_print_losses(const json_t *stat)
{
	const json_t *store = json_object_get(stat, "store");

	print_loss(cqs_number(store, "dropped"),
		   "call chains were dropped: raise the module parameter chain_capacity.");
	print_loss(cqs_number(store, "disagreements"),
		   "remembered stacks disagreed with the unwinder: please report this.");
	print_loss(cqs_number(stat, "lost"),
		   "incidents were lost: raise the module parameter incident_capacity.");
	print_loss(cqs_number(stat, "missed"), "queues could not be followed, for lack of memory.");
	print_loss(cqs_number(stat, "strays"),
		   "completions were of QPs that had been destroyed, and are not counted above.");
}

void cqs_stat_print(const json_t *stat)
{
	const json_t *store = json_object_get(stat, "store");

	if (json_array_size(json_object_get(stat, "owners"))) {
		cqs_stat_print_owners(stat);
		print_opcodes(stat);
		print_queues(stat);
	} else {
		puts("No kernel QP has been seen.");
	}
	print_iser(stat);
	printf("\nCall chains: %llu of %llu.\n", cqs_number(store, "chains"),
	       cqs_number(store, "capacity"));
	cqs_stat_print_losses(stat);
	if (!cqs_stat_is_watching(stat))
		puts("No device is being watched: 'cqscope watch' starts recording.");
}
