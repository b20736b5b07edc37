/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that portable code takes from outside: types, a lock, clocks and memory. It is included as
 * <platform.h>, so that a program can put a header of its own first. user/preload/ has one, which
 * also shows how much of the kernel's headers may be used.
 */
#ifndef CQS_PLATFORM_H
#define CQS_PLATFORM_H

#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/cache.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/sort.h>
#include <linux/spinlock.h>
#include <linux/string.h>
#include <linux/swab.h>
#include <linux/ktime.h>
#include <linux/types.h>
#include <asm/byteorder.h>

#include "lib/peek.h"

/* Verbs may be called in any context but NMI, so the lock is raw and turns interrupts off. */
typedef raw_spinlock_t cqs_lock_t;

#define cqs_lock_init(lock) raw_spin_lock_init(lock)
#define cqs_lock(lock, flags) raw_spin_lock_irqsave(lock, flags)
#define cqs_unlock(lock, flags) raw_spin_unlock_irqrestore(lock, flags)
#define cqs_assert_locked(lock) lockdep_assert_held(lock)

/*
 * A post or a poll turns interrupts off once, and then takes each of its locks bare. With
 * PREEMPT_RT they stay on: no verb is called in a hard interrupt there, and an IOMMU's locks sleep.
 */
#ifdef CONFIG_PREEMPT_RT
#define cqs_irqs_save(flags) ((flags) = 0)
#define cqs_irqs_restore(flags) ((void)(flags))
#else
#define cqs_irqs_save(flags) local_irq_save(flags)
#define cqs_irqs_restore(flags) local_irq_restore(flags)
#endif

#if defined(CONFIG_SMP) && !defined(CONFIG_DEBUG_SPINLOCK) && !defined(CONFIG_PREEMPT_RT)
#define cqs_lock_bare(lock) do_raw_spin_lock(lock)
#define cqs_unlock_bare(lock) do_raw_spin_unlock(lock)
#else
#define cqs_lock_bare(lock) raw_spin_lock(lock)
#define cqs_unlock_bare(lock) raw_spin_unlock(lock)
#endif

/* Monotonic, and safe in any context. */
static inline u64 cqs_clock_ns(void)
{
	return ktime_get_mono_fast_ns();
}

/* Since 1970. */
static inline u64 cqs_wall_ns(void)
{
	return ktime_get_real_ns();
}

/* A word of the running stack, without the signature that arm64 may give a return address. */
static __always_inline unsigned long cqs_stack_word(const unsigned long *place)
{
	/* gcc works out the address of a volatile load in an instruction of its own. */
	bool is_checked = IS_ENABLED(CONFIG_KASAN) || IS_ENABLED(CONFIG_KCSAN) ||
			  IS_ENABLED(CONFIG_KMSAN);
	unsigned long word = is_checked ? READ_ONCE_NOCHECK(*place) : *place;
#ifdef CONFIG_ARM64
	register unsigned long link asm("x30") = word;

	asm("hint #7" : "+r"(link)); /* xpaclri, whose macro is not in all kernels */
	word = link;
#endif
	return word;
}

/* Not stable. */
static inline void cqs_sort(void *base, size_t nr, size_t size,
			    int (*compare)(const void *, const void *))
{
	sort(base, nr, size, compare, NULL);
}

#endif
