/* SPDX-License-Identifier: GPL-2.0 */
/* The counts of the chains, kept for each thread so that counting shares no cache line. */
#ifndef CQS_STACKS_COUNTERS_H
#define CQS_STACKS_COUNTERS_H

#include <platform.h>

#include "stacks/layout.h"

/* When its thread ends it passes to another, which counts on. */
struct cqs_counters {
	u64 *blocks[CQS_COUNTER_GROUPS];
	bool is_taken;
} ____cacheline_aligned;

/* Never NULL. The library is loaded with the program, so it can have the cheapest kind of TLS. */
extern __thread struct cqs_counters *cqs_own_counters
	__attribute__((tls_model("initial-exec"), visibility("hidden")));

/* False if this thread has no block for @counter. */
static inline bool cqs_counters_try(u32 counter)
{
	u64 *block = cqs_own_counters->blocks[counter / CQS_COUNTERS_PER_GROUP];

	if (unlikely(!block))
		return false;
	block[counter % CQS_COUNTERS_PER_GROUP]++;
	return true;
}

/* For a thread that can get no block. */
void cqs_counters_add_common(u32 counter);
bool cqs_counters_are_exhausted(void);

/* These two need the lock of stacks.c. */
void cqs_counters_add_own(u32 counter);
void cqs_counters_forget(void);

#endif
