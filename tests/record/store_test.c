// SPDX-License-Identifier: GPL-2.0
/* The entry and the store. */
#include "callchain/store.h"
#include "support.h"

#define DEPTH 4

static void entry_takes_exactly_its_limit(void **state)
{
	unsigned long room[3];
	struct cqs_callchain_entry entry = { .ip = room, .max = ARRAY_SIZE(room) };

	for (unsigned long ip = 1; ip <= 3; ip++)
		assert_true(cqs_callchain_store(&entry, ip));
	assert_int_equal(entry.nr, 3);
	assert_false(entry.truncated);
}

static void entry_keeps_the_innermost_frames(void **state)
{
	unsigned long room[2], innermost[] = { 1, 2 };
	struct cqs_callchain_entry entry = { .ip = room, .max = ARRAY_SIZE(room) };

	for (unsigned long ip = 1; ip <= 4; ip++)
		assert_int_equal(cqs_callchain_store(&entry, ip), ip <= 2);
	assert_int_equal(entry.nr, 2);
	assert_memory_equal(entry.ip, innermost, sizeof(innermost));
	assert_true(entry.truncated);
}

static struct cqs_store new_store(u32 capacity)
{
	struct cqs_store store;

	cqs_store_attach(&store, zeroed(cqs_store_size(capacity, DEPTH)), capacity, DEPTH);
	return store;
}

/* A chain of one frame. */
static u32 intern(struct cqs_store *store, unsigned long ip)
{
	return cqs_store_intern(store, &(struct cqs_callchain_entry){ .ip = &ip, .nr = 1 }, 0);
}

static void retire(struct cqs_store *store, u32 id)
{
	cqs_store_unlink(store, id);
	cqs_store_release(store, id);
}

static u32 nr_listed(const struct cqs_store *store)
{
	u32 nr = 0;

	cqs_for_each_chain(store, id)
		nr++;
	return nr;
}

static void any_difference_makes_another_chain(void **state)
{
	unsigned long ip[] = { 1, 2, 3 }, other[] = { 1, 2, 4 };
	struct cqs_store store = new_store(8);

	for (unsigned int round = 0; round < 2; round++) {
		struct cqs_callchain_entry entry = { .ip = ip, .nr = 3 };

		assert_int_equal(cqs_store_intern(&store, &entry, 0), 1);
		assert_int_equal(cqs_store_intern(&store, &entry, 1), 2);
		entry.truncated = true;
		assert_int_equal(cqs_store_intern(&store, &entry, 0), 3);
		entry.ip = other;
		assert_int_equal(cqs_store_intern(&store, &entry, 0), 4);
		entry.nr = 2;
		assert_int_equal(cqs_store_intern(&store, &entry, 0), 5);
	}
	assert_int_equal(nr_listed(&store), 5);
	free(store.counts);
}

/* A new hash function needs new twins. */
static void two_chains_with_one_hash(void **state)
{
	const unsigned long twins[] = { 0xffffffff8d8d5b44, 0xffffffff8ea7891f };
	struct cqs_store store = new_store(8);

	for (unsigned int i = 0; i < 4; i++)
		assert_int_equal(intern(&store, twins[i % 2]), 1 + i % 2);
	assert_int_equal(cqs_store_find(&store, 1)->hash, cqs_store_find(&store, 2)->hash);
	free(store.counts);
}

static void full_store_still_finds_known_chains(void **state)
{
	for (u32 capacity = 1; capacity <= 5; capacity += 4) {
		struct cqs_store store = new_store(capacity);

		for (unsigned int i = 0; i < 3 * 12; i++)
			assert_int_equal(intern(&store, i % 12),
					 i % 12 < capacity ? 1 + i % 12 : 0);
		assert_int_equal(nr_listed(&store), capacity);
		assert_int_equal(atomic64_read(&store.counts->dropped), 3 * (12 - capacity));
		free(store.counts);
	}
}

static void a_slot_that_is_out_of_ids_stays_taken(void **state)
{
	struct cqs_store store = new_store(1);
	u32 last = CQS_NO_CHAIN, nr = 0;

	for (u32 id; (id = intern(&store, 7)); last = id, nr++) {
		assert_true(id > last);
		retire(&store, id);
	}
	assert_int_equal(nr, CQS_MAX_GENERATION + 1);
	assert_null(cqs_store_find(&store, last));
	free(store.counts);
}

#define NR_STEPS 2000

/* Chains come and go. Each id is new, and gives back its own chain until it is released. */
static void random_chains_match_a_plain_list(void **state)
{
	for_each_seed(30) {
		unsigned int random = seed;
		u32 capacity = 1 + below(&random, 150), nr = 0, dropped = 0, nr_released = 0;
		u32 id_of[1 << 2 * DEPTH] = {}, released[NR_STEPS];
		struct cqs_store store = new_store(capacity);

		for (unsigned int i = 0; i < NR_STEPS; i++) {
			unsigned long ip[DEPTH];
			struct cqs_callchain_entry entry = { ip, below(&random, DEPTH + 1) };
			u32 digits = 0, id;

			while (entry.nr < entry.max) {
				cqs_callchain_store(&entry, 1 + below(&random, 3));
				digits = digits << 2 | ip[entry.nr - 1];
			}
			id = cqs_store_intern(&store, &entry, 0);
			require_equal(!!id, id_of[digits] || nr < capacity);
			if (!id) {
				dropped++;
				continue;
			}
			require_equal(id, id_of[digits] ?: id);
			require(!memcmp(cqs_store_find(&store, id)->ip, ip,
					entry.nr * sizeof(*ip)));
			nr += !id_of[digits];
			id_of[digits] = id;
			if (!below(&random, 8)) {
				retire(&store, id);
				released[nr_released++] = id;
				id_of[digits] = CQS_NO_CHAIN;
				nr--;
			}
			require(!nr_released ||
				!cqs_store_find(&store, released[below(&random, nr_released)]));
		}
		require_equal(nr_listed(&store), nr);
		require_equal(atomic_read(&store.counts->nr_chains), nr);
		require_equal(atomic64_read(&store.counts->dropped), dropped);
		free(store.counts);
	}
}

#define NR_RACED 3000

struct raced {
	struct cqs_store store;
	u32 ids[NR_RACERS][NR_RACED];
};

/* Whoever is behind has less to do and catches up, so the racers meet at new chains. */
static void intern_all(void *context, unsigned int index)
{
	struct raced *raced = context;

	for (unsigned int i = 0; i < NR_RACED; i++)
		raced->ids[index][i] = intern(&raced->store, i);
}

static void racing_writers_agree_on_each_id(void **state)
{
	struct raced raced = { new_store(NR_RACED + NR_RACERS) };
	u32 nr_free = 0;

	race(intern_all, &raced);
	assert_int_equal(atomic64_read(&raced.store.counts->dropped), 0);
	assert_int_equal(atomic_read(&raced.store.counts->nr_chains), NR_RACED);
	assert_memory_equal(raced.ids[0], raced.ids[1], sizeof(raced.ids[0]));
	for (unsigned int i = 0; i < NR_RACED; i++)
		assert_int_equal(cqs_store_find(&raced.store, raced.ids[0][i])->ip[0], i);
	/* Whoever lost a race has given its slot back. */
	while (intern(&raced.store, NR_RACED + nr_free))
		nr_free++;
	assert_int_equal(nr_free, NR_RACERS);
	free(raced.store.counts);
}

static void racing_writers_count_each_drop(void **state)
{
	struct raced raced = { new_store(NR_RACED / 2) };
	u32 dropped = 0;

	race(intern_all, &raced);
	for (unsigned int i = 0; i < NR_RACERS * NR_RACED; i++)
		dropped += !raced.ids[i % NR_RACERS][i / NR_RACERS];
	assert_int_equal(nr_listed(&raced.store), NR_RACED / 2);
	assert_int_equal(atomic64_read(&raced.store.counts->dropped), dropped);
	free(raced.store.counts);
}

/* One thread unlinks the even chains, while the other looks for the odd ones and adds more. */
static void unlink_or_intern(void *context, unsigned int index)
{
	struct raced *raced = context;

	for (unsigned int i = 0; i < NR_RACED; i += 2) {
		if (index) {
			require_equal(intern(&raced->store, i + 1), raced->ids[0][i + 1]);
			raced->ids[1][i] = intern(&raced->store, NR_RACED + i);
		} else {
			cqs_store_unlink(&raced->store, raced->ids[0][i]);
		}
	}
}

static void unlinking_hides_no_other_chain(void **state)
{
	struct raced raced = { new_store(2 * NR_RACED) };

	intern_all(&raced, 0);
	race(unlink_or_intern, &raced);
	for (unsigned int i = 0; i < NR_RACED; i += 2) {
		assert_int_not_equal(intern(&raced.store, i), raced.ids[0][i]);
		assert_int_equal(intern(&raced.store, NR_RACED + i), raced.ids[1][i]);
	}
	free(raced.store.counts);
}

static void a_damaged_copy_shows_only_chains_that_were_stored(void **state)
{
	const u32 capacity = 40;
	const size_t size = cqs_store_size(capacity, DEPTH);
	u32 nr_shown = 0, nr_hidden = 0;

	for_each_seed(300) {
		struct cqs_store store = new_store(capacity), copy = new_store(capacity);
		unsigned int random = seed;

		for (u32 slot = 1; slot <= capacity; slot++)
			intern(&store, slot);
		memcpy(copy.counts, store.counts, size);
		free(store.counts);
		scramble(&random, copy.counts, size, seed % 10 ? below(&random, 300) : 4 * size);
		cqs_for_each_chain(&copy, id) {
			require_equal(cqs_store_find(&copy, id)->nr, 1);
			require_equal(cqs_store_find(&copy, id)->ip[0], cqs_chain_slot(id));
			nr_shown++;
		}
		nr_hidden += capacity - nr_listed(&copy);
		free(copy.counts);
	}
	assert_true(nr_shown && nr_hidden);
}

int main(void)
{
	const struct CMUnitTest store[] = {
		cmocka_unit_test(entry_takes_exactly_its_limit),
		cmocka_unit_test(entry_keeps_the_innermost_frames),
		cmocka_unit_test(any_difference_makes_another_chain),
		cmocka_unit_test(two_chains_with_one_hash),
		cmocka_unit_test(full_store_still_finds_known_chains),
		cmocka_unit_test(a_slot_that_is_out_of_ids_stays_taken),
		cmocka_unit_test(random_chains_match_a_plain_list),
		cmocka_unit_test(racing_writers_agree_on_each_id),
		cmocka_unit_test(racing_writers_count_each_drop),
		cmocka_unit_test(unlinking_hides_no_other_chain),
		cmocka_unit_test(a_damaged_copy_shows_only_chains_that_were_stored),
	};

	return cmocka_run_group_tests(store, NULL, NULL);
}
