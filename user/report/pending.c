// SPDX-License-Identifier: GPL-2.0
#include "model/context.h"
#include "output/commands.h"
#include "output/pending.h"
#include "output/ports.h"
#include "output/qps.h"
#include "report/html.h"
#include "util/units.h"

static u64 count_requests(const struct cqs_pending *pending, bool idle)
{
	u64 count = 0;

	cqs_list_for_each(each, &pending->pending)
		count += each->group.idle == idle ? each->group.count : 0;
	return count;
}

static void write_groups(FILE *page, const struct cqs_pending *pending, bool idle)
{
	cqs_html_table(page, (const char *[]){ "Device", ">QP", "Owner", "Opcode", "Signalled",
					       ">Count", ">Age", "Posted by", NULL });
	cqs_list_for_each(each, &pending->pending) {
		if (each->group.idle != idle)
			continue;
		cqs_html_queue(page, &each->queue);
		cqs_html(page, "<td>%s<td>%s<td class=n>%llu<td class=n>%s<td>", each->group.opcode,
			 each->group.signalled ? "yes" : "no", each->group.count,
			 cqs_time_text(each->group.age_ns));
		cqs_html_poster(page, &each->group.poster);
	}
	cqs_html_table_end(page);
}

static void write_counters(FILE *page, struct cqs_recording recording)
{
	cqs_pending_add_context(&recording);
	if (!recording.pending.port_counters.nr)
		return;
	cqs_html(page, "<p>%s</p><ul>", CQS_MOVED_MEANWHILE);
	cqs_list_for_each(moved, &recording.pending.port_counters)
		cqs_html(page, "<li>%s", cqs_moved_counter_text(recording.pool, moved));
	cqs_html(page, "</ul>\n");
}

static void write_commands(FILE *page, struct cqs_pool *pool, const struct cqs_pending *pending)
{
	struct cqs_texts remarks = cqs_commands_remarks(pool, pending);
	struct cqs_grid grid = cqs_commands_grid(pool, pending);

	if (grid.cells.nr) {
		cqs_html(page, "<p>Commands without an answer:</p>\n");
		cqs_html_grid(page, &grid);
	}
	cqs_list_for_each(remark, &remarks)
		cqs_html(page, "<p class=note>%s</p>\n", *remark);
}

void cqs_report_pending(FILE *page, const struct cqs_recording *recording)
{
	const struct cqs_pending *pending = &recording->pending;
	struct cqs_texts warnings = cqs_pending_warnings(recording->pool, pending);
	struct cqs_texts doubts = cqs_pending_doubts(recording->pool, recording);
	struct cqs_cqs cqs = cqs_pending_cqs(recording->pool, pending);
	struct cqs_grid grid = cqs_cqs_grid(recording->pool, &cqs);
	u64 idle = count_requests(pending, true);

	write_commands(page, recording->pool, pending);
	if (count_requests(pending, false))
		write_groups(page, pending, false);
	else
		cqs_html(page, "<p>%s</p>\n", cqs_pending_none_text(pending));
	if (cqs.nr)
		cqs_html_grid(page, &grid);
	cqs_list_for_each(warning, &warnings)
		cqs_html(page, "<p class=loss>%s</p>\n", *warning);
	write_counters(page, *recording);
	cqs_list_for_each(doubt, &doubts)
		cqs_html(page, "<p class=note>%s</p>\n", *doubt);
	if (!idle)
		return;
	cqs_html(
		page,
		"<details><summary>Idle: posted receives, and requests for which no completion is due (%llu)</summary>",
		idle);
	write_groups(page, pending, true);
	cqs_html(page, "</details>\n");
}
