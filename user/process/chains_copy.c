// SPDX-License-Identifier: GPL-2.0
#include "callchain/store.h"
#include "process/chains_copy.h"

struct cqs_copied_chain cqs_copied_chain(const struct cqs_stacks_memory *copy, u32 slot)
{
	const struct cqs_chain *chain;
	struct cqs_store store;

	cqs_store_attach(&store, (void *)copy->store, CQS_STACKS_CAPACITY, CQS_STACKS_DEPTH);
	/* A program never uses a slot twice, so that is also the id. */
	chain = cqs_store_find(&store, slot);
	if (!chain || slot > CQS_STACKS_CAPACITY)
		return (struct cqs_copied_chain){};
	return (struct cqs_copied_chain){ chain->ip, slot, chain->tag, chain->nr,
					  chain->truncated };
}
