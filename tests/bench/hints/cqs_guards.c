// SPDX-License-Identifier: GPL-2.0
/*
 * What a switched-off probe costs behind each kind of guard. Reading 'reading' gives, for each, the
 * TSC's advance for one call of a small function that holds the probe.
 */
#include <linux/jump_label.h>
#include <linux/module.h>
#include <linux/timex.h>

#define CALLS 10000

/* Never set. As a parameter, it is a flag that the compiler must read. */
static bool enabled __read_mostly;
module_param(enabled, bool, 0400);
static DEFINE_STATIC_KEY_FALSE(key);

/* As if it were in another file: the caller knows nothing of its body. */
static __attribute__((noipa)) bool is_enabled(void)
{
	return enabled;
}

static noinline void probe(const u64 *sum, u64 value)
{
	pr_info("%llu + %llu\n", *sum, value);
}

static __attribute__((noipa)) void other_work(void)
{
}

/* A leaf must save registers for the probe's sake; a caller has saved them already. */
#define DEFINE_GUARDED(name, guard)                                           \
	static __attribute__((noipa)) void name##_leaf(u64 *sum, u64 value)   \
	{                                                                     \
		if (guard)                                                    \
			probe(sum, value);                                    \
		*sum += value;                                                \
	}                                                                     \
	static __attribute__((noipa)) void name##_caller(u64 *sum, u64 value) \
	{                                                                     \
		other_work();                                                 \
		if (guard)                                                    \
			probe(sum, value);                                    \
		*sum += value;                                                \
	}

DEFINE_GUARDED(compiled_out, false)
DEFINE_GUARDED(static_key, static_branch_unlikely(&key))
DEFINE_GUARDED(cached_flag, unlikely(enabled))
DEFINE_GUARDED(function_call, unlikely(is_enabled()))

static __attribute__((noipa)) u64 time_calls(void (*function)(u64 *sum, u64 value))
{
	u64 sum = 0, begun, cost;

	local_irq_disable();
	begun = get_cycles();
	for (int i = 0; i < CALLS; i++)
		function(&sum, i);
	cost = get_cycles() - begun;
	local_irq_enable();
	return DIV_ROUND_CLOSEST(cost, CALLS);
}

#define SHOW(text, name)                                                                \
	sprintf(text, "{\"guard\": \"%s\", \"leaf\": %llu, \"caller\": %llu}\n", #name, \
		time_calls(name##_leaf), time_calls(name##_caller))

static int get_reading(char *text, const struct kernel_param *param)
{
	int len = SHOW(text, compiled_out);

	len += SHOW(text + len, static_key);
	len += SHOW(text + len, cached_flag);
	return len + SHOW(text + len, function_call);
}
module_param_call(reading, NULL, get_reading, NULL, 0400);

MODULE_DESCRIPTION("Counts the instructions in a switched-off probe");
MODULE_LICENSE("GPL");
