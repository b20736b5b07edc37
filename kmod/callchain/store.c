// SPDX-License-Identifier: GPL-2.0
/*
 * Gives equal chains one id, in any context, NMI included.
 *
 * A writer claims a free slot, fills it in private, and publishes it with one cmpxchg on the head of
 * its bucket. Nobody ever sees half a chain, so nobody waits for one, and a writer that dies costs
 * one slot. A writer that finds its chain published by another gives its own slot back.
 *
 * A chain leaves in two steps. Once it is unlinked, no new search finds it. Once the searches that
 * began earlier have ended, which the caller must wait for, its slot is released.
 */
#include "callchain/store.h"

#define WORD_BITS (8 * sizeof(unsigned long))

static size_t chain_size(u16 depth)
{
	return sizeof(struct cqs_chain) + depth * sizeof(unsigned long);
}

static u32 nr_buckets(u32 capacity)
{
	return 1U << fls64(capacity - 1);
}

static size_t nr_words(u32 capacity)
{
	return DIV_ROUND_UP(capacity, WORD_BITS);
}

size_t cqs_store_size(u32 capacity, u16 depth)
{
	return sizeof(struct cqs_store_counts) + capacity * chain_size(depth) +
	       nr_words(capacity) * sizeof(unsigned long) + nr_buckets(capacity) * sizeof(u32);
}

void cqs_store_attach(struct cqs_store *store, void *memory, u32 capacity, u16 depth)
{
	store->stride = chain_size(depth);
	store->mask = nr_buckets(capacity) - 1;
	store->capacity = capacity;
	store->depth = depth;
	store->counts = memory;
	store->chains = store->counts + 1;
	store->claimed = store->chains + (size_t)capacity * store->stride;
	store->buckets = (u32 *)(store->claimed + nr_words(capacity));
}

static struct cqs_chain *chain_in(const struct cqs_store *store, u32 slot)
{
	return store->chains + (size_t)(slot - 1) * store->stride;
}

static u32 id_of(const struct cqs_store *store, u32 slot)
{
	return chain_in(store, slot)->generation << CQS_SLOT_BITS | slot;
}

static u32 hash_of(const unsigned long *ip, u16 nr, u32 tag)
{
	const u64 golden_ratio = 0x9e3779b97f4a7c15ULL;
	u64 hash = (tag + 1ULL) * golden_ratio;

	for (u16 i = 0; i < nr; i++)
		hash = (hash ^ hash >> 32 ^ ip[i]) * golden_ratio;
	/* Once more, or the last frame's high bits would reach only as few of the result. */
	return (hash ^ hash >> 32) * golden_ratio >> 32;
}

/* Returns the lowest free slot, or 0. */
static u32 claim(struct cqs_store *store)
{
	for (size_t i = 0; i < nr_words(store->capacity); i++) {
		unsigned long word;

		while (~(word = READ_ONCE(store->claimed[i]))) {
			unsigned long lowest_free = ~word & (word + 1);
			u32 slot = i * WORD_BITS + fls64(lowest_free);

			if (slot > store->capacity)
				return 0;
			if (cmpxchg(&store->claimed[i], word, word | lowest_free) == word)
				return slot;
		}
	}
	return 0;
}

static void unclaim(struct cqs_store *store, u32 slot)
{
	unsigned long *place = &store->claimed[(slot - 1) / WORD_BITS], word;

	do {
		word = READ_ONCE(*place);
	} while (cmpxchg(place, word, word & ~BIT((slot - 1) % WORD_BITS)) != word);
}

static void fill(struct cqs_chain *chain, const struct cqs_callchain_entry *entry, u32 tag,
		 u32 hash)
{
	chain->hash = hash;
	chain->tag = tag;
	chain->nr = entry->nr;
	chain->truncated = entry->truncated;
	memcpy(chain->ip, entry->ip, entry->nr * sizeof(*entry->ip));
}

/* The slot of @entry in the list that starts at @slot, or 0. */
static u32 search(const struct cqs_store *store, u32 slot, const struct cqs_callchain_entry *entry,
		  u32 tag, u32 hash)
{
	while (slot) {
		const struct cqs_chain *chain = chain_in(store, slot);

		if (chain->hash == hash && chain->tag == tag && chain->nr == entry->nr &&
		    chain->truncated == entry->truncated &&
		    !memcmp(chain->ip, entry->ip, entry->nr * sizeof(*entry->ip)))
			break;
		slot = smp_load_acquire(&chain->next); /* pairs with cqs_store_unlink() */
	}
	return slot;
}

/* Whoever finds a chain lists it too: its writer may not have got that far. */
static u32 list(struct cqs_store *store, u32 slot)
{
	struct cqs_chain *chain = chain_in(store, slot);

	if (!READ_ONCE(chain->listed))
		smp_store_release(&chain->listed, true); /* pairs with cqs_store_id() */
	return id_of(store, slot);
}

/* Returns the id of @entry, which holds at most store->depth frames, or counts a drop. */
u32 cqs_store_intern(struct cqs_store *store, const struct cqs_callchain_entry *entry, u32 tag)
{
	u32 hash = hash_of(entry->ip, entry->nr, tag), mine = 0, first;
	u32 *bucket = &store->buckets[hash & store->mask];

	do {
		u32 found;

		first = smp_load_acquire(bucket); /* pairs with the cmpxchg below */
		found = search(store, first, entry, tag, hash);
		if (found) {
			if (mine)
				unclaim(store, mine);
			return list(store, found);
		}
		if (!mine) {
			mine = claim(store);
			if (!mine) {
				atomic64_inc(&store->counts->dropped);
				return CQS_NO_CHAIN;
			}
			fill(chain_in(store, mine), entry, tag, hash);
		}
		chain_in(store, mine)->next = first;
	} while (cmpxchg(bucket, first, mine) != first);

	atomic_inc(&store->counts->nr_chains);
	return list(store, mine);
}

/* The id of the chain in @slot, or CQS_NO_CHAIN. */
u32 cqs_store_id(const struct cqs_store *store, u32 slot)
{
	const struct cqs_chain *chain;

	if (!slot || slot > store->capacity)
		return CQS_NO_CHAIN;
	chain = chain_in(store, slot);
	if (!smp_load_acquire(&chain->listed)) /* pairs with list() */
		return CQS_NO_CHAIN;
	/* Only damaged memory fails this. */
	if (chain->nr > store->depth || chain->hash != hash_of(chain->ip, chain->nr, chain->tag))
		return CQS_NO_CHAIN;
	return id_of(store, slot);
}

/* The chain that has @id, or NULL. It lasts until it is released. */
const struct cqs_chain *cqs_store_find(const struct cqs_store *store, u32 id)
{
	u32 slot = cqs_chain_slot(id);

	return id && cqs_store_id(store, slot) == id ? chain_in(store, slot) : NULL;
}

/* The id in the first used slot above that of @after, or CQS_NO_CHAIN. */
u32 cqs_store_next(const struct cqs_store *store, u32 after)
{
	u32 id = CQS_NO_CHAIN;

	for (u32 slot = cqs_chain_slot(after) + 1; !id && slot <= store->capacity; slot++)
		id = cqs_store_id(store, slot);
	return id;
}

/* From now on, equal frames make a new chain. This one can still be read. */
void cqs_store_unlink(struct cqs_store *store, u32 id)
{
	u32 slot = cqs_chain_slot(id);
	const struct cqs_chain *chain = chain_in(store, slot);
	u32 at = cmpxchg(&store->buckets[chain->hash & store->mask], slot, chain->next);

	/* Writers change only the head, so the links behind it are ours. */
	if (at == slot)
		return;
	while (chain_in(store, at)->next != slot)
		at = chain_in(store, at)->next;
	smp_store_release(&chain_in(store, at)->next, chain->next); /* pairs with search() */
}

/* Frees the slot of an unlinked chain that nobody is reading. One that is out of ids stays taken. */
void cqs_store_release(struct cqs_store *store, u32 id)
{
	struct cqs_chain *chain = chain_in(store, cqs_chain_slot(id));

	WRITE_ONCE(chain->listed, false);
	if (chain->generation == CQS_MAX_GENERATION)
		return;
	chain->generation++;
	atomic_dec(&store->counts->nr_chains);
	unclaim(store, cqs_chain_slot(id));
}
