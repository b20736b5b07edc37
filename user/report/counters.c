// SPDX-License-Identifier: GPL-2.0
#include "model/counters.h"
#include "report/html.h"

static void begin_table(FILE *page, const char *const *first)
{
	cqs_html_table(page, first);
	cqs_html(page, "<th class=n>posted");
	for (int i = 0; i < CQS_NR_COUNTERS; i++)
		cqs_html(page, "<th class=n>%s", cqs_counter_keys[i]);
	cqs_html(page, "<th>posted, by opcode");
}

static void write_counts(FILE *page, json_t *counts)
{
	const char *name, *gap = "";
	json_t *count;

	cqs_html(page, "<td class=wrap>");
	json_object_foreach(counts, name, count) {
		if (json_integer_value(count)) {
			cqs_html(page, "%s%lld&nbsp;%s", gap, json_integer_value(count), name);
			gap = ", ";
		}
	}
}

static void write_cells(FILE *page, const json_t *row)
{
	cqs_html(page, "<td class=n>%llu", cqs_counters_posted(row));
	for (int i = 0; i < CQS_NR_COUNTERS; i++) {
		u64 count = cqs_number(row, cqs_counter_keys[i]);
		bool is_bad = i == CQS_FAILED || i == CQS_REJECTED;

		cqs_html(page, "<td class=\"n %s\">%llu",
			 !count ? "zero" :
			 is_bad ? "bad" :
				  "",
			 count);
	}
	write_counts(page, json_object_get(row, "posted"));
}

static void write_owners(FILE *page, const json_t *stat)
{
	const json_t *owner;

	begin_table(page, (const char *[]){ "Owner", NULL });
	cqs_for_each(owner, json_object_get(stat, "owners")) {
		cqs_html(page, "\n<tr><td>%s", cqs_string(owner, "owner"));
		write_cells(page, owner);
	}
	cqs_html(page, "\n<tr class=total><td>total");
	write_cells(page, json_object_get(stat, "totals"));
	cqs_html_table_end(page);
}

static void write_queues(FILE *page, const char *title, const json_t *queues)
{
	const json_t *queue;

	if (!json_array_size(queues))
		return;
	cqs_html(page, "<details><summary>%s (%llu)</summary>", title,
		 (u64)json_array_size(queues));
	begin_table(page, (const char *[]){ "Device", ">QP", "Owner", NULL });
	cqs_for_each(queue, queues) {
		cqs_html_queue(page, queue);
		write_cells(page, queue);
	}
	cqs_html_table_end(page);
	cqs_html(page, "</details>\n");
}

static void write_iser(FILE *page, json_t *sides)
{
	const char *name;
	json_t *side;

	cqs_html(page, "<details><summary>cqscope's own iSER handlers</summary>");
	cqs_html_table(page, (const char *[]){ "Side", ">commands", ">completions",
					       "error branches", NULL });
	json_object_foreach(sides, name, side) {
		cqs_html(page, "\n<tr><td>%s<td class=n>%llu<td class=n>%llu", name,
			 cqs_number(side, "commands"), cqs_number(side, "completions"));
		write_counts(page, json_object_get(side, "errors"));
	}
	cqs_html_table_end(page);
	cqs_html(page, "</details>\n");
}

void cqs_report_counters(FILE *page, const json_t *stat)
{
	write_owners(page, stat);
	write_queues(page, "By QP", json_object_get(stat, "qps"));
	write_queues(page, "By SRQ", json_object_get(stat, "srqs"));
	write_iser(page, json_object_get(stat, "iser"));
	cqs_html_loss(page, cqs_number(stat, "missed"),
		      "queues could not be followed, for lack of memory.");
	cqs_html_loss(
		page, cqs_number(stat, "strays"),
		"completions were of QPs that had been destroyed, and are not counted above.");
}
