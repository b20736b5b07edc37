// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "kernel/family.h"
#include "live/profile.h"

/* Comes between a tracepoint and its probe, on some kernels and if there are several probes. */
#define ITERATOR "__traceiter_"

static void drop_iterator(struct cqs_pool *pool, struct cqs_stack *stack)
{
	const struct cqs_frame *first = cqs_stack_frame(stack, 0);

	if (first && !strncmp(first->function, ITERATOR, strlen(ITERATOR)))
		stack->frames =
			cqs_frames_share(pool, stack->frames->at + 1, stack->frames->nr - 1);
}

struct cqs_profile cqs_profile_finish(struct cqs_pool *pool)
{
	struct cqs_profile profile;
	struct cqs_chain_list *chains = &profile.chains.chains;

	cqs_kernel_do(CQS_CMD_PROFILE_STOP, NULL);
	cqs_kernel_get(CQS_CMD_PROFILE_STATUS, NULL, pool, &cqs_profile_type, &profile);
	cqs_kernel_dump(CQS_CMD_PROFILE_CHAINS, NULL, pool, &cqs_chain_type, chains);
	cqs_list_for_each(chain, chains) {
		drop_iterator(pool, &chain->stack);
		if (chain->waker) {
			drop_iterator(pool, &chain->waker->stack);
		} else if (chain->outcome) {
			/* The outcome takes the waker's place, so that every format shows it. */
			chain->waker = cqs_pool_alloc(pool, sizeof(*chain->waker));
			chain->waker->comm = cqs_pool_format(pool, "[%s]", chain->outcome);
		}
	}
	cqs_chains_sort(chains);
	return profile;
}
