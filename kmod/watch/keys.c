// SPDX-License-Identifier: GPL-2.0
/* A key means something only on its device. Each stretch of watching one is a key space. */
#include <linux/inet.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>
#include <net/ipv6.h>
#include <rdma/ib_cache.h>

#include "compat.h"
#include "events/log.h"
#include "watch/keys.h"

#define MAX_REGIONS (1U << 20)
/* Beyond this many, the oldest is forgotten, and its regions with it. */
#define MAX_ENDED_SPACES 256

static unsigned int region_capacity = 16384;

static int store_capacity(const char *text, const struct kernel_param *param)
{
	int err = param_set_uint_minmax(text, param, 0, MAX_REGIONS);

	if (err)
		pr_err("region_capacity must be from 0 to %u\n", MAX_REGIONS);
	return err;
}

static const struct kernel_param_ops capacity_ops = { .set = store_capacity,
						      .get = param_get_uint };
module_param_cb(region_capacity, &capacity_ops, &region_capacity, 0444);
MODULE_PARM_DESC(region_capacity, "Memory regions kept (default 16384, 0 for none)");

struct key_space {
	struct cqs_device *device; /* NULL once it has ended */
	char last_name[CQS_NAME_LEN];
	u32 nr_older;
};

struct cqs_regions *cqs_the_regions;

/* All protected by the registry's lock */
static DEFINE_XARRAY_ALLOC1(spaces);
static unsigned int nr_ended;
static u32 next_number;

static const char *name_of(const struct key_space *space)
{
	lockdep_assert_held(&cqs_registry_lock);
	return space->device ? space->device->name : space->last_name;
}

static bool is_partial(const struct key_space *space)
{
	return space->nr_older || READ_ONCE(cqs_the_regions->has_overflowed);
}

static bool create_table(void)
{
	struct cqs_regions *regions;

	regions = region_capacity ? vzalloc(cqs_regions_size(region_capacity)) : NULL;
	if (!regions)
		return false;
	cqs_regions_init(regions, region_capacity);
	cqs_the_regions = regions;
	return true;
}

/* Call when the hooks are in place, and before any QP of the device is followed. */
void cqs_keys_follow(struct cqs_device *device)
{
	struct key_space *space;
	u32 number;

	lockdep_assert_held(&cqs_registry_lock);
	if (!cqs_the_regions && !create_table())
		return;
	space = kzalloc(sizeof(*space), GFP_KERNEL);
	if (!space ||
	    xa_alloc_cyclic(&spaces, &number, space, xa_limit_31b, &next_number, GFP_KERNEL) < 0) {
		kfree(space);
		return;
	}
	space->device = device;
	smp_store_release(&device->key_space, number); /* pairs with describe() */
	space->nr_older = rdma_restrack_count(device->ib, RDMA_RESTRACK_MR, true);
}

static void forget_ended(unsigned int nr_to_keep)
{
	struct key_space *space;
	unsigned long number;

	xa_for_each(&spaces, number, space) {
		if (!space->device && nr_ended > nr_to_keep) {
			kfree(xa_erase(&spaces, number));
			nr_ended--;
		}
	}
}

void cqs_keys_unfollow(struct cqs_device *device)
{
	u32 number = device->key_space;
	struct key_space *space;

	if (!number)
		return;
	WRITE_ONCE(device->key_space, 0);
	/* A hook that has read the number may still add a region under it. */
	synchronize_rcu_expedited();
	cqs_regions_unwatch(cqs_the_regions, number);

	mutex_lock(&cqs_registry_lock);
	space = xa_load(&spaces, number);
	strscpy(space->last_name, device->name, sizeof(space->last_name));
	space->device = NULL;
	nr_ended++;
	forget_ended(MAX_ENDED_SPACES);
	mutex_unlock(&cqs_registry_lock);
}

void cqs_keys_reset(void)
{
	lockdep_assert_held(&cqs_registry_lock);
	if (cqs_the_regions)
		cqs_regions_reset(cqs_the_regions);
	forget_ended(0);
}

/* In an RCU section. Returns false if the device's regions are not followed. */
static noinline bool describe(struct cqs_region_info *info, const struct cqs_device *device,
			      const struct ib_pd *pd, const struct ib_mr *mr)
{
	struct cqs_event event = {};

	info->device = smp_load_acquire(&device->key_space); /* pairs with cqs_keys_follow() */
	/* One that allows no remote access may have no remote key. */
	info->key = mr->rkey ?: mr->lkey;
	if (pd)
		cqs_events_owner(&event, &pd->res);
	strscpy(info->owner, event.owner, sizeof(info->owner));
	return info->device;
}

void cqs_keys_created(struct cqs_device *device, const struct ib_pd *pd, const struct ib_mr *mr,
		      enum cqs_region_kind kind, const struct cqs_registration *key, u32 chain)
{
	struct cqs_region_info info = { .kind = kind, .created = { cqs_clock_ns(), chain } };

	rcu_read_lock();
	if (describe(&info, device, pd, mr)) {
		if (key) {
			info.keys[info.nr_keys++] = *key;
			info.keys[0].key = info.key;
			info.keys[0].registered = info.created;
		}
		cqs_regions_create(cqs_the_regions, &info);
	}
	rcu_read_unlock();
}

static enum cqs_region_kind kind_of(const struct ib_mr *mr)
{
	if (mr->pd && mr->pd->__internal_mr == mr)
		return CQS_REGION_DMA;
	return mr->uobject ? CQS_REGION_USER : CQS_REGION_FAST;
}

/* Before the driver, which frees @mr and can give its index to another. */
void cqs_keys_deregistering(struct cqs_device *device, const struct ib_mr *mr, u32 chain)
{
	struct cqs_region_info info = { .kind = kind_of(mr), .ended = { cqs_clock_ns(), chain } };

	rcu_read_lock();
	if (describe(&info, device, mr->pd, mr))
		cqs_regions_deregister(cqs_the_regions, &info);
	rcu_read_unlock();
}

/* The driver has refused to deregister it. It is then like one that is older than watching. */
void cqs_keys_survived(struct cqs_device *device, const struct ib_mr *mr)
{
	struct cqs_region_info info = { .kind = kind_of(mr) };

	rcu_read_lock();
	if (describe(&info, device, mr->pd, mr))
		cqs_regions_create(cqs_the_regions, &info);
	rcu_read_unlock();
}

static bool has_gid(struct ib_device *ib, const union ib_gid *gid)
{
	for (enum ib_gid_type type = 0; type < IB_GID_TYPE_SIZE; type++) {
		const struct ib_gid_attr *attr = rdma_find_gid(ib, gid, type, NULL);

		if (!IS_ERR(attr)) {
			rdma_put_gid_attr(attr);
			return true;
		}
	}
	return false;
}

/* The key space of the watched device that has this GID or IP address, or 0. */
u32 cqs_keys_space_at(const char *address)
{
	struct key_space *space;
	unsigned long number;
	union ib_gid gid;
	__be32 ipv4;

	lockdep_assert_held(&cqs_registry_lock);
	if (in4_pton(address, -1, (u8 *)&ipv4, '\0', NULL))
		ipv6_addr_set_v4mapped(ipv4, (struct in6_addr *)&gid);
	else if (!in6_pton(address, -1, gid.raw, '\0', NULL))
		return 0;
	xa_for_each(&spaces, number, space) {
		if (space->device && has_gid(space->device->ib, &gid))
			return number;
	}
	return 0;
}

/* Fills in what follows trace->is_remote. */
void cqs_keys_trace(struct cqs_key_trace *trace, u32 key_space, u64 when_ns)
{
	const struct key_space *space = xa_load(&spaces, key_space);

	if (!space)
		return;
	strscpy(trace->row.device, name_of(space), sizeof(trace->row.device));
	trace->is_partial = is_partial(space);
	trace->has_region = cqs_regions_trace(cqs_the_regions, key_space, trace->key, when_ns,
					      &trace->row.info);
}

bool cqs_keys_read(unsigned long *cursor, struct cqs_region_row *row)
{
	const struct key_space *space = NULL;

	mutex_lock(&cqs_registry_lock);
	for (; cqs_the_regions && cqs_regions_read(cqs_the_regions, cursor, &row->info);
	     ++*cursor) {
		space = xa_load(&spaces, row->info.device);
		if (space) {
			strscpy(row->device, name_of(space), sizeof(row->device));
			break;
		}
	}
	mutex_unlock(&cqs_registry_lock);
	return space;
}

/* Only the devices that are being followed. */
bool cqs_keys_read_device(unsigned long *cursor, struct cqs_region_device *row)
{
	const struct key_space *space;

	mutex_lock(&cqs_registry_lock);
	while ((space = xa_find(&spaces, cursor, ULONG_MAX, XA_PRESENT)) && !space->device)
		++*cursor;
	if (space) {
		strscpy(row->name, name_of(space), sizeof(row->name));
		row->nr_older = space->nr_older;
		row->is_partial = is_partial(space);
	}
	mutex_unlock(&cqs_registry_lock);
	return space;
}

u64 cqs_keys_dropped(void)
{
	u64 dropped;

	mutex_lock(&cqs_registry_lock);
	dropped = cqs_the_regions ? READ_ONCE(cqs_the_regions->dropped) : 0;
	mutex_unlock(&cqs_registry_lock);
	return dropped;
}

/* Call when no device is followed, and no hook can run. */
void cqs_keys_exit(void)
{
	forget_ended(0);
	xa_destroy(&spaces);
	vfree(cqs_the_regions);
	cqs_the_regions = NULL;
}
