// SPDX-License-Identifier: GPL-2.0
/*
 * Aims the kernel's fault injection (failslab's fail-nth) at cqscope. Setting 'armed' fails the
 * next allocation that cqscope makes from a stack where none has failed yet, and clears it.
 */
#include <linux/jhash.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <asm/unwind.h>

#define SEEN_BITS 16

static bool armed;
module_param(armed, bool, 0644);

static struct module *victim;
static DECLARE_BITMAP(seen, 1 << SEEN_BITS);
/* kvmalloc() gets over one failure, by trying vmalloc(). */
static struct task_struct *falling_back;

/* A driver's allocation is its own, even if it was reached through a hook. */
static bool is_victims(const struct kprobe *probe, const struct pt_regs *regs, u32 *hash)
{
	struct pt_regs at_entry = *regs;
	struct unwind_state state;

	/* From the registers, since the unwinder cannot pass an optimized probe's trampoline. */
	at_entry.ip = (unsigned long)probe->addr;
	unwind_start(&state, current, &at_entry, NULL);
	for (*hash = 0; !unwind_done(&state) && state.ip < MODULES_VADDR; unwind_next_frame(&state))
		*hash = jhash_1word(state.ip, *hash);
	if (unwind_done(&state) || !within_module(state.ip, victim))
		return false;
	/* Offsets, since the module moves each time that it is loaded. */
	for (; !unwind_done(&state) && within_module(state.ip, victim); unwind_next_frame(&state))
		*hash = jhash_1word(offset_in_page(state.ip), *hash);
	return true;
}

static int before_allocation(struct kprobe *probe, struct pt_regs *regs)
{
	u32 hash;

	if (!armed || !victim || !is_victims(probe, regs, &hash))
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

	if (falling_back == current && victim && is_victims(probe, regs, &hash)) {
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
