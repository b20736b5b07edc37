// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "output/hints.h"
#include "output/table.h"

static bool was_reached(const struct cqs_hint *hint)
{
	return hint->right || hint->wrong;
}

/* Other modules' paths are as the compiler saw them, which is mostly in full. */
static const char *short_path(const struct cqs_hint *hint)
{
	const char *header = strstr(hint->file, "/include/");

	if (*hint->file != '/')
		return hint->file;
	return header ? header + 1 : basename(hint->file);
}

static void print_table(struct cqs_hint_list sites)
{
	struct cqs_table table;

	cqs_table_begin(&table,
			(const char *[]){ "SITE", "FUNCTION", "HINT", ">RIGHT", ">WRONG", ">WRONG%",
					  sites.at->condition ? "CONDITION" : NULL, NULL });
	cqs_list_for_each(hint, &sites) {
		u64 right = hint->right, wrong = hint->wrong;

		cqs_table_cell(&table, "%s:%llu", short_path(hint), hint->line);
		cqs_table_cell(&table, "%s", hint->function);
		cqs_table_cell(&table, "%s", hint->expected ? "likely" : "unlikely");
		cqs_table_cell(&table, "%llu", right);
		cqs_table_cell(&table, "%llu", wrong);
		if (was_reached(hint))
			cqs_table_cell(&table, "%.2f",
				       100.0 * (double)wrong / (double)(right + wrong));
		else
			cqs_table_cell(&table, "never reached");
		if (sites.at->condition)
			cqs_table_cell(&table, "%s", hint->condition ?: "");
	}
	cqs_table_end(&table);
}

/* Those that were never reached come last, and are only counted unless the module is alone. */
static void print_module(struct cqs_hint_list sites, bool is_alone)
{
	struct cqs_hint_list reached = { sites.at, 0 };

	while (reached.nr < sites.nr && was_reached(&sites.at[reached.nr]))
		reached.nr++;
	if (!is_alone || sites.at->condition)
		printf("%s%s: %zu of %zu hints reached\n", sites.at->module,
		       sites.at->gone ? " (unloaded)" : "", reached.nr, sites.nr);
	if (is_alone || reached.nr)
		print_table(is_alone ? sites : reached);
	if (!is_alone)
		putchar('\n');
}

void cqs_hints_print(const struct cqs_hints *hints)
{
	const struct cqs_hint_list *all = &hints->sites;
	size_t nr_modules = 0;

	for (size_t first = 0, end = 0; first < all->nr; first = end, nr_modules++) {
		while (end < all->nr && !strcmp(all->at[end].module, all->at[first].module))
			end++;
		print_module((struct cqs_hint_list){ all->at + first, end - first },
			     end - first == all->nr);
	}
	if (nr_modules > 1)
		puts("'cqscope hints --module NAME' also lists those that were never reached.");
	puts(hints->counting ? "Counting is on." :
			       "Counting is off: 'cqscope hints on' starts it.");
}
