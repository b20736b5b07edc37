/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Arithmetic on rows: objects with "posted", the counters and "histogram". That has "sum", "max"
 * and "buckets", which are [ns, count] in rising order.
 */
#ifndef CQS_COUNTERS_H
#define CQS_COUNTERS_H

#include "cqscope.h"
#include "util/json.h"

extern const char *const cqs_counter_keys[CQS_NR_COUNTERS];

json_t *cqs_counters_zero(void);
u64 cqs_counters_posted(const json_t *row);
void cqs_counters_add(json_t *sum, const json_t *row);

/* A copy of @now that counts only what followed @before, which may be NULL. */
json_t *cqs_counters_since(const json_t *now, const json_t *before);

/* Sets "latency_ns" from "histogram". */
void cqs_counters_summarize(json_t *row);

json_t *cqs_histogram_sum(const json_t *a, const json_t *b);
json_t *cqs_histogram_since(const json_t *now, const json_t *before);

/* How many samples were at most @ns. */
u64 cqs_histogram_up_to(const json_t *histogram, u64 ns);

#endif
