/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_STORE_H
#define CQS_STORE_H

#include <linux/atomic.h>
#include <linux/cache.h>

#include "callchain/entry.h"

/* The id of a chain for which there was no room. Real ids run from 1 to the capacity. */
#define CQS_NO_CHAIN 0

struct cqs_frame;

struct cqs_chain {
	u32 hash;
	u32 tag; /* the client's label: chains with different tags are different chains */
	u16 nr;
	bool truncated;
	bool listed; /* readers may see it */
	bool retired; /* some of its code has gone, so equal addresses no longer mean this chain */
	const struct cqs_frame **frames; /* see names.c */
	unsigned long ip[];
};

struct cqs_store {
	void *chains;
	u32 *table;
	unsigned long *claimed;
	u32 stride;
	u32 mask;
	u32 capacity;
	u16 depth;
	atomic_t nr_chains ____cacheline_aligned;
	atomic64_t dropped;
};

int cqs_store_init(struct cqs_store *store, u32 capacity, u16 depth);
void cqs_store_destroy(struct cqs_store *store);
u32 cqs_store_intern(struct cqs_store *store, const struct cqs_callchain_entry *entry, u32 tag);
u32 cqs_store_next(const struct cqs_store *store, u32 after);

static inline struct cqs_chain *cqs_store_chain(const struct cqs_store *store, u32 id)
{
	return store->chains + (size_t)(id - 1) * store->stride;
}

#define cqs_for_each_chain(store, id) for (u32 id = 0; (id = cqs_store_next(store, id));)

#endif
