/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_HISTOGRAM_H
#define CQS_HISTOGRAM_H

#include <platform.h>

/*
 * Each power of two is cut into 32 buckets, so a bucket's middle is within 1/64 of all that it
 * holds. The last bucket also takes what lies past 2^40 ns (18 minutes).
 */
#define CQS_HISTOGRAM_SUB_BITS 5
#define CQS_HISTOGRAM_BITS 40
#define CQS_HISTOGRAM_BUCKETS \
	((CQS_HISTOGRAM_BITS - CQS_HISTOGRAM_SUB_BITS + 1) << CQS_HISTOGRAM_SUB_BITS)

/* One writer at a time. Readers take no lock, and may miss the newest samples. */
struct cqs_histogram {
	u64 sum;
	u64 max;
	u64 max_in_range; /* at most the last bucket's end, so that one comparison guards both */
	u64 buckets[CQS_HISTOGRAM_BUCKETS];
};

/* For a value that does not lie past the last. */
static __always_inline u64 cqs_histogram_bucket(u64 ns)
{
	u64 shift = 63 - __builtin_clzll(ns >> CQS_HISTOGRAM_SUB_BITS | 1);

	return (shift << CQS_HISTOGRAM_SUB_BITS) + (ns >> shift);
}

void cqs_histogram_add_greatest(struct cqs_histogram *histogram, u64 ns);

static __always_inline void cqs_histogram_count_in(struct cqs_histogram *histogram, u64 bucket,
						   u64 ns)
{
	u64 *count = &histogram->buckets[bucket];

	WRITE_ONCE(*count, *count + 1);
	WRITE_ONCE(histogram->sum, histogram->sum + ns);
}

static __always_inline void cqs_histogram_add(struct cqs_histogram *histogram, u64 ns)
{
	if (unlikely(ns > histogram->max_in_range))
		cqs_histogram_add_greatest(histogram, ns);
	else
		cqs_histogram_count_in(histogram, cqs_histogram_bucket(ns), ns);
}

unsigned int cqs_histogram_end(const struct cqs_histogram *histogram);
void cqs_histogram_merge(struct cqs_histogram *into, const struct cqs_histogram *from);
u64 cqs_histogram_middle(unsigned int bucket);
u64 cqs_histogram_count(const struct cqs_histogram *histogram);
u64 cqs_histogram_quantile(const struct cqs_histogram *histogram, unsigned int per_mille);

#endif
