// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "callchain/store.h"
#include "stacks/memory.h"

#define SLOTS_PER_COMMIT 32

struct cqs_stacks_memory *cqs_stacks_memory;

static bool (*commit_pages)(void *at, size_t size);

/* Its capacity is the number of slots that are committed. */
static struct cqs_store store;

bool cqs_stacks_commit(void *at, size_t size)
{
	size_t page = getpagesize(), before = (uintptr_t)at % page;

	return commit_pages(at - before, DIV_ROUND_UP(before + size, page) * page);
}

bool cqs_stacks_memory_attach(void *shared, bool (*commit)(void *at, size_t size))
{
	struct cqs_stacks_memory *memory = shared;
	void *end = memory->store + cqs_store_size(CQS_STACKS_CAPACITY, CQS_STACKS_DEPTH);

	commit_pages = commit;
	cqs_store_attach(&store, memory->store, CQS_STACKS_CAPACITY, CQS_STACKS_DEPTH);
	store.capacity = 0;
	cqs_stacks_memory = NULL;
	if (end <= shared + CQS_STACKS_SIZE &&
	    cqs_stacks_commit(memory, offsetof(struct cqs_stacks_memory, files)) &&
	    cqs_stacks_commit(store.counts, sizeof(*store.counts)) &&
	    cqs_stacks_commit(store.claimed, end - (void *)store.claimed))
		cqs_stacks_memory = memory;
	return cqs_stacks_memory;
}

bool cqs_stacks_store_is_full(void)
{
	return atomic_read(&store.counts->nr_chains) == CQS_STACKS_CAPACITY;
}

/* The store takes its lowest free slot, and here none is ever released. */
u32 cqs_stacks_intern(const struct cqs_callchain_entry *entry, u32 tag)
{
	u32 used = atomic_read(&store.counts->nr_chains);

	if (used == store.capacity && used < CQS_STACKS_CAPACITY &&
	    cqs_stacks_commit(store.chains + (size_t)used * store.stride,
			      (size_t)SLOTS_PER_COMMIT * store.stride))
		store.capacity += SLOTS_PER_COMMIT;
	return cqs_store_intern(&store, entry, tag);
}
