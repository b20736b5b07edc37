// SPDX-License-Identifier: GPL-2.0
/* Each graph is a tree in JSON, which flame.js draws. */
#include <stdlib.h>

#include "model/tree.h"
#include "output/stacks.h"
#include "report/html.h"

static void write_flame(FILE *page, const char *name, const json_t *chains)
{
	struct cqs_chain_source source = cqs_chain_source(name);
	json_t *tree = json_object();
	const json_t *chain;
	char *text;

	cqs_for_each(chain, chains)
		cqs_tree_add(tree, cqs_chain_stack(chain), cqs_chain_weight(chain));
	text = cqs_must(json_dumps(tree, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENSURE_ASCII));
	cqs_html(page,
		 "<div class=flame data-unit=\"%s\" data-tree=\"%s\">\n"
		 "<div class=bar><h3>%s</h3><output></output>"
		 "<input type=search placeholder=Search aria-label=Search>"
		 "<button class=reset disabled>Reset zoom</button></div>\n"
		 "<div class=graph></div><p class=\"note status\"></p></div>\n",
		 source.is_timed ? "ns" : source.counted, text, source.title);
	free(text);
	json_decref(tree);
}

void cqs_report_flames(FILE *page, const json_t *model)
{
	json_t *groups = cqs_chains_by_source(json_object_get(model, "chains")), *group;
	const char *name;

	json_object_foreach(groups, name, group)
		write_flame(page, name, group);
	if (json_object_size(groups))
		cqs_html(page, "<noscript><p>The flame graph needs JavaScript.</p></noscript>\n");
	else
		cqs_html(page, "<p>No call chains.</p>\n");
	cqs_html_loss(page, cqs_number(model, "dropped"),
		      "chains were dropped: raise the module parameter chain_capacity.");
	json_decref(groups);
}
