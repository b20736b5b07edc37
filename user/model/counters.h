/* SPDX-License-Identifier: GPL-2.0 */
/* Counts of work requests and their latency, and arithmetic on them. */
#ifndef CQS_COUNTERS_H
#define CQS_COUNTERS_H

#include "model/fields.h"

struct cqs_count {
	const char *name;
	u64 count;
};

/* By name. */
struct cqs_counts {
	struct cqs_count *at;
	size_t nr;
};

struct cqs_histogram {
	u64 sum;
	u64 max;
	struct cqs_buckets buckets; /* in rising order */
};

struct cqs_latency {
	u64 count, p50, p99, p999, max;
};

/* By enum cqs_counter. A capture lacks those that were added after it was made. */
struct cqs_outcomes {
	struct cqs_optional_number of[CQS_NR_COUNTERS];
};

/* Commands of storage protocols, in both roles. */
struct cqs_command_outcomes {
	u64 of[CQS_NR_COMMAND_COUNTERS];
};

struct cqs_command_counters {
	struct cqs_command_outcomes outcomes;
	struct cqs_histogram histogram;
	struct cqs_latency latency;
};

struct cqs_counters {
	struct cqs_counts posted; /* by opcode */
	struct cqs_outcomes outcomes;
	struct cqs_histogram histogram;
	struct cqs_latency latency;
	/* An older capture lacks these. */
	struct cqs_counts bytes; /* by opcode */
	struct cqs_command_counters
		*commands; /* may be shared, so it is replaced and not changed */
};

extern const struct cqs_type cqs_count_type, cqs_histogram_type, cqs_latency_type,
	cqs_counters_type;
extern const char *const cqs_counter_keys[CQS_NR_COUNTERS];
extern const char *const cqs_command_counter_keys[CQS_NR_COMMAND_COUNTERS];

/* Of a struct cqs_counters that has neither its histogram nor its commands. */
extern const struct cqs_type cqs_last_counts_type;

static inline u64 cqs_counter(const struct cqs_counters *counters, enum cqs_counter counter)
{
	return counters->outcomes.of[counter].value;
}

static inline u64 cqs_command_counter(const struct cqs_counters *counters,
				      enum cqs_command_counter counter)
{
	return counters->commands ? counters->commands->outcomes.of[counter] : 0;
}

u64 cqs_counts_sum(const struct cqs_counts *counts);
u64 cqs_counts_get(const struct cqs_counts *counts, const char *name);
struct cqs_counts cqs_counts_add(struct cqs_pool *pool, const struct cqs_counts *a,
				 const struct cqs_counts *b);

/* For counters from the module, which gives only the histograms. */
void cqs_counters_find_latencies(struct cqs_counters *counters);

struct cqs_counters cqs_counters_zero(void);
void cqs_counters_add(struct cqs_pool *pool, struct cqs_counters *sum,
		      const struct cqs_counters *more);

/* Is one that only grows lower than it was? */
bool cqs_counters_have_fallen(const struct cqs_counters *now, const struct cqs_counters *before);

/* What followed @before, which may be NULL. It shares names with @now. */
struct cqs_counters cqs_counters_since(struct cqs_pool *pool, const struct cqs_counters *now,
				       const struct cqs_counters *before);

struct cqs_histogram cqs_histogram_sum(struct cqs_pool *pool, const struct cqs_histogram *a,
				       const struct cqs_histogram *b);
struct cqs_histogram cqs_histogram_since(struct cqs_pool *pool, const struct cqs_histogram *now,
					 const struct cqs_histogram *before);

/* How many samples were at most @ns. */
u64 cqs_histogram_up_to(const struct cqs_histogram *histogram, u64 ns);
struct cqs_latency cqs_histogram_latency(const struct cqs_histogram *histogram);

#endif
