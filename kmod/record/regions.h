/* SPDX-License-Identifier: GPL-2.0 */
/* Memory regions, and what became of their keys. regions.c tells how it works. Any context. */
#ifndef CQS_REGIONS_H
#define CQS_REGIONS_H

#include "record/transfer.h"

#define CQS_KEYS_KEPT 2
#define CQS_REGION_OWNER_LEN 32

enum cqs_region_state {
	CQS_REGION_FREE,
	CQS_REGION_LIVE,
	CQS_REGION_DEREGISTERED,
	CQS_REGION_UNWATCHED, /* it was live when watching stopped */
	CQS_NR_REGION_STATES
};

enum cqs_region_kind {
	CQS_REGION_FAST, /* work requests register it, each time under a new key */
	CQS_REGION_USER,
	CQS_REGION_DMA, /* all of memory */
	CQS_NR_REGION_KINDS
};

extern const char *const cqs_region_state_names[CQS_NR_REGION_STATES];
extern const char *const cqs_region_kind_names[CQS_NR_REGION_KINDS];

/* When something was done, and by which chain. */
struct cqs_region_change {
	u64 ns; /* of cqs_clock_ns(); 0 if it has not been seen */
	u32 chain;
	u32 qpn; /* 0 unless a work request or a message did it */
};

/* One registration. For a work request, the time is that of its post. */
struct cqs_registration {
	struct cqs_region_change registered;
	struct cqs_region_change invalidated;
	u64 length;
	u32 key;
	u32 place;
	u32 access;
	u8 by_peer; /* invalidated by a message that arrived */
};

struct cqs_region_info {
	u32 device; /* the recorder's own number for it */
	u32 key; /* as it was when the region was made, or first seen */
	u8 state;
	u8 kind;
	u8 nr_keys;
	u8 latest;
	struct cqs_registration keys[CQS_KEYS_KEPT];
	struct cqs_region_change created;
	struct cqs_region_change ended;
	char owner[CQS_REGION_OWNER_LEN]; /* raw: a reader escapes it */
};

/* Each has cache lines of its own, since different QPs use different regions. */
struct cqs_region {
	u64 name; /* its device and index while it is live, and else 0; read without a lock */
	u32 next; /* in its bucket; likewise */
	u32 next_spare;
	cqs_lock_t lock; /* protects the info, and nests inside the table's */
	struct cqs_region_info info;
} ____cacheline_aligned;

/* One block of cqs_regions_size() bytes, with no pointer in it. */
struct cqs_regions {
	u32 capacity;
	u32 hash_shift;
	u64 buckets_at; /* in bytes, from this struct */

	cqs_lock_t lock ____cacheline_aligned; /* protects the rest, and the links */
	u32 nr_removed; /* ever */
	u32 nr_used; /* slots from here on have never been used */
	u32 nr_live;
	u32 nr_spare;
	u32 first_spare;
	u32 last_spare;
	u64 dropped; /* regions that were made when there was no room */
	u8 has_overflowed; /* a live region may be missing */

	struct cqs_region slots[]; /* and then the buckets */
};

/* @back is 0 for the latest, and less than info->nr_keys. */
#define cqs_region_key(info, back) \
	(&(info)->keys[((info)->latest + CQS_KEYS_KEPT - (back)) % CQS_KEYS_KEPT])

size_t cqs_regions_size(u32 capacity);
void cqs_regions_init(struct cqs_regions *regions, u32 capacity);

/* The control verbs. @info has all but the state, and only the last has it ended. */
void cqs_regions_create(struct cqs_regions *regions, const struct cqs_region_info *info);
void cqs_regions_deregister(struct cqs_regions *regions, const struct cqs_region_info *info);

#define CQS_NO_REGION U32_MAX

static __always_inline u64 cqs_region_name(u32 device, u32 key)
{
	return (u64)device << 32 | BIT(24) | cqs_key_index(key);
}

static __always_inline u32 *cqs_regions_bucket(struct cqs_regions *regions, u64 name)
{
	u32 *buckets = (void *)regions + regions->buckets_at;

	return &buckets[name * 0x9e3779b97f4a7c15ULL >> regions->hash_shift];
}

struct cqs_region *cqs_regions_search(struct cqs_regions *regions, u64 name);
struct cqs_region *cqs_regions_adopt(struct cqs_regions *regions, u32 device, const char *owner,
				     u32 key);

/* Without a lock: is the region first in its bucket? Whoever then takes its lock checks its name again. */
static __always_inline bool cqs_regions_find_first(struct cqs_regions *regions, u64 name,
						   struct cqs_region **region)
{
	/* Pairs with add() and unlink_region(). */
	u32 first = smp_load_acquire(cqs_regions_bucket(regions, name));

	if (unlikely(first == CQS_NO_REGION))
		return false;
	*region = &regions->slots[first];
	return READ_ONCE((*region)->name) == name;
}

static __always_inline struct cqs_registration *cqs_region_next_key(struct cqs_region_info *info)
{
	if (unlikely(info->nr_keys < CQS_KEYS_KEPT))
		info->nr_keys++;
	info->latest = (info->latest + 1U) % CQS_KEYS_KEPT;
	return &info->keys[info->latest];
}

/*
 * The data path, which takes a region's lock bare. It takes the table's only for the first sight of
 * a region.
 */
static __always_inline void cqs_regions_register(struct cqs_regions *regions, u32 device,
						 const char *owner,
						 const struct cqs_registration *key)
{
	u64 name = cqs_region_name(device, key->key);
	struct cqs_region *region;

	if (unlikely(!cqs_regions_find_first(regions, name, &region))) {
		region = cqs_regions_search(regions, name) ?:
				 cqs_regions_adopt(regions, device, owner, key->key);
		if (!region)
			return;
	}
	cqs_lock_bare(&region->lock);
	if (likely(region->name == name))
		*cqs_region_next_key(&region->info) = *key;
	cqs_unlock_bare(&region->lock);
}

/* Only the first invalidation of the region's present key is kept: any other changes nothing. */
static __always_inline void cqs_regions_invalidate(struct cqs_regions *regions, u32 device, u32 key,
						   const struct cqs_region_change *change,
						   bool by_peer)
{
	u64 name = cqs_region_name(device, key);
	struct cqs_registration *latest;
	struct cqs_region *region;

	if (unlikely(!cqs_regions_find_first(regions, name, &region))) {
		region = cqs_regions_search(regions, name);
		if (!region)
			return;
	}
	cqs_lock_bare(&region->lock);
	latest = &region->info.keys[region->info.latest];
	if (likely(region->name == name && region->info.nr_keys && latest->key == key &&
		   !latest->invalidated.ns)) {
		latest->invalidated = *change;
		latest->by_peer = by_peer;
	}
	cqs_unlock_bare(&region->lock);
}

void cqs_regions_refused(struct cqs_regions *regions, u32 device, u32 key, u64 posted_ns);

/* These go through all slots, and take the lock for each. */
void cqs_regions_unwatch(struct cqs_regions *regions, u32 device);
void cqs_regions_reset(struct cqs_regions *regions);

bool cqs_regions_read(struct cqs_regions *regions, unsigned long *cursor,
		      struct cqs_region_info *info);
bool cqs_regions_trace(struct cqs_regions *regions, u32 device, u32 key, u64 when_ns,
		       struct cqs_region_info *info);

#endif
