// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>

#include "model/counters.h"

const char *const cqs_counter_keys[CQS_NR_COUNTERS] = {
#define X(name, key, help) key,
	CQS_COUNTERS(X)
#undef X
};

/* Past the end, one that sorts last. */
static struct cqs_bucket bucket_at(const json_t *histogram, size_t index)
{
	const json_t *pair = json_array_get(json_object_get(histogram, "buckets"), index);

	if (!pair)
		return (struct cqs_bucket){ UINT64_MAX, 0 };
	return (struct cqs_bucket){ json_integer_value(json_array_get(pair, 0)),
				    json_integer_value(json_array_get(pair, 1)) };
}

static size_t nr_buckets(const json_t *histogram)
{
	return json_array_size(json_object_get(histogram, "buckets"));
}

static u64 combine(u64 a, u64 b, bool subtract)
{
	return subtract ? a - MIN(a, b) : a + b;
}

static json_t *merge(const json_t *a, const json_t *b, bool subtract)
{
	json_t *buckets = json_array();

	for (size_t i = 0, j = 0; i < nr_buckets(a) || j < nr_buckets(b);) {
		struct cqs_bucket left = bucket_at(a, i), right = bucket_at(b, j);
		u64 ns = MIN(left.ns, right.ns), count;

		count = combine(left.ns == ns ? left.count : 0, right.ns == ns ? right.count : 0,
				subtract);
		if (count)
			json_array_append_new(buckets, json_pack("[II]", ns, count));
		i += left.ns == ns;
		j += right.ns == ns;
	}
	return json_pack("{sIsIso}", "sum",
			 combine(cqs_number(a, "sum"), cqs_number(b, "sum"), subtract), "max",
			 MAX(cqs_number(a, "max"), subtract ? 0 : cqs_number(b, "max")), "buckets",
			 buckets);
}

json_t *cqs_histogram_sum(const json_t *a, const json_t *b)
{
	return merge(a, b, false);
}

/* Unless the exact maximum is a new one, the highest bucket must stand for it. */
json_t *cqs_histogram_since(const json_t *now, const json_t *before)
{
	json_t *histogram = merge(now, before, true);
	size_t nr = nr_buckets(histogram);
	u64 max = cqs_number(now, "max");

	if (max == cqs_number(before, "max"))
		cqs_set_number(histogram, "max",
			       nr ? MIN(max, bucket_at(histogram, nr - 1).ns) : 0);
	return histogram;
}

u64 cqs_histogram_up_to(const json_t *histogram, u64 ns)
{
	u64 count = 0;

	for (size_t i = 0; i < nr_buckets(histogram) && bucket_at(histogram, i).ns <= ns; i++)
		count += bucket_at(histogram, i).count;
	return count;
}

static u64 quantile(const json_t *histogram, u64 count, unsigned int per_mille)
{
	u64 rank = ((__uint128_t)count * per_mille + 999) / 1000, seen = 0;

	for (size_t i = 0; i < nr_buckets(histogram); i++) {
		seen += bucket_at(histogram, i).count;
		if (seen >= rank)
			return MIN(bucket_at(histogram, i).ns, cqs_number(histogram, "max"));
	}
	return 0;
}

void cqs_counters_summarize(json_t *row)
{
	const json_t *histogram = json_object_get(row, "histogram");
	u64 count = cqs_histogram_up_to(histogram, UINT64_MAX);

	json_object_set_new(
		row, "latency_ns",
		json_pack("{sIsIsIsIsI}", "count", count, "p50", quantile(histogram, count, 500),
			  "p99", quantile(histogram, count, 990), "p999",
			  quantile(histogram, count, 999), "max", cqs_number(histogram, "max")));
}

static void combine_key(json_t *into, const json_t *other, const char *key, bool subtract)
{
	cqs_set_number(into, key, combine(cqs_number(into, key), cqs_number(other, key), subtract));
}

static void combine_posted(json_t *into, const json_t *other, bool subtract)
{
	json_t *posted = json_object_get(other, "posted"), *count;
	const char *opcode;

	json_object_foreach(posted, opcode, count)
		combine_key(json_object_get(into, "posted"), posted, opcode, subtract);
}

void cqs_counters_add(json_t *sum, const json_t *row)
{
	combine_posted(sum, row, false);
	for (int i = 0; i < CQS_NR_COUNTERS; i++)
		combine_key(sum, row, cqs_counter_keys[i], false);
	json_object_set_new(sum, "histogram",
			    cqs_histogram_sum(json_object_get(sum, "histogram"),
					      json_object_get(row, "histogram")));
	cqs_counters_summarize(sum);
}

json_t *cqs_counters_zero(void)
{
	json_t *row = json_pack("{s{}}", "posted");

	cqs_counters_add(row, NULL);
	return row;
}

u64 cqs_counters_posted(const json_t *row)
{
	const char *opcode;
	json_t *count;
	u64 sum = 0;

	json_object_foreach(json_object_get(row, "posted"), opcode, count)
		sum += json_integer_value(count);
	return sum;
}

/* A reset in the middle of a reading shows only in this way. */
static bool has_fallen(const json_t *now, const json_t *before)
{
	for (int i = 0; i < CQS_NR_COUNTERS; i++) {
		const char *key = cqs_counter_keys[i];

		if (i != CQS_PENDING && cqs_number(now, key) < cqs_number(before, key))
			return true;
	}
	return false;
}

json_t *cqs_counters_since(const json_t *now, const json_t *before)
{
	json_t *row = json_deep_copy(now);

	if (!before || has_fallen(now, before))
		return row;
	combine_posted(row, before, true);
	for (int i = 0; i < CQS_NR_COUNTERS; i++) {
		if (i != CQS_PENDING)
			combine_key(row, before, cqs_counter_keys[i], true);
	}
	json_object_set_new(row, "histogram",
			    cqs_histogram_since(json_object_get(now, "histogram"),
						json_object_get(before, "histogram")));
	cqs_counters_summarize(row);
	return row;
}
