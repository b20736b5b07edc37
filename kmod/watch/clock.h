/* SPDX-License-Identifier: GPL-2.0 */
/* The monotonic clock for posts and polls, at a quarter of the cost. clock.c tells how it works. */
#ifndef CQS_CLOCK_H
#define CQS_CLOCK_H

#include <linux/percpu.h>
#include <platform.h>

#if defined(CONFIG_X86_64) && !defined(CONFIG_PREEMPT_RT)
#define CQS_CLOCK_EXTRAPOLATES

#include <asm/msr.h>
#include <asm/tsc.h>

struct cqs_clock_anchor {
	u64 cycles;
	u64 ns;
	u64 rate; /* ns for 2^32 cycles */
	u64 reach; /* for how many cycles it holds; 0 while the rate is not known */
};

DECLARE_PER_CPU(struct cqs_clock_anchor, cqs_clock_anchor);

u64 cqs_clock_renew(void);

/* After cqs_irqs_save(). */
static __always_inline u64 cqs_quick_clock_ns(void)
{
	u64 cycles = rdtsc() - __this_cpu_read(cqs_clock_anchor.cycles);

	lockdep_assert_irqs_disabled();
	if (unlikely(cycles >= __this_cpu_read(cqs_clock_anchor.reach)))
		return cqs_clock_renew();
	return (cycles * __this_cpu_read(cqs_clock_anchor.rate) >> 32) +
	       __this_cpu_read(cqs_clock_anchor.ns);
}
#else
#define cqs_quick_clock_ns cqs_clock_ns
#endif

#endif
