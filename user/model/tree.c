// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/tree.h"

struct cqs_tree *cqs_tree_branch(struct cqs_pool *pool, struct cqs_tree *tree, const char *label)
{
	const char *kept = cqs_pool_text(pool, label);
	struct cqs_tree **branch =
		(struct cqs_tree **)cqs_pool_slot(pool, tree, &kept, sizeof(kept));

	if (!*branch) {
		*branch = cqs_pool_alloc(pool, sizeof(**branch));
		(*branch)->label = kept;
		*cqs_list_add(pool, &tree->branches) = *branch;
	}
	return *branch;
}

void cqs_tree_add(struct cqs_pool *pool, struct cqs_tree *tree, struct cqs_labels path, u64 weight)
{
	tree->weight += weight;
	cqs_list_for_each(label, &path) {
		tree = cqs_tree_branch(pool, tree, *label);
		tree->weight += weight;
	}
}

static int by_label(const void *left, const void *right)
{
	const struct cqs_tree *const *a = left, *const *b = right;

	return strcmp((*a)->label, (*b)->label);
}

static int heaviest_first(const void *left, const void *right)
{
	const struct cqs_tree *const *a = left, *const *b = right;

	return cqs_compare_numbers((*b)->weight, (*a)->weight) ?: by_label(a, b);
}

void cqs_tree_sort(struct cqs_tree *tree, bool by_weight)
{
	cqs_list_sort(&tree->branches, by_weight ? heaviest_first : by_label);
	cqs_list_for_each(branch, &tree->branches)
		cqs_tree_sort(*branch, by_weight);
}
