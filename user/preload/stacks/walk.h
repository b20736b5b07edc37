/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_STACKS_WALK_H
#define CQS_STACKS_WALK_H

#include "callchain/entry.h"
#include "callchain/stack_tree.h"

/* A frame pointer that leads down, or further up than this, leads to another stack. */
#define CQS_STACKS_REACH (1UL << 30)

/*
 * Fills @entry with the frames from the return address at @slot outwards, in the form of layout.h,
 * and @layout with the words that determine them. It needs the lock of stacks.c.
 */
void cqs_stacks_walk(const unsigned long *slot, struct cqs_callchain_entry *entry,
		     struct cqs_layout *layout);

#endif
