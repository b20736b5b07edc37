/* SPDX-License-Identifier: GPL-2.0 */
/* Paths merged by their beginnings. */
#ifndef CQS_TREE_H
#define CQS_TREE_H

#include "util/pool.h"

struct cqs_labels {
	const char **at;
	size_t nr;
};

/* A new one is zeroed, and must be in the pool too. */
struct cqs_tree {
	const char *label;
	u64 weight;
	CQS_LIST_OF(struct cqs_tree *) branches; /* in the order in which they came */
};

/* Adds the branch if it is new. */
struct cqs_tree *cqs_tree_branch(struct cqs_pool *pool, struct cqs_tree *tree, const char *label);

/* Adds @weight all along @path. */
void cqs_tree_add(struct cqs_pool *pool, struct cqs_tree *tree, struct cqs_labels path, u64 weight);

/* Throughout: heaviest first, or by label. */
void cqs_tree_sort(struct cqs_tree *tree, bool by_weight);

#endif
