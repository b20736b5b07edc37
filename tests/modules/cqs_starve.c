// SPDX-License-Identifier: GPL-2.0
/*
 * Aims the kernel's fault injection (failslab's fail-nth) at cqscope. Setting 'armed' fails the
 * next allocation that cqscope makes from a stack where none has failed yet, and clears it.
 */
#include <linux/jhash.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/stacktrace.h>

#define DEPTH 20
#define SEEN_BITS 16

static bool armed;
module_param(armed, bool, 0644);

static struct module *victim;
static DECLARE_BITMAP(seen, 1 << SEEN_BITS);
/* kvmalloc() gets over one failure, by trying vmalloc(). */
static struct task_struct *falling_back;

/* A driver's allocation is its own, even if it was reached through a hook. */
static bool is_victims(unsigned long caller, u32 *hash)
{
	unsigned long frames[DEPTH];
	unsigned int nr = stack_trace_save(frames, DEPTH, 0), i = 0;

	while (i < nr && frames[i] != caller)
		i++;
	for (*hash = 0; i < nr && frames[i] < MODULES_VADDR; i++)
		*hash = jhash_1word(frames[i], *hash);
	if (i == nr || !within_module(frames[i], victim))
		return false;
	/* Offsets, since the module moves each time that it is loaded. */
	for (; i < nr && within_module(frames[i], victim); i++)
		*hash = jhash_1word(offset_in_page(frames[i]), *hash);
	return true;
}

static int before_allocation(struct kprobe *probe, struct pt_regs *regs)
{
	u32 hash;

	if (!armed || !victim || !is_victims(regs_get_kernel_stack_nth(regs, 0), &hash))
		return 0;
	if (!test_and_set_bit(hash % BIT(SEEN_BITS), seen) && xchg(&armed, false)) {
		current->fail_nth = 1;
		falling_back = current;
	}
	return 0;
}

static int before_vmalloc(struct kprobe *probe, struct pt_regs *regs)
{
	u32 hash;

	if (falling_back == current && victim &&
	    is_victims(regs_get_kernel_stack_nth(regs, 0), &hash)) {
		current->fail_nth = 1;
		falling_back = NULL;
	}
	return 0;
}

static struct kprobe *probes[] = {
	&(struct kprobe){ .symbol_name = "should_failslab", .pre_handler = before_allocation },
	&(struct kprobe){ .symbol_name = "__get_vm_area_node", .pre_handler = before_vmalloc },
};

static int module_changed(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = data;

	if (!strcmp(module->name, "cqscope")) {
		WRITE_ONCE(victim, state == MODULE_STATE_GOING ? NULL : module);
		synchronize_rcu();
	}
	return NOTIFY_OK;
}

static struct notifier_block notifier = { .notifier_call = module_changed };

static int __init starve_init(void)
{
	return register_kprobes(probes, ARRAY_SIZE(probes)) ?: register_module_notifier(&notifier);
}

static void __exit starve_exit(void)
{
	unregister_module_notifier(&notifier);
	unregister_kprobes(probes, ARRAY_SIZE(probes));
}

module_init(starve_init);
module_exit(starve_exit);
MODULE_DESCRIPTION("Fails each of cqscope's allocations in turn");
MODULE_LICENSE("GPL");
