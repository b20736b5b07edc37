// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "output/frames.h"
#include "output/incidents.h"
#include "output/table.h"
#include "util/units.h"

#define INDENT 2

static char *what_happened(const struct cqs_incident *incident)
{
	const struct cqs_cause *cause = incident->cause;
	const char *kind = incident->kind;

	if (!strcmp(kind, "error") && cause)
		return cqs_format("error: %s on %s", cause->status,
				  cause->opcode ?: "a request from before the watch");
	if (!strcmp(kind, "event"))
		return cqs_format("event: %s", incident->event ?: "");
	return cqs_format("%s%s", kind, strcmp(kind, "unknown") ? "" : ": no local cause seen");
}

char *cqs_incident_headline(const struct cqs_incident *incident)
{
	char *what = what_happened(incident);
	char *line = cqs_format("%s on %s QP %llu: %s, %llu flushed", incident->queue.owner,
				incident->queue.device, incident->queue.qpn.value, what,
				incident->flushed);

	free(what);
	return line;
}

/* An attempt lasts 4.096 us times two to the power of the QP's timeout. */
static void print_connection(const struct cqs_connection *connection)
{
	u64 timeout = connection->timeout % 32;

	printf("  Connection  %s to %s, peer QP %llu\n", connection->local_address,
	       connection->remote_address, connection->peer_qpn);
	printf("  Retries     retry_cnt %llu, timeout %llu (%s), rnr_retry %llu%s, min_rnr_timer %llu\n",
	       connection->retry_cnt, timeout, timeout ? cqs_time_text(4096ULL << timeout) : "none",
	       connection->rnr_retry, connection->rnr_retry == 7 ? " (for ever)" : "",
	       connection->min_rnr_timer);
}

static void print_last_requests(const struct cqs_incident *incident)
{
	if (incident->last_requests.nr)
		puts("  Last requests, oldest first (* is signalled)");
	cqs_list_for_each(request, &incident->last_requests)
		printf("    %9s before  %c%-14s %-10s %s\n", cqs_time_text(request->age_ns),
		       request->signalled ? '*' : ' ', request->opcode, request->outcome,
		       cqs_frames_poster(&request->poster.stack));
}

void cqs_incident_print(const struct cqs_incident *incident)
{
	const struct cqs_cause *cause = incident->cause;
	char *headline = cqs_incident_headline(incident);

	printf("Incident %llu: %s\n", incident->id, headline);
	free(headline);
	printf("  Time        %s\n", cqs_date_text(incident->time_ns));
	if (incident->connection)
		print_connection(incident->connection);
	if (cause && incident->event)
		printf("  Event       %s\n", incident->event);
	if (cause && cause->vendor_err)
		printf("  Vendor code %#llx\n", cause->vendor_err);
	if (cause && cause->opcode) {
		puts("  Posted by");
		cqs_frames_print(2 * INDENT, &cause->poster.stack);
	}
	if (incident->closed_by) {
		puts("  Closed by");
		cqs_frames_print(2 * INDENT, &incident->closed_by->stack);
	} else {
		print_last_requests(incident);
	}
	cqs_paragraph(INDENT, incident->explanation);
	putchar('\n');
}

void cqs_incidents_print(const struct cqs_incidents *log)
{
	cqs_list_for_each(incident, &log->incidents)
		cqs_incident_print(incident);
	if (!log->incidents.nr)
		puts("No incidents: no watched QP has gone to the error state.");
	if (log->lost)
		printf("%llu more were lost: raise the module parameter incident_capacity.\n",
		       log->lost);
}
