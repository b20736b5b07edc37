/* SPDX-License-Identifier: GPL-2.0 */
/* Memory regions, and what became of their keys. */
#ifndef CQS_MODEL_REGION_H
#define CQS_MODEL_REGION_H

#include "model/chain.h"

/* When something was done. For a work request, that is when it was posted. */
struct cqs_region_change {
	u64 time_ns;
	struct cqs_optional_number qpn; /* of the work request or message that did it */
	struct cqs_caller caller; /* none for a program, or for the peer */
};

/* One registration of a region. */
struct cqs_key {
	u64 key;
	u64 place; /* the low CQS_PLACE_BITS of its first address */
	u64 length; /* 0 in a region of the kind "dma" */
	const char *access; /* such as "local_write,remote_read"; "" allows only local reads */
	struct cqs_region_change registered;
	struct cqs_region_change *invalidated; /* may be absent */
	bool invalidated_by_peer;
};

struct cqs_region {
	const char *device;
	const char *owner;
	const char *kind; /* fast (registered by work requests), user or dma (all of memory) */
	const char *state; /* live, deregistered, or unwatched: live when watching stopped */
	u64 index; /* its keys without their low byte */
	struct cqs_region_change *created; /* absent if it is older than watching */
	struct cqs_region_change *ended; /* absent while it is live */
	CQS_LIST_OF(struct cqs_key) keys; /* the last few, latest first */
	struct cqs_optional_number process; /* its id, if the process itself recorded this */
};

struct cqs_regions {
	struct cqs_region *at;
	size_t nr;
};

/* The key that a failed request used, as it stood a moment after the failure. */
struct cqs_key_trace {
	u64 key;
	const char *side; /* local, or remote if it is the peer's */
	const char *device; /* whose key it is; absent if that is not watched on this machine */
	bool partial; /* that device has regions which are not known */
	struct cqs_region *region; /* the one with its index; absent if none is known */
};

struct cqs_owner_regions {
	const char *device;
	const char *owner;
	u64 live;
	u64 valid; /* of those, with a key that has been registered and not invalidated */
	u64 bytes; /* that the valid ones cover */
};

struct cqs_device_regions {
	const char *device;
	u64 older; /* regions that it had when watching began, which are seen only when used */
	bool partial; /* so, or for lack of room, not all its regions are known */
};

struct cqs_region_totals {
	CQS_LIST_OF(struct cqs_owner_regions) owners;
	CQS_LIST_OF(struct cqs_device_regions) devices; /* whose regions are being followed */
	u64 dropped;
};

extern const struct cqs_type cqs_region_type, cqs_key_trace_type, cqs_owner_regions_type,
	cqs_region_totals_type;

void cqs_region_totals_sort(struct cqs_region_totals *totals);

/* The latest registration of @region with exactly this @key, or NULL. */
const struct cqs_key *cqs_region_find_key(const struct cqs_region *region, u64 key);

/* How far into the range of @key the address with this @place lies. Below 0, it lies before it. */
s64 cqs_key_offset(const struct cqs_key *key, u64 place);

#endif
