/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_STORE_H
#define CQS_STORE_H

#include "callchain/entry.h"

/* The id of a chain for which there was no room. */
#define CQS_NO_CHAIN 0

/*
 * An id is a slot, from 1 to the capacity, and above it how often that slot was used before. So no
 * id is given out twice.
 */
#define CQS_SLOT_BITS 19
#define CQS_MAX_GENERATION (U32_MAX >> CQS_SLOT_BITS)

static inline u32 cqs_chain_slot(u32 id)
{
	return id & (BIT(CQS_SLOT_BITS) - 1);
}

struct cqs_chain {
	u32 next; /* the slot that follows in its bucket, or 0 */
	u32 hash;
	u32 tag; /* the client's label: chains with different tags are different chains */
	u32 generation;
	u16 nr;
	u8 truncated;
	u8 listed; /* readers may see it */
	unsigned long ip[];
};

struct cqs_store_counts {
	atomic64_t dropped;
	atomic_t nr_chains;
} ____cacheline_aligned;

/* One user's view of a store's memory. That holds no pointer, so processes can share it. */
struct cqs_store {
	struct cqs_store_counts *counts; /* the start of the memory */
	void *chains;
	unsigned long *claimed;
	u32 *buckets;
	u32 stride;
	u32 mask;
	u32 capacity;
	u16 depth;
};

/* Zeroed memory of this size is an empty store. */
size_t cqs_store_size(u32 capacity, u16 depth);
void cqs_store_attach(struct cqs_store *store, void *memory, u32 capacity, u16 depth);

u32 cqs_store_intern(struct cqs_store *store, const struct cqs_callchain_entry *entry, u32 tag);

/* These three are safe on a copy of the memory, whatever it holds. */
const struct cqs_chain *cqs_store_find(const struct cqs_store *store, u32 id);
u32 cqs_store_id(const struct cqs_store *store, u32 slot);
u32 cqs_store_next(const struct cqs_store *store, u32 after);

/* One caller at a time, beside any number of cqs_store_intern(). */
void cqs_store_unlink(struct cqs_store *store, u32 id);
void cqs_store_release(struct cqs_store *store, u32 id);

#define cqs_for_each_chain(store, id) for (u32 id = 0; (id = cqs_store_next(store, id));)

#endif
