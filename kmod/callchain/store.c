// SPDX-License-Identifier: GPL-2.0
/*
 * Gives equal chains one id, in any context, NMI included.
 *
 * A writer claims a free record, fills it in private, and publishes its id with one cmpxchg on an
 * empty cell of an open-addressed table. Nobody ever sees half a record, so nobody waits for one.
 * A writer that finds its chain published by another gives its own record back. Cells are never
 * emptied, and there are twice as many as records, so every probe ends.
 */
#include <linux/bitmap.h>
#include <linux/jhash.h>
#include <linux/log2.h>
#include <linux/slab.h>

#include "callchain/store.h"

int cqs_store_init(struct cqs_store *store, u32 capacity, u16 depth)
{
	*store = (struct cqs_store){
		.stride = sizeof(struct cqs_chain) + depth * sizeof(unsigned long),
		.mask = roundup_pow_of_two(2 * capacity) - 1,
		.capacity = capacity,
		.depth = depth,
	};
	store->chains = kvcalloc(capacity, store->stride, GFP_KERNEL);
	store->table = kvcalloc(store->mask + 1, sizeof(*store->table), GFP_KERNEL);
	store->claimed = bitmap_zalloc(capacity, GFP_KERNEL);
	if (!store->chains || !store->table || !store->claimed) {
		cqs_store_destroy(store);
		return -ENOMEM;
	}
	return 0;
}

void cqs_store_destroy(struct cqs_store *store)
{
	bitmap_free(store->claimed);
	kvfree(store->table);
	kvfree(store->chains);
}

static u32 claim(struct cqs_store *store, const struct cqs_callchain_entry *entry, u32 tag,
		 u32 hash)
{
	struct cqs_chain *chain;
	u32 index;

	do {
		index = find_first_zero_bit(store->claimed, store->capacity);
		if (index >= store->capacity)
			return CQS_NO_CHAIN;
	} while (test_and_set_bit_lock(index, store->claimed));

	chain = cqs_store_chain(store, index + 1);
	chain->hash = hash;
	chain->tag = tag;
	chain->nr = entry->nr;
	chain->truncated = entry->truncated;
	memcpy(chain->ip, entry->ip, entry->nr * sizeof(*entry->ip));
	return index + 1;
}

static bool matches(const struct cqs_chain *chain, const struct cqs_callchain_entry *entry, u32 tag,
		    u32 hash)
{
	return chain->hash == hash && chain->tag == tag && chain->nr == entry->nr &&
	       chain->truncated == entry->truncated && !READ_ONCE(chain->retired) &&
	       !memcmp(chain->ip, entry->ip, entry->nr * sizeof(*entry->ip));
}

/* Returns the id of @entry, which holds at most store->depth frames, or counts a drop. */
u32 cqs_store_intern(struct cqs_store *store, const struct cqs_callchain_entry *entry, u32 tag)
{
	u32 hash = jhash(entry->ip, entry->nr * sizeof(*entry->ip), tag);
	u32 mine = CQS_NO_CHAIN;

	for (u32 i = hash;; i++) {
		u32 *cell = &store->table[i & store->mask];
		u32 id = smp_load_acquire(cell); /* pairs with the cmpxchg below */

		if (!id) {
			if (!mine)
				mine = claim(store, entry, tag, hash);
			if (!mine)
				break;
			id = cmpxchg(cell, 0, mine);
		}
		if (!id) {
			/* Pairs with cqs_store_next(). */
			smp_store_release(&cqs_store_chain(store, mine)->listed, true);
			atomic_inc(&store->nr_chains);
			return mine;
		}
		if (matches(cqs_store_chain(store, id), entry, tag, hash)) {
			if (mine)
				clear_bit_unlock(mine - 1, store->claimed);
			return id;
		}
	}
	atomic64_inc(&store->dropped);
	return CQS_NO_CHAIN;
}

/* The lowest id above @after, or CQS_NO_CHAIN. */
u32 cqs_store_next(const struct cqs_store *store, u32 after)
{
	u32 index = after;

	while ((index = find_next_bit(store->claimed, store->capacity, index)) < store->capacity) {
		/* Pairs with cqs_store_intern(). */
		if (smp_load_acquire(&cqs_store_chain(store, ++index)->listed))
			return index;
	}
	return CQS_NO_CHAIN;
}
