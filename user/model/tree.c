// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/tree.h"

static json_t *member(json_t *object, const char *key)
{
	if (!json_object_get(object, key))
		json_object_set_new_nocheck(object, key, json_object());
	return json_object_get(object, key);
}

void cqs_tree_add(json_t *tree, json_t *path, u64 weight)
{
	const json_t *label;

	cqs_set_number(tree, "weight", cqs_number(tree, "weight") + weight);
	cqs_for_each(label, path) {
		tree = member(member(tree, "children"), json_string_value(label));
		cqs_set_number(tree, "weight", cqs_number(tree, "weight") + weight);
	}
	json_decref(path);
}

static int heaviest_first(const json_t *a, const json_t *b)
{
	u64 left = cqs_number(a, "weight"), right = cqs_number(b, "weight");

	return (left < right) - (left > right) ?:
		       strcmp(cqs_string(a, "label"), cqs_string(b, "label"));
}

json_t *cqs_tree_branches(const json_t *node)
{
	json_t *branches = json_array(), *child;
	const char *label;

	json_object_foreach(json_object_get(node, "children"), label, child) {
		json_t *branch = json_copy(child);

		json_object_set_new(branch, "label", json_string_nocheck(label));
		json_array_append_new(branches, branch);
	}
	cqs_json_sort(branches, heaviest_first);
	return branches;
}
