// SPDX-License-Identifier: GPL-2.0
#include "output/keys.h"
#include "output/qps.h"
#include "output/stat.h"
#include "report/html.h"

/* The totals say which counters the recording has. */
static void begin_table(FILE *page, const struct cqs_traffic *traffic, const char *const *first)
{
	cqs_html_table(page, first);
	cqs_html(page, "<th class=n>posted");
	for (int i = 0; i < CQS_NR_COUNTERS; i++) {
		if (traffic->totals.counters.outcomes.of[i].is_known)
			cqs_html(page, "<th class=n>%s", cqs_counter_keys[i]);
	}
	cqs_html(page, "<th>posted, by opcode");
	if (traffic->totals.counters.bytes.at)
		cqs_html(page, "<th>bytes, by opcode");
}

static void write_counts(FILE *page, const struct cqs_counts *counts)
{
	const char *gap = "";

	cqs_html(page, "<td class=wrap>");
	cqs_list_for_each(each, counts) {
		if (each->count) {
			cqs_html(page, "%s%llu&nbsp;%s", gap, each->count, each->name);
			gap = ", ";
		}
	}
}

static void write_cells(FILE *page, const struct cqs_traffic *traffic,
			const struct cqs_counters *counters)
{
	cqs_html(page, "<td class=n>%llu", cqs_counts_sum(&counters->posted));
	for (int i = 0; i < CQS_NR_COUNTERS; i++) {
		const char *style = i == CQS_FAILED || i == CQS_REJECTED ? "bad" : "";
		u64 count = cqs_counter(counters, i);

		if (traffic->totals.counters.outcomes.of[i].is_known)
			cqs_html(page, "<td class=\"n %s\">%llu", count ? style : "zero", count);
	}
	write_counts(page, &counters->posted);
	if (traffic->totals.counters.bytes.at)
		write_counts(page, &counters->bytes);
}

static void write_owners(FILE *page, const struct cqs_traffic *traffic)
{
	begin_table(page, traffic, (const char *[]){ "Owner", NULL });
	cqs_list_for_each(owner, &traffic->owners) {
		cqs_html(page, "\n<tr><td>%s", owner->id.owner);
		write_cells(page, traffic, &owner->counters);
	}
	cqs_html(page, "\n<tr class=total><td>total");
	write_cells(page, traffic, &traffic->totals.counters);
	cqs_html_table_end(page);
}

static void write_queues(FILE *page, const struct cqs_traffic *traffic, const char *title,
			 const struct cqs_queues *queues)
{
	if (!queues->nr)
		return;
	cqs_html(page, "<details><summary>%s (%llu)</summary>", title, (u64)queues->nr);
	begin_table(page, traffic, (const char *[]){ "Device", ">QP", "Owner", NULL });
	cqs_list_for_each(queue, queues) {
		cqs_html_queue(page, &queue->id);
		write_cells(page, traffic, &queue->counters);
	}
	cqs_html_table_end(page);
	cqs_html(page, "</details>\n");
}

static void write_side(FILE *page, const char *name, const struct cqs_iser_side *side)
{
	cqs_html(page, "\n<tr><td>%s<td class=n>%llu<td class=n>%llu", name, side->commands,
		 side->completions);
	write_counts(page, &side->errors);
}

static void write_iser(FILE *page, const struct cqs_iser *iser)
{
	cqs_html(page, "<details><summary>cqscope's own iSER handlers</summary>");
	cqs_html_table(page, (const char *[]){ "Side", ">commands", ">completions",
					       "error branches", NULL });
	write_side(page, "initiator", &iser->initiator);
	write_side(page, "target", &iser->target);
	cqs_html_table_end(page);
	cqs_html(page, "</details>\n");
}

static void write_identities(FILE *page, struct cqs_pool *pool, const struct cqs_stat *stat)
{
	struct cqs_grid qps = cqs_qps_grid(pool, stat), cqs = cqs_cqs_grid(pool, &stat->cqs);

	if (stat->cqs.at && qps.cells.nr) {
		cqs_html(page,
			 "<details id=qps><summary>Each QP's state and addresses (%llu)</summary>",
			 (u64)(stat->traffic.qps.nr + stat->user_qps.nr));
		cqs_html_grid(page, &qps);
		cqs_html(page, "</details>\n");
	}
	if (cqs.cells.nr) {
		cqs_html(page, "<details id=cqs><summary>Completion queues (%llu)</summary>",
			 (u64)stat->cqs.nr);
		cqs_html_grid(page, &cqs);
		cqs_html(page, "<p class=note>%s</p></details>\n", CQS_CQS_LEGEND);
	}
}

static void write_regions(FILE *page, struct cqs_pool *pool, const struct cqs_region_totals *totals)
{
	struct cqs_texts remarks = cqs_regions_remarks(pool, totals);
	struct cqs_grid grid = cqs_regions_grid(pool, totals);

	if (grid.cells.nr)
		cqs_html_grid(page, &grid);
	cqs_list_for_each(remark, &remarks)
		cqs_html(page, "<p class=note>%s</p>\n", *remark);
}

void cqs_report_counters(FILE *page, const struct cqs_recording *recording)
{
	const struct cqs_traffic *traffic = &recording->stat.traffic;
	const struct cqs_status *status = &recording->stat.status;
	struct cqs_grid commands = cqs_stat_commands_grid(recording->pool, traffic, 0);
	const char *of_users = cqs_user_qps_remark(recording->pool, &status->user_qps_seen);

	write_owners(page, traffic);
	if (commands.cells.nr)
		cqs_html_grid(page, &commands);
	if (recording->stat.regions)
		write_regions(page, recording->pool, recording->stat.regions);
	if (cqs_has_drained(&traffic->totals.counters))
		cqs_html(page, "<p class=note>%s</p>\n", CQS_DRAIN_REMARK);
	if (of_users)
		cqs_html(page, "<p class=note>%s</p>\n", of_users);
	write_queues(page, traffic, "By QP", &traffic->qps);
	write_queues(page, traffic, "By SRQ", &traffic->srqs);
	write_identities(page, recording->pool, &recording->stat);
	write_iser(page, status->iser);
	cqs_html_loss(page, status->missed, "queues could not be followed, for lack of memory.");
	cqs_html_loss(
		page, status->strays,
		"completions were of QPs that had been destroyed, and are not counted above.");
}
