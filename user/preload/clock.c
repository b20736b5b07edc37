// SPDX-License-Identifier: GPL-2.0
/*
 * Each thread notes the clock together with the TSC, and goes by the TSC alone for the next third
 * of a millisecond or so. It does that only while two rates in a row agree, which they do not
 * if it has moved to a CPU whose TSC differs.
 */
#include "preload/clock.h"

#ifdef __x86_64__

#define REACH_CYCLES BIT_ULL(20)
/* If reading the clock took longer, the thread was preempted, and the two do not belong together. */
#define MAX_READ_CYCLES 4096
#define RATE_TOLERANCE 256

__thread struct cqs_clock_anchor cqs_clock_anchor;

u64 cqs_clock_renew(void)
{
	struct cqs_clock_anchor *anchor = &cqs_clock_anchor;
	u64 cycles = __builtin_ia32_rdtsc(), ns = cqs_clock_ns();
	u64 more_cycles = cycles - anchor->cycles, more_ns = ns - anchor->ns;
	u64 before = anchor->rate;

	anchor->reach = 0;
	if (more_cycles < REACH_CYCLES || __builtin_ia32_rdtsc() - cycles > MAX_READ_CYCLES)
		return ns;
	anchor->cycles = cycles;
	anchor->ns = ns;
	if (more_ns > U32_MAX)
		return ns;
	anchor->rate = (more_ns << 32) / more_cycles;
	barrier(); /* a signal's handler may post */
	if (max(anchor->rate, before) - min(anchor->rate, before) < before / RATE_TOLERANCE)
		anchor->reach = REACH_CYCLES;
	return ns;
}

#endif
