/* SPDX-License-Identifier: GPL-2.0 */
/* A reader's copy of a segment, in which every index, length and name has been checked. */
#ifndef CQS_SEGMENT_COPY_H
#define CQS_SEGMENT_COPY_H

#include "record/copy.h"
#include "segment/queue.h"
#include "segment/segment.h"

enum cqs_direction {
	CQS_SENDS,
	CQS_RECEIVES,
	CQS_NR_DIRECTIONS
};

struct cqs_copied_cq {
	const struct cqs_shared_cq *shared;
	u64 polled_ns; /* 0 for never */
	u32 serial;
	u32 nr_qps;
	u32 srq_size; /* of the largest SRQ that they use */
	u64 demand; /* of their own queues */
};

struct cqs_copied_queue {
	u32 serial;
	struct cqs_shared_queue *shared;
	struct cqs_commands *commands; /* may be NULL */
	const struct cqs_copied_queue *srq; /* likewise, as are the next */
	const struct cqs_copied_cq *cqs[CQS_NR_DIRECTIONS];
	struct cqs_copy requests[CQS_NR_DIRECTIONS];
};

#define CQS_ARRAY_OF(type) \
	struct {           \
		type *at;  \
		size_t nr; \
	}

#define cqs_array_for_each(item, array) \
	for (__auto_type item = &(array).at[0]; item != (array).at + (array).nr; item++)

struct cqs_segment {
	struct cqs_segment_summary summary;
	struct cqs_segment_header header;
	u64 now_ns; /* of cqs_clock_ns(), as are the records' times */
	u64 wall_offset_ns;

	/* The bytes */
	struct cqs_shared_cq *cq_entries;
	struct cqs_cq_samples *samples;
	void *stacks;
	void *heap;

	/* What they hold. Each array is in the order of its serials or ids. */
	struct cqs_shared_device *devices[CQS_MAX_DEVICES];
	CQS_ARRAY_OF(struct cqs_copied_cq) cqs;
	CQS_ARRAY_OF(struct cqs_copied_queue) queues;
	CQS_ARRAY_OF(struct cqs_shared_incident) incidents;
	CQS_ARRAY_OF(struct cqs_event) events;
	struct cqs_event_log *log; /* may be NULL, as may the next */
	struct cqs_regions *regions;
};

/* Fills in all that follows the bytes. */
void cqs_segment_index(struct cqs_segment *segment);

/* Dies without memory. Its result is zeroed, aligned for any record, and never NULL. */
void *cqs_segment_alloc(size_t nr, size_t size);

static inline const struct cqs_shared_queue *cqs_receiver_of(const struct cqs_copied_queue *queue)
{
	return (queue->srq ?: queue)->shared;
}

/* A program that never waits for an event polls when it wants to. */
static inline bool cqs_cq_is_polled_on_demand(const struct cqs_copied_cq *cq)
{
	return !cq || !cq->shared->armed_ns || cqs_cq_is_hidden(cq->shared);
}

#endif
