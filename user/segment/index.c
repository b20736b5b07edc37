// SPDX-License-Identifier: GPL-2.0
/* Finds the records in a copied heap. What makes no sense is counted and left out. */
#include "segment/checks.h"
#include "segment/events.h"
#include "segment/queue.h"

/* While samples are taken, a CQ that has been polled since the last is being polled. */
#define FRESH_SAMPLE_NS (4 * CQS_SAMPLE_INTERVAL_NS)

#define for_each_block(block, segment)                              \
	for (struct cqs_block *block = block_at(segment, 0); block; \
	     block = block_after(segment, block))

static struct cqs_block *block_at(const struct cqs_segment *segment, u64 offset)
{
	u64 left = segment->header.heap_size - offset;
	struct cqs_block *block = segment->heap + offset;

	if (left < sizeof(*block) || block->size > left - sizeof(*block) ||
	    block->size % sizeof(*block))
		return NULL;
	return block;
}

static u64 end_of(const struct cqs_segment *segment, const struct cqs_block *block)
{
	return (const void *)(block + 1) - segment->heap + block->size;
}

static struct cqs_block *block_after(const struct cqs_segment *segment,
				     const struct cqs_block *block)
{
	return block_at(segment, end_of(segment, block));
}

/* NULL unless it is of this kind, and large enough. */
static void *contents(struct cqs_block *block, enum cqs_block_kind kind, size_t size)
{
	return block->kind == kind && block->size >= size ? block + 1 : NULL;
}

static size_t count_blocks(const struct cqs_segment *segment, enum cqs_block_kind kind, size_t size)
{
	size_t nr = 0;

	for_each_block(block, segment)
		nr += !!contents(block, kind, size);
	return nr;
}

static bool is_sound(struct cqs_segment *segment, bool has_passed)
{
	segment->summary.damaged += !has_passed;
	return has_passed;
}

static void find_tables(struct cqs_segment *segment)
{
	u64 end = 0;

	for_each_block(block, segment) {
		struct cqs_shared_device *device =
			contents(block, CQS_BLOCK_DEVICE, sizeof(*device));
		struct cqs_regions *regions = contents(block, CQS_BLOCK_REGIONS, sizeof(*regions));
		struct cqs_event_log *log = contents(block, CQS_BLOCK_EVENTS, sizeof(*log));

		if (device && is_sound(segment, cqs_check_device(device)))
			segment->devices[device->number] = device;
		if (regions && is_sound(segment, cqs_regions_size(regions->nr_used) <= block->size))
			segment->regions = regions;
		if (log &&
		    is_sound(segment, log->capacity == CQS_EVENT_CAPACITY &&
					      cqs_event_log_size(log->capacity) <= block->size))
			segment->log = log;
		end = end_of(segment, block);
	}
	is_sound(segment, end == segment->header.heap_size && segment->regions && segment->log);
}

static void check_regions(struct cqs_segment *segment)
{
	for (u32 i = 0; segment->regions && i < segment->regions->nr_used; i++) {
		struct cqs_region_info *info = &segment->regions->slots[i].info;

		if (info->state != CQS_REGION_FREE &&
		    !is_sound(segment, cqs_check_region(segment, info)))
			info->state = CQS_REGION_FREE;
	}
}

static int compare(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static int by_cq_serial(const void *left, const void *right)
{
	const struct cqs_copied_cq *a = left, *b = right;

	return compare(a->serial, b->serial);
}

static int by_queue_serial(const void *left, const void *right)
{
	const struct cqs_copied_queue *a = left, *b = right;

	return compare(a->serial, b->serial);
}

static int by_id(const void *left, const void *right)
{
	const struct cqs_shared_incident *a = left, *b = right;

	return compare(a->record.id, b->record.id) ?: compare(b->record.kind, a->record.kind);
}

static u64 last_poll_ns(const struct cqs_segment *segment, u32 index)
{
	const struct cqs_cq_sample *sample = &segment->samples->at[index];
	const struct cqs_shared_cq *cq = &segment->cq_entries[index];
	u64 sampled_ns = segment->samples->sampled_ns;

	if (!cq->nr_polls || cq->nr_polls == cq->nr_polls_then)
		return cq->found_ns;
	if (sample->serial == cq->serial && sample->nr_polls == cq->nr_polls)
		return max(sample->polled_ns, cq->found_ns);
	if (segment->now_ns - sampled_ns < FRESH_SAMPLE_NS)
		return segment->now_ns;
	return max(sampled_ns, cq->found_ns);
}

static void find_cqs(struct cqs_segment *segment)
{
	segment->cqs.at = cqs_segment_alloc(segment->header.nr_cqs, sizeof(*segment->cqs.at));
	for (u32 i = 0; i < segment->header.nr_cqs; i++) {
		const struct cqs_shared_cq *cq = &segment->cq_entries[i];

		/* Its device can be newer than the copy of the heap. */
		if (cq->serial && cqs_segment_device_name(segment, cq->device))
			segment->cqs.at[segment->cqs.nr++] =
				(struct cqs_copied_cq){ cq, last_poll_ns(segment, i), cq->serial };
	}
	qsort(segment->cqs.at, segment->cqs.nr, sizeof(*segment->cqs.at), by_cq_serial);
}

static struct cqs_copied_cq *find_cq(const struct cqs_segment *segment, u32 serial)
{
	return bsearch(&(struct cqs_copied_cq){ .serial = serial }, segment->cqs.at,
		       segment->cqs.nr, sizeof(*segment->cqs.at), by_cq_serial);
}

static struct cqs_copied_queue *find_queue(const struct cqs_segment *segment, u32 serial)
{
	return bsearch(&(struct cqs_copied_queue){ .serial = serial }, segment->queues.at,
		       segment->queues.nr, sizeof(*segment->queues.at), by_queue_serial);
}

static void find_queues(struct cqs_segment *segment)
{
	size_t size = sizeof(struct cqs_shared_queue);

	segment->queues.at = cqs_segment_alloc(count_blocks(segment, CQS_BLOCK_QUEUE, size),
					       sizeof(*segment->queues.at));
	for_each_block(block, segment) {
		struct cqs_shared_queue *shared = contents(block, CQS_BLOCK_QUEUE, size);

		if (shared && is_sound(segment, cqs_check_queue(segment, shared)))
			segment->queues.at[segment->queues.nr++] = (struct cqs_copied_queue){
				shared->info.serial, shared,
				.requests = { { shared->send }, { shared->recv } }
			};
	}
	qsort(segment->queues.at, segment->queues.nr, sizeof(*segment->queues.at), by_queue_serial);
}

static void take_slots(struct cqs_segment *segment, struct cqs_copy *copy, struct cqs_block *block)
{
	copy->slots = (void *)(block + 1);
	copy->nr_slots = min(block->size / sizeof(*copy->slots), copy->ledger.nr_slots);
	cqs_copy_check(copy);
	segment->summary.damaged += copy->nr_damaged;
}

/* A block names its queue, and not the other way round, so none can be read many times over. */
static void find_parts(struct cqs_segment *segment)
{
	for_each_block(block, segment) {
		struct cqs_copied_queue *queue = find_queue(segment, block->owner);

		if (!queue)
			continue;
		if (block->kind == CQS_BLOCK_SEND_SLOTS)
			take_slots(segment, &queue->requests[CQS_SENDS], block);
		else if (block->kind == CQS_BLOCK_RECV_SLOTS)
			take_slots(segment, &queue->requests[CQS_RECEIVES], block);
		else if (block->kind == CQS_BLOCK_COMMANDS &&
			 is_sound(segment, cqs_check_commands((void *)(block + 1), block->size)))
			queue->commands = (void *)(block + 1);
	}
}

static void link_queue(const struct cqs_segment *segment, struct cqs_copied_queue *queue)
{
	const struct cqs_queue_info *info = &queue->shared->info;
	struct cqs_copied_cq *send_cq = find_cq(segment, info->send_cq);
	struct cqs_copied_cq *recv_cq = find_cq(segment, info->recv_cq);

	queue->srq = find_queue(segment, info->srq);
	queue->cqs[CQS_SENDS] = send_cq;
	queue->cqs[CQS_RECEIVES] = recv_cq;
	if (send_cq) {
		send_cq->nr_qps++;
		send_cq->demand += info->max_send_wr;
	}
	if (!recv_cq)
		return;
	recv_cq->nr_qps += recv_cq != send_cq;
	if (info->srq)
		recv_cq->srq_size = max(recv_cq->srq_size, info->max_recv_wr);
	else
		recv_cq->demand += info->max_recv_wr;
}

static void add_incident(struct cqs_segment *segment, const struct cqs_shared_incident *incident)
{
	struct cqs_shared_incident *copy = &segment->incidents.at[segment->incidents.nr];

	*copy = *incident;
	segment->incidents.nr += is_sound(segment, cqs_check_incident(segment, copy));
}

/* One that was moving from its queue to the log is in both. */
static void find_incidents(struct cqs_segment *segment)
{
	size_t size = sizeof(struct cqs_shared_incident), nr = 0;
	struct cqs_shared_incident ongoing, *all;

	cqs_array_for_each(queue, segment->queues)
		nr += !!queue->shared->error.record.kind;
	all = cqs_segment_alloc(nr + count_blocks(segment, CQS_BLOCK_INCIDENT, size), size);
	segment->incidents.at = all;
	for_each_block(block, segment) {
		if (contents(block, CQS_BLOCK_INCIDENT, size))
			add_incident(segment, (void *)(block + 1));
	}
	cqs_array_for_each(queue, segment->queues) {
		if (cqs_shared_queue_incident(queue->shared, queue->commands, &ongoing))
			add_incident(segment, &ongoing);
	}
	qsort(all, segment->incidents.nr, size, by_id);
	nr = 0;
	cqs_array_for_each(incident, segment->incidents) {
		if (!nr || incident->record.id != all[nr - 1].record.id)
			all[nr++] = *incident;
	}
	segment->incidents.nr = nr;
}

void cqs_segment_index(struct cqs_segment *segment)
{
	find_tables(segment);
	check_regions(segment);
	find_cqs(segment);
	find_queues(segment);
	find_parts(segment);
	cqs_array_for_each(queue, segment->queues)
		link_queue(segment, queue);
	find_incidents(segment);
	cqs_segment_find_events(segment);
}
