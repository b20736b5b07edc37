/* SPDX-License-Identifier: GPL-2.0 */
/* Call chains. A recording keeps each frame once, and each sequence of frames. */
#ifndef CQS_CHAIN_H
#define CQS_CHAIN_H

#include "model/fields.h"

/* With inlined ones. It bounds the depth of the trees that are made of them. */
#define CQS_MAX_FRAMES 1024

/* File, line and column say where the function was: at the call of the frame before. */
struct cqs_frame {
	const char *function;
	const char *module;
	u64 offset;
	struct cqs_optional_number size;
	bool gone;
	bool inlined;
	const char *build_id; /* this and the rest may be absent */
	const char *file; /* any bytes: escape them */
	struct cqs_optional_number line;
	struct cqs_optional_number column;
	struct cqs_optional_number instance;
	const char *symbol; /* if @offset counts from a piece, such as "read.cold" */
	/* Only in a program, where @module is the name of the file: */
	const char *path; /* any bytes */
	struct cqs_optional_number address; /* of the call's last byte, as addr2line takes it */
	const char *stamp; /* the file's size and time, if it has no build id */
};

/* Innermost first. */
struct cqs_frames {
	struct cqs_frame **at;
	size_t nr;
	bool is_sampled; /* they are of instructions that were interrupted, and need not be calls */
	bool is_expanded; /* source lines have been looked for */
};

struct cqs_stack {
	bool truncated;
	struct cqs_frames *frames; /* NULL until it is fetched from the module */
};

/* Who did something. */
struct cqs_caller {
	u64 chain; /* its id in the module's store; 0: none was kept */
	struct cqs_stack stack;
};

struct cqs_waker {
	const char *comm;
	struct cqs_stack stack;
};

/* A stack with a count. Which of the rest it has depends on its source. */
struct cqs_chain {
	struct cqs_optional_number id;
	const char *source;
	u64 count;
	struct cqs_stack stack;
	const char *device, *owner; /* post */
	struct cqs_optional_number pid; /* post, of a program */
	const char *side, *branch; /* error */
	const char *comm; /* cpu, offwake */
	struct cqs_optional_number time_ns; /* offwake, as are the rest */
	const char *outcome;
	struct cqs_waker *waker;
};

struct cqs_chain_list {
	struct cqs_chain *at;
	size_t nr;
};

struct cqs_chains {
	struct cqs_chain_list chains; /* heaviest first */
	u64 dropped;
	struct cqs_optional_number forgotten; /* chains of code or owners that are long gone */
	/* Of a profile: */
	struct cqs_optional_number duration_ns;
	struct cqs_optional_number period_ns; /* between samples */
	const char *dropped_advice;
};

extern const struct cqs_type cqs_frame_type, cqs_stack_type, cqs_caller_type, cqs_chain_type,
	cqs_chains_type;

/* Each returns the pool's one copy. The frame's texts must be the pool's. */
struct cqs_frame *cqs_frame_share(struct cqs_pool *pool, const struct cqs_frame *frame);
struct cqs_frames *cqs_frames_share(struct cqs_pool *pool, struct cqs_frame *const *frames,
				    size_t nr);

static inline size_t cqs_stack_depth(const struct cqs_stack *stack)
{
	return stack->frames ? stack->frames->nr : 0;
}

/* NULL past the end. */
static inline const struct cqs_frame *cqs_stack_frame(const struct cqs_stack *stack, size_t at)
{
	return at < cqs_stack_depth(stack) ? stack->frames->at[at] : NULL;
}

/* The core's helpers, such as ib_mr_pool_init(), act for this frame. NULL if there is none. */
const struct cqs_frame *cqs_stack_consumer(const struct cqs_stack *stack);

struct cqs_chain_source {
	const char *name;
	const char *title;
	const char *counted; /* what "count" counts */
	bool is_profile;
	bool is_timed; /* its chains weigh their "time_ns" */
};

/* A name that this build does not know gives one with that title, and no name. */
struct cqs_chain_source cqs_chain_source(const char *name);

u64 cqs_chain_weight(const struct cqs_chain *chain);
void cqs_chains_sort(struct cqs_chain_list *chains);

struct cqs_chain_groups {
	struct cqs_chain_list *at;
	size_t nr;
};

/* A list for each source that occurs, known or not. */
struct cqs_chain_groups cqs_chains_by_source(struct cqs_pool *pool,
					     const struct cqs_chain_list *chains);

#endif
