// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>

#include "output/devices.h"
#include "output/qps.h"
#include "output/stat.h"
#include "output/table.h"
#include "util/units.h"

static void add_latency_columns(struct cqs_table *table)
{
	static const char *const headings[] = { ">P50", ">P99", ">P99.9", ">MAX" };

	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		cqs_table_column(table, headings[i]);
}

static void add_latency_cells(struct cqs_table *table, const struct cqs_latency *latency)
{
	const u64 values[] = { latency->p50, latency->p99, latency->p999, latency->max };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		cqs_table_cell(table, "%s", latency->count ? cqs_time_text(values[i]) : "-");
}

/* The rarer counters get a column only when they have something to show. */
static bool is_shown(const struct cqs_traffic *traffic, enum cqs_counter counter)
{
	return counter == CQS_COMPLETED || counter == CQS_FAILED || counter == CQS_PENDING ||
	       cqs_counter(&traffic->totals.counters, counter);
}

static void add_columns(struct cqs_table *table, const struct cqs_traffic *traffic, double seconds)
{
	const char *per = seconds ? "/s" : "";

	cqs_table_column(table, *per ? ">POSTED/s" : ">POSTED");
	for (int i = 0; i < CQS_NR_COUNTERS; i++) {
		char *heading =
			cqs_format(">%s%s", cqs_counter_keys[i], i == CQS_PENDING ? "" : per);

		for (char *letter = heading; *letter && *letter != '/'; letter++)
			*letter = (char)toupper(*letter);
		if (is_shown(traffic, i))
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

static void add_cells(struct cqs_table *table, const struct cqs_traffic *traffic,
		      const struct cqs_counters *counters, double seconds)
{
	add_count(table, cqs_counts_sum(&counters->posted), seconds);
	for (int i = 0; i < CQS_NR_COUNTERS; i++) {
		if (is_shown(traffic, i))
			add_count(table, cqs_counter(counters, i), i == CQS_PENDING ? 0 : seconds);
	}
	add_latency_cells(table, &counters->latency);
}

void cqs_stat_print_owners(const struct cqs_traffic *traffic, double seconds)
{
	struct cqs_table table;

	cqs_table_begin(&table, (const char *[]){ "OWNER", NULL });
	add_columns(&table, traffic, seconds);
	cqs_list_for_each(owner, &traffic->owners) {
		cqs_table_cell(&table, "%s", owner->id.owner);
		add_cells(&table, traffic, &owner->counters, seconds);
	}
	if (traffic->owners.nr != 1) {
		cqs_table_cell(&table, "total");
		add_cells(&table, traffic, &traffic->totals.counters, seconds);
	}
	cqs_table_end(&table);
}

static void print_counts(const struct cqs_counts *counts)
{
	const char *gap = " ";

	cqs_list_for_each(each, counts) {
		if (each->count) {
			printf("%s%llu %s", gap, each->count, each->name);
			gap = ", ";
		}
	}
	puts(*gap == ',' ? "" : " none");
}

bool cqs_has_drained(const struct cqs_counters *counters)
{
	cqs_list_for_each(posted, &counters->posted) {
		if (posted->count && cqs_opcode_is_drain_marker(posted->name))
			return true;
	}
	return false;
}

static void print_opcodes(const struct cqs_traffic *traffic)
{
	putchar('\n');
	cqs_list_for_each(owner, &traffic->owners) {
		printf("Posted by %s:", owner->id.owner);
		print_counts(&owner->counters.posted);
	}
	if (cqs_has_drained(&traffic->totals.counters))
		cqs_paragraph(0, CQS_DRAIN_REMARK);
}

static void add_queues(struct cqs_table *table, const struct cqs_traffic *traffic,
		       const struct cqs_queues *queues)
{
	cqs_list_for_each(queue, queues) {
		cqs_table_cell(table, "%s", queue->id.device);
		cqs_table_cell(table, "%s",
			       queue->id.qpn.is_known ? cqs_count_text(queue->id.qpn.value) :
							"srq");
		cqs_table_cell(table, "%s", queue->id.owner);
		add_cells(table, traffic, &queue->counters, 0);
	}
}

static void print_queues(const struct cqs_traffic *traffic)
{
	struct cqs_table table;

	if (!traffic->qps.nr && !traffic->srqs.nr)
		return;
	putchar('\n');
	cqs_table_begin(&table, (const char *[]){ "DEVICE", ">QP", "OWNER", NULL });
	add_columns(&table, traffic, 0);
	add_queues(&table, traffic, &traffic->qps);
	add_queues(&table, traffic, &traffic->srqs);
	cqs_table_end(&table);
}

/* Returns the gap that the next line needs. */
static const char *print_side(const char *gap, const char *name, const struct cqs_iser_side *side)
{
	if (!side->commands && !side->completions && !cqs_counts_sum(&side->errors))
		return gap;
	printf("%siSER %s: %llu commands, %llu completions; error branches:", gap, name,
	       side->commands, side->completions);
	print_counts(&side->errors);
	return "";
}

static void print_iser(const struct cqs_iser *iser)
{
	print_side(print_side("\n", "initiator", &iser->initiator), "target", &iser->target);
}

static void print_loss(u64 count, const char *what)
{
	if (count)
		printf("%llu %s\n", count, what);
}

void cqs_stat_print_losses(const struct cqs_status *status)
{
	print_loss(status->store.dropped,
		   "call chains were dropped: raise the module parameter chain_capacity.");
	print_loss(status->store.disagreements.value,
		   "remembered stacks disagreed with the unwinder: please report this.");
	print_loss(status->lost,
		   "incidents were lost: raise the module parameter incident_capacity.");
	print_loss(status->missed, "queues could not be followed, for lack of memory.");
	print_loss(status->strays,
		   "completions were of QPs that had been destroyed, and are not counted above.");
}

void cqs_stat_print_unseen(const struct cqs_status *status)
{
	struct cqs_pool *pool = cqs_pool_new();

	cqs_paragraph(0, cqs_user_qps_remark(pool, &status->user_qps_seen) ?: "");
	cqs_pool_free(pool);
}

void cqs_stat_print(const struct cqs_stat *stat)
{
	const struct cqs_status *status = &stat->status;

	if (stat->traffic.owners.nr) {
		cqs_stat_print_owners(&stat->traffic, 0);
		print_opcodes(&stat->traffic);
		print_queues(&stat->traffic);
	} else {
		puts("No kernel QP has been seen.");
	}
	print_iser(status->iser);
	printf("\nCall chains: %llu of %llu.\n", status->store.chains, status->store.capacity);
	cqs_stat_print_losses(status);
	cqs_stat_print_unseen(status);
	if (!cqs_is_watching(status))
		puts(CQS_NOT_WATCHING);
}
