// SPDX-License-Identifier: GPL-2.0
#include <linux/sort.h>

#include "lib/histogram.h"
#include "support.h"

#define NR_SAMPLES 1000

static int begin_case(struct kunit *test)
{
	test->priv = zeroed(test, sizeof(struct cqs_histogram));
	return 0;
}

static void expect_near(struct kunit *test, u64 value, u64 truth)
{
	KUNIT_EXPECT_LE_MSG(test, abs_diff(value, truth), truth / 64, "%llu is not near %llu",
			    value, truth);
}

static void empty_reads_as_zeros(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, cqs_histogram_count(test->priv), 0);
	KUNIT_EXPECT_EQ(test, cqs_histogram_quantile(test->priv, 500), 0);
}

static void edges_of_each_power_of_two(struct kunit *test)
{
	struct cqs_histogram *histogram = test->priv;

	for (unsigned int bit = 0; bit < CQS_HISTOGRAM_BITS; bit++) {
		for (u64 ns = BIT_ULL(bit) - 1; ns <= BIT_ULL(bit) + 1; ns++) {
			memset(histogram, 0, sizeof(*histogram));
			cqs_histogram_add(histogram, ns);
			cqs_histogram_add(histogram, 2 * ns); /* so the maximum is no help */
			expect_near(test, cqs_histogram_quantile(histogram, 500), ns);
		}
	}
}

static void middles_rise_and_fall_in_their_own_buckets(struct kunit *test)
{
	struct cqs_histogram *histogram = test->priv;

	for (unsigned int i = 0; i < CQS_HISTOGRAM_BUCKETS; i++) {
		cqs_histogram_add(histogram, cqs_histogram_middle(i));
		KUNIT_ASSERT_EQ(test, histogram->buckets[i], 1);
		KUNIT_ASSERT_EQ(test, histogram->max, cqs_histogram_middle(i));
	}
}

static void a_value_past_the_last_bucket_is_kept(struct kunit *test)
{
	struct cqs_histogram *histogram = test->priv;

	cqs_histogram_add(histogram, U64_MAX);
	KUNIT_EXPECT_EQ(test, histogram->buckets[CQS_HISTOGRAM_BUCKETS - 1], 1);
	KUNIT_EXPECT_EQ(test, histogram->max, U64_MAX);
}

static void one_stall_in_500_shows_only_in_the_tail(struct kunit *test)
{
	const u64 usual = 100 * NSEC_PER_USEC, stall = 50 * NSEC_PER_MSEC;
	struct cqs_histogram *histogram = test->priv;

	for (unsigned int i = 1; i <= 10000; i++)
		cqs_histogram_add(histogram, i % 500 ? usual : stall);
	expect_near(test, cqs_histogram_quantile(histogram, 990), usual);
	expect_near(test, cqs_histogram_quantile(histogram, 999), stall);
	KUNIT_EXPECT_EQ(test, histogram->max, stall);
}

static void counts_above_32_bits(struct kunit *test)
{
	struct cqs_histogram *histogram = test->priv;

	cqs_histogram_add(histogram, 20);
	histogram->buckets[10] = 3ULL << 32;
	histogram->buckets[20] = 1ULL << 32;
	KUNIT_EXPECT_EQ(test, cqs_histogram_count(histogram), 4ULL << 32);
	KUNIT_EXPECT_EQ(test, cqs_histogram_quantile(histogram, 750), 10);
	KUNIT_EXPECT_EQ(test, cqs_histogram_quantile(histogram, 751), 20);
}

static int ascending(const void *left, const void *right)
{
	const u64 *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static void merged_quantiles_match_a_sorted_list(struct kunit *test)
{
	struct cqs_histogram *histogram = test->priv, *other = zeroed(test, sizeof(*other));
	u64 *samples = zeroed(test, NR_SAMPLES * sizeof(*samples)), sum = 0;
	struct rnd_state *random = seeded(test);

	for (unsigned int i = 0; i < NR_SAMPLES; i++) {
		samples[i] = (u64)below(random, U32_MAX) << 8 >> below(random, CQS_HISTOGRAM_BITS);
		sum += samples[i];
		cqs_histogram_add(below(random, 2) ? histogram : other, samples[i]);
	}
	cqs_histogram_merge(histogram, other);
	sort(samples, NR_SAMPLES, sizeof(*samples), ascending, NULL);

	KUNIT_EXPECT_EQ(test, histogram->sum, sum);
	KUNIT_EXPECT_EQ(test, histogram->max, samples[NR_SAMPLES - 1]);
	for (unsigned int per_mille = 9; per_mille < 1000; per_mille += 10)
		expect_near(test, cqs_histogram_quantile(histogram, per_mille),
			    samples[per_mille * NR_SAMPLES / 1000 - 1]);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(empty_reads_as_zeros),
	KUNIT_CASE(edges_of_each_power_of_two),
	KUNIT_CASE(middles_rise_and_fall_in_their_own_buckets),
	KUNIT_CASE(a_value_past_the_last_bucket_is_kept),
	KUNIT_CASE(one_stall_in_500_shows_only_in_the_tail),
	KUNIT_CASE(counts_above_32_bits),
	KUNIT_CASE_PARAM(merged_quantiles_match_a_sorted_list, seeds_gen_params),
	{},
};

static struct kunit_suite suite = { .name = "histogram", .init = begin_case, .test_cases = cases };

kunit_test_suite(suite);
