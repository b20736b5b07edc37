/* SPDX-License-Identifier: GPL-2.0 */
/* The shared memory of the chains, which is committed as it fills, and the store in it. */
#ifndef CQS_STACKS_MEMORY_H
#define CQS_STACKS_MEMORY_H

#include "callchain/entry.h"
#include "stacks/layout.h"

/* NULL unless attached. All that comes before its files is committed. */
extern struct cqs_stacks_memory *cqs_stacks_memory;

/* All of these need the lock of stacks.c. */
bool cqs_stacks_memory_attach(void *shared, bool (*commit)(void *at, size_t size));
bool cqs_stacks_commit(void *at, size_t size);
u32 cqs_stacks_intern(const struct cqs_callchain_entry *entry, u32 tag);
bool cqs_stacks_store_is_full(void);

#endif
