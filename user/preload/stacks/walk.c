// SPDX-License-Identifier: GPL-2.0
/*
 * Walks a program's stack with libunwind, and finds out which of its words the result depends on.
 *
 * libunwind does not tell by which rule it found a caller, so each step is taken again with
 * made-up registers. A frame's end may follow from the stack pointer; from the frame pointer; or,
 * where gcc realigns the stack, from a word below the frame pointer. A chain is cut short at any
 * other frame, and at code without unwind information. So nothing is guessed, and every chain can
 * be remembered. A chain also ends at a signal's frame, since what was interrupted is noise.
 */
#include "preload/peek.h"
#include "stacks/files.h"
#include "stacks/unwinder.h"
#include "stacks/walk.h"

#if defined(__x86_64__)
#define FRAME_POINTER UNW_X86_64_RBP
#define RETURN_ADDRESS UNW_X86_64_RIP
#elif defined(__aarch64__)
#define FRAME_POINTER UNW_AARCH64_X29
#define RETURN_ADDRESS UNW_AARCH64_X30
#else
#error "call chains in programs need x86-64 or arm64"
#endif

#define MAX_OWN_FRAMES 8
#define MAX_PUSHED 8 /* words below the frame pointer, one of which may be the frame's end */
#define PLACES_PER_FRAME 3
#define NUDGE 16 /* keeps the stack aligned */

struct frame {
	unsigned long ip, sp, fp;
};

struct walk {
	const struct cqs_unwinder *unwinder;
	struct cqs_layout *layout;
	const unsigned long *base;
	unw_cursor_t cursor;
};

enum outcome {
	GOES_ON,
	IS_WHOLE,
	IS_CUT_SHORT
};

/* What made-up registers point into. Large things are static, since a stack may be small. */
static unsigned long decoy[256] __aligned(16);
static unsigned long *const decoy_fp = &decoy[96], *const decoy_others = &decoy[160];

#ifdef __x86_64__
#define get_context(unwinder, context) ((unwinder)->getcontext(context))

static void make_up(unw_context_t *context, struct frame frame)
{
	greg_t *registers = context->uc_mcontext.gregs;

	for (int i = 0; i < REG_RSP; i++)
		registers[i] = (greg_t)decoy_others;
	registers[REG_RIP] = (greg_t)frame.ip;
	registers[REG_RSP] = (greg_t)frame.sp;
	registers[REG_RBP] = (greg_t)frame.fp;
}

static bool follows_call(unsigned long ip)
{
	return *(const u8 *)cqs_pointer(ip - 5) == 0xe8;
}
#else
#define get_context(unwinder, context) unw_getcontext(context)

static void make_up(unw_context_t *context, struct frame frame)
{
	for (int i = 0; i <= UNW_AARCH64_X30; i++)
		context->uc_mcontext.regs[i] = (unsigned long)decoy_others;
	context->uc_mcontext.pc = frame.ip;
	context->uc_mcontext.sp = frame.sp;
	context->uc_mcontext.regs[FRAME_POINTER] = frame.fp;
}

static bool follows_call(unsigned long ip)
{
	return ((const u32 *)ip)[-1] >> 26 == 0x25;
}
#endif

static unsigned long value_of(const struct walk *walk, unw_cursor_t *cursor, int reg)
{
	unw_word_t value;

	return walk->unwinder->get_reg(cursor, reg, &value) ? 0 : value;
}

static struct frame current_frame(struct walk *walk)
{
	return (struct frame){ value_of(walk, &walk->cursor, UNW_REG_IP),
			       value_of(walk, &walk->cursor, UNW_REG_SP),
			       value_of(walk, &walk->cursor, FRAME_POINTER) };
}

/* Where the current frame's @reg was saved by a frame further in, or NULL. */
static const unsigned long *place_of(struct walk *walk, int reg)
{
	unw_save_loc_t place;

	if (walk->unwinder->get_save_loc(&walk->cursor, reg, &place) ||
	    place.type != UNW_SLT_MEMORY)
		return NULL;
	return cqs_pointer(place.u.addr);
}

static const unsigned long *return_slot(struct walk *walk, struct frame frame)
{
#ifdef __x86_64__
	return cqs_pointer(frame.sp - sizeof(long));
#else
	return place_of(walk, RETURN_ADDRESS);
#endif
}

/* Where the unwinder would say that such a frame ends, or 0. */
static unsigned long end_of(const struct walk *walk, struct frame frame)
{
	static unw_context_t context;
	static unw_cursor_t cursor;

	make_up(&context, frame);
	if (walk->unwinder->init_local(&cursor, &context) || walk->unwinder->step(&cursor) < 0)
		return 0;
	return value_of(walk, &cursor, UNW_REG_SP);
}

static bool is_in_reach(const struct walk *walk, unsigned long address)
{
	return address - (unsigned long)walk->base < CQS_STACKS_REACH;
}

/* Notes what the frame's @end depends on, besides its return address. False if that is unknown. */
static bool note_shape(struct walk *walk, struct frame frame, const unsigned long *saved_fp,
		       unsigned long end)
{
	unsigned long decoy_end;
	long pushed = 0;

	if (end_of(walk, (struct frame){ frame.ip, frame.sp - NUDGE, frame.fp }) == end - NUDGE)
		return true;
	/* The hook's own record lies just below the first base. */
	if (!saved_fp || !is_in_reach(walk, (unsigned long)(saved_fp + 1)) ||
	    !is_in_reach(walk, frame.fp))
		return false;

	/* Each of these words leads to an end of its own. */
	for (long i = 1; i <= MAX_PUSHED; i++)
		decoy_fp[-i] = (unsigned long)&decoy[MAX_PUSHED + 2 * i];
	decoy_end = end_of(walk, (struct frame){ frame.ip, frame.sp, (unsigned long)decoy_fp });
	for (long i = 1; i <= MAX_PUSHED; i++) {
		if (decoy_end == decoy_fp[-i])
			pushed = -i;
	}
	if (!pushed && decoy_end - (unsigned long)decoy_fp != end - frame.fp)
		return false;

	cqs_layout_add(walk->layout, CQS_STEP_FOLLOW, saved_fp - walk->base);
	walk->base = cqs_pointer(frame.fp);
	if (pushed)
		cqs_layout_add(walk->layout, CQS_STEP_POINTER, pushed);
	return true;
}

static bool find_function(const struct walk *walk, unsigned long ip, unw_proc_info_t *function)
{
	return !walk->unwinder->get_proc_info_by_ip(walk->unwinder->space, ip, function, NULL);
}

/* A coroutine's first frame is made to return to the start of a function, which made no call. */
static enum outcome check_unwind_information(struct walk *walk, unsigned long ip)
{
	unw_proc_info_t function;

	if (!find_function(walk, ip - 1, &function))
		return find_function(walk, ip, &function) ? IS_WHOLE : IS_CUT_SHORT;
	if (function.end_ip == ip && !follows_call(ip))
		return IS_WHOLE;
	/* The second knows only what the first has found. */
	walk->unwinder->get_proc_info(&walk->cursor, &function);
	return walk->unwinder->is_signal_frame(&walk->cursor) > 0 ? IS_WHOLE : GOES_ON;
}

/* Moves from @frame to its caller, whose return address it notes. */
static enum outcome step(struct walk *walk, struct frame *frame)
{
	const unsigned long *saved_fp = place_of(walk, FRAME_POINTER), *slot;
	enum outcome outcome = check_unwind_information(walk, frame->ip);
	struct frame caller;
	int more;

	if (outcome != GOES_ON)
		return outcome;
	more = walk->unwinder->step(&walk->cursor);
	if (more < 0)
		return IS_CUT_SHORT;
	/* A return address of 0 ends only this stack, so it is noted like any other. */
	if (!more && !place_of(walk, RETURN_ADDRESS))
		return IS_WHOLE;
	caller = current_frame(walk);
	slot = return_slot(walk, caller);
	if (walk->layout->nr + PLACES_PER_FRAME > CQS_MAX_PLACES || caller.sp <= frame->sp ||
	    !is_in_reach(walk, (unsigned long)slot) || cqs_stack_word(slot) != caller.ip ||
	    !note_shape(walk, *frame, saved_fp, caller.sp))
		return IS_CUT_SHORT;
	cqs_layout_add(walk->layout, CQS_STEP_ADDRESS, slot - walk->base);
	*frame = caller;
	return caller.ip ? GOES_ON : IS_WHOLE;
}

static bool skip_own_frames(struct walk *walk, struct frame *frame)
{
	for (int i = 0; i < MAX_OWN_FRAMES && walk->unwinder->step(&walk->cursor) > 0; i++) {
		*frame = current_frame(walk);
		if (return_slot(walk, *frame) == walk->base)
			return frame->ip == cqs_stack_word(walk->base);
	}
	return false;
}

static enum outcome add_callers(struct walk *walk, struct cqs_callchain_entry *entry)
{
	static unw_context_t context;
	enum outcome outcome;
	struct frame frame;

	if (get_context(walk->unwinder, &context) ||
	    walk->unwinder->init_local(&walk->cursor, &context) || !skip_own_frames(walk, &frame))
		return IS_CUT_SHORT;
	for (;;) {
		outcome = step(walk, &frame);
		if (outcome != GOES_ON)
			return outcome;
		if (!cqs_callchain_store(entry, cqs_files_frame(frame.ip)))
			return IS_CUT_SHORT;
	}
}

void cqs_stacks_walk(const unsigned long *slot, struct cqs_callchain_entry *entry,
		     struct cqs_layout *layout)
{
	static struct walk walk;

	walk.unwinder = cqs_unwinder();
	walk.layout = layout;
	walk.base = slot;
	layout->nr = 0;
	cqs_layout_add(layout, CQS_STEP_ADDRESS, 0);
	cqs_callchain_store(entry, cqs_files_frame(cqs_stack_word(slot)));
	cqs_unwinder_begin();
	entry->truncated = !walk.unwinder || add_callers(&walk, entry) == IS_CUT_SHORT;
	cqs_unwinder_end();
}
