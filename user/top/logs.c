// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "live/live.h"
#include "top/logs.h"

void cqs_top_logs_lend_incidents(struct cqs_top_logs *logs, struct cqs_recording *now)
{
	const struct cqs_status *status = &now->stat.status;
	struct cqs_incident_marks marks = {
		status->resets.value,
		status->last_incident.value,
		status->errors_seen.value,
		now->stat.traffic.totals.counters.outcomes.of[CQS_FLUSHED].value,
	};

	cqs_recording_free(logs->replaced);
	logs->replaced = NULL;
	/* Those of programs have been read anyway, and cannot be kept apart from the module's. */
	if (now->programs.nr || now->lacks_module) {
		cqs_live_incidents(now);
		return;
	}
	if (!logs->incidents || memcmp(&marks, &logs->marks, sizeof(marks)) != 0) {
		logs->replaced = logs->incidents;
		logs->marks = marks;
		logs->incidents = cqs_live_new();
		cqs_live_incidents(logs->incidents);
	}
	now->incidents = logs->incidents->incidents;
}

/* What is ongoing grows older, and can end without a new event. */
static bool is_current(const struct cqs_events *kept, const struct cqs_events *status)
{
	cqs_list_for_each(event, &kept->events) {
		if (event->ongoing)
			return false;
	}
	return kept->first_id == status->first_id && kept->last_id == status->last_id;
}

void cqs_top_logs_lend_events(struct cqs_top_logs *logs, struct cqs_recording *now)
{
	if (now->programs.nr || now->lacks_module) {
		cqs_live_events(now);
		return;
	}
	cqs_live_event_status(now);
	if (!now->events)
		return;
	if (!logs->events || !is_current(logs->events->events, now->events)) {
		cqs_recording_free(logs->events);
		logs->events = cqs_live_new();
		cqs_live_events(logs->events);
	}
	now->events->events = logs->events->events->events;
}

void cqs_top_logs_free(struct cqs_top_logs *logs)
{
	cqs_recording_free(logs->replaced);
	cqs_recording_free(logs->incidents);
	cqs_recording_free(logs->events);
}
