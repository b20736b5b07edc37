// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "output/frames.h"
#include "output/incidents.h"
#include "output/table.h"
#include "util/units.h"

#define INDENT 2

static char *what_happened(const json_t *incident)
{
	const json_t *cause = json_object_get(incident, "cause");
	const char *kind = cqs_string(incident, "kind"), *opcode = cqs_string(cause, "opcode");

	if (!strcmp(kind, "error"))
		return cqs_format("error: %s on %s", cqs_string(cause, "status"),
				  *opcode ? opcode : "a request from before the watch");
	if (!strcmp(kind, "event"))
		return cqs_format("event: %s", cqs_string(incident, "event"));
	return cqs_format("%s%s", kind, strcmp(kind, "unknown") ? "" : ": no local cause seen");
}

char *cqs_incident_headline(const json_t *incident)
{
	char *what = what_happened(incident);
	char *line = cqs_format("%s on %s QP %llu: %s, %llu flushed", cqs_string(incident, "owner"),
				cqs_string(incident, "device"), cqs_number(incident, "qpn"), what,
				cqs_number(incident, "flushed"));

	free(what);
	return line;
}

/* An attempt lasts 4.096 us times two to the power of the QP's timeout. */
static void print_connection(const json_t *connection)
{
	u64 timeout = cqs_number(connection, "timeout") % 32;

	printf("  Connection  %s to %s, peer QP %llu\n", cqs_string(connection, "local_address"),
	       cqs_string(connection, "remote_address"), cqs_number(connection, "peer_qpn"));
	printf("  Retries     retry_cnt %llu, timeout %llu (%s), rnr_retry %llu%s, min_rnr_timer %llu\n",
	       cqs_number(connection, "retry_cnt"), timeout,
	       timeout ? cqs_time_text(4096ULL << timeout) : "none",
	       cqs_number(connection, "rnr_retry"),
	       cqs_number(connection, "rnr_retry") == 7 ? " (for ever)" : "",
	       cqs_number(connection, "min_rnr_timer"));
}

static void print_last_requests(const json_t *requests)
{
	const json_t *request;

	if (json_array_size(requests))
		puts("  Last requests, oldest first (* is signalled)");
	cqs_for_each(request, requests)
		printf("    %9s before  %c%-14s %-10s %s\n",
		       cqs_time_text(cqs_number(request, "age_ns")),
		       cqs_flag(request, "signalled") ? '*' : ' ', cqs_string(request, "opcode"),
		       cqs_string(request, "outcome"), cqs_frames_poster(request));
}

void cqs_incident_print(const json_t *incident)
{
	const json_t *cause = json_object_get(incident, "cause");
	const json_t *closed_by = json_object_get(incident, "closed_by");
	char *headline = cqs_incident_headline(incident);

	printf("Incident %llu: %s\n", cqs_number(incident, "id"), headline);
	free(headline);
	printf("  Time        %s\n", cqs_string(incident, "time"));
	if (json_object_get(incident, "connection"))
		print_connection(json_object_get(incident, "connection"));
	if (json_is_object(cause) && *cqs_string(incident, "event"))
		printf("  Event       %s\n", cqs_string(incident, "event"));
	if (cqs_number(cause, "vendor_err"))
		printf("  Vendor code %#llx\n", cqs_number(cause, "vendor_err"));
	if (*cqs_string(cause, "opcode")) {
		puts("  Posted by");
		cqs_frames_print(2 * INDENT, cause);
	}
	if (json_is_object(closed_by)) {
		puts("  Closed by");
		cqs_frames_print(2 * INDENT, closed_by);
	} else {
		print_last_requests(json_object_get(incident, "last_requests"));
	}
	cqs_paragraph(INDENT, cqs_string(incident, "explanation"));
	putchar('\n');
}

void cqs_incidents_print(const json_t *model)
{
	const json_t *incidents = json_object_get(model, "incidents"), *incident;

	cqs_for_each(incident, incidents)
		cqs_incident_print(incident);
	if (!json_array_size(incidents))
		puts("No incidents: no watched QP has gone to the error state.");
	if (cqs_number(model, "lost"))
		printf("%llu more were lost: raise the module parameter incident_capacity.\n",
		       cqs_number(model, "lost"));
}
