// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "model/context.h"
#include "model/repeats.h"
#include "output/incidents.h"
#include "output/keys.h"
#include "report/html.h"
#include "util/units.h"

/* Of a storm of incidents, only so many are shown unfolded. */
#define MAX_OPEN 4
#define NR_RANKS 3

static int rank(const struct cqs_incident *incident)
{
	const char *kind = incident->kind;

	return !strcmp(kind, "teardown") ? 2 : !strcmp(kind, "unknown");
}

static void write_facts(FILE *page, struct cqs_pool *pool, const struct cqs_incident *incident)
{
	struct cqs_facts facts = cqs_incident_facts(pool, incident);
	u64 peer = incident->peer_incident.value;

	cqs_html(page, "<p>%s</p>\n<dl>", incident->explanation);
	cqs_list_for_each(fact, &facts)
		cqs_html(page, "<dt>%s<dd>%s", fact->label, fact->text);
	if (peer)
		cqs_html(page, "<dt>Other end<dd><a href=\"#incident-%llu\">incident %llu</a>",
			 peer, peer);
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

static void write_chain(FILE *page, const char *title, const struct cqs_caller *caller)
{
	if (!caller)
		return;
	cqs_html(page, "<div><h4>%s</h4>", title);
	cqs_html_frames(page, &caller->stack);
	cqs_html(page, "</div>");
}

static void write_posters(FILE *page, struct cqs_pool *pool, const struct cqs_cause *cause)
{
	if (!cause->ambiguous)
		write_chain(page, "Posted by", &cause->poster);
	cqs_list_for_each(candidate, &cause->candidates)
		write_chain(page, cqs_candidate_title(pool, candidate), &candidate->poster);
}

static void write_repeats(FILE *page, const struct cqs_incident *incident)
{
	if (!incident->repeats.nr)
		return;
	cqs_html(page, "<details><summary>Repeats</summary>");
	cqs_html_table(page, (const char *[]){ ">Incident", "Time", ">QP", ">Flushed", NULL });
	cqs_list_for_each(repeat, &incident->repeats)
		cqs_html(
			page,
			"\n<tr id=incident-%llu><td class=n>%llu<td>%s<td class=n>%llu<td class=n>%llu",
			repeat->id, repeat->id, cqs_date_text(repeat->time_ns), repeat->qpn,
			repeat->flushed);
	cqs_html_table_end(page);
	cqs_html(page, "</details>");
}

static void write_incident(FILE *page, const struct cqs_incident *incident, bool is_open)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_key_story key = cqs_key_story(pool, incident);
	char *headline = cqs_incident_headline(incident);
	u64 id = incident->id;

	cqs_html(page, "<details id=incident-%llu class=incident data-kind=\"%s\" %s>", id,
		 incident->kind, is_open ? "open" : "");
	cqs_html(page, "<summary>Incident %llu: %s", id, headline);
	if (incident->repeats.nr)
		cqs_html(page, " (%llu times)", (u64)incident->repeats.nr + 1);
	cqs_html(page, "</summary>\n<div class=columns><div>");
	write_facts(page, pool, incident);
	cqs_html(page, "</div>");
	if (incident->cause)
		write_posters(page, pool, incident->cause);
	cqs_list_for_each(step, &key.steps)
		write_chain(page, step->title, step->caller);
	write_chain(page, "Closed by", incident->closed_by);
	cqs_html(page, "</div>");
	write_last_requests(page, incident);
	write_repeats(page, incident);
	cqs_html(page, "</details>\n");
	free(headline);
	cqs_pool_free(pool);
}

void cqs_report_incidents(FILE *page, const struct cqs_recording *recording)
{
	const struct cqs_incidents *log = &recording->incidents;
	struct cqs_incident_list firsts = cqs_repeats_group(recording->pool, &log->incidents);
	size_t nr = 0;

	cqs_list_for_each(incident, &firsts)
		cqs_incident_add_context(recording, incident);
	for (int wanted = 0; wanted < NR_RANKS; wanted++) {
		bool opens = !nr && wanted < NR_RANKS - 1;

		cqs_list_for_each(incident, &firsts) {
			if (rank(incident) == wanted)
				write_incident(page, incident, nr++ < MAX_OPEN && opens);
		}
	}
	if (!nr)
		cqs_html(page, "<p>%s</p>\n", cqs_incidents_none_text(recording));
	cqs_html_loss(page, log->lost,
		      "more were lost: raise the module parameter incident_capacity.");
}
