/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the module's records into a recording, and joins those of its .programs to them. */
#ifndef CQS_LIVE_H
#define CQS_LIVE_H

#include "model/recording.h"

/* A recording of this machine, now, that has no part yet. */
struct cqs_recording *cqs_live_new(void);

/* The same in the pool of another, with which it ends. */
struct cqs_recording *cqs_live_new_in(struct cqs_pool *pool);

typedef void cqs_part_fn(struct cqs_recording *recording);

/* Each reads one part. The first reads only .stat.status, and the last all that a capture holds. */
cqs_part_fn cqs_live_status, cqs_live_stat, cqs_live_chains, cqs_live_incidents,
	cqs_live_everything;

/* The first gives .events without any event. */
cqs_part_fn cqs_live_event_status, cqs_live_events, cqs_live_ports;
void cqs_live_events_since(struct cqs_recording *recording, u64 since_ns);

/* For a follower: the module's events from @id on that are not yet folded, in order of their ids. */
void cqs_live_events_from(struct cqs_recording *recording, u64 id);

/* As cqs_live_stat(), but first asks the drivers for each QP's state, which can be slow. */
cqs_part_fn cqs_live_stat_queried;

struct cqs_cqs cqs_live_cqs(struct cqs_recording *recording);

/* Those that @keep wants, which sees them without frames. It need not want any below @least_id. */
void cqs_live_some_incidents(struct cqs_recording *recording, u64 least_id, cqs_keep_fn *keep,
			     void *context);

/* This can wait a moment to learn whether a QP lacks receives. The quick one does not, and has no CQs. */
void cqs_live_pending(struct cqs_recording *recording, u64 min_age_ns);
void cqs_live_pending_quickly(struct cqs_recording *recording, u64 min_age_ns);

/* Reads the events and the ports, unless that has been done. */
cqs_part_fn cqs_live_context;

/* Gives a record from the module its explanation. */
void cqs_live_explain(struct cqs_recording *recording, struct cqs_incident *incident);

/*
 * The module names a caller only by its chain's id. This fetches the frames of each caller within
 * @object, and gives all frames there their build ids. Call it only for what will be shown.
 */
void cqs_live_frames(struct cqs_recording *recording, const struct cqs_type *type, void *object);

#endif
