// SPDX-License-Identifier: GPL-2.0
/* An ordinary module with hints whose counts are known. It is built with count_hints.h. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/smp.h>

#define NR_ROUNDS 100000

static bool is_faulty;
module_param(is_faulty, bool, 0644);
MODULE_PARM_DESC(is_faulty, "Fail to load");

static unsigned int next(unsigned int *nr_evaluations)
{
	return ++*nr_evaluations;
}

static void take_branches(void *wrong)
{
	unsigned int nr_evaluations = 0, nr_taken = 0;

	for (unsigned int round = 0; round < NR_ROUNDS; round++) {
		if (likely(round % 10))
			nr_taken++;
		if (unlikely(next(&nr_evaluations) % 4))
			nr_taken++;
	}
	if (nr_evaluations != NR_ROUNDS || nr_taken != NR_ROUNDS / 10 * 9 + NR_ROUNDS / 4 * 3)
		WRITE_ONCE(*(bool *)wrong, true);
}

/* On all CPUs at once. Fails if counting has changed what the code does. */
static int set_run(const char *text, const struct kernel_param *param)
{
	bool wrong = false;

	on_each_cpu(take_branches, &wrong, true);
	if (unlikely(sizeof(long) == 1))
		return -EDOM;
	if (wrong && likely(is_faulty))
		pr_err("a condition went the wrong way\n");
	return wrong ? -EIO : 0;
}
module_param_call(run, set_run, NULL, NULL, 0200);

static int __init hinted_init(void)
{
	return unlikely(is_faulty) ? -EPROTO : 0;
}

static void __exit hinted_exit(void)
{
	if (unlikely(is_faulty))
		pr_info("going\n");
}

module_init(hinted_init);
module_exit(hinted_exit);
MODULE_DESCRIPTION("Branch hints with known counts, for cqscope's tests");
MODULE_LICENSE("GPL");
