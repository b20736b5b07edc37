// SPDX-License-Identifier: GPL-2.0
#include "cqscope.h"
#include "report/context.h"
#include "report/html.h"
#include "report/report.h"

static const u8 style[] = {
#include "report/page.css.inc"
};

static const u8 timeline_style[] = {
#include "report/timeline.css.inc"
};

static const u8 script[] = {
#include "report/common.js.inc"
#include "report/flame.js.inc"
#include "report/lists.js.inc"
#include "report/timeline.js.inc"
};

/* Every machine has a lane and its incidents, but only so many have the sections of their own. */
#define MAX_DETAILED 16
#define MAX_UNFOLDED 3

static const struct section {
	const char *id, *title;
	cqs_overview_fn *write_all;
	cqs_section_fn *write_one;
} sections[] = {
	{ "findings", "Findings", cqs_report_findings },
	{ "timeline", "Timeline", cqs_report_timeline },
	{ "incidents", "Incidents", cqs_report_incidents },
	{ "latency", "Latency", .write_one = cqs_report_latency },
	{ "counters", "Counters", .write_one = cqs_report_counters },
	{ "pending", "Pending", .write_one = cqs_report_pending },
	{ "chains", "Call chains", .write_one = cqs_report_flames },
};

void cqs_html_begin(FILE *page, const char *title)
{
	cqs_html(page,
		 "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
		 "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
		 "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
		 "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
		 "<meta name=generator content=\"cqscope " CQS_VERSION "\">\n"
		 "<title>%s</title>\n<style>\n",
		 title);
	fwrite(style, sizeof(style), 1, page);
	cqs_html(page, "</style>\n");
}

static const char *devices_text(struct cqs_pool *pool, const struct cqs_recording *recording)
{
	struct cqs_texts devices = {};

	cqs_list_for_each(device, &recording->devices)
		cqs_texts_add(pool, &devices, "%s%s", device->name,
			      device->watched			  ? "" :
			      recording->stat.status.processes.nr ? " (programs only)" :
								    " (not watched)");
	return cqs_texts_join(pool, &devices, ", ") ?: "no device";
}

static void write_machines(const struct cqs_report *report)
{
	FILE *page = report->page;

	cqs_html(page, "<details><summary>%s</summary>",
		 cqs_counted(report->pool, report->machines.nr, "machine"));
	cqs_html_table(page, (const char *[]){ "Host", "Saved", "Linux", "Devices", ">QPs",
					       ">Incidents", NULL });
	cqs_list_for_each(machine, &report->machines) {
		const struct cqs_recording *recording = (*machine)->recording;

		cqs_html(page, "\n<tr><td>%s<td>%s<td>%s<td>%s<td class=n>%llu<td class=n>%llu",
			 (*machine)->name, recording->time, recording->kernel.release,
			 devices_text(report->pool, recording), (u64)recording->stat.traffic.qps.nr,
			 (u64)recording->incidents.incidents.nr);
	}
	cqs_html_table_end(page);
	cqs_html(page, "</details>");
}

static void write_header(const struct cqs_report *report)
{
	const struct cqs_recording *first = report->machines.at[0]->recording;
	FILE *page = report->page;

	cqs_html_begin(page, cqs_pool_format(report->pool, "cqscope report, %s", first->time));
	cqs_html(page, "<style>\n");
	fwrite(timeline_style, sizeof(timeline_style), 1, page);
	cqs_html(page, "</style>\n<header><h1>cqscope report</h1>\n");
	if (cqs_fleet_is_several(report->fleet))
		write_machines(report);
	else
		cqs_html(page, "<p>%s%s%s &middot; Linux %s on %s &middot; %s</p>",
			 first->host ?: "", first->host ? ", " : "", first->time,
			 first->kernel.release, first->kernel.machine,
			 devices_text(report->pool, first));
	cqs_html(page, "</header>\n<nav>");
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		cqs_html(page, "<a href=\"#%s\">%s</a>", sections[i].id, sections[i].title);
	cqs_html(page, "</nav>\n");
}

static void write_each_machine(const struct cqs_report *report, cqs_section_fn *write)
{
	u64 nr = report->machines.nr;
	FILE *page = report->page;

	for (size_t i = 0; i < MIN(nr, MAX_DETAILED); i++) {
		cqs_html(page, "<details class=machine %s><summary><b>%s</b></summary>\n",
			 nr <= MAX_UNFOLDED ? "open" : "", report->machines.at[i]->name);
		write(page, report->machines.at[i]->recording);
		cqs_html(page, "</details>\n");
	}
	if (nr > MAX_DETAILED)
		cqs_html(
			page,
			"<p class=note>%llu more are left out here: make a report of the captures that you need.</p>\n",
			nr - MAX_DETAILED);
}

static void write_section(const struct cqs_report *report, const struct section *section)
{
	cqs_html(report->page, "<section id=%s><h2>%s</h2>\n", section->id, section->title);
	if (section->write_all)
		section->write_all(report);
	else if (cqs_fleet_is_several(report->fleet))
		write_each_machine(report, section->write_one);
	else
		section->write_one(report->page, report->machines.at[0]->recording);
	cqs_html(report->page, "</section>\n");
}

char *cqs_report_render(const struct cqs_fleet *fleet, const struct cqs_verdict *verdict,
			size_t *len)
{
	char *text;
	FILE *page = cqs_must(open_memstream(&text, len));
	struct cqs_report report = { page, cqs_pool_new(), fleet, verdict };

	cqs_merge_label(fleet);
	cqs_report_index(&report);
	write_header(&report);
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		write_section(&report, &sections[i]);
	/* The block keeps the scripts' names out of the global scope. */
	cqs_html(page, "<script>\n\"use strict\";\n{\n");
	fwrite(script, sizeof(script), 1, page);
	cqs_html(page, "}\n</script>\n</html>\n");
	cqs_pool_free(report.pool);
	return cqs_must(ferror(page) || fclose(page) ? NULL : text);
}
