// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "output/incidents.h"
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

static void write_facts(FILE *page, const struct cqs_incident *incident)
{
	const struct cqs_connection *connection = incident->connection;
	u64 vendor_err = incident->cause ? incident->cause->vendor_err : 0;
	u64 peer = incident->peer_incident.value;

	cqs_html(page, "<p>%s</p>\n<dl><dt>Time<dd>%s", incident->explanation,
		 cqs_date_text(incident->time_ns));
	if (connection) {
		cqs_html(page, "<dt>Connection<dd>%s to %s, peer QP %llu",
			 connection->local_address, connection->remote_address,
			 connection->peer_qpn);
		cqs_html(
			page,
			"<dt>Retries<dd>retry_cnt %llu, timeout %llu, rnr_retry %llu, min_rnr_timer %llu",
			connection->retry_cnt, connection->timeout, connection->rnr_retry,
			connection->min_rnr_timer);
	}
	if (incident->event)
		cqs_html(page, "<dt>Event<dd>%s", incident->event);
	if (vendor_err)
		cqs_html(page, "<dt>Vendor code<dd>%#llx", vendor_err);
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

static void write_incident(FILE *page, const struct cqs_incident *incident, bool is_open)
{
	char *headline = cqs_incident_headline(incident);
	u64 id = incident->id;

	cqs_html(page, "<details id=incident-%llu class=incident data-kind=\"%s\" %s>", id,
		 incident->kind, is_open ? "open" : "");
	cqs_html(page, "<summary>Incident %llu: %s</summary>\n<div class=columns><div>", id,
		 headline);
	write_facts(page, incident);
	cqs_html(page, "</div>");
	write_chain(page, "Posted by", incident->cause ? &incident->cause->poster : NULL);
	write_chain(page, "Closed by", incident->closed_by);
	cqs_html(page, "</div>");
	write_last_requests(page, incident);
	cqs_html(page, "</details>\n");
	free(headline);
}

void cqs_report_incidents(FILE *page, const struct cqs_recording *recording)
{
	const struct cqs_incidents *log = &recording->incidents;
	size_t nr = 0;

	for (int wanted = 0; wanted < NR_RANKS; wanted++) {
		bool opens = !nr && wanted < NR_RANKS - 1;

		cqs_list_for_each(incident, &log->incidents) {
			if (rank(incident) == wanted)
				write_incident(page, incident, nr++ < MAX_OPEN && opens);
		}
	}
	if (!nr)
		cqs_html(page, "<p>No watched QP has gone to the error state.</p>\n");
	cqs_html_loss(page, log->lost,
		      "more were lost: raise the module parameter incident_capacity.");
}
