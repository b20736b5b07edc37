/* SPDX-License-Identifier: GPL-2.0 */
/* The record of a CQ, which lasts while followed QPs use it. */
#ifndef CQS_CQ_H
#define CQS_CQ_H

#include <linux/module.h>

#include "watch/device.h"

/* The most that the core polls at once, for a CQ whose handlers it runs. */
#define CQS_BATCH 16
#define CQS_MAX_HANDLERS 4

enum cqs_poll_context {
	CQS_POLL_OWN, /* its consumer arms and polls it, and wr_id may be anything */
	CQS_POLL_DIRECT, /* its consumer polls it when it wants to */
	CQS_POLL_SOFTIRQ,
	CQS_POLL_WORKQUEUE,
	CQS_NR_POLL_CONTEXTS
};

struct cqs_handler_name {
	char function[64];
	char module[MODULE_NAME_LEN];
};

/* The handlers of one batch, from the poll that found it to the next poll or arming. */
struct cqs_handler_run {
	u64 began_ns;
	u64 duration_ns;
	unsigned int nr;
	struct cqs_handler_name handlers[CQS_MAX_HANDLERS];
};

/* Slow batches with hardly any others between them. One alone can be any stall of the CPU. */
struct cqs_slow_streak {
	u64 duration_ns;
	u32 nr_batches;
	u32 nr_completions;
	u32 handled_at_end;
};

/* Freed by RCU. */
struct cqs_cq {
	struct hlist_node hash;
	struct ib_cq *key;
	int (*poll_cq)(struct ib_cq *cq, int max,
		       struct ib_wc *wc); /* the driver's, as is the next */
	int (*req_notify_cq)(struct ib_cq *cq, enum ib_cq_notify_flags flags);
	u8 context;

	/* Protected by the registry's lock */
	struct cqs_device *device;
	u32 serial;
	u32 size;
	u32 nr_qps;
	u64 demand; /* of their own queues */
	u32 srq_size; /* of the largest SRQ that they use */
	void (*event_handler)(struct ib_event *event, void *context); /* the consumer's */
	struct rcu_head rcu;

	/* Written by whoever polls, which for a CQ with handlers is one at a time */
	u64 polled ____cacheline_aligned; /* in jiffies, as is the next; 0 for never */
	u64 armed;
	u64 unpolled_until_ns; /* if it is direct, when it last was polled after a pause */
	u64 batch_ns; /* when the handlers that now run began */
	u32 nr_in_batch; /* 0 if none do */
	u32 nr_handled;
	u32 nr_at_arming; /* what the count of those handled was then */
	const void *batch[CQS_BATCH];
	struct cqs_slow_streak streak;

	raw_spinlock_t lock; /* protects the rest */
	struct cqs_handler_run slowest;
};

struct cqs_cq_row {
	char device[CQS_NAME_LEN];
	u32 serial;
	u32 size;
	u32 nr_qps;
	u64 demand;
	enum cqs_poll_context context;
	u64 polled_ns; /* as are all times here, of cqs_clock_ns(); 0 for never */
	u64 armed_ns;
	struct cqs_handler_run slowest;
};

#define CQS_CQ_HASH_BITS 10

extern struct hlist_head cqs_cqs_by_key[1 << CQS_CQ_HASH_BITS];

/* Under RCU or the registry's lock. */
static inline struct cqs_cq *cqs_cq_find(const struct ib_cq *key)
{
	struct cqs_cq *cq;

	hash_for_each_possible_rcu(cqs_cqs_by_key, cq, hash, (unsigned long)key,
				   lockdep_is_held(&cqs_registry_lock)) {
		if (cq->key == key)
			break;
	}
	return cq;
}

/* Reads the clock, so call it only if a tick has passed since the poll that found the batch. */
void cqs_cq_time_batch(struct cqs_cq *cq);

static __always_inline void cqs_cq_arm(struct cqs_cq *cq)
{
	u64 now = get_jiffies_64();

	WRITE_ONCE(cq->armed, now);
	if (cq->context < CQS_POLL_SOFTIRQ)
		return;
	if (unlikely(now != READ_ONCE(cq->polled)))
		cqs_cq_time_batch(cq);
	cq->nr_in_batch = 0;
	cq->nr_at_arming = cq->nr_handled;
}

/* The core is about to call the handler of each of @wc, so they are safe to read. */
static __always_inline void cqs_cq_begin_batch(struct cqs_cq *cq, const struct ib_wc *wc, int nr,
					       u64 now_ns)
{
	cq->batch_ns = now_ns;
	cq->nr_handled += nr;
	cq->nr_in_batch = min(nr, CQS_BATCH);
	for (u32 i = 0; i < cq->nr_in_batch; i++)
		cq->batch[i] = wc[i].wr_cqe ? wc[i].wr_cqe->done : NULL;
}

static inline void cqs_cq_note_srq(struct cqs_cq *cq, u32 size)
{
	lockdep_assert_held(&cqs_registry_lock);
	cq->srq_size = max(cq->srq_size, size);
}

u64 cqs_cq_polled_ns(const struct cqs_cq *cq);

/* Under the registry's lock. */
struct cqs_cq *cqs_cq_get(struct cqs_device *device, struct ib_cq *ib);
void cqs_cq_free(struct cqs_cq *cq);
void cqs_cqs_reset(void);

/* Fills in the first CQ at or after *@cursor, and moves the cursor to it. */
bool cqs_cq_read(unsigned long *cursor, struct cqs_cq_row *row);

#endif
