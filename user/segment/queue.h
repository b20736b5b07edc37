/* SPDX-License-Identifier: GPL-2.0 */
/* What follows from a queue's record. The library needs it when the queue goes, and a reader before. */
#ifndef CQS_SEGMENT_QUEUE_H
#define CQS_SEGMENT_QUEUE_H

#include "segment/layout.h"

/* Wherever these take @commands, it may be NULL. */
void cqs_shared_queue_add_to(struct cqs_shared_queue *queue, struct cqs_commands *commands,
			     struct cqs_totals *totals);

/* Returns false if it has none. */
bool cqs_shared_queue_incident(struct cqs_shared_queue *queue, struct cqs_commands *commands,
			       struct cqs_shared_incident *incident);

static inline bool cqs_queue_was_ready(const struct cqs_queue_info *info)
{
	return info->reached_rtr || info->ends.established;
}

/* Was it ready for work, and has shown none? @receives is its own ledger, or its SRQ's. */
bool cqs_shared_queue_is_silent(const struct cqs_shared_queue *queue,
				const struct cqs_ledger *receives);

/* Is it polled unseen? Then its completions do not reach the ledgers. */
static inline bool cqs_cq_is_hidden(const struct cqs_shared_cq *cq)
{
	return cq->may_hide_polls && !cq->nr_polls;
}

static inline bool cqs_shared_queue_is_polled_unseen(const struct cqs_shared_queue *queue,
						     const struct cqs_shared_cq *send_cq)
{
	return cqs_cq_is_hidden(send_cq) && cqs_counters_posted(&queue->send.counters);
}

/* The first is NULL for what is not known. */
const char *cqs_verbs_state_name(u32 state);
const char *cqs_verbs_type_name(u32 type);

#endif
