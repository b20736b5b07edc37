// SPDX-License-Identifier: GPL-2.0
/*
 * Remembered stacks: recognising a known chain without unwinding it.
 *
 * A return address fixes the size of its frame, and so the place of the next return address. A
 * stack is therefore a known chain if the same addresses sit at the same offsets. They are checked
 * innermost first, and each read is justified by the match before it: that keeps it in bounds.
 * A frame that is addressed by %rbp has no fixed size, so there the saved %rbp is checked as well.
 *
 * Stacks share their inner frames, so the memos form a tree. Each holds only what follows the point
 * where it parts from an older one, and is found by hashing that point. No frame is read twice,
 * however many stacks are known. A memo that ends in CQS_NO_CHAIN says "this one must be walked".
 *
 * Memos are immutable, added by cmpxchg from a preallocated arena, and forgotten all at once.
 */
#include <linux/slab.h>

#include "callchain/memo.h"

#define ARENA_PER_CHAIN 256
#define MIN_ARENA (16U << 10)
#define LARGEST_MEMO (sizeof(struct cqs_memo) + CQS_MAX_PLACES * sizeof(struct cqs_step))

struct cqs_memo __rcu *cqs_memos[1 << CQS_MEMO_HASH_BITS] __cacheline_aligned;

static void *arena;
static int arena_size;
static atomic_t arena_used;
static bool suspended;

int cqs_memo_init(u32 nr_chains)
{
	/* Not a byte more, since the allocator rounds up to a power of two. */
	arena_size = max(nr_chains * ARENA_PER_CHAIN, MIN_ARENA);
	arena = kvmalloc(arena_size, GFP_KERNEL);
	return arena ? 0 : -ENOMEM;
}

static void unlink_all(void)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(cqs_memos); i++)
		RCU_INIT_POINTER(cqs_memos[i], NULL);
}

void cqs_memo_exit(void)
{
	unlink_all();
	atomic_set(&arena_used, 0);
	kvfree(arena);
}

/* May the stack that cqs_memo_find() just lost be learnt? Keep preemption off until it is. */
bool cqs_memo_has_room(void)
{
	/* Pairs with cqs_memo_resume(). */
	return !smp_load_acquire(&suspended) &&
	       atomic_read(&arena_used) <= arena_size - (int)LARGEST_MEMO;
}

static struct cqs_memo *allocate(unsigned int nr_steps)
{
	int size = sizeof(struct cqs_memo) + nr_steps * sizeof(struct cqs_step);
	int end = atomic_add_return(size, &arena_used);

	return end <= arena_size ? arena + end - size : NULL;
}

/* Remembers the stack that was just walked, from where cqs_memo_find() lost it. */
void cqs_memo_learn(struct cqs_fork fork, s32 offset, const unsigned long *slot,
		    const struct cqs_layout *layout, u32 id)
{
	struct cqs_memo __rcu **bucket = cqs_memo_bucket(fork);
	struct cqs_memo *memo;
	struct cqs_step *step;
	unsigned int i = 0;

	while (i < layout->nr && layout->offset[i] != offset)
		i++;
	if (layout->disturbed || i == layout->nr)
		return;
	memo = allocate(layout->nr - i);
	if (!memo)
		return;

	memo->fork = fork;
	for (step = memo->steps; ++i < layout->nr; step++) {
		step->offset = layout->offset[i];
		step->word = READ_ONCE_NOCHECK(slot[step->offset]);
		if (step->word - (unsigned long)slot < THREAD_SIZE)
			step->word -= (unsigned long)slot;
	}
	*step = (struct cqs_step){ .id = layout->whole ? id : CQS_NO_CHAIN };

	/* If two CPUs learn one stack, the later memo hides the earlier, and both are right. */
	do {
		memo->next = READ_ONCE(*bucket);
	} while (cmpxchg(bucket, memo->next, RCU_INITIALIZER(memo)) != memo->next);
}

static bool mentions(const struct cqs_memo *memo, const struct cqs_lost_code *code)
{
	for (const struct cqs_step *step = memo->steps; step->word; step++) {
		if (cqs_code_has(code, step->word))
			return true;
	}
	return cqs_code_has(code, memo->fork.word);
}

bool cqs_memo_mentions(const struct cqs_lost_code *code)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(cqs_memos); i++) {
		const struct cqs_memo *memo = rcu_dereference_raw(cqs_memos[i]);

		for (; memo; memo = rcu_dereference_raw(memo->next)) {
			if (mentions(memo, code))
				return true;
		}
	}
	return false;
}

/* Forgets every stack, and learns none for now. Returns when all earlier captures have ended. */
void cqs_memo_suspend(void)
{
	WRITE_ONCE(suspended, true);
	synchronize_rcu(); /* nobody is learning */
	unlink_all();
	synchronize_rcu(); /* nobody is reading */
	atomic_set(&arena_used, 0);
}

void cqs_memo_resume(void)
{
	smp_store_release(&suspended, false); /* pairs with cqs_memo_has_room() */
}
