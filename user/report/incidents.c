// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "output/incidents.h"
#include "report/html.h"
#include "util/units.h"

/* Of a storm of incidents, only so many are shown unfolded. */
#define MAX_OPEN 4

static int rank(const json_t *incident)
{
	const char *kind = cqs_string(incident, "kind");

	return !strcmp(kind, "teardown") ? 2 : !strcmp(kind, "unknown");
}

static int causes_first(const json_t *a, const json_t *b)
{
	return rank(a) - rank(b);
}

static void write_facts(FILE *page, const json_t *incident)
{
	const json_t *connection = json_object_get(incident, "connection");
	u64 vendor_err = cqs_number(json_object_get(incident, "cause"), "vendor_err");
	u64 peer = cqs_number(incident, "peer_incident");

	cqs_html(page, "<p>%s</p>\n<dl><dt>Time<dd>%s", cqs_string(incident, "explanation"),
		 cqs_string(incident, "time"));
	if (json_is_object(connection)) {
		cqs_html(page, "<dt>Connection<dd>%s to %s, peer QP %llu",
			 cqs_string(connection, "local_address"),
			 cqs_string(connection, "remote_address"),
			 cqs_number(connection, "peer_qpn"));
		cqs_html(
			page,
			"<dt>Retries<dd>retry_cnt %llu, timeout %llu, rnr_retry %llu, min_rnr_timer %llu",
			cqs_number(connection, "retry_cnt"), cqs_number(connection, "timeout"),
			cqs_number(connection, "rnr_retry"),
			cqs_number(connection, "min_rnr_timer"));
	}
	if (*cqs_string(incident, "event"))
		cqs_html(page, "<dt>Event<dd>%s", cqs_string(incident, "event"));
	if (vendor_err)
		cqs_html(page, "<dt>Vendor code<dd>%#llx", vendor_err);
	if (peer)
		cqs_html(page, "<dt>Other end<dd><a href=\"#incident-%llu\">incident %llu</a>",
			 peer, peer);
	cqs_html(page, "</dl>\n");
}

static void write_last_requests(FILE *page, const json_t *requests)
{
	const json_t *request;

	if (!json_array_size(requests))
		return;
	cqs_html(page, "<details><summary>Last requests, oldest first</summary>");
	cqs_html_table(page, (const char *[]){ ">Before", "Opcode", "Signalled", "Outcome",
					       "Posted by", NULL });
	cqs_for_each(request, requests) {
		cqs_html(page, "<tr><td class=n>%s<td>%s<td>%s<td>%s<td>",
			 cqs_time_text(cqs_number(request, "age_ns")),
			 cqs_string(request, "opcode"),
			 cqs_flag(request, "signalled") ? "yes" : "no",
			 cqs_string(request, "outcome"));
		cqs_html_poster(page, request);
	}
	cqs_html_table_end(page);
	cqs_html(page, "</details>");
}

static void write_chain(FILE *page, const char *title, const json_t *holder)
{
	if (!json_is_object(holder))
		return;
	cqs_html(page, "<div><h4>%s</h4>", title);
	cqs_html_frames(page, holder);
	cqs_html(page, "</div>");
}

static void write_incident(FILE *page, const json_t *incident, bool is_open)
{
	char *headline = cqs_incident_headline(incident);
	u64 id = cqs_number(incident, "id");

	cqs_html(page, "<details id=incident-%llu class=incident data-kind=\"%s\" %s>", id,
		 cqs_string(incident, "kind"), is_open ? "open" : "");
	cqs_html(page, "<summary>Incident %llu: %s</summary>\n<div class=columns><div>", id,
		 headline);
	write_facts(page, incident);
	cqs_html(page, "</div>");
	write_chain(page, "Posted by", json_object_get(incident, "cause"));
	write_chain(page, "Closed by", json_object_get(incident, "closed_by"));
	cqs_html(page, "</div>");
	write_last_requests(page, json_object_get(incident, "last_requests"));
	cqs_html(page, "</details>\n");
	free(headline);
}

void cqs_report_incidents(FILE *page, const json_t *model)
{
	json_t *incidents = json_copy(json_object_get(model, "incidents")), *incident;
	int worst;

	cqs_json_sort(incidents, causes_first);
	worst = rank(json_array_get(incidents, 0));
	cqs_for_each(incident, incidents)
		write_incident(page, incident,
			       incident_at < MAX_OPEN && rank(incident) == worst && worst < 2);
	if (!json_array_size(incidents))
		cqs_html(page, "<p>No watched QP has gone to the error state.</p>\n");
	cqs_html_loss(page, cqs_number(model, "lost"),
		      "more were lost: raise the module parameter incident_capacity.");
	json_decref(incidents);
}
