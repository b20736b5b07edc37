// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <string.h>

#include "model/chain.h"

const struct cqs_type cqs_frame_type =
	CQS_TYPE(cqs_frame, CQS_VALUE(cqs_frame, function, "function", CQS_A_FUNCTION),
		 CQS_VALUE(cqs_frame, module, "module", CQS_A_MODULE),
		 CQS_VALUE(cqs_frame, offset, "offset", CQS_A_OFFSET),
		 CQS_VALUE(cqs_frame, size, "size", CQS_A_SIZE),
		 CQS_VALUE(cqs_frame, gone, "gone", CQS_A_GONE, CQS_IF_TRUE),
		 CQS_VALUE(cqs_frame, inlined, "inlined", 0),
		 CQS_VALUE(cqs_frame, build_id, "build_id", 0, CQS_OPTIONAL),
		 CQS_VALUE(cqs_frame, file, "file", 0, CQS_OPTIONAL | CQS_RAW),
		 CQS_VALUE(cqs_frame, line, "line", 0), CQS_VALUE(cqs_frame, column, "column", 0),
		 CQS_VALUE(cqs_frame, instance, "instance", 0),
		 CQS_VALUE(cqs_frame, symbol, "symbol", 0, CQS_OPTIONAL),
		 CQS_VALUE(cqs_frame, path, "path", 0, CQS_OPTIONAL | CQS_RAW),
		 CQS_VALUE(cqs_frame, address, "address", 0),
		 CQS_VALUE(cqs_frame, stamp, "stamp", 0, CQS_OPTIONAL));

const struct cqs_type cqs_stack_type =
	CQS_TYPE(cqs_stack, CQS_VALUE(cqs_stack, truncated, "truncated", CQS_A_TRUNCATED),
		 CQS_VALUE(cqs_stack, frames, "frames", CQS_A_FRAMES));

const struct cqs_type cqs_caller_type =
	CQS_TYPE(cqs_caller, CQS_VALUE(cqs_caller, chain, "chain", CQS_A_CHAIN),
		 CQS_VALUE(cqs_caller, stack.truncated, "truncated", 0),
		 CQS_VALUE(cqs_caller, stack.frames, "frames", 0));

static const struct cqs_type cqs_waker_type =
	CQS_TYPE(cqs_waker, CQS_VALUE(cqs_waker, comm, "comm", CQS_A_COMM, CQS_OPTIONAL),
		 CQS_INLINE(cqs_waker, stack, 0, cqs_stack));

const struct cqs_type cqs_chain_type =
	CQS_TYPE(cqs_chain, CQS_VALUE(cqs_chain, comm, "comm", CQS_A_COMM, CQS_OPTIONAL),
		 CQS_VALUE(cqs_chain, id, "id", CQS_A_ID),
		 CQS_VALUE(cqs_chain, source, "source", CQS_A_SOURCE),
		 CQS_VALUE(cqs_chain, count, "count", CQS_A_COUNT),
		 CQS_VALUE(cqs_chain, stack.truncated, "truncated", CQS_A_TRUNCATED),
		 CQS_VALUE(cqs_chain, device, "device", CQS_A_DEVICE, CQS_OPTIONAL),
		 CQS_VALUE(cqs_chain, owner, "owner", CQS_A_OWNER, CQS_OPTIONAL),
		 CQS_VALUE(cqs_chain, pid, "pid", 0),
		 CQS_VALUE(cqs_chain, side, "side", CQS_A_SIDE, CQS_OPTIONAL),
		 CQS_VALUE(cqs_chain, branch, "branch", CQS_A_BRANCH, CQS_OPTIONAL),
		 CQS_VALUE(cqs_chain, stack.frames, "frames", CQS_A_FRAMES),
		 CQS_VALUE(cqs_chain, time_ns, "time_ns", CQS_A_OFF_CPU),
		 CQS_VALUE(cqs_chain, outcome, "outcome", CQS_A_OUTCOME, CQS_OPTIONAL),
		 CQS_OBJECT(cqs_chain, waker, "waker", CQS_A_WAKER, cqs_waker, CQS_OPTIONAL));

const struct cqs_type cqs_chains_type =
	CQS_TYPE(cqs_chains, CQS_LIST(cqs_chains, chains, "chains", 0, cqs_chain),
		 CQS_VALUE(cqs_chains, dropped, "dropped", CQS_A_DROPPED),
		 CQS_VALUE(cqs_chains, forgotten, "forgotten", 0),
		 CQS_VALUE(cqs_chains, duration_ns, "duration_ns", CQS_A_DURATION),
		 CQS_VALUE(cqs_chains, period_ns, "period_ns", 0),
		 CQS_VALUE(cqs_chains, dropped_advice, "dropped_advice", 0, CQS_OPTIONAL));

struct cqs_frame *cqs_frame_share(struct cqs_pool *pool, const struct cqs_frame *frame)
{
	/* The struct itself has padding. */
	const u64 key[] = {
		(uintptr_t)frame->function,
		(uintptr_t)frame->module,
		(uintptr_t)frame->build_id,
		(uintptr_t)frame->file,
		(uintptr_t)frame->symbol,
		(uintptr_t)frame->path,
		(uintptr_t)frame->stamp,
		frame->address.value,
		frame->offset,
		frame->size.value,
		frame->line.value,
		frame->column.value,
		frame->instance.value,
		frame->gone | frame->inlined << 1 | frame->size.is_known << 2 |
			frame->line.is_known << 3 | frame->column.is_known << 4 |
			frame->instance.is_known << 5 | frame->address.is_known << 6,
	};
	void **slot = cqs_pool_slot(pool, &cqs_frame_type, key, sizeof(key));

	if (!*slot)
		*slot = cqs_pool_copy(pool, frame, sizeof(*frame));
	return *slot;
}

struct cqs_frames *cqs_frames_share(struct cqs_pool *pool, struct cqs_frame *const *frames,
				    size_t nr)
{
	size_t size = nr * sizeof(struct cqs_frame *);
	void **slot = cqs_pool_slot(pool, &cqs_stack_type, frames, size);

	if (!*slot)
		*slot = cqs_pool_copy(pool,
				      &(struct cqs_frames){ cqs_pool_copy(pool, frames, size), nr },
				      sizeof(struct cqs_frames));
	return *slot;
}

static const struct cqs_chain_source sources[] = {
	{ "post", "Calls that posted work requests", "calls" },
	{ "error", "Error branches that the iSER handlers took", "calls" },
	{ "cpu", "CPU samples", "samples", .is_profile = true },
	{ "offwake", "Time off the CPU", "sleeps", .is_profile = true, .is_timed = true },
};

struct cqs_chain_source cqs_chain_source(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		if (!strcmp(sources[i].name, name))
			return sources[i];
	}
	return (struct cqs_chain_source){ .title = name, .counted = "calls" };
}

u64 cqs_chain_weight(const struct cqs_chain *chain)
{
	return cqs_chain_source(chain->source).is_timed ? chain->time_ns.value : chain->count;
}

static int heaviest_first(const void *a, const void *b)
{
	return cqs_compare_numbers(cqs_chain_weight(b), cqs_chain_weight(a));
}

void cqs_chains_sort(struct cqs_chain_list *chains)
{
	cqs_list_sort(chains, heaviest_first);
}

struct cqs_chain_groups cqs_chains_by_source(struct cqs_pool *pool,
					     const struct cqs_chain_list *chains)
{
	struct cqs_chain_groups groups = {};

	cqs_list_for_each(chain, chains) {
		size_t i = 0;

		while (i < groups.nr && strcmp(groups.at[i].at->source, chain->source) != 0)
			i++;
		if (i == groups.nr)
			cqs_list_add(pool, &groups);
		*cqs_list_add(pool, &groups.at[i]) = *chain;
	}
	return groups;
}

static bool is_core(const struct cqs_frame *frame)
{
	if (frame->path)
		return !strncmp(frame->module, "libibverbs.so", strlen("libibverbs.so")) ||
		       !strncmp(frame->module, "librdmacm.so", strlen("librdmacm.so"));
	return cqs_text_is(frame->module, "ib_core") || cqs_text_is(frame->module, "rdma_cm");
}

const struct cqs_frame *cqs_stack_consumer(const struct cqs_stack *stack)
{
	const struct cqs_frame *frame;

	for (size_t at = 0; (frame = cqs_stack_frame(stack, at)); at++) {
		if (!frame->inlined && !is_core(frame))
			break;
	}
	return frame;
}
