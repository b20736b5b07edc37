// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "model/context.h"
#include "model/repeats.h"
#include "output/devices.h"
#include "output/incidents.h"
#include "output/keys.h"
#include "output/machines.h"
#include "report/context.h"
#include "report/html.h"
#include "util/units.h"

/* Only so many are unfolded. Of a storm, none is. */
#define MAX_OPEN 2
#define NR_RANKS 3

static int rank(const struct cqs_incident *incident)
{
	const char *kind = incident->kind;

	return !strcmp(kind, "teardown") ? 2 : !strcmp(kind, "unknown");
}

/* With one machine, only the module has linked the two ends. */
static void write_peer(const struct cqs_report *report, const struct cqs_incident *incident)
{
	const struct cqs_other_end *other = incident->other_end;

	if (other && other->incident.is_known) {
		cqs_report_link(report, other->host, other->incident.value);
		cqs_html(report->page, " on ");
	} else if (!other && incident->peer_incident.value) {
		cqs_report_link(report, incident->host, incident->peer_incident.value);
	}
	cqs_html(report->page, "%s", cqs_other_end_text(report->pool, incident) ?: "");
}

static void write_facts(const struct cqs_report *report, struct cqs_pool *pool,
			const struct cqs_incident *incident, const struct cqs_key_story *key)
{
	struct cqs_facts facts = cqs_incident_facts(pool, incident, key);
	FILE *page = report->page;

	cqs_html(page, "<p>%s</p>\n<dl>", incident->explanation);
	cqs_list_for_each(fact, &facts)
		cqs_html(page, "<dt>%s<dd>%s", fact->label, fact->text);
	if (incident->peer_incident.value || cqs_other_end_text(pool, incident)) {
		cqs_html(page, "<dt>Other end<dd>");
		write_peer(report, incident);
	}
	cqs_html(page, "</dl>\n");
}

static void write_last_requests(FILE *page, const struct cqs_incident *incident)
{
	if (!incident->last_requests.nr)
		return;
	cqs_html(page, "<details><summary>Last requests, oldest first</summary>");
	cqs_html_table(page, (const char *[]){ ">Before", "Opcode", "Signalled", "Outcome",
					       "Posted by", NULL });
	cqs_list_for_each(request, &incident->last_requests) {
		cqs_html(page, "<tr><td class=n>%s<td>%s<td>%s<td>%s<td>",
			 cqs_time_text(request->age_ns), request->opcode,
			 request->signalled ? "yes" : "no", request->outcome);
		cqs_html_poster(page, &request->poster);
	}
	cqs_html_table_end(page);
	cqs_html(page, "</details>");
}

static void write_posters(FILE *page, struct cqs_pool *pool, const struct cqs_cause *cause)
{
	if (!cause->ambiguous)
		cqs_html_chain(page, "Posted by", &cause->poster);
	cqs_list_for_each(candidate, &cause->candidates)
		cqs_html_chain(page, cqs_candidate_title(pool, candidate), &candidate->poster);
}

static void write_repeats(const struct cqs_report *report, const struct cqs_incident *first)
{
	FILE *page = report->page;

	if (!first->repeats.nr)
		return;
	cqs_html(page, "<details><summary>Repeats (%llu)</summary>", (u64)first->repeats.nr);
	cqs_html_table(page, (const char *[]){ ">Incident", "Time", "Queue", ">Flushed",
					       "Other end", NULL });
	cqs_list_for_each(each, &first->repeats) {
		const struct cqs_incident *repeat =
			cqs_report_incident(report, first->host, each->id);

		cqs_html(page,
			 "\n<tr id=\"%s\"><td class=n>%llu<td>%s<td>QP %llu<td class=n>%llu<td>",
			 cqs_report_anchor(report, first->host, each->id), each->id,
			 cqs_date_text(cqs_incident_shown_ns(repeat)), each->qpn, each->flushed);
		write_peer(report, repeat);
	}
	cqs_html_table_end(page);
	cqs_html(page, "</details>");
}

static void write_incident(const struct cqs_report *report, const struct cqs_incident *incident,
			   bool is_open)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_key_story key = cqs_key_story(pool, incident);
	char *headline = cqs_incident_headline(incident);
	u64 count = incident->repeats.nr + 1;
	FILE *page = report->page;

	cqs_html(page, "<details id=\"%s\" class=incident data-kind=\"%s\" data-count=%llu %s>",
		 cqs_report_anchor(report, incident->host, incident->id), incident->kind, count,
		 is_open ? "open" : "");
	cqs_html(page, "<summary>%s: %s", cqs_incident_name(pool, incident), headline);
	if (count > 1)
		cqs_html(page, " (%llu times)", count);
	cqs_html(page, " <span class=note>%s</span></summary>\n<div class=columns><div>",
		 cqs_date_text(cqs_incident_shown_ns(incident)));
	write_facts(report, pool, incident, &key);
	cqs_html(page, "</div>");
	if (incident->cause)
		write_posters(page, pool, incident->cause);
	cqs_list_for_each(step, &key.steps)
		cqs_html_chain(page, step->title, step->caller);
	cqs_html_chain(page, "Closed by", incident->closed_by);
	cqs_html(page, "</div>");
	write_last_requests(page, incident);
	write_repeats(report, incident);
	cqs_html(page, "</details>\n");
	free(headline);
	cqs_pool_free(pool);
}

/* A box for each kind, which lists.js makes a filter of. */
static void write_census(FILE *page, const struct cqs_incident_list *firsts)
{
	cqs_html(page, "<div class=bar><b>%llu incidents in %llu %s:</b>",
		 (u64)cqs_repeats_count(firsts), (u64)firsts->nr,
		 firsts->nr > 1 ? "groups" : "group");
	for (size_t i = 0; i < CQS_NR_KINDS; i++) {
		const char *kind = cqs_incident_kinds[i];
		u64 count = cqs_repeats_count_kind(firsts, kind);

		if (count)
			cqs_html(page,
				 "<label><input type=checkbox value=%s checked> %llu %s</label>",
				 kind, count, kind);
	}
	cqs_html(page, "</div>\n");
}

static void write_groups(const struct cqs_report *report, const struct cqs_incident_list *firsts)
{
	size_t nr = 0;

	cqs_html(report->page, "<div class=incidents>");
	if (cqs_repeats_count(firsts) > 1)
		write_census(report->page, firsts);
	cqs_html(report->page, "<div class=\"%s\">", firsts->nr > CQS_MAX_UNBOXED ? "box" : "");
	for (int wanted = 0; wanted < NR_RANKS; wanted++) {
		bool opens = !nr && wanted < NR_RANKS - 1 && firsts->nr <= CQS_MAX_UNBOXED;

		cqs_list_for_each(incident, firsts) {
			if (rank(incident) == wanted)
				write_incident(report, incident, nr++ < MAX_OPEN && opens);
		}
	}
	cqs_html(report->page, "</div></div>\n");
}

void cqs_report_incidents(const struct cqs_report *report)
{
	const struct cqs_recording *first = report->fleet->machines.at[0]->recording;
	struct cqs_incidents log = cqs_merge_incidents(report->fleet).log;
	struct cqs_incident_list firsts = cqs_repeats_group(report->pool, &log.incidents);
	bool is_several = cqs_fleet_is_several(report->fleet);
	struct cqs_texts remarks = {};
	FILE *page = report->page;

	cqs_list_for_each(incident, &firsts)
		cqs_incident_add_context(cqs_report_machine(report, incident->host)->recording,
					 incident);
	cqs_html(page, "<p id=no-such-incident class=bad role=alert data-why=\"%s\" hidden></p>\n",
		 log.lost ? "It may be among those that were lost." :
			    "It may have been cleared by a reset, or be of another capture.");
	if (firsts.nr)
		write_groups(report, &firsts);
	else
		cqs_html(page, "<p>%s</p>\n",
			 is_several ? CQS_NO_INCIDENT_ANYWHERE : cqs_incidents_none_text(first));
	if (is_several)
		cqs_remark_on_incidents(report->fleet, &remarks);
	else
		cqs_html_loss(
			page, log.lost,
			cqs_pool_format(
				report->pool, "more were lost: %s.",
				cqs_room_advice(&first->stat.status, "incident_capacity").text));
	cqs_html_notes(page, &remarks);
}
