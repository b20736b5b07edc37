// SPDX-License-Identifier: GPL-2.0
/* The tree's memory, which those who read and learn hold by keeping preemption off. */
#include <linux/mm.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>

#include "callchain/memo.h"

/* A frame takes two steps where its frame pointer is followed. */
#define ARENA_PER_CHAIN (CQS_WALK_BY_FRAME_POINTER ? 512 : 256)
#define MIN_ARENA (16U << 10)

struct cqs_stack_tree cqs_memos;

static bool suspended;

int cqs_memo_init(u32 nr_chains)
{
	/* Not a byte more, since the allocator rounds up to a power of two. */
	cqs_memos.size = max(nr_chains * ARENA_PER_CHAIN, MIN_ARENA);
	cqs_memos.arena = kvzalloc(cqs_memos.size, GFP_KERNEL);
	return cqs_memos.arena ? 0 : -ENOMEM;
}

void cqs_memo_exit(void)
{
	cqs_stack_tree_clear(&cqs_memos);
	atomic_set(&cqs_memos.used, 0);
	kvfree(cqs_memos.arena);
}

/* May a new stack be added? Keep preemption off until it is. */
bool cqs_memo_has_room(void)
{
	/* Pairs with cqs_memo_resume(). */
	return !smp_load_acquire(&suspended) && cqs_stack_tree_has_room(&cqs_memos);
}

/* No word but a return address looks like one. A stale word at worst makes us forget. */
bool cqs_memo_mentions(const struct cqs_lost_code *code)
{
	const unsigned long *word = cqs_memos.arena;
	const void *end = cqs_memos.arena + min(atomic_read(&cqs_memos.used), cqs_memos.size);

	for (; (const void *)word < end; word++) {
		if (cqs_code_has(code, data_race(*word))) /* it may be being written */
			return true;
	}
	return false;
}

/* Forgets every stack, and learns none for now. Returns when all earlier captures have ended. */
void cqs_memo_suspend(void)
{
	WRITE_ONCE(suspended, true);
	synchronize_rcu(); /* nobody is learning */
	cqs_stack_tree_clear(&cqs_memos);
	synchronize_rcu(); /* nobody is reading */
	atomic_set(&cqs_memos.used, 0);
}

void cqs_memo_resume(void)
{
	smp_store_release(&suspended, false); /* pairs with cqs_memo_has_room() */
}
