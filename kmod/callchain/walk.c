// SPDX-License-Identifier: GPL-2.0
/*
 * Walks the current stack with the kernel's unwinder. A chain ends at the system call entry, at a
 * pt_regs, or where the stack changes: what an interrupt happened to land on is noise.
 */
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>

#include "callchain/walk.h"
#include "compat.h"

#if CQS_WALK_BY_ORC
#include <asm/unwind.h>

/* Registers that a function pushes after %rbp. */
#define MAX_PUSHED 6

/* The making of a layout. */
struct survey {
	struct cqs_shape *shape; /* NULL if none is wanted */
	const unsigned long *origin;
	const unsigned long *saved_bp; /* where the current frame's %rbp is kept, or NULL */
};

static bool goes_on(const struct survey *survey)
{
	return survey->shape && survey->shape->whole;
}

static void note(struct survey *survey, enum cqs_step_kind kind, const unsigned long *place)
{
	if (!cqs_layout_add(&survey->shape->layout, kind, place - survey->origin))
		survey->shape->whole = false;
}

static const unsigned long *return_slot(const struct unwind_state *state)
{
	return (const unsigned long *)state->sp - 1;
}

/*
 * Is the step from @frame to @caller the same on every visit? Not if it depends on %rbp. The ORC
 * table is not exported, so take the step again with a spoilt %rbp, and see if that matters.
 * This moves @frame: its %rbp is then 0, unless the step restored one that the frame had saved.
 */
static bool steps_without_bp(struct unwind_state *frame, const struct unwind_state *caller)
{
	frame->bp = 0;
	return unwind_next_frame(frame) && frame->sp == caller->sp;
}

/* Registers are pushed first, so any lower word with this value is only a stale copy. */
static const unsigned long *find_pushed(const unsigned long *bottom, const unsigned long *top,
					unsigned long value)
{
	while (top-- > bottom) {
		if (READ_ONCE_NOCHECK(*top) == value)
			return top;
	}
	return NULL;
}

/* A frame that realigns the stack may keep its own end among the registers that it pushes. */
static bool note_pushed_end(struct survey *survey, const unsigned long *bottom,
			    const unsigned long *bp, unsigned long end)
{
	const unsigned long *place = bp;
	bool found = false;

	bottom = max(bottom, bp - MAX_PUSHED);
	while ((place = find_pushed(bottom, place, end))) {
		note(survey, CQS_STEP_POINTER, place);
		found = true;
	}
	return found;
}

/* The size of a frame addressed by %rbp follows from %rbp, which a frame further in has saved. */
static void survey_frame(struct survey *survey, struct unwind_state *frame,
			 const struct unwind_state *caller)
{
	const unsigned long *bottom = (void *)frame->sp, *bp = (void *)frame->bp;

	if (steps_without_bp(frame, caller)) {
		if (frame->bp)
			survey->saved_bp = find_pushed(bottom, return_slot(caller), caller->bp);
		return;
	}
	if (!survey->saved_bp || bp < bottom || bp >= return_slot(caller)) {
		survey->shape->whole = false;
		return;
	}
	note(survey, CQS_STEP_POINTER, survey->saved_bp);
	survey->saved_bp = bp;
	if (bp + 1 != return_slot(caller) && !note_pushed_end(survey, bottom, bp, caller->sp))
		survey->shape->whole = false;
}

/* Moves to the next frame, or returns false at the chain's end. */
static bool step(struct unwind_state *state, struct survey *survey)
{
	struct unwind_state frame = *state;
	bool more = unwind_next_frame(state);

	if (state->error && survey->shape)
		survey->shape->whole = false;
	if (!more || state->regs || return_slot(state) < frame.stack_info.begin ||
	    return_slot(state) >= frame.stack_info.end)
		return false;
	/* The random stack offset of each system call lies between the last two frames. */
	if (state->sp == (unsigned long)task_pt_regs(current))
		return steps_without_bp(&frame, state);
	if (goes_on(survey))
		survey_frame(survey, &frame, state);
	return true;
}

void cqs_walk(struct cqs_origin origin, struct cqs_callchain_entry *entry, struct cqs_shape *shape)
{
	struct survey survey = { shape, origin.slot };
	struct unwind_state state;

	unwind_start(&state, current, NULL, (unsigned long *)origin.slot);
	if (shape) {
		shape->whole = true;
		survey.saved_bp = find_pushed(origin.slot - 1, origin.slot, state.bp);
	}
	while (!unwind_done(&state) && cqs_callchain_store(entry, state.ip)) {
		if (goes_on(&survey)) {
			note(&survey, CQS_STEP_ADDRESS, return_slot(&state));
			shape->disturbed |= cqs_stack_word(return_slot(&state)) != state.ip;
		}
		if (!step(&state, &survey))
			break;
	}
	if (shape)
		shape->disturbed |= !shape->layout.nr || shape->layout.places[0].offset;
}
#else
/* More than cqscope's own frames, which come before the origin. */
#define OWN_FRAMES 8

/* What a frame pointer points to. */
struct record {
	unsigned long caller;
	unsigned long ip;
};

/* NULL at a pt_regs, which x86 marks in the lowest bit, and where the stack ends or changes. */
static const struct record *caller_of(const struct record *record)
{
	const struct record *caller = (const void *)READ_ONCE_NOCHECK(record->caller);

	if (!IS_ALIGNED((unsigned long)caller, sizeof(long)) || caller <= record ||
	    (unsigned long)caller - (unsigned long)record >= THREAD_SIZE ||
	    object_is_on_stack(caller) != object_is_on_stack(record))
		return NULL;
	return caller;
}

/* A record is read only if the unwinder, which checks the bounds, has an address from it in @ip. */
static void follow_records(const struct record *record, const unsigned long *ip, unsigned int nr,
			   struct cqs_callchain_entry *entry, struct cqs_shape *shape)
{
	for (unsigned int i = 0; record && i < nr && cqs_callchain_store(entry, ip[i]); i++) {
		if (shape) {
			/* The base is at first the origin's slot, and then each record. */
			if (i)
				cqs_layout_add(&shape->layout, CQS_STEP_FOLLOW, i == 1 ? -1 : 0);
			shape->whole = cqs_layout_add(&shape->layout, CQS_STEP_ADDRESS, i ? 1 : 0);
			shape->disturbed |= cqs_stack_word(&record->ip) != ip[i];
		}
		record = caller_of(record);
	}
}

/* Where the unwinder has the address of @wanted. Its first is the one that returns to @own's frame. */
static unsigned int index_of(const struct record *wanted, const struct record *own)
{
	unsigned int index = 1;

	for (; own && own < wanted && index < OWN_FRAMES; index++)
		own = caller_of(own);
	return own == wanted ? index : UINT_MAX;
}

noinline void cqs_walk(struct cqs_origin origin, struct cqs_callchain_entry *entry,
		       struct cqs_shape *shape)
{
	const struct record *record = container_of(origin.slot, const struct record, ip);
	unsigned long ip[OWN_FRAMES + CQS_MAX_DEPTH];
	unsigned int nr = stack_trace_save(ip, OWN_FRAMES + entry->max, 0);
	unsigned int i = 0;

	while (i < nr && ip[i] != origin.ip)
		i++;
	/* A tracer has replaced even the first address. */
	if (i == nr && CQS_WALK_BY_FRAME_POINTER)
		i = index_of(record, __builtin_frame_address(0));
	nr = filter_irq_stacks(ip, nr);
	if (i >= nr) {
		cqs_callchain_store(entry, origin.ip);
	} else if (CQS_WALK_BY_FRAME_POINTER) {
		follow_records(record, ip + i, nr - i, entry, shape);
	} else {
		while (i < nr && cqs_callchain_store(entry, ip[i]))
			i++;
	}
}
#endif
