/* SPDX-License-Identifier: GPL-2.0 */
/* The module's remembered stacks. One that ends in CQS_NO_CHAIN must be walked. */
#ifndef CQS_MEMO_H
#define CQS_MEMO_H

#include "callchain/code.h"
#include "callchain/walk.h"

extern struct cqs_stack_tree cqs_memos;

/* The last step of the stack above @origin, or NULL if it is new. Call with preemption off. */
static __always_inline const struct cqs_step *cqs_memo_find(struct cqs_origin origin, u32 tag)
{
	return cqs_stack_tree_find(&cqs_memos, tag, origin.slot,
				   CQS_WALK_BY_FRAME_POINTER ? THREAD_SIZE : 0);
}

int cqs_memo_init(u32 nr_chains);
void cqs_memo_exit(void);
bool cqs_memo_has_room(void);

/* One caller at a time. */
bool cqs_memo_mentions(const struct cqs_lost_code *code);
void cqs_memo_suspend(void);
void cqs_memo_resume(void);

#endif
