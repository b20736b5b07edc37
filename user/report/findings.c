// SPDX-License-Identifier: GPL-2.0
#include "output/findings.h"
#include "report/context.h"
#include "report/html.h"
#include "util/units.h"

/* Further findings are folded, so that the timeline stays near. */
#define MAX_OPEN 3

static void write_items(FILE *page, const struct cqs_texts *texts)
{
	cqs_html(page, "<ul>");
	cqs_list_for_each(text, texts)
		cqs_html(page, "<li>%s", *text);
	cqs_html(page, "</ul>\n");
}

static void write_when(const struct cqs_report *report, const struct cqs_finding *finding)
{
	const struct cqs_machine *machine = cqs_report_machine(report, finding->host);
	const struct cqs_finding_details *details = &finding->details;
	FILE *page = report->page;

	cqs_html(page, "<p class=note>%s &middot; ", finding->code);
	if (machine && finding->time_ns)
		cqs_html(page, "<a href=\"#timeline\" data-time=%llu>%s</a>",
			 cqs_aligned_ns(machine, finding->time_ns) / 1000,
			 cqs_date_text(finding->time_ns));
	if (machine && cqs_fleet_is_several(report->fleet))
		cqs_html(page, " by the clock of %s", machine->name);
	if (finding->count > 1)
		cqs_html(page, " &middot; %llu times", finding->count);
	if (details->ongoing)
		cqs_html(page, " &middot; still so");
	if (details->hosts.nr > 1)
		cqs_html(page, " &middot; seen on %s",
			 cqs_texts_sample(report->pool, &details->hosts));
	if (details->incident.is_known) {
		cqs_html(page, " &middot; ");
		cqs_report_link(report, finding->host, details->incident.value);
	}
	cqs_html(page, "</p>\n");
}

static void write_finding(const struct cqs_report *report, const struct cqs_finding *finding,
			  u64 number)
{
	const struct cqs_finding_details *details = &finding->details;
	FILE *page = report->page;

	cqs_html(page, "<details id=finding-%llu class=\"finding %s\" %s>", number,
		 finding->severity, number <= MAX_OPEN ? "open" : "");
	cqs_html(page, "<summary><b>%s</b> %s</summary>\n<div class=columns><div>",
		 finding->severity, finding->summary);
	write_items(page, &finding->evidence);
	if (details->then.text)
		cqs_html(page, "<p><b>Then:</b> %s.</p>\n", details->then.text);
	cqs_html(page, "<p><b>What to do:</b> %s</p>\n", finding->advice);
	write_when(report, finding);
	cqs_html(page, "</div>");
	cqs_list_for_each(party, &details->parties)
		cqs_html_chain(page, party->role, &party->caller);
	cqs_html(page, "</div></details>\n");
}

void cqs_report_findings(const struct cqs_report *report)
{
	const struct cqs_verdict *verdict = report->verdict;
	FILE *page = report->page;

	cqs_html(page, "<div class=\"%s\">", verdict->findings.nr > CQS_MAX_UNBOXED ? "box" : "");
	cqs_list_for_each(finding, &verdict->findings)
		write_finding(report, finding, finding - verdict->findings.at + 1);
	cqs_html(page, "</div>\n");
	if (verdict->findings.nr > CQS_MAX_UNBOXED)
		cqs_html(page, "<p class=note>There are %llu findings.</p>\n",
			 (u64)verdict->findings.nr);
	if (!verdict->findings.nr)
		cqs_html(page, "<p>%s</p>\n", cqs_verdict_none_text(verdict));
	cqs_html(page, "<details id=scope %s><summary>What was looked at%s</summary>",
		 verdict->findings.nr ? "" : "open",
		 verdict->unseen.nr ? ", and what could not be seen" : "");
	write_items(page, &verdict->looked_at);
	if (verdict->unseen.nr) {
		cqs_html(page, "<h4>Not seen</h4>");
		write_items(page, &verdict->unseen);
	}
	cqs_html(page, "</details>\n");
}
