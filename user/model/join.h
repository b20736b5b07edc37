/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Adds the recordings of programs to a recording of the same machine, which then refers to their
 * memory. What the module saw of those programs gives way to their own, fuller records.
 */
#ifndef CQS_JOIN_H
#define CQS_JOIN_H

#include "model/recording.h"

typedef void cqs_join_fn(struct cqs_recording *whole, const struct cqs_recordings *programs);

/* Each joins one part, as in live.h. The last joins all. */
cqs_join_fn cqs_join_status, cqs_join_queues, cqs_join_chains, cqs_join_pending, cqs_join_ports,
	cqs_join_event_status, cqs_join_region_totals, cqs_join_regions, cqs_join_everything;

/* Only the items that @keep wants, unless that is NULL. */
void cqs_join_incidents(struct cqs_recording *whole, const struct cqs_recordings *programs,
			cqs_keep_fn *keep, void *context);
void cqs_join_events(struct cqs_recording *whole, const struct cqs_recordings *programs,
		     u64 since_ns);

/* Or of a 'run', for a port. */
static inline bool cqs_is_event_of_program(const struct cqs_event *event)
{
	return event->id >= CQS_SERIAL_STRIDE;
}

/* Is it one of the module's, about a process that one of @programs has recorded? */
bool cqs_join_replaces(const struct cqs_recordings *programs, const struct cqs_event *event);

/* Takes out all but the counts by owner of the process with this @id. */
void cqs_forget_process(struct cqs_recording *recording, u64 id);

/* For a recording that is only said to be of one process, or of the ports: takes out all else. */
void cqs_confine_to_process(struct cqs_recording *recording);

#endif
