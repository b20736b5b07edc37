/* SPDX-License-Identifier: GPL-2.0 */
/* Remembered stacks, for the module and for programs. stack_tree.c explains the method. */
#ifndef CQS_STACK_TREE_H
#define CQS_STACK_TREE_H

#include <platform.h>

/* Each is the upper half of a word that is no address. */
enum cqs_step_kind {
	CQS_STEP_END = 0x5c9e7a10,
	CQS_STEP_POINTER, /* expect a pointer into the stack, so far from the base */
	CQS_STEP_FOLLOW, /* take this saved frame pointer as the new base */
	CQS_STEP_ADDRESS, /* expect this return address, which fills the whole word */
};

struct cqs_step {
	union {
		u64 word;
		struct {
			union {
				u32 id; /* of CQS_STEP_END */
				u32 distance; /* of CQS_STEP_POINTER, in bytes */
			};
			u32 kind;
		};
	};
	s32 offset; /* in words, from the base */
	u32 other; /* bytes from here to the first alternative to this step, or 0 */
};

/* Steps that are found by hashing where they part from the others, and their first word. */
struct cqs_subtree {
	const struct cqs_subtree *next;
	u64 from; /* the address of a step, or a root's key */
	struct cqs_step steps[];
};

#define CQS_STACK_TREE_BITS 13

struct cqs_stack_tree {
	const struct cqs_subtree *buckets[1 << CQS_STACK_TREE_BITS];
	void *arena;
	int size;
	atomic_t used;
} ____cacheline_aligned;

/* A return address for each frame, and for some a saved frame pointer or stack pointer. */
#define CQS_MAX_PLACES 192

/* The words of the stack that a walk depended on. Each one's place follows from those before. */
struct cqs_layout {
	u32 nr;
	struct cqs_place {
		s32 offset : 30;
		u32 kind : 2; /* less CQS_STEP_END */
	} places[CQS_MAX_PLACES];
};

static inline bool cqs_layout_add(struct cqs_layout *layout, enum cqs_step_kind kind, long offset)
{
	if (layout->nr == CQS_MAX_PLACES)
		return false;
	layout->places[layout->nr++] = (struct cqs_place){ offset, kind - CQS_STEP_END };
	return true;
}

static inline unsigned int cqs_subtree_hash(u64 from, u64 word)
{
	return (from ^ word) * 0x61c8864680b583ebULL >> (64 - CQS_STACK_TREE_BITS);
}

/* Its loads depend on each other, which pairs with the cmpxchg in publish(). */
static __always_inline const struct cqs_step *cqs_subtree_find(const struct cqs_stack_tree *tree,
							       u64 from, u64 word)
{
	const struct cqs_subtree *subtree = READ_ONCE(tree->buckets[cqs_subtree_hash(from, word)]);

	for (; likely(subtree); subtree = subtree->next) {
		if (likely(subtree->steps[0].word == word && subtree->from == from))
			return subtree->steps;
	}
	return NULL;
}

/* The alternative to @step that expects @word, or NULL. */
static __always_inline const struct cqs_step *cqs_step_for(const struct cqs_stack_tree *tree,
							   const struct cqs_step *step, u64 word)
{
	const struct cqs_step *other = (const void *)step + READ_ONCE(step->other);

	if (step->word == word)
		return step;
	return other->word == word ? other : cqs_subtree_find(tree, (unsigned long)step, word);
}

static __always_inline u64 cqs_pointer_word(unsigned long pointer, const unsigned long *base)
{
	return ((u64)CQS_STEP_POINTER << 32) + (pointer - (unsigned long)base);
}

/*
 * Checks the step that is @ahead of *@step. If its first alternative fits instead, *@step moves so
 * that this is as far ahead. If neither fits, it moves to the step that failed.
 */
static __always_inline bool cqs_step_fits(const struct cqs_step **step, int ahead,
					  const unsigned long *base, u64 *word)
{
	unsigned long other;

	*word = cqs_stack_word(base + (*step)[ahead].offset);
	if (likely(*word == (*step)[ahead].word))
		return true;
	if ((*step)[ahead].kind == CQS_STEP_POINTER &&
	    likely(*word == (unsigned long)base + (*step)[ahead].distance))
		return true;
	/* Or the address of each step would be worked out before it is known to be needed. */
	asm("" : "+r"(*step));
	other = READ_ONCE((*step)[ahead].other);
	*step = (const void *)*step + other;
	if (*word == (*step)[ahead].word)
		return true;
	/* Or every divergence would pay for keeping a copy of the step that it left. */
	asm("" : "+r"(*step));
	*step = (const void *)(*step + ahead) - other;
	return false;
}

/*
 * Recognises the stack whose first return address is at @base, and returns its last step, or NULL.
 * @reach is a constant: how many bytes away a frame pointer may lead, or 0 if none is ever followed.
 */
static __always_inline const struct cqs_step *cqs_stack_tree_find(const struct cqs_stack_tree *tree,
								  u64 key,
								  const unsigned long *base,
								  unsigned long reach)
{
	u64 word = cqs_stack_word(base);
	const struct cqs_step *step = cqs_subtree_find(tree, key, word);

	while (likely(step)) {
		/* Unrolled, since the loop's own instructions would be a third of all. */
		while (cqs_step_fits(&step, 1, base, &word) &&
		       cqs_step_fits(&step, 2, base, &word) &&
		       cqs_step_fits(&step, 3, base, &word) && cqs_step_fits(&step, 4, base, &word))
			step += 4;
		while (reach && step->kind == CQS_STEP_FOLLOW) {
			if (unlikely(word - (unsigned long)base >= reach))
				return NULL;
			base = (const unsigned long *)(unsigned long)word;
			if (!cqs_step_fits(&step, 1, base, &word))
				continue;
			step += 2;
			word = cqs_stack_word(base + step->offset);
		}
		if (likely(step->kind == CQS_STEP_END))
			return step;
		if (step->kind == CQS_STEP_POINTER)
			word = cqs_pointer_word(word, base);
		step = cqs_step_for(tree, step, word);
	}
	return NULL;
}

bool cqs_stack_tree_has_room(const struct cqs_stack_tree *tree);

/* Remembers the stack that was just walked as @id. The first of its places is *@base. */
void cqs_stack_tree_add(struct cqs_stack_tree *tree, u64 key, const unsigned long *base,
			const struct cqs_layout *layout, u32 id);

/* Nobody may be adding. Its arena may be used again, by zeroing @used, once nobody is finding. */
void cqs_stack_tree_clear(struct cqs_stack_tree *tree);

#endif
