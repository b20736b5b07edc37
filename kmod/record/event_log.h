/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_EVENT_LOG_H
#define CQS_EVENT_LOG_H

#include "record/event.h"

#define CQS_EVENT_SETS 32
#define CQS_EVENT_WAYS 16
#define CQS_EVENT_STORM_HINTS 256

/* After this long without an event of some series, the next one is a new beginning. */
#define CQS_EVENT_QUIET_NS (120ULL * NSEC_PER_SEC)

struct cqs_event_slot {
	cqs_lock_t lock; /* nests inside the log's */
	bool sealed; /* a follower has read it, so its count must not change */
	struct cqs_event event;
};

/* What the search of a set reads, apart from the events so that it touches little memory. */
struct cqs_episode_key {
	u64 series;
	u64 last_ns;
	u8 type;
	u8 rank; /* 0 if the way is free */
};

/* Repeats that have left the ring. The first counts all of them but the last. */
struct cqs_episode {
	struct cqs_event first;
	struct cqs_event last; /* its count is 0 until there is a repeat */
};

struct cqs_event_set {
	struct cqs_episode_key keys[CQS_EVENT_WAYS];
	struct cqs_episode episodes[CQS_EVENT_WAYS];
};

/* One block of cqs_event_log_size() bytes, with no pointer in it. */
struct cqs_event_log {
	u32 capacity; /* of the ring, a power of two */
	u32 storm_hints[CQS_EVENT_STORM_HINTS]; /* slots that repeats may be counted in, plus one */

	cqs_lock_t lock ____cacheline_aligned; /* protects all but the slots */
	u64 head; /* the id of the next event */
	u64 tail; /* the id of the oldest event in the ring */
	u64 first_id; /* since the log was last cleared */
	u64 lost;
	u64 type_archived_ns[CQS_NR_EVENT_TYPES];
	struct cqs_event_set archive[CQS_EVENT_SETS];

	struct cqs_event_slot ring[];
};

struct cqs_event_log_status {
	u64 first_id;
	u64 last_id; /* one less than the first if there is no event */
	u64 lost;
};

size_t cqs_event_log_size(u32 capacity);
void cqs_event_log_init(struct cqs_event_log *log, u32 capacity);
void cqs_event_log_add(struct cqs_event_log *log, struct cqs_event *event, u64 now_ns);
void cqs_event_log_clear(struct cqs_event_log *log);
void cqs_event_log_status(struct cqs_event_log *log, struct cqs_event_log_status *status);

size_t cqs_event_log_most(const struct cqs_event_log *log);
size_t cqs_event_log_copy(struct cqs_event_log *log, struct cqs_event *events);
bool cqs_event_log_follow(struct cqs_event_log *log, u64 from_id, struct cqs_event *event);
void cqs_event_log_end_storms(struct cqs_event_log *log);
const struct cqs_event *cqs_event_log_peek(const struct cqs_event_log *log, u32 back);

#endif
