/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes each likely() and unlikely() of a kernel module count, for 'cqscope hints':
 *
 *	make KCFLAGS='-include /usr/local/include/cqscope/count_hints.h'
 *
 * The module takes no symbol from cqscope, so either loads and unloads without the other. It has a
 * static key of its own, which cqscope keeps equal to the one of its own hints.
 *
 * This comes before a source defines pr_fmt() or DEBUG, so it must not lead to <linux/printk.h>.
 * That rules out the kernel's atomics and per-CPU variables.
 */
#if defined(MODULE) && !defined(__ASSEMBLY__) && !defined(CQS_COUNT_HINTS_H)
#define CQS_COUNT_HINTS_H

#ifndef CONFIG_JUMP_LABEL
#error "cqscope counts a module's hints only for a kernel with CONFIG_JUMP_LABEL"
#endif

#include "hint_site.h"

/* Weak, so that the module's files share one of each. The second is an empty kernel_param_ops. */
extern struct static_key_false cqs_hint_key;
extern const unsigned long cqs_hint_no_ops[8];

struct static_key_false cqs_hint_key __weak = STATIC_KEY_FALSE_INIT;
const unsigned long cqs_hint_no_ops[8] __weak = {};

#ifdef CONFIG_ARM64
/* For the builtin, the compiler would call a library that the kernel lacks. */
#define cqs_hint_increment(counter)                                                           \
	do {                                                                                  \
		u64 __cqs_sum;                                                                \
		u32 __cqs_failed;                                                             \
                                                                                              \
		asm volatile("1: ldxr %0, %2; add %0, %0, #1; stxr %w1, %0, %2; cbnz %w1, 1b" \
			     : "=&r"(__cqs_sum), "=&r"(__cqs_failed), "+Q"(counter));         \
	} while (0)
#else
#define cqs_hint_increment(counter) __atomic_fetch_add(&(counter), 1, __ATOMIC_RELAXED)
#endif

/*
 * Not static_branch_unlikely(), which older kernels make of unlikely(). Linux 5.10 does not patch a
 * module's __init code for the module's own key. The mend shows in no header, but it is older than
 * static_branch_maybe(), so without that the key is read.
 */
#ifdef static_branch_maybe
#define cqs_hint_is_counting() __builtin_expect(arch_static_branch(&cqs_hint_key.key, false), 0)
#else
#define cqs_hint_is_counting() __builtin_expect(READ_ONCE(cqs_hint_key.key.enabled.counter), 0)
#endif

/*
 * The empty asm is the only use of the parameter, so a hint that is compiled out leaves no site.
 * Nor does one whose condition is a constant.
 */
#define cqs_hint_counted(condition, text, expected)                                             \
	({                                                                                      \
		bool __cqs_value = !!(condition);                                               \
                                                                                                \
		if (!__builtin_constant_p(condition) && cqs_hint_is_counting()) {               \
			static struct cqs_hint_site __cqs_site = {                              \
				{}, &cqs_hint_key, __FILE__, __func__, text, __LINE__, expected \
			};                                                                      \
			static const struct cqs_hint_param __cqs_param __section("__param")     \
				__aligned(sizeof(long)) = { .name = CQS_HINT_PARAM_NAME,        \
							    .ops = cqs_hint_no_ops,             \
							    .site = &__cqs_site };              \
                                                                                                \
			asm volatile("" : : "r"(&__cqs_param));                                 \
			cqs_hint_increment(__cqs_site.counts[__cqs_value]);                     \
		}                                                                               \
		__builtin_expect(__cqs_value, expected);                                        \
	})

#undef likely
#undef unlikely
#define likely(condition) cqs_hint_counted(condition, #condition, true)
#define unlikely(condition) cqs_hint_counted(condition, #condition, false)

/* Static branches are made of these. */
#undef likely_notrace
#undef unlikely_notrace
#define likely_notrace(condition) __builtin_expect(!!(condition), 1)
#define unlikely_notrace(condition) __builtin_expect(!!(condition), 0)

#endif
