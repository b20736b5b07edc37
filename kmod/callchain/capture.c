// SPDX-License-Identifier: GPL-2.0
/* Turns the current stack into an id in the module's store: from memory if possible. */
#include "callchain/capture.h"

#define MAX_CAPACITY (1 << 18)

static unsigned int chain_depth = 48;
module_param(chain_depth, uint, 0444);
MODULE_PARM_DESC(chain_depth, "Frames kept of each call chain (1 to 96, default 48)");

static unsigned int chain_capacity = 4096;
module_param(chain_capacity, uint, 0444);
MODULE_PARM_DESC(chain_capacity, "Different call chains kept (1 to 262144, default 4096)");

DEFINE_STATIC_KEY_FALSE(cqs_capture_verifies);
DEFINE_PER_CPU(struct cqs_capture_stats, cqs_capture_stats);

/* Other CPUs' counters cannot be cleared, so a reset notes where they stood. */
static DEFINE_MUTEX(stats_lock);
static struct cqs_capture_stats stats_at_reset;

void cqs_capture_verify(bool on)
{
	if (on)
		static_branch_enable(&cqs_capture_verifies);
	else
		static_branch_disable(&cqs_capture_verifies);
}

static int set_verify(const char *text, const struct kernel_param *param)
{
	int err = param_set_bool(text, param);

	/* During insmod it is too early to patch this module's code: init does it. */
	if (!err && cqs_chains.capacity)
		cqs_capture_verify(*(bool *)param->arg);
	return err;
}

static bool chain_verify;
module_param_call(chain_verify, set_verify, param_get_bool, &chain_verify, 0644);
MODULE_PARM_DESC(chain_verify, "Also unwind remembered stacks, and count disagreements (slow)");

static noinline u32 walk(struct cqs_origin origin, u32 tag, struct cqs_shape *shape)
{
	unsigned long ip[CQS_MAX_DEPTH];
	struct cqs_callchain_entry entry = { .ip = ip, .max = cqs_chains.depth };

	cqs_walk(origin, &entry, shape);
	return cqs_store_intern(&cqs_chains, &entry, tag);
}

/* Not inlined, to keep its room off the stack of other walks. */
static noinline u32 learn(struct cqs_origin origin, u32 tag)
{
	struct cqs_shape shape = {};
	u32 id = walk(origin, tag, &shape);

	if (!shape.disturbed)
		cqs_stack_tree_add(&cqs_memos, tag, origin.slot, &shape.layout,
				   shape.whole ? id : CQS_NO_CHAIN);
	return id;
}

static u32 verify(struct cqs_origin origin, u32 tag, u32 remembered)
{
	u32 id = walk(origin, tag, NULL);

	this_cpu_inc(cqs_capture_stats.remembered);
	this_cpu_inc(cqs_capture_stats.verified);
	if (id != remembered)
		this_cpu_inc(cqs_capture_stats.disagreements);
	return id;
}

/* Another CPU may have learnt the stack just now. That is no reason to verify it. */
u32 cqs_capture_slowly(struct cqs_origin origin, u32 tag)
{
	const struct cqs_step *last = CQS_WALK_HAS_LAYOUT ? cqs_memo_find(origin, tag) : NULL;

	if (last && last->id && static_branch_unlikely(&cqs_capture_verifies))
		return verify(origin, tag, last->id);
	this_cpu_inc(cqs_capture_stats.walked);
	if (CQS_WALK_HAS_LAYOUT && !last && cqs_memo_has_room())
		return learn(origin, tag);
	return walk(origin, tag, NULL);
}

u32 cqs_capture(struct cqs_origin origin, u32 tag)
{
	u32 id;

	preempt_disable();
	id = __cqs_capture(origin, tag);
	preempt_enable();
	return id;
}

u32 cqs_capture_counted(struct cqs_origin origin, u32 tag)
{
	u32 id;

	preempt_disable();
	id = cqs_capture(origin, tag);
	cqs_chain_count_call(id);
	preempt_enable();
	return id;
}

static void add_up_since(struct cqs_capture_stats *sum, struct cqs_capture_stats since)
{
	int cpu;

	lockdep_assert_held(&stats_lock);
	*sum = (struct cqs_capture_stats){ -since.remembered, -since.walked, -since.verified,
					   -since.disagreements };
	for_each_possible_cpu(cpu) {
		const struct cqs_capture_stats *one = per_cpu_ptr(&cqs_capture_stats, cpu);

		sum->remembered += READ_ONCE(one->remembered);
		sum->walked += READ_ONCE(one->walked);
		sum->verified += READ_ONCE(one->verified);
		sum->disagreements += READ_ONCE(one->disagreements);
	}
}

void cqs_capture_read(struct cqs_capture_stats *sum)
{
	mutex_lock(&stats_lock);
	add_up_since(sum, stats_at_reset);
	mutex_unlock(&stats_lock);
}

void cqs_capture_reset(void)
{
	mutex_lock(&stats_lock);
	add_up_since(&stats_at_reset, (struct cqs_capture_stats){});
	mutex_unlock(&stats_lock);
	cqs_chains_reset();
}

static bool in_bounds(const char *name, unsigned int value, unsigned int max)
{
	if (value >= 1 && value <= max)
		return true;
	pr_err("%s=%u is out of range: give 1 to %u\n", name, value, max);
	return false;
}

int cqs_capture_init(void)
{
	int err;

	if (!in_bounds("chain_depth", chain_depth, CQS_MAX_DEPTH) ||
	    !in_bounds("chain_capacity", chain_capacity, MAX_CAPACITY))
		return -EINVAL;

	err = cqs_chains_init(chain_capacity, chain_depth);
	if (!err)
		cqs_capture_verify(chain_verify);
	return err;
}

void cqs_capture_exit(void)
{
	cqs_chains_exit();
}
