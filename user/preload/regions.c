// SPDX-License-Identifier: GPL-2.0
#include "preload/refusal.h"
#include "preload/regions.h"
#include "preload/shared.h"

/* Kept beside a region's rights. Reading memory that is paged on demand could take it from a GPU. */
#define ACCESS_IS_PLAIN BIT(31)

#define REMOTE_ACCESS (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC)

/* Returns false unless a live region has @key. */
static bool find(const struct cqs_device *device, u32 key, struct cqs_region_info *info)
{
	u64 name = cqs_region_name(device->number, key);
	struct cqs_region *region = cqs_regions_search(cqs_shared.regions, name);
	unsigned long flags;
	bool is_live;

	if (!region)
		return false;
	cqs_lock(&region->lock, flags);
	is_live = region->name == name;
	*info = region->info;
	cqs_unlock(&region->lock, flags);
	return is_live;
}

bool cqs_region_is_plain(const struct cqs_device *device, u32 lkey)
{
	struct cqs_region_info info;

	return find(device, lkey, &info) && info.keys[0].access & ACCESS_IS_PLAIN;
}

static struct cqs_region_info describe(const struct cqs_context *context, u32 key)
{
	struct cqs_region_info info = { .device = context->device->number,
					.key = key,
					.kind = CQS_REGION_USER };

	cqs_event_set(info.owner, cqs_shared.header->program);
	return info;
}

/* On most devices the two keys are one. */
static bool has_second_key(const struct ibv_mr *mr, u32 access)
{
	return access & REMOTE_ACCESS && cqs_key_index(mr->lkey) != cqs_key_index(mr->rkey);
}

static void add_key(const struct cqs_context *context, u32 key, struct cqs_registration made)
{
	struct cqs_region_info info = describe(context, key);

	made.key = key;
	info.created = made.registered;
	info.keys[info.nr_keys++] = made;
	cqs_regions_create(cqs_shared.regions, &info);
}

static void add(const struct cqs_context *context, const struct ibv_mr *mr,
		const struct cqs_registration *made)
{
	add_key(context, mr->lkey, *made);
	if (has_second_key(mr, made->access))
		add_key(context, mr->rkey, *made);
}

static void end_key(const struct cqs_context *context, u32 key, u32 chain)
{
	struct cqs_region_info info = describe(context, key);

	info.ended = (struct cqs_region_change){ cqs_clock_ns(), chain };
	cqs_regions_deregister(cqs_shared.regions, &info);
}

/* Before the driver, which can give the index to another. Returns whether it had been seen made. */
static bool end(const struct cqs_context *context, const struct ibv_mr *mr, u32 chain,
		struct cqs_registration *made)
{
	struct cqs_region_info info;
	bool was_seen = find(context->device, mr->lkey, &info) && info.nr_keys;

	*made = was_seen ? info.keys[0] : (struct cqs_registration){};
	end_key(context, mr->lkey, chain);
	if (has_second_key(mr, made->access))
		end_key(context, mr->rkey, chain);
	return was_seen;
}

struct ibv_mr *cqs_hook_reg_mr(struct ibv_pd *pd, void *address, size_t length, uint64_t iova,
			       int access)
{
	struct cqs_context *context = cqs_context_find(pd->context);
	int err;
	struct ibv_mr *mr =
		cqs_create(&err, context->driver.reg_mr(pd, address, length, iova, access));
	bool is_plain = iova == (uintptr_t)address &&
			!(access & (IBV_ACCESS_ON_DEMAND | IBV_ACCESS_ZERO_BASED));

	if (!mr)
		cqs_refusal_mr(CQS_FAILED(context, "reg_user_mr", err), length, access);
	else if (cqs_context_is_recorded(context))
		add(context, mr,
		    &(struct cqs_registration){
			    .registered = { cqs_clock_ns(), cqs_control_chain(context) },
			    .length = min_t(u64, length, INT64_MAX), /* all of memory is SIZE_MAX */
			    .place = access & IBV_ACCESS_ZERO_BASED ? 0 : cqs_place(iova),
			    .access = (access & ~ACCESS_IS_PLAIN) |
				      (is_plain ? ACCESS_IS_PLAIN : 0),
		    });
	return mr;
}

int cqs_hook_dereg_mr(struct ibv_mr *mr)
{
	struct cqs_context *context = cqs_context_find(mr->context);
	struct cqs_registration made;
	/* A child that only tidies up needs no segment. */
	bool was_seen = cqs_shared_is_open() && end(context, mr, cqs_control_chain(context), &made);
	int err = context->driver.dereg_mr(mr);

	if (err)
		cqs_refusal(CQS_FAILED(context, "dereg_mr", err));
	if (err && was_seen)
		add(context, mr, &made);
	return err;
}

int cqs_hook_rereg_mr(struct ibv_mr *mr, int flags, struct ibv_pd *pd, void *address, size_t length,
		      int access)
{
	struct cqs_context *context = cqs_context_find(mr->context);
	u32 chain = cqs_control_chain(context);
	struct cqs_registration made;
	bool was_seen = cqs_shared_is_open() && end(context, mr, chain, &made);
	int err = context->driver.rereg_mr(mr, flags, pd, address, length, access);

	if (err)
		cqs_refusal_mr(CQS_FAILED(context, "rereg_mr", err), length, access);
	if (!was_seen)
		return err;
	if (!err)
		made.registered = (struct cqs_region_change){ cqs_clock_ns(), chain };
	if (!err && flags & IBV_REREG_MR_CHANGE_TRANSLATION) {
		made.length = length;
		made.place = cqs_place((uintptr_t)address);
	}
	if (!err && flags & IBV_REREG_MR_CHANGE_ACCESS)
		made.access = (access & ~ACCESS_IS_PLAIN) |
			      (access & IBV_ACCESS_ON_DEMAND ? 0 : made.access & ACCESS_IS_PLAIN);
	add(context, mr, &made);
	return err;
}
