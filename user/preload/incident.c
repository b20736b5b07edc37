// SPDX-License-Identifier: GPL-2.0
#include "lib/status.h"
#include "preload/events.h"
#include "preload/incident.h"
#include "preload/shared.h"
#include "segment/queue.h"

#define TEARDOWNS_SHARE 16

/* A ring, oldest first. */
static struct cqs_shared_incident *teardowns[CQS_MAX_INCIDENTS];
static u32 first_teardown, nr_teardowns, nr_failures;

#define scene_of(queue, shared)                                                           \
	(&(struct cqs_error_scene){ &(shared)->error, &(shared)->send, (queue)->receives, \
				    &cqs_shared.header->last_incident })

static void announce(struct cqs_queue *queue, struct cqs_error_news news, const char *detail)
{
	struct cqs_event event;

	if (!news.kind)
		return;
	event = cqs_event_of_queue(queue, CQS_EVENT_INCIDENT, cqs_kind_names[news.kind]);
	cqs_event_set(event.detail, detail);
	cqs_event_add(&event, CQS_NUMBER_INCIDENT, news.id, 0);
	cqs_events_log(&event);
}

static bool is_connected_to_self(const struct cqs_queue *queue)
{
	const struct cqs_shared_connection *connection = &queue->info.connection;

	return connection->local[0] && !strcmp(connection->local, connection->remote) &&
	       cqs_queue_numbered(queue->context, connection->peer_qpn);
}

/* At once, since its region may be forgotten before anyone asks. */
static void trace_key(const struct cqs_queue *queue, const struct cqs_cause *cause,
		      struct cqs_shared_key *trace)
{
	const struct cqs_device *device = queue->context->device;
	struct cqs_shared_key key = {};

	for (u32 i = 0; i < cause->nr_candidates && !key.has_key; i++) {
		struct cqs_blamed_key blamed = cqs_cause_key(cause, &cause->candidates[i]);

		key = (struct cqs_shared_key){ blamed.key, blamed.is_known, blamed.is_remote };
	}
	key.is_here = !key.is_remote || is_connected_to_self(queue);
	if (key.has_key && key.is_here) {
		key.is_partial = device->is_inherited ||
				 READ_ONCE(cqs_shared.regions->has_overflowed);
		key.has_region = cqs_regions_trace(cqs_shared.regions, device->number, key.key,
						   cqs_clock_ns(), &key.region);
	}
	*trace = key;
}

void cqs_incident_completion(struct cqs_queue *queue, struct cqs_shared_queue *shared,
			     const struct cqs_cause *cause)
{
	bool is_fatal = cause->status != IBV_WC_GENERAL_ERR ||
			!queue->context->device->survives_general_err;
	struct cqs_error_news news =
		cqs_qp_error_completion(scene_of(queue, shared), cause, is_fatal);

	if (news.kind == CQS_KIND_ERROR)
		trace_key(queue, cause, &shared->key);
	announce(queue, news,
		 news.kind == CQS_KIND_ERROR ? cqs_status_name(cause->status).text : NULL);
}

void cqs_incident_event(struct cqs_queue *queue, struct cqs_shared_queue *shared,
			enum ibv_event_type type)
{
	announce(queue, cqs_qp_error_event(scene_of(queue, shared), type),
		 cqs_async_event_name(type));
}

void cqs_incident_found(struct cqs_queue *queue, struct cqs_shared_queue *shared)
{
	announce(queue, cqs_qp_error_found(scene_of(queue, shared)), NULL);
}

void cqs_incident_closing(struct cqs_queue *queue, struct cqs_shared_queue *shared, u32 chain)
{
	announce(queue, cqs_qp_error_closing(scene_of(queue, shared), chain), NULL);
}

static void count_last(struct cqs_queue *queue, struct cqs_shared_incident *incident)
{
	const struct cqs_histogram *latency = &queue->shared->latency;
	struct cqs_last_counts *last = &incident->last_counts;

	cqs_ledger_read(&queue->shared->send, &last->counters);
	cqs_ledger_read(&queue->shared->recv, &last->counters);
	last->counters.count[CQS_ABANDONED] += last->counters.count[CQS_PENDING];
	last->counters.count[CQS_PENDING] = 0;
	last->nr_timed = cqs_histogram_count(latency);
	last->p50 = cqs_histogram_quantile(latency, 500);
	last->p99 = cqs_histogram_quantile(latency, 990);
	last->p999 = cqs_histogram_quantile(latency, 999);
	last->max = latency->max;
	incident->has_last_counts = true;
}

static struct cqs_shared_incident *take_oldest_teardown(void)
{
	struct cqs_shared_incident *oldest = teardowns[first_teardown];

	first_teardown = (first_teardown + 1) % CQS_MAX_INCIDENTS;
	nr_teardowns--;
	cqs_shared.header->nr_forgotten_teardowns++;
	cqs_block_publish(oldest, CQS_BLOCK_UNUSED, 0);
	return oldest;
}

/* The latest teardowns are kept, in a share of the segment, and the first failures. */
static struct cqs_shared_incident *make_room(bool is_teardown)
{
	struct cqs_segment_header *header = cqs_shared.header;
	u64 max_teardowns = header->limit / TEARDOWNS_SHARE / sizeof(struct cqs_shared_incident);
	struct cqs_shared_incident *room;

	if (is_teardown && nr_teardowns >= min_t(u64, max_teardowns, CQS_MAX_INCIDENTS))
		return take_oldest_teardown();
	if (!is_teardown && nr_failures == CQS_MAX_INCIDENTS) {
		header->lost++;
		return NULL;
	}
	room = cqs_block_alloc(sizeof(*room));
	if (!room && nr_teardowns)
		return take_oldest_teardown();
	if (!room)
		++*(is_teardown ? &header->nr_forgotten_teardowns : &header->lost);
	return room;
}

void cqs_incident_keep(struct cqs_queue *queue, bool is_going)
{
	struct cqs_shared_incident incident, *kept;
	bool is_teardown;

	if (!cqs_shared_queue_incident(queue->shared, queue->commands, &incident))
		return;
	is_teardown = incident.record.kind == CQS_KIND_TEARDOWN;
	if (is_going && !is_teardown)
		count_last(queue, &incident);
	kept = make_room(is_teardown);
	if (!kept)
		return;
	*kept = incident;
	cqs_block_publish(kept, CQS_BLOCK_INCIDENT, 0);
	if (is_teardown)
		teardowns[(first_teardown + nr_teardowns++) % CQS_MAX_INCIDENTS] = kept;
	else
		nr_failures++;
}

void cqs_incidents_after_fork(void)
{
	nr_teardowns = 0;
	nr_failures = 0;
}
