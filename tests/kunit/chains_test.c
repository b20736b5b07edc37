// SPDX-License-Identifier: GPL-2.0
/* The life of the module's chains: counts, the archive, and slots that come free. */
#include "callchain/capture.h"
#include "events/events.h"
#include "support.h"

/* The number that the cases' tags begin at. No other suite gets that far. */
#define FIRST_NUMBER (1 << 27)

static u32 tag_of(u32 number)
{
	return CQS_TAG(CQS_SOURCE_CLOSE, FIRST_NUMBER + number);
}

static bool is_ours(u32 tag)
{
	return CQS_TAG_NUMBER(tag) >= FIRST_NUMBER;
}

/* Stands for the code of a module. */
static const char fake_code[2];

static bool in_fake_code(unsigned long ip, const struct module *module)
{
	return ip == (unsigned long)&fake_code[1];
}

static void unload_fake_code(void)
{
	cqs_chains_lose_code(&(struct cqs_lost_code){ in_fake_code, THIS_MODULE });
}

/* Counts one call of a chain through that code. */
static u32 call(u32 number)
{
	unsigned long ip = (unsigned long)&fake_code[1];
	struct cqs_callchain_entry entry = { .ip = &ip, .nr = 1 };
	u32 id = cqs_store_intern(&cqs_chains, &entry, tag_of(number));

	cqs_chain_count_call(id);
	return id;
}

/* The number that the chain was made with, or -1 if it is no longer kept. */
static long number_of(u32 id)
{
	struct cqs_named_chain *chain = cqs_chain_get(id);
	long number = chain ? (long)CQS_TAG_NUMBER(chain->tag) - FIRST_NUMBER : -1;

	cqs_chain_put(chain);
	return number;
}

static struct cqs_chains_status status(void)
{
	struct cqs_chains_status now;

	cqs_chains_read(&now);
	return now;
}

static int begin_case(struct kunit *test)
{
	cqs_chains_reset();
	return cqs_chains_prepare_posts();
}

static void end_case(struct kunit *test)
{
	cqs_chains_sweep(is_ours, is_ours);
}

static void a_slot_comes_free_with_a_new_id_and_no_count(struct kunit *test)
{
	u32 old = call(1), new;

	KUNIT_EXPECT_EQ(test, call(1), old);
	unload_fake_code();
	new = call(2);
	KUNIT_EXPECT_EQ(test, cqs_chain_slot(new), cqs_chain_slot(old));
	KUNIT_EXPECT_EQ(test, number_of(old), 1);
	KUNIT_EXPECT_EQ(test, number_of(new), 2);
	KUNIT_EXPECT_EQ(test, cqs_chain_count(old), 2);
	KUNIT_EXPECT_EQ(test, cqs_chain_count(new), 1);
}

static noinline __noclone u32 post(u32 number)
{
	u32 id;

	preempt_disable();
	id = cqs_capture_post(CQS_CALLER, tag_of(number));
	preempt_enable();
	return id;
}

/* From one call site, which the compiler must not unroll. */
static u32 post_times(u32 number, unsigned int times)
{
	u32 id = CQS_NO_CHAIN;

	OPTIMIZER_HIDE_VAR(times);
	while (times--)
		id = post(number);
	return id;
}

static void a_reset_clears_counts_and_keeps_chains(struct kunit *test)
{
	u32 archived = call(1), posted = post_times(2, 3);

	unload_fake_code();
	KUNIT_EXPECT_EQ(test, cqs_chain_count(posted), 3);
	cqs_chains_reset();
	KUNIT_EXPECT_EQ(test, cqs_chain_count(posted), 0);
	KUNIT_EXPECT_EQ(test, cqs_chain_count(archived), 0);
	KUNIT_EXPECT_EQ(test, number_of(posted), 2);
	KUNIT_EXPECT_EQ(test, number_of(archived), 1);
}

static bool is_none(u32 tag)
{
	return false;
}

static bool is_first(u32 tag)
{
	return tag == tag_of(1);
}

static void a_sweep_frees_the_chains_of_its_tags_only(struct kunit *test)
{
	u32 archived = call(1), gone = post_times(1, 3), staying = post_times(2, 2), new;

	unload_fake_code();
	cqs_chains_sweep(is_first, is_none);
	KUNIT_EXPECT_EQ(test, cqs_chain_count(gone), 3);
	cqs_chains_sweep(is_none, is_first);
	KUNIT_EXPECT_NULL(test, cqs_store_find(&cqs_chains, gone));
	KUNIT_EXPECT_EQ(test, number_of(gone), 1);
	KUNIT_EXPECT_EQ(test, cqs_chain_count(gone) + cqs_chain_count(archived), 0);
	KUNIT_EXPECT_EQ(test, status().forgotten, 2);
	KUNIT_EXPECT_EQ(test, cqs_chain_count(staying), 2);

	call(3);
	new = post_times(4, 5);
	KUNIT_EXPECT_EQ(test, cqs_chain_slot(new), cqs_chain_slot(gone));
	KUNIT_EXPECT_EQ(test, cqs_chain_count(new), 5);
}

/* Returns how many chains that took. */
static u32 fill_store(void)
{
	u32 nr = 0;

	while (call(100 + nr))
		nr++;
	return nr;
}

static void the_oldest_unheld_chains_are_forgotten_and_counted(struct kunit *test)
{
	u32 held_early = call(1), held_late = call(2), released = call(3), unheld = call(4), nr;

	cqs_chain_hold(held_early);
	cqs_chain_hold(released);
	unload_fake_code();
	cqs_chain_hold(held_late);
	cqs_chain_release(released);
	for (nr = 0; nr <= cqs_chains.capacity; unload_fake_code())
		nr += fill_store();

	KUNIT_EXPECT_EQ(test, number_of(held_early), 1);
	KUNIT_EXPECT_EQ(test, number_of(held_late), 2);
	KUNIT_EXPECT_EQ(test, number_of(released), -1);
	KUNIT_EXPECT_EQ(test, number_of(unheld), -1);
	KUNIT_EXPECT_EQ(test, status().forgotten, nr + 2 - cqs_chains.capacity);
	KUNIT_EXPECT_NE(test, call(5), CQS_NO_CHAIN);
	cqs_chain_release(held_early);
	cqs_chain_release(held_late);
}

static void overflow_the_archive(void)
{
	for (u32 nr = 0; nr <= cqs_chains.capacity; unload_fake_code())
		nr += fill_store();
}

static void a_logged_event_keeps_its_chain_until_a_reset(struct kunit *test)
{
	u32 logged = call(1), other = call(2);

	KUNIT_ASSERT_EQ(test, cqs_events_create_log(), 0);
	cqs_events_log(NULL, &(struct cqs_event){ .type = CQS_EVENT_VERB_FAILED, .chain = logged });
	overflow_the_archive();
	KUNIT_EXPECT_EQ(test, number_of(logged), 1);
	KUNIT_EXPECT_EQ(test, number_of(other), -1);
	cqs_events_reset();
	overflow_the_archive();
	KUNIT_EXPECT_EQ(test, number_of(logged), -1);
}

static void any_number_is_taken_for_an_id(struct kunit *test)
{
	const u32 ids[] = { CQS_NO_CHAIN, cqs_chains.capacity + 1, BIT(CQS_SLOT_BITS), U32_MAX,
			    call(1) + BIT(CQS_SLOT_BITS) };

	for (unsigned int i = 0; i < ARRAY_SIZE(ids); i++) {
		cqs_chain_hold(ids[i]);
		cqs_chain_release(ids[i]);
		KUNIT_EXPECT_EQ(test, number_of(ids[i]), -1);
		KUNIT_EXPECT_EQ(test, cqs_chain_count(ids[i]), 0);
	}
}

static void a_listing_meets_each_chain_once_while_they_move(struct kunit *test)
{
	u32 numbers = 0, nr = 0, id;

	for (u32 number = 0; number < 10; number++) {
		if (number == 4)
			unload_fake_code();
		call(number);
	}
	for (unsigned long position = 0; (id = cqs_chains_next(&position)); position++) {
		numbers |= BIT(number_of(id) & 31);
		if (++nr == 5)
			unload_fake_code();
	}
	KUNIT_EXPECT_EQ(test, nr, 10);
	KUNIT_EXPECT_EQ(test, numbers, GENMASK(9, 0));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_slot_comes_free_with_a_new_id_and_no_count),
	KUNIT_CASE(a_reset_clears_counts_and_keeps_chains),
	KUNIT_CASE(a_sweep_frees_the_chains_of_its_tags_only),
	KUNIT_CASE(the_oldest_unheld_chains_are_forgotten_and_counted),
	KUNIT_CASE(a_logged_event_keeps_its_chain_until_a_reset),
	KUNIT_CASE(any_number_is_taken_for_an_id),
	KUNIT_CASE(a_listing_meets_each_chain_once_while_they_move),
	{},
};

static struct kunit_suite suite = {
	.name = "chains",
	.init = begin_case,
	.exit = end_case,
	.test_cases = cases,
};

kunit_test_suite(suite);
