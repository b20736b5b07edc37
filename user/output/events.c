// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>

#include "output/devices.h"
#include "output/events.h"
#include "output/frames.h"
#include "util/units.h"

/* As in "rping[412] on rxe0 QP 17: " */
static void put_origin(FILE *out, const struct cqs_event *event)
{
	if (event->owner)
		fputs(event->owner, out);
	if (event->pid.is_known)
		fprintf(out, "[%llu]", event->pid.value);
	if (event->device)
		fprintf(out, "%s%s", event->owner ? " on " : "", event->device);
	if (event->qpn.is_known)
		fprintf(out, " QP %llu", event->qpn.value);
	if (event->owner || event->device)
		fputs(": ", out);
}

/* One of its times, aligned if it is among those of several machines. */
static u64 shown_ns(const struct cqs_event *event, u64 time_ns)
{
	return event->aligned_ns.is_known ? time_ns - event->time_ns + event->aligned_ns.value :
					    time_ns;
}

char *cqs_event_line(const struct cqs_event *event)
{
	size_t len;
	char *line;
	FILE *out = cqs_must(open_memstream(&line, &len));

	put_origin(out, event);
	fputs(event->text, out);
	if (event->count > 1)
		fprintf(out, " [%llu times, until %s]", event->count,
			cqs_date_text(shown_ns(event, event->last_time_ns)));
	fclose(out);
	return line;
}

void cqs_event_print(const struct cqs_event *event, int host_width)
{
	char *line = cqs_event_line(event);

	printf("%s ", cqs_date_text(shown_ns(event, event->time_ns)));
	if (host_width)
		printf("%-*s ", host_width, event->host);
	printf("%-15s %s\n", event->type, line);
	if (event->caller.chain)
		cqs_frames_print(4, &event->caller.stack);
	free(line);
}

void cqs_events_print_gaps(const struct cqs_events *log, const struct cqs_status *status)
{
	if (log->lost)
		printf("%llu more were lost: %s.\n", log->lost,
		       cqs_room_advice(status, "event_capacity").text);
	cqs_list_for_each(spot, &log->unseen)
		printf("On this kernel it cannot see %s.\n", spot->what);
}
