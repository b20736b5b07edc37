// SPDX-License-Identifier: GPL-2.0
#include "lib/histogram.h"

static u64 capped(u64 ns)
{
	return min_t(u64, ns, BIT_ULL(CQS_HISTOGRAM_BITS) - 1);
}

__cold void cqs_histogram_add_greatest(struct cqs_histogram *histogram, u64 ns)
{
	WRITE_ONCE(histogram->max, max(histogram->max, ns));
	histogram->max_in_range = capped(ns);
	cqs_histogram_count_in(histogram, cqs_histogram_bucket(capped(ns)), ns);
}

/* The buckets from this one on are empty. */
unsigned int cqs_histogram_end(const struct cqs_histogram *histogram)
{
	return cqs_histogram_bucket(capped(READ_ONCE(histogram->max))) + 1;
}

void cqs_histogram_merge(struct cqs_histogram *into, const struct cqs_histogram *from)
{
	unsigned int end = cqs_histogram_end(from);

	for (unsigned int i = 0; i < end; i++)
		into->buckets[i] += READ_ONCE(from->buckets[i]);
	into->sum += READ_ONCE(from->sum);
	into->max = max_t(u64, into->max, READ_ONCE(from->max));
}

u64 cqs_histogram_middle(unsigned int bucket)
{
	unsigned int shift = max(bucket >> CQS_HISTOGRAM_SUB_BITS, 1U) - 1;
	u64 lowest = (u64)(bucket - (shift << CQS_HISTOGRAM_SUB_BITS)) << shift;

	return lowest + BIT_ULL(shift) / 2;
}

u64 cqs_histogram_count(const struct cqs_histogram *histogram)
{
	u64 count = 0;

	for (unsigned int i = 0; i < CQS_HISTOGRAM_BUCKETS; i++)
		count += histogram->buckets[i];
	return count;
}

/* The least value that @per_mille of the samples do not exceed; 0 if there are none. */
u64 cqs_histogram_quantile(const struct cqs_histogram *histogram, unsigned int per_mille)
{
	u64 rank = DIV_ROUND_UP_ULL(cqs_histogram_count(histogram) * per_mille, 1000);
	unsigned int i = 0;

	for (u64 seen = histogram->buckets[0]; seen < rank; seen += histogram->buckets[i])
		i++;
	return min(cqs_histogram_middle(i), histogram->max);
}
