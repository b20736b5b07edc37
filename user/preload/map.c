// SPDX-License-Identifier: GPL-2.0
#include "preload/map.h"

/* A search that fails is repeated if an entry was removed meanwhile. */
struct cqs_entry *cqs_map_search(struct cqs_map *map, u64 key)
{
	u32 nr_removed;

	do {
		struct cqs_entry **link = cqs_map_bucket(map, key), *entry;

		nr_removed = smp_load_acquire(&map->nr_removed); /* pairs with cqs_map_remove() */
		/* Pairs with cqs_map_add(). */
		for (; (entry = smp_load_acquire(link)); link = &entry->next) {
			if (READ_ONCE(entry->key) == key)
				return entry;
		}
	} while (nr_removed != READ_ONCE(map->nr_removed));
	return NULL;
}

void cqs_map_add(struct cqs_map *map, struct cqs_entry *entry, u64 key)
{
	struct cqs_entry **bucket = cqs_map_bucket(map, key);

	WRITE_ONCE(entry->key, key);
	smp_store_release(&entry->next, *bucket); /* pairs with cqs_map_search() */
	smp_store_release(bucket, entry); /* likewise */
}

/* It keeps its own link, so a search that stands on it goes on. */
void cqs_map_remove(struct cqs_map *map, struct cqs_entry *entry)
{
	struct cqs_entry **link = cqs_map_bucket(map, entry->key);

	if (!entry->key)
		return;
	while (*link != entry)
		link = &(*link)->next;
	smp_store_release(link, entry->next); /* pairs with cqs_map_search() */
	WRITE_ONCE(entry->key, 0);
	smp_store_release(&map->nr_removed, map->nr_removed + 1); /* likewise */
}
