/* SPDX-License-Identifier: GPL-2.0 */
/* The recordings of one or more machines, joined. The two ends of a connection are matched here. */
#ifndef CQS_FLEET_H
#define CQS_FLEET_H

#include "model/clocks.h"

/* One QP, living or gone, from its creation or reset to its incident. Times are its machine's. */
struct cqs_end {
	struct cqs_machine *machine;
	const struct cqs_queue_id *id;
	const struct cqs_qp_info *info;
	struct cqs_endpoints at;
	u64 born_ns; /* or first seen */
	u64 now_ns; /* from which its ages count; if its process has ended, that moment */
	bool is_users; /* it is in user space, and its requests are not seen */
	const struct cqs_process *process; /* NULL unless it was under 'run' */
	struct cqs_end *peer; /* NULL unless it is in the fleet */
	struct cqs_incident *incident; /* NULL if it has none, or that was reset */

	/* Only while it lives, or if it lived until its process ended: */
	bool is_live;
	const char *state; /* may be NULL */
	const struct cqs_counters *counters; /* NULL if @is_users */
	const struct cqs_starved_queue *starved; /* NULL unless its peer waits for a receive */
	CQS_LIST_OF(struct cqs_outstanding *) requests; /* as in struct cqs_pending */
	CQS_LIST_OF(struct cqs_unanswered *) commands;
};

struct cqs_fleet {
	struct cqs_pool *pool;
	CQS_LIST_OF(struct cqs_machine *) machines;
	CQS_LIST_OF(struct cqs_end *) ends;
	size_t nr_superseded; /* captures that were left out, since a later one continues them */
};

/*
 * It refers to the @recordings, which must outlast it. Those of programs are joined to another of
 * the same host and boot. Free it with cqs_fleet_free().
 */
struct cqs_fleet *cqs_fleet_join(const struct cqs_recordings *recordings);
void cqs_fleet_free(struct cqs_fleet *fleet);

/* Of one machine. It lives in the recording's pool, so call this once and do not free it. */
struct cqs_fleet *cqs_fleet_of(struct cqs_recording *recording);

/* Each returns NULL if there is none. */
struct cqs_end *cqs_fleet_end_of_incident(const struct cqs_fleet *fleet,
					  const struct cqs_incident *incident);
struct cqs_end *cqs_fleet_end_of_event(const struct cqs_fleet *fleet,
				       const struct cqs_machine *machine,
				       const struct cqs_event *event);

/*
 * The first of that @type; of the changes of state, the first to RTR. If the log has folded it into
 * a count of repeats, there is none.
 */
const struct cqs_event *cqs_fleet_event_of_end(const struct cqs_fleet *fleet,
					       const struct cqs_end *end, enum cqs_event_type type);

/* It is empty if the recording is too old to have any. */
const struct cqs_event_list *cqs_machine_events(const struct cqs_machine *machine);

#endif
