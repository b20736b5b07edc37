/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_WALK_H
#define CQS_WALK_H

#include "callchain/entry.h"

#define CQS_MAX_DEPTH 96

/* Only ORC says where each return address sits. */
#define CQS_WALK_HAS_LAYOUT (IS_ENABLED(CONFIG_UNWINDER_ORC) && IS_ENABLED(CONFIG_X86_64))

/* Where a chain starts: a return address, and (with ORC) its place on the stack. */
struct cqs_origin {
	unsigned long ip;
	const unsigned long *slot;
};

/* The caller of the function that uses this, which must not be inlined. */
#define CQS_CALLER ((struct cqs_origin){ _RET_IP_, __builtin_frame_address(0) + sizeof(long) })

/* A return address for each frame, and for some a saved %rbp or %rsp. */
#define CQS_MAX_PLACES (2 * CQS_MAX_DEPTH)

/* The words of the stack that a walk depended on. Each one's place follows from those before. */
struct cqs_layout {
	u16 nr;
	bool whole; /* they determine the whole chain, and where it ends */
	bool disturbed; /* a tracer has replaced a return address: conclude nothing */
	s16 offset[CQS_MAX_PLACES]; /* in words, from the origin's slot */
};

void cqs_walk(struct cqs_origin origin, struct cqs_callchain_entry *entry,
	      struct cqs_layout *layout);

#endif
