/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_MEMO_H
#define CQS_MEMO_H

#include <linux/hash.h>
#include <linux/module.h>
#include <linux/rcupdate.h>

#include "callchain/store.h"
#include "callchain/walk.h"

/* "At this offset, expect this address." The last step of a memo has no address, and the id. */
struct cqs_step {
	unsigned long ip;
	u32 offset;
	u32 id;
};

/* Where a stack parts from those that are known: a step (or at first the tag), and what it met. */
struct cqs_fork {
	unsigned long from;
	unsigned long ip;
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
	return &cqs_memos[hash_long(fork.from ^ fork.ip, CQS_MEMO_HASH_BITS)];
}

/*
 * Recognises the stack above @slot, and returns the last step of its memo. For a new stack, returns
 * NULL and says in *@fork and *@offset where it parts. Call with preemption off.
 */
static __always_inline const struct cqs_step *cqs_memo_find(const void *slot, u32 tag,
							    struct cqs_fork *fork, u32 *offset)
{
	*fork = (struct cqs_fork){ tag, READ_ONCE_NOCHECK(*(const unsigned long *)slot) };
	*offset = 0;
	for (;;) {
		const struct cqs_memo *memo = rcu_dereference_sched(*cqs_memo_bucket(*fork));
		const struct cqs_step *step;

		while (memo && (memo->fork.ip != fork->ip || memo->fork.from != fork->from))
			memo = rcu_dereference_sched(memo->next);
		if (unlikely(!memo))
			return NULL;

		/* The last step never matches: offset 0 holds a return address, and it expects 0. */
		for (step = memo->steps;; step++) {
			*offset = step->offset;
			fork->ip = READ_ONCE_NOCHECK(*(const unsigned long *)(slot + *offset));
			if (fork->ip != step->ip)
				break;
		}
		if (!step->ip)
			return step;
		fork->from = (unsigned long)step;
	}
}

int cqs_memo_init(u32 nr_chains);
void cqs_memo_exit(void);
bool cqs_memo_has_room(void);
void cqs_memo_learn(struct cqs_fork fork, u32 offset, const struct cqs_callchain_entry *entry,
		    const struct cqs_layout *layout, u32 id);

/* Tells whether an address is in the code that a module is about to lose. */
typedef bool cqs_within_fn(unsigned long ip, const struct module *module);

void cqs_memo_forget(cqs_within_fn *within, const struct module *module);

#endif
