// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>

#include "output/devices.h"
#include "output/keys.h"
#include "output/processes.h"
#include "output/qps.h"
#include "output/stat.h"
#include "output/table.h"
#include "util/units.h"

static void add_latency_headings(struct cqs_pool *pool, struct cqs_texts *headings)
{
	static const char *const names[] = { ">P50", ">P99", ">P99.9", ">MAX" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		*cqs_list_add(pool, headings) = names[i];
}

static void add_latency_cells(struct cqs_pool *pool, struct cqs_texts *cells,
			      const struct cqs_latency *latency)
{
	const u64 values[] = { latency->p50, latency->p99, latency->p999, latency->max };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		cqs_texts_add(pool, cells, "%s", latency->count ? cqs_time_text(values[i]) : "-");
}

/* For a count, or for a rate if @seconds is not 0. */
static void add_heading(struct cqs_pool *pool, struct cqs_texts *headings, const char *key,
			double seconds)
{
	char *name = cqs_format("%s", key);

	for (char *letter = name; *letter; letter++)
		*letter = (char)toupper(*letter);
	cqs_texts_add(pool, headings, ">%s%s", name, seconds ? "/s" : "");
	free(name);
}

static void add_count(struct cqs_pool *pool, struct cqs_texts *cells, u64 count, double seconds)
{
	double rate = seconds ? (double)count / seconds : 0;

	if (seconds)
		cqs_texts_add(pool, cells, "%.*f", count && rate < 10 ? 2 : 0, rate);
	else
		cqs_texts_add(pool, cells, "%llu", count);
}

/* The rarer counters get a column only when they have something to show. */
static bool is_shown(const struct cqs_traffic *traffic, enum cqs_counter counter)
{
	return counter == CQS_COMPLETED || counter == CQS_FAILED || counter == CQS_PENDING ||
	       cqs_counter(&traffic->totals.counters, counter);
}

/* @first ends with NULL. */
static struct cqs_grid begin_grid(struct cqs_pool *pool, const char *const *first,
				  const struct cqs_traffic *traffic, double seconds)
{
	struct cqs_texts headings = {};

	while (*first)
		*cqs_list_add(pool, &headings) = *first++;
	add_heading(pool, &headings, "posted", seconds);
	for (int i = 0; i < CQS_NR_COUNTERS; i++) {
		if (is_shown(traffic, i))
			add_heading(pool, &headings, cqs_counter_keys[i],
				    i == CQS_PENDING ? 0 : seconds);
	}
	add_latency_headings(pool, &headings);
	if (traffic->totals.counters.bytes.at)
		add_heading(pool, &headings, "bytes", seconds);
	cqs_list_add(pool, &headings);
	return (struct cqs_grid){ headings.at };
}

static void add_cells(struct cqs_pool *pool, struct cqs_texts *cells,
		      const struct cqs_traffic *traffic, const struct cqs_counters *counters,
		      double seconds)
{
	u64 bytes = cqs_counts_sum(&counters->bytes);

	add_count(pool, cells, cqs_counts_sum(&counters->posted), seconds);
	for (int i = 0; i < CQS_NR_COUNTERS; i++) {
		if (is_shown(traffic, i))
			add_count(pool, cells, cqs_counter(counters, i),
				  i == CQS_PENDING ? 0 : seconds);
	}
	add_latency_cells(pool, cells, &counters->latency);
	if (traffic->totals.counters.bytes.at)
		cqs_texts_add(pool, cells, "%s",
			      cqs_size_text(seconds ? (u64)((double)bytes / seconds) : bytes));
}

static bool is_shown_of_commands(const struct cqs_traffic *traffic,
				 enum cqs_command_counter counter)
{
	return counter == CQS_COMMANDS_STARTED || counter == CQS_COMMANDS_ANSWERED ||
	       counter == CQS_COMMANDS_PENDING ||
	       cqs_command_counter(&traffic->totals.counters, counter);
}

static bool has_had_commands(const struct cqs_counters *counters)
{
	u64 any = 0;

	for (int i = 0; i < CQS_NR_COMMAND_COUNTERS; i++)
		any |= cqs_command_counter(counters, i);
	return any;
}

struct cqs_grid cqs_stat_commands_grid(struct cqs_pool *pool, const struct cqs_traffic *traffic,
				       double seconds)
{
	struct cqs_texts headings = {}, cells = {};

	*cqs_list_add(pool, &headings) = "COMMANDS OF";
	for (int i = 0; i < CQS_NR_COMMAND_COUNTERS; i++) {
		if (is_shown_of_commands(traffic, i))
			add_heading(pool, &headings, cqs_command_counter_keys[i],
				    i == CQS_COMMANDS_PENDING ? 0 : seconds);
	}
	add_latency_headings(pool, &headings);
	cqs_list_add(pool, &headings);
	cqs_list_for_each(owner, &traffic->owners) {
		if (!has_had_commands(&owner->counters))
			continue;
		*cqs_list_add(pool, &cells) = owner->id.owner;
		for (int i = 0; i < CQS_NR_COMMAND_COUNTERS; i++) {
			if (is_shown_of_commands(traffic, i))
				add_count(pool, &cells, cqs_command_counter(&owner->counters, i),
					  i == CQS_COMMANDS_PENDING ? 0 : seconds);
		}
		add_latency_cells(pool, &cells, &owner->counters.commands->latency);
	}
	return (struct cqs_grid){ headings.at, cells };
}

static void print_further_grid(struct cqs_grid grid)
{
	if (!grid.cells.nr)
		return;
	putchar('\n');
	cqs_grid_print(&grid);
}

void cqs_stat_print_owners(const struct cqs_traffic *traffic, double seconds)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_grid grid =
		begin_grid(pool, (const char *[]){ "OWNER", NULL }, traffic, seconds);

	cqs_list_for_each(owner, &traffic->owners) {
		*cqs_list_add(pool, &grid.cells) = owner->id.owner;
		add_cells(pool, &grid.cells, traffic, &owner->counters, seconds);
	}
	if (traffic->owners.nr != 1) {
		*cqs_list_add(pool, &grid.cells) = "total";
		add_cells(pool, &grid.cells, traffic, &traffic->totals.counters, seconds);
	}
	cqs_grid_print(&grid);
	print_further_grid(cqs_stat_commands_grid(pool, traffic, seconds));
	cqs_pool_free(pool);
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
		if (cqs_counts_sum(&owner->counters.bytes)) {
			fputs("  bytes:", stdout);
			print_counts(&owner->counters.bytes);
		}
	}
	if (cqs_has_drained(&traffic->totals.counters))
		cqs_paragraph(0, CQS_DRAIN_REMARK);
}

static void add_queues(struct cqs_pool *pool, struct cqs_texts *cells,
		       const struct cqs_traffic *traffic, const struct cqs_queues *queues)
{
	cqs_list_for_each(queue, queues) {
		*cqs_list_add(pool, cells) = queue->id.device;
		cqs_texts_add(pool, cells, "%s",
			      queue->id.qpn.is_known ? cqs_count_text(queue->id.qpn.value) : "srq");
		*cqs_list_add(pool, cells) = cqs_owner_text(pool, &queue->id);
		add_cells(pool, cells, traffic, &queue->counters, 0);
	}
}

static void print_queues(const struct cqs_traffic *traffic)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_grid grid =
		begin_grid(pool, (const char *[]){ "DEVICE", ">QP", "OWNER", NULL }, traffic, 0);

	add_queues(pool, &grid.cells, traffic, &traffic->qps);
	add_queues(pool, &grid.cells, traffic, &traffic->srqs);
	print_further_grid(grid);
	cqs_pool_free(pool);
}

static void print_regions(const struct cqs_region_totals *totals)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_texts remarks = cqs_regions_remarks(pool, totals);

	print_further_grid(cqs_regions_grid(pool, totals));
	cqs_list_for_each(remark, &remarks)
		cqs_paragraph(0, *remark);
	cqs_pool_free(pool);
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
	if (status->store.dropped)
		printf("%llu call chains were dropped: %s.\n", status->store.dropped,
		       cqs_room_advice(status, "chain_capacity").text);
	print_loss(status->store.disagreements.value,
		   "remembered stacks disagreed with the unwinder: please report this.");
	if (status->lost)
		printf("%llu incidents were lost: %s.\n", status->lost,
		       cqs_room_advice(status, "incident_capacity").text);
	print_loss(status->missed, "queues could not be followed, for lack of memory.");
	print_loss(status->strays,
		   "completions were of QPs that had been destroyed, and are not counted above.");
}

void cqs_stat_print_unseen(const struct cqs_status *status)
{
	struct cqs_pool *pool = cqs_pool_new();

	cqs_paragraph(0, cqs_user_qps_remark(pool, &status->user_qps_seen) ?: "");
	cqs_processes_print_remarks(&status->processes);
	cqs_pool_free(pool);
}

static void print_processes(const struct cqs_status *status)
{
	struct cqs_pool *pool = cqs_pool_new();

	print_further_grid(cqs_processes_grid(pool, &status->processes, status->processes.nr));
	if (status->processes.nr && !cqs_is_watching(status))
		puts("These are the programs under 'run'. The kernel's own QPs are not included.");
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
		puts(status->processes.nr ? "No QP has been seen." : "No kernel QP has been seen.");
	}
	if (stat->regions)
		print_regions(stat->regions);
	print_processes(status);
	print_iser(status->iser);
	printf("\nCall chains: %llu of %llu.\n", status->store.chains, status->store.capacity);
	cqs_stat_print_losses(status);
	cqs_stat_print_unseen(status);
	if (!cqs_is_recording(status))
		puts(CQS_NOT_WATCHING);
}
