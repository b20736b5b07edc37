// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "output/events.h"
#include "output/frames.h"
#include "util/units.h"

/* As in "rping[412] on rxe0 QP 17: " */
static void print_origin(const struct cqs_event *event)
{
	if (event->owner)
		fputs(event->owner, stdout);
	if (event->pid.is_known)
		printf("[%llu]", event->pid.value);
	if (event->device)
		printf("%s%s", event->owner ? " on " : "", event->device);
	if (event->qpn.is_known)
		printf(" QP %llu", event->qpn.value);
	if (event->owner || event->device)
		fputs(": ", stdout);
}

void cqs_event_print(const struct cqs_event *event)
{
	printf("%s %-15s ", cqs_date_text(event->time_ns), event->type);
	print_origin(event);
	fputs(event->text, stdout);
	if (event->count > 1)
		printf(" [%llu times, until %s]", event->count, cqs_date_text(event->last_time_ns));
	putchar('\n');
	if (event->caller.chain)
		cqs_frames_print(4, &event->caller.stack);
}

void cqs_events_print_gaps(const struct cqs_events *log)
{
	if (log->lost)
		printf("%llu more were lost: raise the module parameter event_capacity.\n",
		       log->lost);
	cqs_list_for_each(spot, &log->unseen)
		printf("On this kernel it cannot see %s.\n", spot->what);
}
