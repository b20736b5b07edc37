/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the record of one of the program's objects without a lock. An entry is never freed, only
 * used again in the same map, so a search can be led astray but reads no other memory.
 */
#ifndef CQS_PRELOAD_MAP_H
#define CQS_PRELOAD_MAP_H

#include <platform.h>

#define CQS_MAP_BITS 14

struct cqs_entry {
	u64 key; /* 0 unless it is in the map */
	struct cqs_entry *next;
};

struct cqs_map {
	struct cqs_entry *buckets[1 << CQS_MAP_BITS];
	u32 nr_removed;
};

/* Only the lower half of a key counts here. */
static __always_inline struct cqs_entry **cqs_map_bucket(struct cqs_map *map, u64 key)
{
	return &map->buckets[(u32)key * 0x61c88647U >> (32 - CQS_MAP_BITS)];
}

struct cqs_entry *cqs_map_search(struct cqs_map *map, u64 key);

static __always_inline struct cqs_entry *cqs_map_find(struct cqs_map *map, u64 key)
{
	struct cqs_entry *first = smp_load_acquire(cqs_map_bucket(map, key)); /* see map.c */

	return likely(first && READ_ONCE(first->key) == key) ? first : cqs_map_search(map, key);
}

/* These need the control lock. The second does nothing to an entry that is not there. */
void cqs_map_add(struct cqs_map *map, struct cqs_entry *entry, u64 key);
void cqs_map_remove(struct cqs_map *map, struct cqs_entry *entry);

#endif
