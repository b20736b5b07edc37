/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_WALK_H
#define CQS_WALK_H

#include "callchain/entry.h"
#include "callchain/stack_tree.h"

#define CQS_MAX_DEPTH 96

/* The kernels on which a walk can tell where each return address sits. */
#define CQS_WALK_BY_ORC (IS_ENABLED(CONFIG_X86_64) && IS_ENABLED(CONFIG_UNWINDER_ORC))
#define CQS_WALK_BY_FRAME_POINTER                                                    \
	((IS_ENABLED(CONFIG_X86_64) && IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER)) || \
	 (IS_ENABLED(CONFIG_ARM64) && !IS_ENABLED(CONFIG_CPU_BIG_ENDIAN)))
#define CQS_WALK_HAS_LAYOUT (CQS_WALK_BY_ORC || CQS_WALK_BY_FRAME_POINTER)

/* Where a chain starts: a return address, and on those kernels its place on the stack. */
struct cqs_origin {
	unsigned long ip;
	const unsigned long *slot;
};

/* The caller of the function that uses this, which must not be inlined. */
#define CQS_CALLER ((struct cqs_origin){ _RET_IP_, __builtin_frame_address(0) + sizeof(long) })

/* What a walk has found out about the stack. */
struct cqs_shape {
	bool whole; /* the layout determines the whole chain, and where it ends */
	bool disturbed; /* a tracer has replaced a return address: conclude nothing */
	struct cqs_layout layout;
};

/* Fills @entry, and also the zeroed @shape unless it is NULL. With ORC, that doubles the cost. */
void cqs_walk(struct cqs_origin origin, struct cqs_callchain_entry *entry, struct cqs_shape *shape);

#endif
