// SPDX-License-Identifier: GPL-2.0
/*
 * Walks the current stack with the kernel's unwinder. A chain ends at the system call entry, at a
 * pt_regs, or where the stack changes: what an interrupt happened to land on is noise.
 */
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>

#include "callchain/walk.h"

#if CQS_WALK_HAS_LAYOUT
#include <asm/unwind.h>

static const void *return_slot(const struct unwind_state *state)
{
	return (const void *)state->sp - sizeof(long);
}

/*
 * Is the step from @frame to @caller the same on every visit? Not if it depends on %rbp. The ORC
 * table is not exported, so take the step again with a spoilt %rbp, and see if that matters.
 */
static bool has_fixed_size(struct unwind_state frame, const struct unwind_state *caller)
{
	frame.bp = 0;
	return unwind_next_frame(&frame) && frame.sp == caller->sp;
}

/* Moves to the next frame, or returns false at the chain's end. May clear *@fixed. */
static bool step(struct unwind_state *state, bool *fixed)
{
	struct unwind_state frame = *state;
	bool more = unwind_next_frame(state);

	if (state->error)
		*fixed = false;
	if (!more || state->regs || return_slot(state) < (void *)frame.stack_info.begin ||
	    return_slot(state) >= (void *)frame.stack_info.end)
		return false;
	/* The random stack offset of each system call lies between the last two frames. */
	if (state->sp == (unsigned long)task_pt_regs(current))
		return has_fixed_size(frame, state);
	*fixed = *fixed && has_fixed_size(frame, state);
	return true;
}

/* Fills @entry, and also @layout unless it is NULL. That doubles the cost. */
void cqs_walk(struct cqs_origin origin, struct cqs_callchain_entry *entry,
	      struct cqs_layout *layout)
{
	struct unwind_state state;
	bool fixed = layout;

	unwind_start(&state, current, NULL, (unsigned long *)origin.slot);
	while (!unwind_done(&state) && cqs_callchain_store(entry, state.ip)) {
		if (fixed) {
			const unsigned long *slot = return_slot(&state);

			layout->offset[layout->nr++] = (const void *)slot - origin.slot;
			layout->disturbed |= READ_ONCE_NOCHECK(*slot) != state.ip;
		}
		if (!step(&state, &fixed))
			break;
	}
	if (layout) {
		layout->whole = fixed;
		layout->disturbed |= !layout->nr || layout->offset[0];
	}
}
#else
/* More than cqscope's own frames, which come before the origin. */
#define OWN_FRAMES 8

void cqs_walk(struct cqs_origin origin, struct cqs_callchain_entry *entry,
	      struct cqs_layout *layout)
{
	unsigned long ip[OWN_FRAMES + CQS_MAX_DEPTH];
	unsigned int nr = stack_trace_save(ip, OWN_FRAMES + entry->max, 0);
	unsigned int i = 0;

	while (i < nr && ip[i] != origin.ip)
		i++;
	if (i == nr)
		cqs_callchain_store(entry, origin.ip);
	nr = filter_irq_stacks(ip, nr);
	while (i < nr && cqs_callchain_store(entry, ip[i]))
		i++;
}
#endif
