// SPDX-License-Identifier: GPL-2.0
#include "model/region.h"

static const struct cqs_type cqs_region_change_type = CQS_TYPE(
	cqs_region_change, CQS_VALUE(cqs_region_change, time_ns, "time", CQS_A_TIME, CQS_DATE),
	CQS_VALUE(cqs_region_change, qpn, "qpn", CQS_A_QPN),
	CQS_INLINE(cqs_region_change, caller, 0, cqs_caller));

static const struct cqs_type cqs_key_type = CQS_TYPE(
	cqs_key, CQS_VALUE(cqs_key, key, "key", CQS_A_KEY),
	CQS_VALUE(cqs_key, place, "place", CQS_A_PLACE),
	CQS_VALUE(cqs_key, length, "length", CQS_A_LENGTH),
	CQS_VALUE(cqs_key, access, "access", CQS_A_ACCESS),
	CQS_OBJECT(cqs_key, registered, "registered", CQS_A_CREATED, cqs_region_change),
	CQS_OBJECT(cqs_key, invalidated, "invalidated", CQS_A_ENDED, cqs_region_change,
		   CQS_OPTIONAL),
	CQS_VALUE(cqs_key, invalidated_by_peer, "invalidated_by_peer", CQS_A_BY_PEER, CQS_IF_TRUE));

const struct cqs_type cqs_region_type = CQS_TYPE(
	cqs_region, CQS_VALUE(cqs_region, device, "device", CQS_A_DEVICE),
	CQS_VALUE(cqs_region, owner, "owner", CQS_A_OWNER),
	CQS_VALUE(cqs_region, process, "process", 0),
	CQS_VALUE(cqs_region, kind, "kind", CQS_A_KIND),
	CQS_VALUE(cqs_region, state, "state", CQS_A_STATE),
	CQS_VALUE(cqs_region, index, "index", CQS_A_ID),
	CQS_OBJECT(cqs_region, created, "created", CQS_A_CREATED, cqs_region_change, CQS_OPTIONAL),
	CQS_OBJECT(cqs_region, ended, "ended", CQS_A_ENDED, cqs_region_change, CQS_OPTIONAL),
	CQS_LIST(cqs_region, keys, "keys", CQS_A_KEYS, cqs_key));

const struct cqs_type cqs_key_trace_type = CQS_TYPE(
	cqs_key_trace, CQS_VALUE(cqs_key_trace, key, "key", CQS_A_KEY),
	CQS_VALUE(cqs_key_trace, side, "side", CQS_A_SIDE),
	CQS_VALUE(cqs_key_trace, device, "device", CQS_A_DEVICE, CQS_OPTIONAL),
	CQS_VALUE(cqs_key_trace, partial, "partial", CQS_A_PARTIAL),
	CQS_OBJECT(cqs_key_trace, region, "region", CQS_A_REGION, cqs_region, CQS_OPTIONAL));

const struct cqs_type cqs_owner_regions_type =
	CQS_TYPE(cqs_owner_regions, CQS_VALUE(cqs_owner_regions, device, "device", CQS_A_DEVICE),
		 CQS_VALUE(cqs_owner_regions, owner, "owner", CQS_A_OWNER),
		 CQS_VALUE(cqs_owner_regions, live, "live", CQS_A_COUNT),
		 CQS_VALUE(cqs_owner_regions, valid, "valid", CQS_A_VALID),
		 CQS_VALUE(cqs_owner_regions, bytes, "bytes", CQS_A_BYTES));

static const struct cqs_type cqs_device_regions_type =
	CQS_TYPE(cqs_device_regions, CQS_VALUE(cqs_device_regions, device, "device", CQS_A_DEVICE),
		 CQS_VALUE(cqs_device_regions, older, "older", CQS_A_COUNT),
		 CQS_VALUE(cqs_device_regions, partial, "partial", CQS_A_PARTIAL));

const struct cqs_type cqs_region_totals_type = CQS_TYPE(
	cqs_region_totals, CQS_LIST(cqs_region_totals, owners, "owners", 0, cqs_owner_regions),
	CQS_LIST(cqs_region_totals, devices, "devices", CQS_A_DEVICES, cqs_device_regions),
	CQS_VALUE(cqs_region_totals, dropped, "dropped", CQS_A_DROPPED));

static int by_owner(const void *left, const void *right)
{
	const struct cqs_owner_regions *a = left, *b = right;

	return strcmp(a->owner, b->owner) ?: strcmp(a->device, b->device);
}

void cqs_region_totals_sort(struct cqs_region_totals *totals)
{
	cqs_list_sort(&totals->owners, by_owner);
}

const struct cqs_key *cqs_region_find_key(const struct cqs_region *region, u64 key)
{
	cqs_list_for_each(each, &region->keys) {
		if (each->key == key)
			return each;
	}
	return NULL;
}

/* Places wrap around, so one that is outside the range is taken to lie at its nearer end. */
s64 cqs_key_offset(const struct cqs_key *key, u64 place)
{
	const u64 period = 1ULL << CQS_PLACE_BITS;
	u64 offset = (place - key->place) % period;

	if (offset < key->length || offset - key->length < period - offset)
		return (s64)offset;
	return (s64)offset - (s64)period;
}
