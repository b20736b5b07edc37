// SPDX-License-Identifier: GPL-2.0
/*
 * Remembered stacks: recognising a known chain without unwinding it.
 *
 * A return address fixes the shape of its frame, and so the place of the next return address. A
 * stack is therefore a known chain if the same addresses sit at the same offsets. They are checked
 * innermost first, and each read is justified by the match before it: that keeps it in bounds.
 * A frame that is addressed by its frame pointer has no fixed size, so there the saved frame pointer
 * is either checked as well, or followed.
 *
 * Stacks share their inner frames, so they form a tree. Each adds only the steps from the point where
 * it parts from an older one. The first to part at a step is linked from that step, and any others
 * are found by a hash. No frame is read twice, however many stacks are known.
 *
 * Steps come from a preallocated arena, are published by cmpxchg, and are forgotten all at once.
 */
#include "callchain/stack_tree.h"

#define LARGEST_SUBTREE \
	(sizeof(struct cqs_subtree) + (CQS_MAX_PLACES + 1) * sizeof(struct cqs_step))

/* What is left of a stack to remember. */
struct rest {
	const unsigned long *base;
	const struct cqs_place *place, *end;
};

static enum cqs_step_kind kind_of(const struct cqs_step *step)
{
	return step->kind - CQS_STEP_END < CQS_STEP_ADDRESS - CQS_STEP_END ? step->kind :
									     CQS_STEP_ADDRESS;
}

static struct cqs_step take_place(struct rest *rest)
{
	struct cqs_place place = *rest->place++;
	struct cqs_step step = { .offset = place.offset };
	unsigned long word = cqs_stack_word(rest->base + place.offset);

	switch (CQS_STEP_END + place.kind) {
	case CQS_STEP_POINTER:
		step.word = cqs_pointer_word(word, rest->base);
		break;
	case CQS_STEP_FOLLOW:
		step.kind = CQS_STEP_FOLLOW;
		rest->base = (const unsigned long *)word;
		break;
	default:
		step.word = word;
	}
	return step;
}

bool cqs_stack_tree_has_room(const struct cqs_stack_tree *tree)
{
	return atomic_read(&tree->used) <= tree->size - (int)LARGEST_SUBTREE;
}

static struct cqs_subtree *new_subtree(struct cqs_stack_tree *tree, struct rest rest, u32 id)
{
	int size =
		sizeof(struct cqs_subtree) + (rest.end - rest.place + 1) * sizeof(struct cqs_step);
	int end = atomic_add_return(size, &tree->used);
	struct cqs_subtree *subtree;
	struct cqs_step *step;

	if (end > tree->size)
		return NULL;
	subtree = tree->arena + end - size;
	for (step = subtree->steps; rest.place < rest.end; step++)
		*step = take_place(&rest);
	/* It looks again at the last word that was checked, which cannot match. */
	*step = (struct cqs_step){ .id = id, .kind = CQS_STEP_END, .offset = step[-1].offset };
	return subtree;
}

/* If two threads add one stack, one subtree hides the other, and both are right. */
static void publish(struct cqs_stack_tree *tree, u64 key, struct cqs_step *parting,
		    struct cqs_subtree *subtree)
{
	const struct cqs_subtree **bucket;

	/* The arena only grows, so the subtree lies above the step. */
	if (parting && !cmpxchg(&parting->other, 0, (void *)subtree->steps - (void *)parting))
		return;
	subtree->from = parting ? (unsigned long)parting : key;
	bucket = &tree->buckets[cqs_subtree_hash(subtree->from, subtree->steps[0].word)];
	do {
		subtree->next = READ_ONCE(*bucket);
	} while (cmpxchg(bucket, subtree->next, subtree) != subtree->next);
}

void cqs_stack_tree_add(struct cqs_stack_tree *tree, u64 key, const unsigned long *base,
			const struct cqs_layout *layout, u32 id)
{
	struct rest rest = { base, layout->places, layout->places + layout->nr };
	const struct cqs_step *known = NULL;

	while (rest.place < rest.end) {
		struct rest before = rest;
		struct cqs_step step = take_place(&rest);
		const struct cqs_step *same;
		struct cqs_subtree *subtree;

		if (known && (known->offset != step.offset || kind_of(known) != kind_of(&step))) {
			/* A walk may note a stale copy of a pointer, which an earlier one did not. */
			if (step.kind == CQS_STEP_POINTER)
				continue;
			return;
		}
		same = known ? cqs_step_for(tree, known, step.word) :
			       cqs_subtree_find(tree, key, step.word);
		if (same) {
			known = same + 1;
			continue;
		}
		subtree = new_subtree(tree, before, id);
		if (subtree)
			publish(tree, key, (struct cqs_step *)known, subtree);
		return;
	}
}

void cqs_stack_tree_clear(struct cqs_stack_tree *tree)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(tree->buckets); i++)
		WRITE_ONCE(tree->buckets[i], NULL);
}
