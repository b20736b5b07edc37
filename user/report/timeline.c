// SPDX-License-Identifier: GPL-2.0
/* Each machine's lane is JSON, which timeline.js draws. Its times are aligned, in microseconds. */
#include <stdlib.h>

#include "output/events.h"
#include "output/incidents.h"
#include "output/machines.h"
#include "report/context.h"
#include "report/html.h"
#include "util/json_writer.h"

struct lane {
	const struct cqs_report *report;
	const struct cqs_machine *machine;
	struct cqs_json_writer json;
};

struct mark {
	u64 time_ns;
	const char *kind; /* a class of timeline.css */
	const char *owner; /* may be NULL, as may the link */
	const char *text;
	const char *link;
};

static void put_time(struct lane *lane, const char *key, u64 time_ns)
{
	cqs_json_put_number(&lane->json, key, cqs_aligned_ns(lane->machine, time_ns) / 1000);
}

/* A row has its owner's place in the list that follows the rows. */
static void put_seconds(struct lane *lane)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_texts owners = {};

	cqs_json_open(&lane->json, "seconds", '[');
	cqs_list_for_each(second, &lane->machine->recording->history) {
		const u64 figures[] = { second->requests,	second->bytes,
					second->commands,	second->errors,
					second->max_latency_ns, second->max_command_latency_ns };
		void **place = cqs_pool_slot(pool, cqs_pool_text(pool, second->owner), NULL, 0);

		if (!*place) {
			*place = cqs_pool_copy(pool, &owners.nr, sizeof(owners.nr));
			*cqs_list_add(pool, &owners) = second->owner;
		}
		cqs_json_open(&lane->json, NULL, '[');
		put_time(lane, NULL, second->time_ns);
		cqs_json_put_number(&lane->json, NULL, *(const size_t *)*place);
		for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
			cqs_json_put_number(&lane->json, NULL, figures[i]);
		cqs_json_close(&lane->json, ']');
	}
	cqs_json_close(&lane->json, ']');
	cqs_json_open(&lane->json, "owners", '[');
	cqs_list_for_each(owner, &owners)
		cqs_json_put_text(&lane->json, NULL, *owner);
	cqs_json_close(&lane->json, ']');
	cqs_pool_free(pool);
}

static void put_mark(struct lane *lane, struct mark mark)
{
	cqs_json_open(&lane->json, NULL, '[');
	put_time(lane, NULL, mark.time_ns);
	cqs_json_put_text(&lane->json, NULL, mark.kind);
	cqs_json_put_text(&lane->json, NULL, mark.owner ?: "");
	cqs_json_put_text(&lane->json, NULL, mark.text);
	cqs_json_put_text(&lane->json, NULL, mark.link ?: "");
	cqs_json_close(&lane->json, ']');
}

static void mark_findings(struct lane *lane)
{
	const struct cqs_findings *findings = &lane->report->verdict->findings;
	struct cqs_pool *pool = lane->report->pool;

	cqs_list_for_each(finding, findings) {
		if (finding->time_ns &&
		    cqs_report_machine(lane->report, finding->host) == lane->machine)
			put_mark(lane,
				 (struct mark){
					 finding->time_ns, "cause", NULL,
					 cqs_pool_format(pool, "Finding: %s", finding->summary),
					 cqs_pool_format(pool, "finding-%td",
							 finding - findings->at + 1) });
	}
}

static void mark_incidents(struct lane *lane)
{
	const struct cqs_machine *machine = lane->machine;

	cqs_list_for_each(incident, &machine->recording->incidents.incidents) {
		char *headline = cqs_incident_headline(incident);
		char *text = cqs_format("Incident %llu: %s", incident->id, headline);

		put_mark(lane,
			 (struct mark){
				 incident->time_ns,
				 cqs_incident_is(incident, "teardown") ? "teardown" : "error",
				 incident->queue.owner, text,
				 cqs_report_anchor(lane->report, machine->name, incident->id) });
		free(text);
		free(headline);
	}
}

/* NULL if it is not marked. An incident that is still in its own log has a mark already. */
static const char *kind_of(const struct lane *lane, const struct cqs_event *event)
{
	const struct cqs_amount *incident = cqs_event_amount(event, CQS_NUMBER_INCIDENT);
	enum cqs_event_type type = cqs_event_type_of(event);

	if (type == CQS_EVENT_ESTABLISHED)
		return "established";
	if (type == CQS_EVENT_INCIDENT && incident &&
	    cqs_report_incident(lane->report, lane->machine->name, incident->value))
		return NULL;
	return cqs_event_is_notable(event) ? "notable" : NULL;
}

static void mark_events(struct lane *lane)
{
	cqs_list_for_each(event, cqs_machine_events(lane->machine)) {
		const char *kind = kind_of(lane, event);
		char *line;

		if (!kind)
			continue;
		line = cqs_event_line(event);
		put_mark(lane, (struct mark){ event->time_ns, kind, event->owner, line });
		free(line);
	}
}

static void write_lane(const struct cqs_report *report, const struct cqs_machine *machine)
{
	const struct cqs_recording *recording = machine->recording;
	size_t len;
	char *text;
	struct lane lane = { report, machine, { cqs_must(open_memstream(&text, &len)) } };

	cqs_json_open(&lane.json, NULL, '{');
	put_time(&lane, "now", machine->now_ns);
	put_seconds(&lane);
	cqs_json_open(&lane.json, "marks", '[');
	mark_findings(&lane);
	mark_incidents(&lane);
	mark_events(&lane);
	cqs_json_close(&lane.json, ']');
	cqs_json_close(&lane.json, '}');
	fclose(lane.json.out);
	text[len - 1] = '\0';

	cqs_html(report->page,
		 "<div class=\"lane %s\" data-lane=\"%s\"><p><b>%s</b> <span class=note>",
		 recording->history.nr ? "" : "no-history", text, machine->name);
	if (cqs_fleet_is_several(report->fleet))
		cqs_html(report->page, "%s. ", cqs_clock_text(report->pool, machine));
	if (!recording->history.nr)
		cqs_html(report->page, "No rates by second were recorded.");
	cqs_html(report->page, "</span></p></div>\n");
	free(text);
}

static void write_controls(FILE *page)
{
	cqs_html(
		page,
		"<div class=head><div class=bar><select class=rate aria-label=Rate>"
		"<option value=requests>Requests<option value=bytes>Bytes"
		"<option value=commands>Commands</select>"
		"<select class=owner aria-label=Owner><option value=\"\">All owners</select>"
		"<button class=reset disabled>Reset zoom</button></div>\n"
		"<p class=\"note readout\" aria-live=polite>Drag to zoom, point at a second, or click a "
		"mark. Keys: + and -, left and right, Escape.</p>\n"
		"<div class=scale><span class=date></span><div class=axis></div></div></div>\n");
}

static void write_strip(FILE *page, const char *label, const char *title, const char *under,
			const char *over)
{
	cqs_html(page,
		 "<span class=%s></span><svg viewBox=\"0 0 1000 100\" preserveAspectRatio=none "
		 "role=img aria-label=\"%s\"><path class=unseen /><path class=grid />"
		 "<path class=%s /><path class=%s /></svg>\n",
		 label, title, under, over);
}

static void write_legend(FILE *page)
{
	cqs_html(
		page,
		"<p class=note>Marks: <span class=\"swatch cause\">finding</span> "
		"<span class=\"swatch error\">failed QP</span> "
		"<span class=\"swatch notable\">event</span> "
		"<span class=\"swatch teardown\">teardown</span> "
		"<span class=\"swatch established\">connected</span>. "
		"Bars: the <b class=rates>rate</b>, and seconds with <b class=errors>errors</b>. "
		"Below them, the longest <b class=requests>request</b> and <b class=commands>command</b> "
		"of each second, over four powers of ten. Shaded times have no rates.</p>\n");
}

void cqs_report_timeline(const struct cqs_report *report)
{
	struct cqs_texts remarks = cqs_clock_remarks(report->fleet);
	FILE *page = report->page;

	cqs_remark_on_events(report->fleet, &remarks);
	cqs_html(page, "<noscript><p>The timeline needs JavaScript.</p></noscript>\n"
		       "<div class=timeline tabindex=0 role=group aria-label=Timeline>");
	write_controls(page);
	cqs_list_for_each(machine, &report->machines)
		write_lane(report, *machine);
	cqs_html(page, "<button class=more hidden></button><div class=selection hidden></div>\n"
		       "<template><div class=strips><span></span><div class=marks></div>\n");
	write_strip(page, "peak", "Rate by second", "rates", "errors");
	write_strip(page, "longest", "Longest latency by second", "commands", "requests");
	cqs_html(page, "</div><ol class=listed></ol></template>\n");
	write_legend(page);
	cqs_html(page, "</div>\n");
	cqs_html_notes(page, &remarks);
}
