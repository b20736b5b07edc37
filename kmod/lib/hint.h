/* SPDX-License-Identifier: GPL-2.0 */
/* likely() and unlikely() that can count, while the module runs, how often they are right. */
#ifndef CQS_HINT_H
#define CQS_HINT_H

#include <linux/jump_label.h>
#include <linux/percpu.h>

struct cqs_hint {
	const char *file;
	const char *function;
	u64 __percpu *counts; /* by the condition's value */
	u32 line;
	bool expected;
};

struct cqs_hint_rows;

/* The sites lie side by side in this section, from hint.o, linked first, to hint_end.o. */
#define __cqs_hint __used __aligned(sizeof(long)) __section("__cqs_hints")

extern struct cqs_hint cqs_hints_end[];

DECLARE_STATIC_KEY_FALSE(cqs_hints_counting);

/*
 * Each arm tests the condition itself, and counting calls nothing: so the arm that does not count
 * is the plain test behind a no-op, with no value kept and no register saved for the other.
 */
#define cqs_counted(condition, value)                                                          \
	({                                                                                     \
		static DEFINE_PER_CPU(u64[2], __counts);                                       \
		static struct cqs_hint __site __cqs_hint = { __FILE__, __func__, __counts,     \
							     __LINE__, value };                \
		static_branch_unlikely(&cqs_hints_counting) ?                                  \
			((condition) ? cqs_tick(__counts, true) : cqs_tick(__counts, false)) : \
			__builtin_expect(!!(condition), value);                                \
	})

#define cqs_tick(counts, value)                \
	({                                     \
		this_cpu_inc((counts)[value]); \
		value;                         \
	})

/* The other forms are for measuring what hints are worth: make HINTS=plain, none or inverted. */
#if defined(CQS_HINTS_plain)
#define cqs_expect(condition, value) __builtin_expect(!!(condition), value)
#elif defined(CQS_HINTS_none)
#define cqs_expect(condition, value) (!!(condition))
#elif defined(CQS_HINTS_inverted)
#define cqs_expect(condition, value) __builtin_expect(!!(condition), !(value))
#else
#define cqs_expect(condition, value) __builtin_expect(cqs_counted(condition, value), value)
#endif

#define cqs_likely(condition) cqs_expect(condition, true)
#define cqs_unlikely(condition) cqs_expect(condition, false)

int cqs_hints_init(void);
void cqs_hints_exit(void);
void cqs_hints_count(bool on);
void cqs_hints_reset(void);
struct cqs_hint_rows *cqs_hints_read(void);

#endif
