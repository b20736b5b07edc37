// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <string.h>

#include "model/counters.h"

/* Every capture has the counters up to this one. */
#define LAST_OF_FIRST_RELEASE CQS_UNTRACKED

const char *const cqs_counter_keys[CQS_NR_COUNTERS] = {
#define X(name, key, help) key,
	CQS_COUNTERS(X)
#undef X
};

const char *const cqs_command_counter_keys[CQS_NR_COMMAND_COUNTERS] = {
#define X(name, key, help) key,
	CQS_COMMAND_COUNTERS(X)
#undef X
};

const struct cqs_type cqs_count_type = CQS_TYPE(cqs_count,
						CQS_VALUE(cqs_count, name, "name", CQS_A_NAME),
						CQS_VALUE(cqs_count, count, "count", CQS_A_COUNT));

const struct cqs_type cqs_histogram_type =
	CQS_TYPE(cqs_histogram, CQS_VALUE(cqs_histogram, sum, "sum", CQS_A_SUM),
		 CQS_VALUE(cqs_histogram, max, "max", CQS_A_MAX),
		 CQS_VALUE(cqs_histogram, buckets, "buckets", CQS_A_BUCKETS));

const struct cqs_type cqs_latency_type =
	CQS_TYPE(cqs_latency, CQS_VALUE(cqs_latency, count, "count", CQS_A_COUNT),
		 CQS_VALUE(cqs_latency, p50, "p50", CQS_A_P50),
		 CQS_VALUE(cqs_latency, p99, "p99", CQS_A_P99),
		 CQS_VALUE(cqs_latency, p999, "p999", CQS_A_P999),
		 CQS_VALUE(cqs_latency, max, "max", CQS_A_MAX));

#define X(name, key, help)                                           \
	CQS_VALUE(cqs_outcomes, of[CQS_##name], key, CQS_##name + 1, \
		  CQS_##name <= LAST_OF_FIRST_RELEASE ? CQS_REQUIRED : 0),
static const struct cqs_field outcome_fields[CQS_NR_COUNTERS + 1] = { CQS_COUNTERS(X) };
#undef X

static const struct cqs_type cqs_outcomes_type = { sizeof(struct cqs_outcomes), outcome_fields };

#define X(name, key, help) \
	CQS_VALUE(cqs_command_outcomes, of[CQS_COMMANDS_##name], key, CQS_COMMANDS_##name + 1),
static const struct cqs_field command_fields[CQS_NR_COMMAND_COUNTERS + 1] = { CQS_COMMAND_COUNTERS(
	X) };
#undef X

static const struct cqs_type cqs_command_outcomes_type = { sizeof(struct cqs_command_outcomes),
							   command_fields };

static const struct cqs_type cqs_command_counters_type =
	CQS_TYPE(cqs_command_counters,
		 CQS_INLINE(cqs_command_counters, outcomes, CQS_A_COUNTERS, cqs_command_outcomes),
		 CQS_OBJECT(cqs_command_counters, histogram, "histogram", CQS_A_LATENCY,
			    cqs_histogram, CQS_CAPTURE_ONLY),
		 CQS_OBJECT(cqs_command_counters, latency, "latency_ns", 0, cqs_latency));

const struct cqs_type cqs_counters_type =
	CQS_TYPE(cqs_counters, CQS_MAP(cqs_counters, posted, "posted", CQS_A_POSTED, cqs_count),
		 CQS_INLINE(cqs_counters, outcomes, CQS_A_COUNTERS, cqs_outcomes),
		 CQS_OBJECT(cqs_counters, histogram, "histogram", CQS_A_LATENCY, cqs_histogram,
			    CQS_CAPTURE_ONLY),
		 CQS_OBJECT(cqs_counters, latency, "latency_ns", 0, cqs_latency),
		 CQS_MAP(cqs_counters, bytes, "bytes", CQS_A_MOVED, cqs_count, CQS_OPTIONAL),
		 CQS_OBJECT(cqs_counters, commands, "commands", CQS_A_COMMAND_TOTALS,
			    cqs_command_counters, CQS_OPTIONAL));

const struct cqs_type cqs_last_counts_type =
	CQS_TYPE(cqs_counters, CQS_MAP(cqs_counters, posted, "posted", CQS_A_POSTED, cqs_count),
		 CQS_INLINE(cqs_counters, outcomes, CQS_A_COUNTERS, cqs_outcomes),
		 CQS_OBJECT(cqs_counters, latency, "latency_ns", CQS_A_QUANTILES, cqs_latency),
		 CQS_MAP(cqs_counters, bytes, "bytes", CQS_A_MOVED, cqs_count, CQS_OPTIONAL));

static u64 combine(u64 a, u64 b, bool subtract)
{
	return subtract ? a - MIN(a, b) : a + b;
}

/* Past the end, one that sorts last. */
static struct cqs_bucket bucket_at(const struct cqs_histogram *histogram, size_t index)
{
	return index < histogram->buckets.nr ? histogram->buckets.at[index] :
					       (struct cqs_bucket){ UINT64_MAX, 0 };
}

static struct cqs_histogram merge(struct cqs_pool *pool, const struct cqs_histogram *a,
				  const struct cqs_histogram *b, bool subtract)
{
	struct cqs_histogram merged = { combine(a->sum, b->sum, subtract),
					MAX(a->max, subtract ? 0 : b->max) };

	for (size_t i = 0, j = 0; i < a->buckets.nr || j < b->buckets.nr;) {
		struct cqs_bucket left = bucket_at(a, i), right = bucket_at(b, j);
		u64 ns = MIN(left.ns, right.ns), count;

		count = combine(left.ns == ns ? left.count : 0, right.ns == ns ? right.count : 0,
				subtract);
		if (count)
			*cqs_list_add(pool, &merged.buckets) = (struct cqs_bucket){ ns, count };
		i += left.ns == ns;
		j += right.ns == ns;
	}
	return merged;
}

struct cqs_histogram cqs_histogram_sum(struct cqs_pool *pool, const struct cqs_histogram *a,
				       const struct cqs_histogram *b)
{
	return merge(pool, a, b, false);
}

/* Unless the exact maximum is a new one, the highest bucket must stand for it. */
struct cqs_histogram cqs_histogram_since(struct cqs_pool *pool, const struct cqs_histogram *now,
					 const struct cqs_histogram *before)
{
	struct cqs_histogram since = merge(pool, now, before, true);
	size_t nr = since.buckets.nr;

	if (now->max == before->max)
		since.max = nr ? MIN(now->max, since.buckets.at[nr - 1].ns) : 0;
	return since;
}

u64 cqs_histogram_up_to(const struct cqs_histogram *histogram, u64 ns)
{
	u64 count = 0;

	cqs_list_for_each(bucket, &histogram->buckets)
		count += bucket->ns <= ns ? bucket->count : 0;
	return count;
}

static u64 quantile(const struct cqs_histogram *histogram, u64 count, unsigned int per_mille)
{
	u64 rank = ((__uint128_t)count * per_mille + 999) / 1000, seen = 0;

	cqs_list_for_each(bucket, &histogram->buckets) {
		seen += bucket->count;
		if (seen >= rank)
			return MIN(bucket->ns, histogram->max);
	}
	return 0;
}

struct cqs_latency cqs_histogram_latency(const struct cqs_histogram *histogram)
{
	u64 count = cqs_histogram_up_to(histogram, UINT64_MAX);

	return (struct cqs_latency){ count, quantile(histogram, count, 500),
				     quantile(histogram, count, 990),
				     quantile(histogram, count, 999), histogram->max };
}

u64 cqs_counts_sum(const struct cqs_counts *counts)
{
	u64 sum = 0;

	cqs_list_for_each(each, counts)
		sum += each->count;
	return sum;
}

u64 cqs_counts_get(const struct cqs_counts *counts, const char *name)
{
	cqs_list_for_each(each, counts) {
		if (!strcmp(each->name, name))
			return each->count;
	}
	return 0;
}

/* Only a sum takes names from @b. */
static struct cqs_counts merge_counts(struct cqs_pool *pool, const struct cqs_counts *a,
				      const struct cqs_counts *b, bool subtract)
{
	struct cqs_counts merged = {};

	for (size_t i = 0, j = 0; i < a->nr || j < b->nr;) {
		int order = i == a->nr ? 1 : j == b->nr ? -1 : strcmp(a->at[i].name, b->at[j].name);
		struct cqs_count count = order <= 0 ? a->at[i] : b->at[j];

		if (!order)
			count.count = combine(count.count, b->at[j].count, subtract);
		if (order <= 0 || !subtract)
			*cqs_list_add(pool, &merged) = count;
		i += order <= 0;
		j += order >= 0;
	}
	return merged;
}

struct cqs_counts cqs_counts_add(struct cqs_pool *pool, const struct cqs_counts *a,
				 const struct cqs_counts *b)
{
	return b->nr ? merge_counts(pool, a, b, false) : *a;
}

static struct cqs_command_counters *merge_commands(struct cqs_pool *pool,
						   const struct cqs_command_counters *a,
						   const struct cqs_command_counters *b,
						   bool subtract)
{
	struct cqs_command_counters *merged = cqs_pool_alloc(pool, sizeof(*merged));

	for (int i = 0; i < CQS_NR_COMMAND_COUNTERS; i++)
		merged->outcomes.of[i] = combine(a->outcomes.of[i], b->outcomes.of[i], subtract);
	if (subtract)
		merged->outcomes.of[CQS_COMMANDS_PENDING] = a->outcomes.of[CQS_COMMANDS_PENDING];
	merged->histogram = (subtract ? cqs_histogram_since :
					cqs_histogram_sum)(pool, &a->histogram, &b->histogram);
	merged->latency = cqs_histogram_latency(&merged->histogram);
	return merged;
}

/* The result lacks them if either does. */
static void merge_work(struct cqs_pool *pool, struct cqs_counters *a, const struct cqs_counters *b,
		       bool subtract)
{
	bool has_bytes = a->bytes.at && b->bytes.at;

	a->bytes = has_bytes ? merge_counts(pool, &a->bytes, &b->bytes, subtract) :
			       (struct cqs_counts){};
	if (has_bytes && !a->bytes.at)
		a->bytes.at = cqs_pool_alloc(pool, 0);
	a->commands = a->commands && b->commands ?
			      merge_commands(pool, a->commands, b->commands, subtract) :
			      NULL;
}

void cqs_counters_find_latencies(struct cqs_counters *counters)
{
	counters->latency = cqs_histogram_latency(&counters->histogram);
	if (counters->commands)
		counters->commands->latency = cqs_histogram_latency(&counters->commands->histogram);
}

struct cqs_counters cqs_counters_zero(void)
{
	static struct cqs_command_counters no_commands;
	static struct cqs_count no_bytes;
	struct cqs_counters zero = { .bytes.at = &no_bytes, .commands = &no_commands };

	for (int i = 0; i < CQS_NR_COUNTERS; i++)
		zero.outcomes.of[i].is_known = true;
	return zero;
}

void cqs_counters_add(struct cqs_pool *pool, struct cqs_counters *sum,
		      const struct cqs_counters *more)
{
	sum->posted = merge_counts(pool, &sum->posted, &more->posted, false);
	for (int i = 0; i < CQS_NR_COUNTERS; i++) {
		struct cqs_optional_number *count = &sum->outcomes.of[i];

		count->is_known &= more->outcomes.of[i].is_known;
		count->value = count->is_known ? count->value + cqs_counter(more, i) : 0;
	}
	sum->histogram = cqs_histogram_sum(pool, &sum->histogram, &more->histogram);
	sum->latency = cqs_histogram_latency(&sum->histogram);
	merge_work(pool, sum, more, false);
}

bool cqs_counters_have_fallen(const struct cqs_counters *now, const struct cqs_counters *before)
{
	for (int i = 0; i < CQS_NR_COUNTERS; i++) {
		if (i != CQS_PENDING && cqs_counter(now, i) < cqs_counter(before, i))
			return true;
	}
	return false;
}

struct cqs_counters cqs_counters_since(struct cqs_pool *pool, const struct cqs_counters *now,
				       const struct cqs_counters *before)
{
	struct cqs_counters since = *now;

	/* A reset in the middle of a reading shows only in this way. */
	if (!before || cqs_counters_have_fallen(now, before))
		return since;
	since.posted = merge_counts(pool, &now->posted, &before->posted, true);
	for (int i = 0; i < CQS_NR_COUNTERS; i++) {
		if (i != CQS_PENDING)
			since.outcomes.of[i].value -= cqs_counter(before, i);
	}
	since.histogram = cqs_histogram_since(pool, &now->histogram, &before->histogram);
	since.latency = cqs_histogram_latency(&since.histogram);
	merge_work(pool, &since, before, true);
	return since;
}
