// SPDX-License-Identifier: GPL-2.0
/* The entry, the store, and the counts by id. */
#include "callchain/store.h"
#include "callchain/tally.h"
#include "support.h"

#define DEPTH 4

static void entry_takes_exactly_its_limit(struct kunit *test)
{
	struct cqs_callchain_entry entry = { .ip = zeroed(test, 3 * sizeof(long)), .max = 3 };

	for (unsigned long ip = 1; ip <= 3; ip++)
		KUNIT_EXPECT_TRUE(test, cqs_callchain_store(&entry, ip));
	KUNIT_EXPECT_EQ(test, entry.nr, 3);
	KUNIT_EXPECT_FALSE(test, entry.truncated);
}

static void entry_keeps_the_innermost_frames(struct kunit *test)
{
	struct cqs_callchain_entry entry = { .ip = zeroed(test, 2 * sizeof(long)), .max = 2 };
	const unsigned long innermost[] = { 1, 2 };

	for (unsigned long ip = 1; ip <= 4; ip++)
		KUNIT_EXPECT_EQ(test, cqs_callchain_store(&entry, ip), ip <= 2);
	KUNIT_EXPECT_EQ(test, entry.nr, 2);
	KUNIT_EXPECT_MEMEQ(test, entry.ip, innermost, sizeof(innermost));
	KUNIT_EXPECT_TRUE(test, entry.truncated);
}

static struct kunit_case entry_cases[] = {
	KUNIT_CASE(entry_takes_exactly_its_limit),
	KUNIT_CASE(entry_keeps_the_innermost_frames),
	{},
};

KUNIT_DEFINE_ACTION_WRAPPER(destroy_store, cqs_store_destroy, struct cqs_store *);
KUNIT_DEFINE_ACTION_WRAPPER(destroy_tally, cqs_tally_destroy, struct cqs_tally *);

static struct cqs_store *new_store(struct kunit *test, u32 capacity)
{
	struct cqs_store *store = zeroed(test, sizeof(*store));

	KUNIT_ASSERT_EQ(test, cqs_store_init(store, capacity, DEPTH), 0);
	at_end(test, destroy_store, store);
	return store;
}

static struct cqs_tally *new_tally(struct kunit *test, u32 capacity)
{
	struct cqs_tally *tally = zeroed(test, sizeof(*tally));

	KUNIT_ASSERT_EQ(test, cqs_tally_init(tally, capacity), 0);
	at_end(test, destroy_tally, tally);
	return tally;
}

static void count(struct cqs_tally *tally, u32 id)
{
	local_irq_disable();
	cqs_tally_count(tally, id);
	local_irq_enable();
}

/* A chain of one frame. */
static u32 intern(struct cqs_store *store, unsigned long ip)
{
	return cqs_store_intern(store, &(struct cqs_callchain_entry){ .ip = &ip, .nr = 1 }, 0);
}

static u32 nr_listed(const struct cqs_store *store)
{
	u32 nr = 0;

	cqs_for_each_chain(store, id)
		nr++;
	return nr;
}

static void any_difference_makes_another_chain(struct kunit *test)
{
	unsigned long ip[] = { 1, 2, 3 }, other[] = { 1, 2, 4 };
	struct cqs_store *store = new_store(test, 8);

	for (unsigned int round = 0; round < 2; round++) {
		struct cqs_callchain_entry entry = { .ip = ip, .nr = 3 };

		KUNIT_EXPECT_EQ(test, cqs_store_intern(store, &entry, 0), 1);
		KUNIT_EXPECT_EQ(test, cqs_store_intern(store, &entry, 1), 2);
		entry.truncated = true;
		KUNIT_EXPECT_EQ(test, cqs_store_intern(store, &entry, 0), 3);
		entry.ip = other;
		KUNIT_EXPECT_EQ(test, cqs_store_intern(store, &entry, 0), 4);
		entry.nr = 2;
		KUNIT_EXPECT_EQ(test, cqs_store_intern(store, &entry, 0), 5);
	}
	KUNIT_EXPECT_EQ(test, nr_listed(store), 5);
}

static void two_chains_with_one_hash(struct kunit *test)
{
	const unsigned long twins[] = { 0xffffffff810108fd, 0xffffffff810150eb };
	struct cqs_store *store = new_store(test, 8);
	struct cqs_tally *tally = new_tally(test, 8);

	for (unsigned int i = 0; i < 101; i++)
		count(tally, intern(store, twins[i % 2]));
	KUNIT_ASSERT_EQ(test, nr_listed(store), 2);
	KUNIT_ASSERT_EQ_MSG(test, cqs_store_chain(store, 1)->hash, cqs_store_chain(store, 2)->hash,
			    "the hash function has changed: find new twins");
	KUNIT_EXPECT_EQ(test, cqs_tally_read(tally, 1), 51);
	KUNIT_EXPECT_EQ(test, cqs_tally_read(tally, 2), 50);
}

static void full_store_keeps_counting_known_chains(struct kunit *test)
{
	struct cqs_store *store = new_store(test, 5);
	struct cqs_tally *tally = new_tally(test, 5);

	for (unsigned int i = 0; i < 3 * 12; i++)
		count(tally, intern(store, i % 12));
	cqs_for_each_chain(store, id)
		KUNIT_EXPECT_EQ(test, cqs_tally_read(tally, id), 3);
	KUNIT_EXPECT_EQ(test, nr_listed(store), 5);
	KUNIT_EXPECT_EQ(test, atomic64_read(&store->dropped), 3 * 7);
}

static void store_of_one(struct kunit *test)
{
	struct cqs_store *store = new_store(test, 1);

	KUNIT_EXPECT_EQ(test, intern(store, 7), 1);
	KUNIT_EXPECT_EQ(test, intern(store, 8), CQS_NO_CHAIN);
	KUNIT_EXPECT_EQ(test, intern(store, 7), 1);
}

static void tally_starts_again_after_a_reset(struct kunit *test)
{
	struct cqs_tally *tally = new_tally(test, 2);

	count(tally, 2);
	count(tally, 2);
	cqs_tally_reset(tally);
	KUNIT_EXPECT_EQ(test, cqs_tally_read(tally, 2), 0);
	count(tally, 2);
	KUNIT_EXPECT_EQ(test, cqs_tally_read(tally, 2), 1);
	KUNIT_EXPECT_EQ(test, cqs_tally_read(tally, 3), 0);
}

/* Ids go out in order of first sight until they run out, and each gives back its chain. */
static void random_chains_match_a_plain_list(struct kunit *test)
{
	struct rnd_state *random = seeded(test);
	u32 capacity = 1 + below(random, 150), nr = 0, dropped = 0;
	struct cqs_store *store = new_store(test, capacity);
	u32 *id_of = zeroed(test, sizeof(u32) << 2 * DEPTH);

	for (unsigned int i = 0; i < 2000; i++) {
		unsigned long ip[DEPTH];
		struct cqs_callchain_entry entry = { .ip = ip, .max = below(random, DEPTH + 1) };
		u32 digits = 0, id;

		while (entry.nr < entry.max) {
			cqs_callchain_store(&entry, 1 + below(random, 3));
			digits = digits << 2 | ip[entry.nr - 1];
		}
		if (!id_of[digits] && nr < capacity)
			id_of[digits] = ++nr;
		dropped += !id_of[digits];
		id = cqs_store_intern(store, &entry, 0);
		KUNIT_ASSERT_EQ(test, id, id_of[digits]);
		if (id)
			KUNIT_ASSERT_MEMEQ(test, cqs_store_chain(store, id)->ip, ip,
					   entry.nr * sizeof(*ip));
	}
	KUNIT_EXPECT_EQ(test, atomic64_read(&store->dropped), dropped);
}

#define NR_RACED 3000

struct raced {
	struct cqs_store *store;
	struct cqs_tally *tally;
	u32 ids[NR_RACERS][NR_RACED];
};

/* Whoever is behind has less to do and catches up, so the racers meet at new chains. */
static void intern_all(void *context, unsigned int index)
{
	struct raced *raced = context;

	for (unsigned int i = 0; i < NR_RACED; i++) {
		raced->ids[index][i] = intern(raced->store, i);
		count(raced->tally, raced->ids[index][i]);
	}
}

static struct raced *race_for(struct kunit *test, u32 capacity)
{
	struct raced *raced = zeroed(test, sizeof(*raced));

	raced->store = new_store(test, capacity);
	raced->tally = new_tally(test, capacity);
	race(test, intern_all, raced);
	KUNIT_EXPECT_EQ(test, bitmap_weight(raced->store->claimed, capacity),
			nr_listed(raced->store));
	return raced;
}

static void racing_writers_agree_on_each_id(struct kunit *test)
{
	struct raced *raced = race_for(test, NR_RACED + NR_RACERS);

	KUNIT_ASSERT_EQ(test, atomic64_read(&raced->store->dropped), 0);
	KUNIT_EXPECT_EQ(test, nr_listed(raced->store), NR_RACED);
	KUNIT_EXPECT_EQ(test, atomic_read(&raced->store->nr_chains), NR_RACED);
	for (unsigned int i = 0; i < NR_RACED; i++) {
		u32 id = raced->ids[0][i];

		KUNIT_ASSERT_EQ(test, cqs_store_chain(raced->store, id)->ip[0], i);
		KUNIT_ASSERT_EQ(test, cqs_tally_read(raced->tally, id), NR_RACERS);
	}
}

static void racing_writers_count_each_drop(struct kunit *test)
{
	struct raced *raced = race_for(test, NR_RACED / 2);
	u64 counted = 0;

	cqs_for_each_chain(raced->store, id)
		counted += cqs_tally_read(raced->tally, id);
	KUNIT_EXPECT_EQ(test, nr_listed(raced->store), NR_RACED / 2);
	KUNIT_EXPECT_EQ(test, counted + atomic64_read(&raced->store->dropped),
			NR_RACERS * NR_RACED);
}

static struct kunit_case store_cases[] = {
	KUNIT_CASE(any_difference_makes_another_chain),
	KUNIT_CASE(two_chains_with_one_hash),
	KUNIT_CASE(full_store_keeps_counting_known_chains),
	KUNIT_CASE(store_of_one),
	KUNIT_CASE(tally_starts_again_after_a_reset),
	KUNIT_CASE_PARAM(random_chains_match_a_plain_list, seeds_gen_params),
	KUNIT_CASE(racing_writers_agree_on_each_id),
	KUNIT_CASE(racing_writers_count_each_drop),
	{},
};

static struct kunit_suite entry_suite = { .name = "entry", .test_cases = entry_cases };
static struct kunit_suite store_suite = { .name = "store", .test_cases = store_cases };

kunit_test_suites(&entry_suite, &store_suite);
