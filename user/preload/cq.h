/* SPDX-License-Identifier: GPL-2.0 */
/* The records of the program's CQs. */
#ifndef CQS_PRELOAD_CQ_H
#define CQS_PRELOAD_CQ_H

#include "preload/context.h"

typedef int cqs_poll_fn(struct ibv_cq *cq, int max, struct ibv_wc *wc);
typedef int cqs_start_poll_fn(struct ibv_cq_ex *cq, struct ibv_poll_cq_attr *attr);
typedef int cqs_next_poll_fn(struct ibv_cq_ex *cq);

struct cqs_cq {
	struct cqs_entry entry;
	struct cqs_context *context;
	struct cqs_shared_cq *shared; /* its entry in the segment, or else the last member */
	const void *ib;
	struct cqs_shared_cq *home; /* that entry, which stays with this record */
	cqs_start_poll_fn *start_poll; /* the driver's, as is the next */
	cqs_next_poll_fn *next_poll;
	struct cqs_shared_cq unshared;
};

#define CQS_QUICK_CQ_BITS 12

/*
 * All that an empty poll needs, in columns that one index and one base reach. A CQ whose row is
 * taken is only in the map.
 */
struct cqs_quick_cqs {
	const void *ib[1 << CQS_QUICK_CQ_BITS];
	u64 *nr_polls[1 << CQS_QUICK_CQ_BITS];
	const struct cqs_cq *record[1 << CQS_QUICK_CQ_BITS];
	cqs_poll_fn *poll_cq[1 << CQS_QUICK_CQ_BITS];
	cqs_start_poll_fn *start_poll[1 << CQS_QUICK_CQ_BITS];
};

extern struct cqs_quick_cqs cqs_quick_cqs;
extern struct cqs_map cqs_cqs;

static __always_inline u32 cqs_quick_cq_row(const void *ib)
{
	return (u32)(uintptr_t)ib * 0x61c88647U >> (32 - CQS_QUICK_CQ_BITS);
}

/* Keeps the compiler from working out addresses ahead, which costs an empty poll instructions. */
#define cqs_opaque(value)                       \
	({                                      \
		asm volatile("" : "+r"(value)); \
		value;                          \
	})

static __always_inline bool cqs_quick_row_is(const struct cqs_quick_cqs *table, size_t row,
					     const void *ib)
{
#ifdef __x86_64__
	/* Loads are in order here, and an atomic one would not be folded into the comparison. */
	return table->ib[row] == ib;
#else
	return smp_load_acquire(&table->ib[row]) == ib; /* pairs with cqs_cq_add() */
#endif
}

static __always_inline struct cqs_cq *cqs_cq_find(const void *ib)
{
	return (struct cqs_cq *)cqs_map_find(&cqs_cqs, (uintptr_t)ib);
}

/* All these need the control lock. Those that return a record return NULL without memory. */
struct cqs_cq *cqs_cq_add(struct cqs_context *context, const struct ibv_cq *ib,
			  cqs_start_poll_fn *start_poll);

/* Gives it an entry in the segment, and a record if its creation was not seen. Returns its serial. */
u32 cqs_cq_share(struct cqs_context *context, const struct ibv_cq *ib);

void cqs_cq_drop(struct cqs_cq *cq);
void cqs_cqs_drop_all(const struct cqs_context *context);
void cqs_cqs_after_fork(void);

#endif
