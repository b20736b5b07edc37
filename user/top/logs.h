/* SPDX-License-Identifier: GPL-2.0 */
/* The logs of incidents and events, which are large, and so are read again only after a change. */
#ifndef CQS_TOP_LOGS_H
#define CQS_TOP_LOGS_H

#include "model/recording.h"

/* Starts as zeros. Each recording holds only that log. */
struct cqs_top_logs {
	struct cqs_recording *incidents, *events;
	struct cqs_recording *replaced; /* the incidents before, if the last call read them anew */
	struct cqs_incident_marks {
		u64 resets, last_id, errors_seen, flushed;
	} marks; /* no incident comes or changes unless one of these does */
};

/*
 * Each lends @now that log until the next call, so frames must not be added to it through @now.
 * The first needs the stat of @now.
 */
void cqs_top_logs_lend_incidents(struct cqs_top_logs *logs, struct cqs_recording *now);
void cqs_top_logs_lend_events(struct cqs_top_logs *logs, struct cqs_recording *now);

void cqs_top_logs_free(struct cqs_top_logs *logs);

#endif
