// SPDX-License-Identifier: GPL-2.0
/* The table of memory regions. */
#include "record/regions.h"
#include "support.h"

#define CAPACITY 16
#define DEVICE 1

static struct cqs_regions *table;
static atomic64_t clock_ns;

static u64 tick(void)
{
	return atomic64_inc_return(&clock_ns);
}

static int set_up(void **state)
{
	table = zeroed(cqs_regions_size(CAPACITY));
	cqs_regions_init(table, CAPACITY);
	return 0;
}

static int tear_down(void **state)
{
	free(table);
	return 0;
}

static void create(u32 key)
{
	cqs_regions_create(table, &(struct cqs_region_info){ DEVICE, key, .created.ns = tick() });
}

static void deregister(u32 key)
{
	cqs_regions_deregister(table,
			       &(struct cqs_region_info){ DEVICE, key, .ended = { tick(), 3 } });
}

static u64 register_key(u32 key)
{
	u64 now_ns = tick();

	cqs_regions_register(
		table, DEVICE, "owner",
		&(struct cqs_registration){ { now_ns, 1 }, .key = key, .length = 4096 });
	return now_ns;
}

static u64 invalidate(u32 key, bool by_peer)
{
	u64 now_ns = tick();

	cqs_regions_invalidate(table, DEVICE, key, &(struct cqs_region_change){ now_ns, 2 },
			       by_peer);
	return now_ns;
}

/* Its state is CQS_REGION_FREE if there is none. */
static struct cqs_region_info trace(u32 key)
{
	struct cqs_region_info info = {};

	cqs_regions_trace(table, DEVICE, key, tick(), &info);
	return info;
}

static void a_stale_key_is_remembered_beside_the_next(void **state)
{
	struct cqs_region_info info;

	create(0x100);
	register_key(0x101);
	invalidate(0x101, true);
	register_key(0x102);
	invalidate(0x101, false);
	info = trace(0x101);
	assert_int_equal(cqs_region_key(&info, 1)->key, 0x101);
	assert_true(cqs_region_key(&info, 1)->by_peer);
	assert_int_equal(cqs_region_key(&info, 0)->invalidated.ns, 0);
	assert_false(cqs_regions_trace(table, DEVICE + 1, 0x101, tick(), &info));
}

static void a_dead_key_is_not_taken_for_the_heir_of_its_index(void **state)
{
	create(0x100);
	register_key(0x101);
	deregister(0x101);
	create(0x1f0);
	register_key(0x1f1);
	assert_int_equal(trace(0x101).state, CQS_REGION_DEREGISTERED);
	assert_int_equal(trace(0x101).ended.chain, 3);
	assert_int_equal(trace(0x1f1).state, CQS_REGION_LIVE);
}

static void an_older_region_is_seen_when_it_is_used_or_freed(void **state)
{
	invalidate(0x101, false);
	assert_int_equal(trace(0x101).state, CQS_REGION_FREE);
	register_key(0x102);
	assert_string_equal(trace(0x102).owner, "owner");
	assert_int_equal(trace(0x102).created.ns, 0);
	deregister(0x205);
	assert_int_equal(trace(0x205).state, CQS_REGION_DEREGISTERED);
}

static void a_refused_post_is_taken_back(void **state)
{
	struct cqs_region_info info;

	register_key(0x101);
	cqs_regions_refused(table, DEVICE, 0x101, invalidate(0x101, false));
	cqs_regions_refused(table, DEVICE, 0x102, register_key(0x102));
	info = trace(0x101);
	assert_int_equal(info.nr_keys, 1);
	assert_int_equal(cqs_region_key(&info, 0)->key, 0x101);
	assert_int_equal(cqs_region_key(&info, 0)->invalidated.ns, 0);
}

static void reset_keeps_only_what_is_live(void **state)
{
	register_key(0x101);
	register_key(0x102);
	deregister(0x201);
	cqs_regions_reset(table);
	assert_int_equal(trace(0x102).nr_keys, 1);
	assert_int_equal(trace(0x201).state, CQS_REGION_FREE);
	cqs_regions_unwatch(table, DEVICE);
	assert_int_equal(trace(0x102).state, CQS_REGION_UNWATCHED);
}

#define NR_INDEXES 30

static void random_lives_match_a_plain_list(void **state)
{
	for_each_seed(30) {
		u32 keys[NR_INDEXES] = {}, nr_live = 0, nr_dropped = 0;
		unsigned int random = seed;

		tear_down(state);
		set_up(state);
		for (int step = 0; step < 300; step++) {
			u32 index = below(&random, NR_INDEXES),
			    key = (index + 1) << 8 | (step & 0xff);

			if (!below(&random, 50)) {
				cqs_regions_reset(table);
				nr_dropped = 0;
			} else if (keys[index] && below(&random, 2)) {
				deregister(keys[index]);
				require_equal(trace(keys[index]).state, CQS_REGION_DEREGISTERED);
				keys[index] = 0;
				nr_live--;
			} else if (!keys[index] && nr_live == CAPACITY) {
				create(key);
				nr_dropped++;
			} else {
				if (!keys[index])
					create(key);
				nr_live += !keys[index];
				keys[index] = key;
				register_key(key);
			}
			require_equal(table->nr_live, nr_live);
			require_equal(table->dropped, nr_dropped);
			for (u32 i = 0; i < NR_INDEXES; i++) {
				struct cqs_region_info info = trace(keys[i]);

				require(!keys[i] || (info.state == CQS_REGION_LIVE &&
						     cqs_region_key(&info, 0)->key == keys[i]));
			}
		}
	}
}

/* One keeps using its region, while the other's come and go in the same buckets. */
static void use_or_churn(void *context, unsigned int index)
{
	for (u32 i = 0; i < 3000; i++) {
		struct cqs_region_info info;
		u32 key = index ? (i + 2) << 8 : 0x100 | (i & 0xff);

		register_key(key);
		if (index) {
			deregister(key);
			continue;
		}
		invalidate(key, true);
		info = trace(key);
		require(cqs_region_key(&info, 0)->invalidated.ns);
	}
}

static void churn_hides_no_live_region(void **state)
{
	race(use_or_churn, NULL);
	assert_int_equal(table->nr_live, 1);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest regions[] = {
		CASE(a_stale_key_is_remembered_beside_the_next),
		CASE(a_dead_key_is_not_taken_for_the_heir_of_its_index),
		CASE(an_older_region_is_seen_when_it_is_used_or_freed),
		CASE(a_refused_post_is_taken_back),
		CASE(reset_keeps_only_what_is_live),
		CASE(random_lives_match_a_plain_list),
		CASE(churn_hides_no_live_region),
	};

	return cmocka_run_group_tests(regions, NULL, NULL);
}
