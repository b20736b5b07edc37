/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The records of the program's QPs and SRQs. One thread can poll a completion while another
 * destroys its QP. So a record and its block are only ever used again as such, and the ledgers in
 * that block change hands under their own locks.
 */
#ifndef CQS_PRELOAD_QUEUE_H
#define CQS_PRELOAD_QUEUE_H

#include "preload/context.h"

struct cqs_batch;

struct cqs_queue {
	struct cqs_entry by_address;
	struct cqs_entry by_number;
	struct cqs_shared_queue *shared; /* NULL unless it is followed */
	struct cqs_ledger *receives; /* its own, or its SRQ's */
	struct cqs_context *context;
	u8 tag;
	bool reads_messages; /* or is still to tell their protocol */
	bool is_inherited; /* and has not been used since the fork */
	struct cqs_batch *batch; /* if it, or an earlier user of this record, has ibv_wr_*() */

	const struct ibv_cq *send_cq, *recv_cq;
	cqs_lock_t commands_lock;
	struct cqs_commands *commands;

	/* Protected by the control lock */
	struct cqs_queue_info info; /* of which the segment has a copy */
	struct cqs_queue *srq;
	struct cqs_shared_queue *home;
	void *send_slots, *recv_slots;
};

extern struct cqs_map cqs_queues_by_address, cqs_queues_by_number;

static __always_inline struct cqs_queue *cqs_queue_find(const void *ib)
{
	return (struct cqs_queue *)cqs_map_find(&cqs_queues_by_address, (uintptr_t)ib);
}

static __always_inline struct cqs_queue *cqs_queue_numbered(const struct cqs_context *context,
							    u32 qpn)
{
	void *entry = cqs_map_find(&cqs_queues_by_number, context->number | qpn);

	return entry ? entry - offsetof(struct cqs_queue, by_number) : NULL;
}

/* A child begins to follow an inherited queue when it first uses it. With no lock held. */
struct cqs_shared_queue *cqs_queue_revive(struct cqs_queue *queue);

/* NULL unless it is followed. */
static __always_inline struct cqs_shared_queue *cqs_queue_followed(struct cqs_queue *queue)
{
	struct cqs_shared_queue *shared = smp_load_acquire(&queue->shared); /* see queue.c */

	return likely(shared) ? shared : cqs_queue_revive(queue);
}

/*
 * The rest need the control lock. The first takes @qp for a QP, whose SRQ has a record, and @srq
 * for an SRQ. It returns NULL without memory, and a queue that is not followed if the segment has none.
 */
struct cqs_queue *cqs_queue_add(struct cqs_context *context, const struct ibv_qp *qp,
				const struct ibv_srq *srq, const struct cqs_queue_info *info);
void cqs_queue_renumber(struct cqs_queue *queue, u32 qpn);
void cqs_queue_publish(struct cqs_queue *queue);

/* After it has left the error state, or has been reset with @is_emptied. */
void cqs_queue_restart(struct cqs_queue *queue, bool is_emptied);

/* @chain has destroyed it. */
void cqs_queue_drop(struct cqs_queue *queue, u32 chain);
void cqs_queues_drop_all(const struct cqs_context *context, u32 chain);

/* Goes through the spare records too, which are in no map. */
struct cqs_queue *cqs_queue_next(struct cqs_queue *queue);

void cqs_queues_after_fork(void);

#endif
