/* SPDX-License-Identifier: GPL-2.0 */
/* What each way of posting begins with. */
#ifndef CQS_PRELOAD_POST_H
#define CQS_PRELOAD_POST_H

#include "preload/clock.h"
#include "record/ledger.h"
#include "stacks/stacks.h"

/*
 * The clock is read first, so that the CPU checks the stack while it waits for the TSC. It is read
 * again after a walk, which must not count as the request's latency.
 */
static __always_inline struct cqs_post cqs_post_from(struct cqs_origin origin, u32 tag)
{
	struct cqs_post post = { .now_ns = cqs_quick_clock_ns() };

	post.chain = cqs_capture_post(origin, tag);
	if (unlikely(cqs_capture_was_slow)) {
		cqs_capture_was_slow = false;
		post.now_ns = cqs_clock_ns();
	}
	return post;
}

#endif
