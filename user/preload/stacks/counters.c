// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>

#include "stacks/counters.h"
#include "stacks/memory.h"

static struct cqs_counters none, all[CQS_COUNTER_BLOCKS];
static unsigned int nr_used;
static bool is_exhausted;

static pthread_key_t exit_key;
static bool has_exit_key;

__thread struct cqs_counters *cqs_own_counters __attribute__((tls_model("initial-exec"))) = &none;

static void give_back(void *taken)
{
	struct cqs_counters *counters = taken;

	cqs_own_counters = &none;
	smp_store_release(&counters->is_taken, false); /* pairs with take_counters() */
}

static bool take_counters(void)
{
	unsigned int i = 0;

	/* Pairs with give_back(). */
	while (i < nr_used && smp_load_acquire(&all[i].is_taken))
		i++;
	if (i == ARRAY_SIZE(all))
		return false;
	nr_used = max(nr_used, i + 1);
	all[i].is_taken = true;
	cqs_own_counters = &all[i];
	has_exit_key = has_exit_key || !pthread_key_create(&exit_key, give_back);
	if (has_exit_key)
		pthread_setspecific(exit_key, &all[i]);
	return true;
}

static bool take_block(u32 group)
{
	struct cqs_stacks_memory *memory = cqs_stacks_memory;
	u32 nr = memory->nr_blocks;

	if (cqs_own_counters == &none && !take_counters())
		return false;
	if (cqs_own_counters->blocks[group])
		return true;
	if (nr >= CQS_COUNTER_BLOCKS ||
	    !cqs_stacks_commit(memory->blocks[nr], sizeof(memory->blocks[nr])))
		return false;
	memory->group_of_block[nr] = group;
	smp_store_release(&memory->nr_blocks, nr + 1); /* for a reader that copies meanwhile */
	cqs_own_counters->blocks[group] = memory->blocks[nr];
	return true;
}

void cqs_counters_add_common(u32 counter)
{
	__atomic_add_fetch(&cqs_stacks_memory->common_counters[counter], 1, __ATOMIC_RELAXED);
}

bool cqs_counters_are_exhausted(void)
{
	return READ_ONCE(is_exhausted);
}

void cqs_counters_add_own(u32 counter)
{
	if (take_block(counter / CQS_COUNTERS_PER_GROUP) && cqs_counters_try(counter))
		return;
	WRITE_ONCE(is_exhausted, true);
	cqs_counters_add_common(counter);
}

/* Those that are taken stay so: in a child, nothing tells which of them is the forking thread's. */
void cqs_counters_forget(void)
{
	for (unsigned int i = 0; i < nr_used; i++)
		memset(all[i].blocks, 0, sizeof(all[i].blocks));
	is_exhausted = false;
}
