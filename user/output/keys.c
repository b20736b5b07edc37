// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "output/keys.h"
#include "util/units.h"

/* A fault can lie in one byte, so a size is rounded only if that loses nothing. */
static const char *exact_size(struct cqs_pool *pool, u64 bytes)
{
	u64 read_back;

	if (bytes >= 1024 && cqs_units_parse(CQS_SIZE, cqs_size_text(bytes), &read_back) &&
	    read_back == bytes)
		return cqs_pool_text(pool, cqs_size_text(bytes));
	return cqs_pool_format(pool, "%llu B", bytes);
}

static void add_key(struct cqs_pool *pool, struct cqs_texts *parts, const char *name,
		    struct cqs_optional_number key, struct cqs_optional_number place)
{
	if (key.is_known && place.is_known)
		cqs_texts_add(pool, parts, "%s 0x%llx at 0x%llx", name, key.value, place.value);
	else if (key.is_known)
		cqs_texts_add(pool, parts, "%s 0x%llx", name, key.value);
}

const char *cqs_transfer_text(struct cqs_pool *pool, const struct cqs_transfer *transfer)
{
	struct cqs_texts parts = {};

	if (transfer->num_sge.value > 1)
		cqs_texts_add(pool, &parts, "%s in %llu entries",
			      exact_size(pool, transfer->length.value), transfer->num_sge.value);
	else if (transfer->length.is_known)
		*cqs_list_add(pool, &parts) = exact_size(pool, transfer->length.value);
	add_key(pool, &parts, "lkey", transfer->lkey, transfer->local_place);
	add_key(pool, &parts, "rkey", transfer->rkey, transfer->remote_place);
	if (transfer->access && *transfer->access)
		*cqs_list_add(pool, &parts) = transfer->access;
	return cqs_texts_join(pool, &parts, ", ");
}

struct teller {
	struct cqs_pool *pool;
	const struct cqs_incident *incident;
	struct cqs_key_story story;
};

#define tell(teller, ...) cqs_texts_add((teller)->pool, &(teller)->story.lines, __VA_ARGS__)

/* @actor is who did it if there is no chain. */
static void tell_change(struct teller *teller, const char *verb,
			const struct cqs_region_change *change, const char *actor)
{
	u64 then_ns = teller->incident->time_ns, ns = change->time_ns;
	const char *when = cqs_pool_format(
		teller->pool, "%s %s", cqs_time_text(ns > then_ns ? ns - then_ns : then_ns - ns),
		ns > then_ns ? "later" : "earlier");

	if (cqs_stack_depth(&change->caller.stack))
		*cqs_list_add(teller->pool, &teller->story.steps) = (struct cqs_key_step){
			cqs_pool_format(teller->pool, "Key %s %s by", verb, when), &change->caller
		};
	else
		tell(teller, "%s %s by %s", verb, when, actor);
}

static void tell_offset(struct teller *teller, const struct cqs_key *key)
{
	const struct cqs_transfer *used = &teller->incident->cause->transfer;
	bool is_remote = !strcmp(teller->incident->key->side, "remote");
	struct cqs_optional_number place = is_remote ? used->remote_place : used->local_place;
	s64 offset = cqs_key_offset(key, place.value);

	if (!place.is_known || !key->length)
		return;
	if (offset)
		tell(teller, "the request began %s %s its start",
		     exact_size(teller->pool, offset < 0 ? -offset : offset),
		     offset < 0 ? "before" : "after");
	else
		tell(teller, "the request began at its start");
}

static void tell_key(struct teller *teller, const struct cqs_region *region,
		     const struct cqs_key *key)
{
	const char *range = "all memory";

	if (strcmp(region->kind, "dma") != 0)
		range = cqs_pool_format(teller->pool, "%s at 0x%llx",
					exact_size(teller->pool, key->length), key->place);
	tell(teller, "0x%llx of %s on %s: %s, allowing %s", key->key, region->owner, region->device,
	     range, *key->access ? key->access : "only local reads");
	tell_offset(teller, key);
	tell_change(teller, "registered", &key->registered, region->owner);
	if (key->invalidated)
		tell_change(teller, "invalidated", key->invalidated,
			    key->invalidated_by_peer ? "a Send from its owner's peer" :
						       region->owner);
}

static void tell_region(struct teller *teller, const struct cqs_region *region, u64 wanted)
{
	const struct cqs_key *key = cqs_region_find_key(region, wanted);

	if (key)
		tell_key(teller, region, key);
	else
		tell(teller,
		     "0x%llx names a region of %s on %s, but no registration with this key is kept",
		     wanted, region->owner, region->device);
	if (region->keys.nr && key != region->keys.at)
		tell(teller, "the region's latest key is 0x%llx", region->keys.at->key);
	if (region->ended && !strcmp(region->state, "deregistered"))
		tell_change(teller, "deregistered", region->ended, region->owner);
}

struct cqs_key_story cqs_key_story(struct cqs_pool *pool, const struct cqs_incident *incident)
{
	const struct cqs_key_trace *trace = incident->key;
	struct teller teller = { pool, incident };

	/* A request that ran out of retries was not refused. */
	if (!trace || !incident->cause || strstr(incident->cause->status, "retry"))
		return teller.story;
	if (trace->region)
		tell_region(&teller, trace->region, trace->key);
	else if (trace->device)
		tell(&teller, "0x%llx names no region that %s", trace->key,
		     cqs_pool_format(pool,
				     trace->partial ? "was seen on %s, which has others" :
						      "%s has, or had lately",
				     trace->device));
	else if (!strcmp(trace->side, "remote"))
		tell(&teller,
		     incident->queue.pid.is_known ?
			     "0x%llx is the peer's: 'cqscope why' traces it, if that end was recorded too" :
			     "0x%llx is the peer's: a capture from that machine has its history",
		     trace->key);
	return teller.story;
}

struct cqs_grid cqs_regions_grid(struct cqs_pool *pool, const struct cqs_region_totals *totals)
{
	static const char *const headings[] = { "REGIONS OF", "DEVICE",	   ">LIVE",
						">VALID",     ">COVERING", NULL };
	struct cqs_grid grid = { headings };

	cqs_list_for_each(each, &totals->owners) {
		cqs_texts_add(pool, &grid.cells, "%s", each->owner);
		cqs_texts_add(pool, &grid.cells, "%s", each->device);
		cqs_texts_add(pool, &grid.cells, "%llu", each->live);
		cqs_texts_add(pool, &grid.cells, "%llu", each->valid);
		cqs_texts_add(pool, &grid.cells, "%s",
			      each->bytes ? cqs_size_text(each->bytes) : "-");
	}
	return grid;
}

struct cqs_texts cqs_regions_remarks(struct cqs_pool *pool, const struct cqs_region_totals *totals)
{
	struct cqs_texts remarks = {}, older = {};

	cqs_list_for_each(device, &totals->devices) {
		if (device->older)
			cqs_texts_add(pool, &older, "%llu on %s", device->older, device->device);
	}
	if (older.nr)
		cqs_texts_add(
			pool, &remarks,
			"Regions that are older than watching (%s) are counted only once they are registered anew.",
			cqs_texts_sample(pool, &older));
	if (totals->dropped)
		cqs_texts_add(
			pool, &remarks, "%llu regions were not kept: %s.", totals->dropped,
			totals->devices.nr ?
				"raise the module parameter region_capacity" :
				"give 'run' a larger --memory, or raise the module parameter region_capacity");
	return remarks;
}
