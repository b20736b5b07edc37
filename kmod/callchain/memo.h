/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_MEMO_H
#define CQS_MEMO_H

#include <linux/hash.h>
#include <linux/rcupdate.h>

#include "callchain/code.h"
#include "callchain/walk.h"

/*
 * "At this offset, expect this word": a return address, or a pointer into the stack, which is kept
 * as its distance from the origin. The last step of a memo has no word, and the id.
 */
struct cqs_step {
	unsigned long word;
	s32 offset;
	u32 id;
};

/* Where a stack parts from those that are known: a step (or at first the tag), and what it met. */
struct cqs_fork {
	unsigned long from;
	unsigned long word;
};

struct cqs_memo {
	struct cqs_memo __rcu *next;
	struct cqs_fork fork;
	struct cqs_step steps[];
};

#define CQS_MEMO_HASH_BITS 13

extern struct cqs_memo __rcu *cqs_memos[1 << CQS_MEMO_HASH_BITS];

static inline struct cqs_memo __rcu **cqs_memo_bucket(struct cqs_fork fork)
{
	return &cqs_memos[hash_long(fork.from ^ fork.word, CQS_MEMO_HASH_BITS)];
}

/*
 * Recognises the stack above @slot, and returns the last step of its memo. For a new stack, returns
 * NULL and says in *@fork and *@offset where it parts. Call with preemption off.
 */
static __always_inline const struct cqs_step *cqs_memo_find(const unsigned long *slot, u32 tag,
							    struct cqs_fork *fork, s32 *offset)
{
	*fork = (struct cqs_fork){ tag, READ_ONCE_NOCHECK(*slot) };
	*offset = 0;
	for (;;) {
		const struct cqs_memo *memo = rcu_dereference_sched(*cqs_memo_bucket(*fork));
		const struct cqs_step *step;

		while (memo && (memo->fork.word != fork->word || memo->fork.from != fork->from))
			memo = rcu_dereference_sched(memo->next);
		if (unlikely(!memo))
			return NULL;

		/* The last step never matches: offset 0 holds a return address, and it expects 0. */
		for (step = memo->steps;; step++) {
			*offset = step->offset;
			fork->word = READ_ONCE_NOCHECK(slot[*offset]);
			if (likely(fork->word == step->word))
				continue;
			if (step->word >= THREAD_SIZE)
				break;
			if (!step->word)
				return step;
			fork->word -= (unsigned long)slot;
			if (fork->word != step->word)
				break;
		}
		fork->from = (unsigned long)step;
	}
}

int cqs_memo_init(u32 nr_chains);
void cqs_memo_exit(void);
bool cqs_memo_has_room(void);
void cqs_memo_learn(struct cqs_fork fork, s32 offset, const unsigned long *slot,
		    const struct cqs_layout *layout, u32 id);

/* One caller at a time. */
bool cqs_memo_mentions(const struct cqs_lost_code *code);
void cqs_memo_suspend(void);
void cqs_memo_resume(void);

#endif
