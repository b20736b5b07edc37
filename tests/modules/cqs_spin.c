// SPDX-License-Identifier: GPL-2.0
/* A busy loop for the CPU profile to find: writing N to the parameter "ms" spins for N ms. */
#include <linux/jiffies.h>
#include <linux/module.h>
#include <linux/sched.h>

#define MAX_DEPTH 150

static unsigned int depth;
module_param(depth, uint, 0644);
MODULE_PARM_DESC(depth, "Spin below so many extra frames (at most 150)");

static noinline void cqs_spin_loop(unsigned long until)
{
	while (time_before(jiffies, until)) {
		for (int i = 0; i < 100000; i++)
			barrier();
		cond_resched();
	}
}

static noinline void cqs_spin_descend(unsigned int frames, unsigned long until)
{
	if (frames)
		cqs_spin_descend(frames - 1, until);
	else
		cqs_spin_loop(until);
	barrier(); /* no tail call */
}

static int spin(const char *text, const struct kernel_param *param)
{
	unsigned int ms;
	int err = kstrtouint(text, 0, &ms);

	if (!err)
		cqs_spin_descend(min_t(unsigned int, depth, MAX_DEPTH),
				 jiffies + msecs_to_jiffies(ms));
	return err;
}

module_param_call(ms, spin, NULL, NULL, 0200);
MODULE_PARM_DESC(ms, "Spin for so many milliseconds");

MODULE_DESCRIPTION("A busy loop, for cqscope's tests");
MODULE_LICENSE("GPL");
