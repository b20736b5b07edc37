// SPDX-License-Identifier: GPL-2.0
/* Unlike cqs_event_log_copy(), this does not rely on the log's writer having finished. */
#include "segment/checks.h"
#include "segment/events.h"

static void add(struct cqs_segment *segment, struct cqs_event *event)
{
	if (cqs_check_event(event))
		segment->events.at[segment->events.nr++] = *event;
	else
		segment->summary.damaged++;
}

static void add_archive(struct cqs_segment *segment, struct cqs_event_set *set)
{
	for (unsigned int way = 0; way < CQS_EVENT_WAYS; way++) {
		if (!set->keys[way].rank)
			continue;
		add(segment, &set->episodes[way].first);
		if (set->episodes[way].last.count)
			add(segment, &set->episodes[way].last);
	}
}

static int by_id(const void *left, const void *right)
{
	const struct cqs_event *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

/* A program need not read the event that ends its wait, if its QP's traffic tells it as much. */
static bool is_idle(const struct cqs_segment *segment, u32 qpn)
{
	cqs_array_for_each(queue, segment->queues) {
		const struct cqs_shared_queue *shared = queue->shared;

		if (shared->info.qpn == qpn && !shared->info.is_srq)
			return !shared->send.counters.count[CQS_COMPLETED] &&
			       !cqs_receiver_of(queue)->recv.counters.count[CQS_COMPLETED];
	}
	return false;
}

static bool begins_a_wait(const struct cqs_segment *segment, const struct cqs_event *event)
{
	if (event->type == CQS_EVENT_ACCEPTING)
		return !event->subject[0] && is_idle(segment, event->qpn);
	return event->type == CQS_EVENT_RESOLVING || event->type == CQS_EVENT_CONNECTING ||
	       event->type == CQS_EVENT_CONNECT_REQUEST;
}

static int by_cm_id(const void *left, const void *right)
{
	const struct cqs_event *a = left, *b = right;

	return (a->cm_id > b->cm_id) - (a->cm_id < b->cm_id) ?: by_id(a, b);
}

/* Only in the ring is it sure that no later step of a connection has been folded away. */
static void mark_ongoing(struct cqs_segment *segment)
{
	struct cqs_event *end = segment->events.at + segment->events.nr;

	qsort(segment->events.at, segment->events.nr, sizeof(*end), by_cm_id);
	cqs_array_for_each(event, segment->events) {
		if (event->cm_id && (event + 1 == end || event[1].cm_id != event->cm_id))
			event->ongoing = event->id >= segment->log->tail &&
					 begins_a_wait(segment, event);
	}
}

void cqs_segment_find_events(struct cqs_segment *segment)
{
	struct cqs_event_log *log = segment->log;
	size_t nr = 0;

	segment->events.at =
		cqs_segment_alloc(log ? cqs_event_log_most(log) : 0, sizeof(*segment->events.at));
	if (!log)
		return;
	for (unsigned int i = 0; i < CQS_EVENT_SETS; i++)
		add_archive(segment, &log->archive[i]);
	for (u32 i = 0; i < log->capacity; i++) {
		struct cqs_event *event = &log->ring[i].event;

		if (event->id && event->id >= log->tail && event->id < log->head)
			add(segment, event);
	}
	mark_ongoing(segment);
	qsort(segment->events.at, segment->events.nr, sizeof(*segment->events.at), by_id);
	cqs_array_for_each(event, segment->events) {
		if (!nr || event->id != segment->events.at[nr - 1].id)
			segment->events.at[nr++] = *event;
	}
	segment->events.nr = nr;
}
