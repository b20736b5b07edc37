/* SPDX-License-Identifier: GPL-2.0 */
/* The events and the incidents of several machines, each as one log. */
#ifndef CQS_MERGE_H
#define CQS_MERGE_H

#include "model/fleet.h"

struct cqs_clock {
	const char *host;
	const char *aligned_to; /* only times that are aligned to one machine can be compared */
	double ahead_seconds;
	u64 doubt_ns;
};

struct cqs_merge_notes {
	CQS_LIST_OF(struct cqs_clock) clocks;
	struct cqs_texts remarks;
};

struct cqs_merged_events {
	struct cqs_events log;
	struct cqs_merge_notes notes;
};

struct cqs_merged_incidents {
	struct cqs_incidents log;
	struct cqs_merge_notes notes;
};

extern const struct cqs_type cqs_merged_events_type, cqs_merged_incidents_type;

/* Was it made of more than one capture? */
static inline bool cqs_fleet_is_several(const struct cqs_fleet *fleet)
{
	return fleet->machines.nr + fleet->nr_superseded > 1;
}

/* A time of @machine, by the clock of its base. */
u64 cqs_aligned_ns(const struct cqs_machine *machine, u64 ns);

/*
 * If there are several machines, gives each event and incident its host and its aligned time, and
 * each incident its other end. Call it before their logs are filtered.
 */
void cqs_merge_label(const struct cqs_fleet *fleet);

/* What the machines' logs hold now, by aligned time. The remarks are left to the caller. */
struct cqs_merged_events cqs_merge_events(const struct cqs_fleet *fleet);
struct cqs_merged_incidents cqs_merge_incidents(const struct cqs_fleet *fleet);

void cqs_incidents_sort_aligned(struct cqs_incident_list *incidents);

#endif
