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
struct cqs_deed {
	u64 ns; /* of cqs_clock_ns(); 0 if it has not been seen */
	u32 chain;
	u32 qpn; /* 0 unless a work request or a message did it */
};

/* One registration. For a work request, the time is that of its post. */
struct cqs_registration {
	struct cqs_deed registered;
	struct cqs_deed invalidated;
	u64 length;
	u32 key;
	u32 place;
	u32 access;
	u8 by_peer; /* invalidated by a message that arrived */
};

struct cqs_region_facts {
	u32 device; /* the recorder's own number for it */
	u32 key; /* as it was when the region was made, or first seen */
	u8 state;
	u8 kind;
	u8 nr_keys;
	u8 latest;
	struct cqs_registration keys[CQS_KEYS_KEPT];
	struct cqs_deed created;
	struct cqs_deed ended;
	char owner[CQS_REGION_OWNER_LEN]; /* raw: a reader escapes it */
};

/* Each has cache lines of its own, since different QPs use different regions. */
struct cqs_region {
	u64 name; /* its device and index while it is live, and else 0; read without a lock */
	u32 next; /* in its bucket; likewise */
	u32 next_spare;
	cqs_lock_t lock; /* protects the facts, and nests inside the table's */
	struct cqs_region_facts facts;
} ____cacheline_aligned;

/* One block of cqs_regions_size() bytes, with no pointer in it. */
struct cqs_regions {
	u32 capacity;
	u32 hash_bits;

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

size_t cqs_regions_size(u32 capacity);
void cqs_regions_init(struct cqs_regions *regions, u32 capacity);

/* The control verbs. @facts has all but the state, and only the last has it ended. */
void cqs_regions_create(struct cqs_regions *regions, const struct cqs_region_facts *facts);
void cqs_regions_deregister(struct cqs_regions *regions, const struct cqs_region_facts *facts);

/* The data path. It takes the table's lock only for the first sight of a region. */
void cqs_regions_register(struct cqs_regions *regions, u32 device, const char *owner,
			  const struct cqs_registration *key);
void cqs_regions_invalidate(struct cqs_regions *regions, u32 device, u32 key,
			    const struct cqs_deed *deed, bool by_peer);
void cqs_regions_refused(struct cqs_regions *regions, u32 device, u32 key, u64 posted_ns);

/* These go through all slots, and take the lock for each. */
void cqs_regions_unwatch(struct cqs_regions *regions, u32 device);
void cqs_regions_reset(struct cqs_regions *regions);

bool cqs_regions_read(struct cqs_regions *regions, unsigned long *cursor,
		      struct cqs_region_facts *facts);
bool cqs_regions_trace(struct cqs_regions *regions, u32 device, u32 key, u64 when_ns,
		       struct cqs_region_facts *facts);

/* @back is 0 for the latest, and less than facts->nr_keys. */
#define cqs_region_key(facts, back) \
	(&(facts)->keys[((facts)->latest + CQS_KEYS_KEPT - (back)) % CQS_KEYS_KEPT])

#endif
