// SPDX-License-Identifier: GPL-2.0
/*
 * Live regions are in a hash table, under their device and the index in their keys. A work request
 * finds its region without a lock, and then takes only that region's. A region can be removed, and
 * its slot be used again, under such a search; so a search that fails is repeated if any was.
 *
 * A region that has ended joins the spare slots, and is remembered until its slot is needed. Slots
 * that were never used are taken first, unless a quarter of the table holds ended regions.
 */
#include "record/regions.h"

const char *const cqs_region_state_names[CQS_NR_REGION_STATES] = {
	[CQS_REGION_LIVE] = "live",
	[CQS_REGION_DEREGISTERED] = "deregistered",
	[CQS_REGION_UNWATCHED] = "unwatched",
};

const char *const cqs_region_kind_names[CQS_NR_REGION_KINDS] = {
	[CQS_REGION_FAST] = "fast",
	[CQS_REGION_USER] = "user",
	[CQS_REGION_DMA] = "dma",
};

size_t cqs_regions_size(u32 capacity)
{
	return sizeof(struct cqs_regions) + capacity * sizeof(struct cqs_region) +
	       BIT(fls64(capacity)) * sizeof(u32);
}

/* @regions is zeroed, and @capacity is not 0. */
void cqs_regions_init(struct cqs_regions *regions, u32 capacity)
{
	u32 *buckets = (u32 *)(regions->slots + capacity);

	regions->capacity = capacity;
	regions->hash_shift = 64 - fls64(capacity);
	regions->buckets_at = (void *)buckets - (void *)regions;
	cqs_lock_init(&regions->lock);
	for (u32 i = 0; i < capacity; i++)
		cqs_lock_init(&regions->slots[i].lock);
	for (u32 i = 0; i < BIT(fls64(capacity)); i++)
		buckets[i] = CQS_NO_REGION;
}

static __always_inline struct cqs_region *search(struct cqs_regions *regions, u64 name)
{
	/* These pair with add() and unlink_region(). */
	u32 index = smp_load_acquire(cqs_regions_bucket(regions, name));

	for (u32 left = regions->capacity; index != CQS_NO_REGION && left; left--) {
		struct cqs_region *region = &regions->slots[index];

		if (READ_ONCE(region->name) == name)
			return region;
		index = smp_load_acquire(&region->next); /* likewise */
	}
	return NULL;
}

struct cqs_region *cqs_regions_search(struct cqs_regions *regions, u64 name)
{
	struct cqs_region *region;
	u32 nr_removed;

	do {
		nr_removed =
			smp_load_acquire(&regions->nr_removed); /* pairs with unlink_region() */
		region = search(regions, name);
	} while (!region && nr_removed != READ_ONCE(regions->nr_removed));
	return region;
}

/* A slot with nothing to remember goes to the front. */
static void add_spare(struct cqs_regions *regions, struct cqs_region *region)
{
	u32 index = region - regions->slots;

	cqs_assert_locked(&regions->lock);
	if (!regions->nr_spare++) {
		regions->first_spare = index;
		regions->last_spare = index;
	} else if (region->info.state == CQS_REGION_FREE) {
		region->next_spare = regions->first_spare;
		regions->first_spare = index;
	} else {
		regions->slots[regions->last_spare].next_spare = index;
		regions->last_spare = index;
	}
}

static struct cqs_region *take_slot(struct cqs_regions *regions)
{
	struct cqs_region *spare = regions->nr_spare ? &regions->slots[regions->first_spare] : NULL;

	cqs_assert_locked(&regions->lock);
	if (regions->nr_used < regions->capacity &&
	    (!spare || (spare->info.state != CQS_REGION_FREE &&
			regions->nr_spare <= regions->capacity / 4))) {
		WRITE_ONCE(regions->nr_used, regions->nr_used + 1);
		return &regions->slots[regions->nr_used - 1];
	}
	if (spare) {
		regions->first_spare = spare->next_spare;
		regions->nr_spare--;
	}
	return spare;
}

/* It keeps its own link, so a search that stands on it goes on. */
static void unlink_region(struct cqs_regions *regions, struct cqs_region *region)
{
	u32 *link = cqs_regions_bucket(regions, region->name);

	while (&regions->slots[*link] != region)
		link = &regions->slots[*link].next;
	smp_store_release(link, region->next); /* pairs with search() */
	smp_store_release(&regions->nr_removed, regions->nr_removed + 1); /* and its caller */
	WRITE_ONCE(regions->nr_live, regions->nr_live - 1);
}

static void end(struct cqs_regions *regions, struct cqs_region *region, enum cqs_region_state state,
		struct cqs_region_change change)
{
	struct cqs_region_info *info = &region->info;
	unsigned long flags;

	cqs_assert_locked(&regions->lock);
	unlink_region(regions, region);
	cqs_lock(&region->lock, flags);
	WRITE_ONCE(region->name, 0);
	/* One that never had a valid key can explain nothing. */
	info->state = info->created.ns && !info->nr_keys ? CQS_REGION_FREE : state;
	info->ended = change;
	cqs_unlock(&region->lock, flags);
	add_spare(regions, region);
}

/* Returns NULL if there is no room. */
static struct cqs_region *add(struct cqs_regions *regions, const struct cqs_region_info *info)
{
	u64 name = cqs_region_name(info->device, info->key);
	struct cqs_region *region = take_slot(regions);
	u32 *bucket = cqs_regions_bucket(regions, name);
	unsigned long flags;

	if (!region)
		return NULL;
	cqs_lock(&region->lock, flags);
	region->info = *info;
	region->info.state = CQS_REGION_LIVE;
	WRITE_ONCE(region->name, name);
	cqs_unlock(&region->lock, flags);
	smp_store_release(&region->next, *bucket); /* pairs with search() */
	smp_store_release(bucket, region - regions->slots); /* likewise */
	WRITE_ONCE(regions->nr_live, regions->nr_live + 1);
	return region;
}

void cqs_regions_create(struct cqs_regions *regions, const struct cqs_region_info *info)
{
	struct cqs_region *namesake;
	unsigned long flags;

	cqs_lock(&regions->lock, flags);
	/* Its index has been given out again, so it has gone unseen. */
	namesake = search(regions, cqs_region_name(info->device, info->key));
	if (namesake)
		end(regions, namesake, CQS_REGION_FREE, (struct cqs_region_change){});
	if (!add(regions, info)) {
		WRITE_ONCE(regions->dropped, regions->dropped + 1);
		WRITE_ONCE(regions->has_overflowed, true);
	}
	cqs_unlock(&regions->lock, flags);
}

/* A region that is older than watching may be seen here for the first time. */
void cqs_regions_deregister(struct cqs_regions *regions, const struct cqs_region_info *info)
{
	struct cqs_region *region;
	unsigned long flags;

	cqs_lock(&regions->lock, flags);
	region = search(regions, cqs_region_name(info->device, info->key)) ?: add(regions, info);
	if (region)
		end(regions, region, CQS_REGION_DEREGISTERED, info->ended);
	cqs_unlock(&regions->lock, flags);
}

__cold struct cqs_region *cqs_regions_adopt(struct cqs_regions *regions, u32 device,
					    const char *owner, u32 key)
{
	struct cqs_region_info info = { .device = device, .key = key, .kind = CQS_REGION_FAST };
	struct cqs_region *region;
	unsigned long flags;

	/* Each of its registrations comes here while the table is full, so write nothing shared. */
	if (READ_ONCE(regions->nr_live) == regions->capacity) {
		if (!READ_ONCE(regions->has_overflowed))
			WRITE_ONCE(regions->has_overflowed, true);
		return NULL;
	}
	memcpy(info.owner, owner, strnlen(owner, sizeof(info.owner) - 1));
	cqs_lock(&regions->lock, flags);
	region = search(regions, cqs_region_name(device, key)) ?: add(regions, &info);
	cqs_unlock(&regions->lock, flags);
	return region;
}

/* Takes back all that the post of that time did to the region, which the driver has refused. */
void cqs_regions_refused(struct cqs_regions *regions, u32 device, u32 key, u64 posted_ns)
{
	u64 name = cqs_region_name(device, key);
	struct cqs_region *region = cqs_regions_search(regions, name);
	struct cqs_region_info *info;
	unsigned long flags;

	if (!region)
		return;
	info = &region->info;
	cqs_lock(&region->lock, flags);
	for (u32 back = 0; region->name == name && back < info->nr_keys; back++) {
		struct cqs_registration *each = cqs_region_key(info, back);

		if (each->key != key)
			continue;
		if (each->invalidated.ns == posted_ns && !each->by_peer) {
			each->invalidated = (struct cqs_region_change){};
		} else if (each->registered.ns == posted_ns && !back) {
			info->latest = (info->latest + CQS_KEYS_KEPT - 1) % CQS_KEYS_KEPT;
			info->nr_keys--;
		}
		break;
	}
	cqs_unlock(&region->lock, flags);
}

void cqs_regions_unwatch(struct cqs_regions *regions, u32 device)
{
	struct cqs_region_change change = { .ns = cqs_clock_ns() };
	unsigned long flags;

	for (u32 i = 0; i < READ_ONCE(regions->nr_used); i++) {
		struct cqs_region *region = &regions->slots[i];

		cqs_lock(&regions->lock, flags);
		if (region->name && region->info.device == device)
			end(regions, region, CQS_REGION_UNWATCHED, change);
		cqs_unlock(&regions->lock, flags);
	}
}

/* Forgets the regions that have ended, and all but the latest key of the others. */
void cqs_regions_reset(struct cqs_regions *regions)
{
	unsigned long flags, region_flags;

	cqs_lock(&regions->lock, flags);
	WRITE_ONCE(regions->dropped, 0);
	cqs_unlock(&regions->lock, flags);
	for (u32 i = 0; i < READ_ONCE(regions->nr_used); i++) {
		struct cqs_region *region = &regions->slots[i];

		cqs_lock(&regions->lock, flags);
		cqs_lock(&region->lock, region_flags);
		if (region->name)
			region->info.nr_keys = !!region->info.nr_keys;
		else
			region->info.state = CQS_REGION_FREE;
		cqs_unlock(&region->lock, region_flags);
		cqs_unlock(&regions->lock, flags);
	}
}

/* Fills in the first region at or after *@cursor, and moves the cursor to it. */
bool cqs_regions_read(struct cqs_regions *regions, unsigned long *cursor,
		      struct cqs_region_info *info)
{
	unsigned long flags;

	for (; *cursor < READ_ONCE(regions->nr_used); ++*cursor) {
		struct cqs_region *region = &regions->slots[*cursor];

		cqs_lock(&region->lock, flags);
		*info = region->info;
		cqs_unlock(&region->lock, flags);
		if (info->state != CQS_REGION_FREE)
			return true;
	}
	return false;
}

/*
 * An index is given out again. A region that had this very key explains most, and among equals the
 * one that ended last; but none that was made after @when_ns.
 */
static u64 relevance(const struct cqs_region_info *info, u32 key, u64 when_ns)
{
	bool had_key = !info->nr_keys && info->key == key;

	if (cqs_key_index(info->key) != cqs_key_index(key) || info->created.ns > when_ns)
		return 0;
	for (u32 back = 0; back < info->nr_keys; back++)
		had_key |= cqs_region_key(info, back)->key == key;
	return (u64)had_key << 63 | (info->ended.ns ?: U64_MAX >> 1);
}

/* Finds the region that @key named at @when_ns, whether it is live or not. */
bool cqs_regions_trace(struct cqs_regions *regions, u32 device, u32 key, u64 when_ns,
		       struct cqs_region_info *info)
{
	struct cqs_region_info each;
	u64 best = 0;

	for (unsigned long i = 0; cqs_regions_read(regions, &i, &each); i++) {
		if (each.device == device && relevance(&each, key, when_ns) > best) {
			best = relevance(&each, key, when_ns);
			*info = each;
		}
	}
	return best;
}
