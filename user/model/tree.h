/* SPDX-License-Identifier: GPL-2.0 */
/* Paths merged by their beginnings. A node is {"weight", "children": {LABEL: node}}. */
#ifndef CQS_TREE_H
#define CQS_TREE_H

#include "util/json.h"

/* Adds @weight along @path, an array of labels, and frees that. A new tree is an empty object. */
void cqs_tree_add(json_t *tree, json_t *path, u64 weight);

/* A new array of {"label", "weight", "children"}, heaviest first. */
json_t *cqs_tree_branches(const json_t *node);

#endif
