/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The library's private memory, which is never given back: a thread that lost a race with the
 * destruction of an object still finds a record of the same type. All under the control lock.
 */
#ifndef CQS_PRELOAD_POOL_H
#define CQS_PRELOAD_POOL_H

#include <platform.h>

/* Zeroed and on cache lines of its own, or NULL. */
void *cqs_private_alloc(size_t size);

struct cqs_pooled;

/* The records of one type. */
struct cqs_record_pool {
	size_t size;
	struct cqs_pooled *all, *first_spare, *last_spare;
};

/* A new record is zeroed, and a spare one is as it was left. The longest unused comes first. */
void *cqs_pool_take(struct cqs_record_pool *pool);
void cqs_pool_give(struct cqs_record_pool *pool, void *record);

/* Goes through the spare ones too. */
void *cqs_pool_next(const struct cqs_record_pool *pool, void *record);
#define cqs_pool_for_each(record, pool) \
	for ((record) = cqs_pool_next(pool, NULL); record; (record) = cqs_pool_next(pool, record))

#endif
