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
	u64 buckets[CQS_HISTOGRAM_BUCKETS];
};

static __always_inline unsigned int cqs_histogram_bucket(u64 ns)
{
	u64 value = min_t(u64, ns, BIT_ULL(CQS_HISTOGRAM_BITS) - 1);
	unsigned int shift = 63 - __builtin_clzll(value >> CQS_HISTOGRAM_SUB_BITS | 1);

	return (shift << CQS_HISTOGRAM_SUB_BITS) + (value >> shift);
}

/* The buckets from this one on are empty. */
static inline unsigned int cqs_histogram_end(const struct cqs_histogram *histogram)
{
	return cqs_histogram_bucket(READ_ONCE(histogram->max)) + 1;
}

static __always_inline void cqs_histogram_add(struct cqs_histogram *histogram, u64 ns)
{
	u64 *bucket = &histogram->buckets[cqs_histogram_bucket(ns)];

	if (unlikely(ns > histogram->max))
		WRITE_ONCE(histogram->max, ns);
	WRITE_ONCE(histogram->sum, histogram->sum + ns);
	WRITE_ONCE(*bucket, *bucket + 1);
}

void cqs_histogram_merge(struct cqs_histogram *into, const struct cqs_histogram *from);
u64 cqs_histogram_middle(unsigned int bucket);
u64 cqs_histogram_count(const struct cqs_histogram *histogram);
u64 cqs_histogram_quantile(const struct cqs_histogram *histogram, unsigned int per_mille);

#endif
