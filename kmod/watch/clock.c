// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU notes the kernel's clock together with its own TSC, and goes by the TSC alone for the
 * next third of a millisecond or so. The rate is that between its last two notes, so it follows
 * what NTP does to the clock, and no two TSCs need agree.
 */
#include "watch/clock.h"

#ifdef CQS_CLOCK_EXTRAPOLATES

#define REACH_CYCLES BIT_ULL(20)
/* If reading the clock took longer, as when a host stops the CPU, the two do not belong together. */
#define MAX_READ_CYCLES 2048

DEFINE_PER_CPU(struct cqs_clock_anchor, cqs_clock_anchor);

/* NTP changes the clock's rate by a tenth at most. More is a jump, as when a guest is migrated. */
static bool is_plausible(u64 rate)
{
	u64 nominal = div_u64((u64)NSEC_PER_MSEC << 32, tsc_khz ?: 1);

	return rate > nominal - nominal / 8 && rate < nominal + nominal / 8;
}

u64 cqs_clock_renew(void)
{
	struct cqs_clock_anchor *anchor = this_cpu_ptr(&cqs_clock_anchor);
	u64 cycles = rdtsc_ordered(), ns = cqs_clock_ns();
	u64 more_cycles = cycles - anchor->cycles, more_ns = ns - anchor->ns;

	lockdep_assert_irqs_disabled();
	anchor->reach = 0;
	if (more_cycles < REACH_CYCLES || check_tsc_unstable() ||
	    rdtsc_ordered() - cycles > MAX_READ_CYCLES)
		return ns;
	anchor->cycles = cycles;
	anchor->ns = ns;
	if (more_cycles <= U32_MAX && more_ns <= U32_MAX) {
		anchor->rate = div_u64(more_ns << 32, more_cycles);
		anchor->reach = is_plausible(anchor->rate) ? REACH_CYCLES : 0;
	}
	return ns;
}

#endif
