// SPDX-License-Identifier: GPL-2.0
#include "output/keys.h"
#include "output/processes.h"
#include "output/qps.h"
#include "output/stat.h"
#include "report/html.h"
#include "util/units.h"

/* The totals say which counters the recording has. */
static void begin_table(FILE *page, const struct cqs_traffic *traffic, const char *const *first)
{
	cqs_html_table(page, first);
	cqs_html(page, "<th class=n>posted");
	for (int i = 0; i < CQS_NR_COUNTERS; i++) {
		if (traffic->totals.counters.outcomes.of[i].is_known)
			cqs_html(page, "<th class=n>%s", cqs_counter_keys[i]);
	}
	cqs_html(page, "<th class=n>p50<th class=n>p99<th class=n>max<th>posted, by opcode");
}

static void write_counts(FILE *page, const struct cqs_counts *counts,
			 const struct cqs_counts *bytes)
{
	const char *gap = "";

	cqs_html(page, "<td class=wrap>");
	cqs_list_for_each(each, counts) {
		u64 moved = cqs_counts_get(bytes, each->name);

		if (!each->count)
			continue;
		cqs_html(page, "%s%llu&nbsp;%s", gap, each->count, each->name);
		if (moved)
			cqs_html(page, "&nbsp;(%s)", cqs_size_text(moved));
		gap = ", ";
	}
}

static void write_latency(FILE *page, const struct cqs_latency *latency)
{
	const u64 values[] = { latency->p50, latency->p99, latency->max };

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		cqs_html(page, "<td class=n>%s", latency->count ? cqs_time_text(values[i]) : "-");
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
	write_latency(page, &counters->latency);
	write_counts(page, &counters->posted, &counters->bytes);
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

/* The incidents of the QPs that failed, and have been destroyed. */
static struct cqs_incident_list failed_and_gone(struct cqs_pool *pool,
						const struct cqs_recording *recording)
{
	struct cqs_incident_list gone = {};

	cqs_list_for_each(qp, &recording->stat.traffic.qps)
		*cqs_queue_slot(pool, &qp->id) = qp;
	cqs_list_for_each(incident, &recording->incidents.incidents) {
		if (!cqs_incident_is(incident, "teardown") &&
		    !*cqs_queue_slot(pool, &incident->queue))
			*cqs_list_add(pool, &gone) = *incident;
	}
	return gone;
}

static void write_qps(FILE *page, const struct cqs_recording *recording)
{
	const struct cqs_traffic *traffic = &recording->stat.traffic;
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_incident_list gone = failed_and_gone(pool, recording);

	if (!traffic->qps.nr && !gone.nr)
		goto out;
	cqs_html(page, "<details class=by-qp><summary>By QP (%llu", (u64)traffic->qps.nr);
	if (gone.nr)
		cqs_html(page, ", and %llu that failed and went", (u64)gone.nr);
	cqs_html(page, ")</summary>");
	begin_table(page, traffic, (const char *[]){ "Device", ">QP", "Owner", "State", NULL });
	cqs_list_for_each(qp, &traffic->qps) {
		cqs_html_queue(page, &qp->id);
		cqs_html(page, "<td>%s", qp->info.state ?: "-");
		write_cells(page, traffic, &qp->counters);
	}
	cqs_list_for_each(incident, &gone) {
		cqs_html_queue(page, &incident->queue);
		cqs_html(page, "<td><a href=\"#%s\">gone</a>",
			 cqs_html_anchor(pool, incident->host, incident->id));
		if (incident->last_counts)
			write_cells(page, traffic, incident->last_counts);
		else
			cqs_html(page, "<td class=note colspan=9>Its counts were not kept.");
	}
	cqs_html_table_end(page);
	cqs_html(page, "</details>\n");
out:
	cqs_pool_free(pool);
}

static void write_srqs(FILE *page, const struct cqs_traffic *traffic)
{
	if (!traffic->srqs.nr)
		return;
	cqs_html(page, "<details><summary>By SRQ (%llu)</summary>", (u64)traffic->srqs.nr);
	begin_table(page, traffic, (const char *[]){ "Device", ">QP", "Owner", NULL });
	cqs_list_for_each(srq, &traffic->srqs) {
		cqs_html_queue(page, &srq->id);
		write_cells(page, traffic, &srq->counters);
	}
	cqs_html_table_end(page);
	cqs_html(page, "</details>\n");
}

static void write_side(FILE *page, const char *name, const struct cqs_iser_side *side)
{
	cqs_html(page, "\n<tr><td>%s<td class=n>%llu<td class=n>%llu", name, side->commands,
		 side->completions);
	write_counts(page, &side->errors, &(struct cqs_counts){});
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
		cqs_html(page, "<details><summary>Each QP's state and addresses (%llu)</summary>",
			 (u64)stat->traffic.qps.nr + stat->user_qps.nr);
		cqs_html_grid(page, &qps);
		cqs_html(page, "</details>\n");
	}
	if (cqs.cells.nr) {
		cqs_html(page, "<details><summary>Completion queues (%llu)</summary>",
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

static void write_processes(FILE *page, struct cqs_pool *pool,
			    const struct cqs_processes *processes)
{
	struct cqs_grid grid = cqs_processes_grid(pool, processes, processes->nr);
	struct cqs_texts remarks = cqs_processes_remarks(pool, processes);

	if (!processes->nr)
		return;
	cqs_html(page, "<details><summary>Processes under run (%llu)</summary>",
		 (u64)processes->nr);
	cqs_html_grid(page, &grid);
	cqs_html(page, "</details>\n");
	cqs_html_notes(page, &remarks);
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
	write_processes(page, recording->pool, &status->processes);
	write_qps(page, recording);
	write_srqs(page, traffic);
	write_identities(page, recording->pool, &recording->stat);
	write_iser(page, status->iser);
	cqs_html_loss(page, status->missed, "queues could not be followed, for lack of memory.");
	cqs_html_loss(
		page, status->strays,
		"completions were of QPs that had been destroyed, and are not counted above.");
}
