/* SPDX-License-Identifier: GPL-2.0 */
/* The monotonic clock for posts and polls, for less than clock_gettime() costs. */
#ifndef CQS_PRELOAD_CLOCK_H
#define CQS_PRELOAD_CLOCK_H

#include <platform.h>

#ifdef __x86_64__
struct cqs_clock_anchor {
	u64 cycles;
	u64 ns;
	u64 rate; /* ns for 2^32 cycles */
	u64 reach; /* for how many cycles it holds; 0 while the rate is in doubt */
};

extern __thread struct cqs_clock_anchor cqs_clock_anchor;

u64 cqs_clock_renew(void);

static __always_inline u64 cqs_quick_clock_ns(void)
{
	u64 cycles = __builtin_ia32_rdtsc() - cqs_clock_anchor.cycles;

	if (unlikely(cycles >= cqs_clock_anchor.reach))
		return cqs_clock_renew();
	return (cycles * cqs_clock_anchor.rate >> 32) + cqs_clock_anchor.ns;
}
#else
#define cqs_quick_clock_ns cqs_clock_ns
#endif

#endif
