// SPDX-License-Identifier: GPL-2.0
#include "kernel/build_id.h"
#include "kernel/family.h"
#include "live/live.h"

/* A chain that the module has freed since then has no frames. */
static void fetch_stack(void *found, void *pool)
{
	struct cqs_caller *caller = found;
	struct cqs_request request = {};
	void **known;

	if (!caller->chain || caller->stack.frames)
		return;
	known = cqs_pool_slot(pool, &cqs_caller_type, &caller->chain, sizeof(caller->chain));
	if (!*known) {
		*known = cqs_pool_alloc(pool, sizeof(struct cqs_stack));
		cqs_request_set(&request, CQS_A_ID, caller->chain);
		cqs_kernel_try_get(CQS_CMD_CHAINS, &request, pool, &cqs_stack_type, *known);
	}
	caller->stack = *(const struct cqs_stack *)*known;
}

/* What is loaded now under the name of a module that has gone may be another build. */
static void add_build_ids(void *found, void *pool)
{
	const struct cqs_frames *frames = found;

	for (size_t i = 0; i < frames->nr; i++) {
		struct cqs_frame *frame = frames->at[i];

		if (!frame->gone && !frame->build_id && !frame->path && *frame->module)
			frame->build_id = cqs_build_id(pool, frame->module);
	}
}

void cqs_live_frames(struct cqs_recording *recording, const struct cqs_type *type, void *object)
{
	/* A program's frames are there already. */
	if (recording->lacks_module)
		return;
	cqs_fields_visit(type, object, &cqs_caller_type, fetch_stack, recording->pool);
	cqs_fields_visit_frames(type, object, add_build_ids, recording->pool);
}
