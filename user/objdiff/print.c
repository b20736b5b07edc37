// SPDX-License-Identifier: GPL-2.0
#include "objdiff/diff.h"
#include "objdiff/print.h"
#include "output/table.h"

/* A longer line on the left pushes only its own right side away. */
#define MAX_LEFT_WIDTH 64

static char *cell_text(const json_t *cell)
{
	char *text, *safe;

	if (json_is_null(cell))
		text = cqs_format("%s", "");
	else if (json_object_get(cell, "symbol"))
		text = cqs_format("%s:", cqs_string(cell, "symbol"));
	else
		text = cqs_format("%5llx  %s", cqs_number(cell, "offset"),
				  cqs_string(cell, "text"));
	safe = cqs_printable(text);
	free(text);
	return safe;
}

static void print_row(const json_t *row, int width)
{
	char *old = cell_text(json_object_get(row, "old"));
	char *new = cell_text(json_object_get(row, "new"));

	if (!*new)
		printf("%-*s <\n", width, old);
	else
		printf("%-*s %c %s\n", width, old, cqs_flag(row, "same") ? ' ' : (*old ? '|' : '>'),
		       new);
	free(old);
	free(new);
}

void cqs_print_listings(const json_t *functions)
{
	const json_t *function, *row;

	cqs_for_each(function, functions) {
		const json_t *rows = json_object_get(function, "disassembly");
		size_t width = 0;

		cqs_for_each(row, rows) {
			char *old = cell_text(json_object_get(row, "old"));

			width = MAX(width, MIN(strlen(old), MAX_LEFT_WIDTH));
			free(old);
		}
		if (rows)
			putchar('\n');
		cqs_for_each(row, rows)
			print_row(row, (int)width);
	}
}

bool cqs_has_listings(const json_t *functions)
{
	const json_t *function;

	cqs_for_each(function, functions) {
		if (json_object_get(function, "disassembly"))
			return true;
	}
	return false;
}

static void add_function(struct cqs_table *table, const json_t *function)
{
	const char *file = cqs_string(function, "file");

	cqs_table_cell(table, *file ? "%s (%s)" : "%s", cqs_string(function, "function"), file);
	cqs_table_cell(table, "%s", cqs_string(function, "change"));
	cqs_table_cell(table, "%llu", cqs_number(function, "old_bytes"));
	cqs_table_cell(table, "%llu", cqs_number(function, "new_bytes"));
	cqs_table_cell(table, cqs_diff_growth(function) ? "%+lld" : "%lld",
		       cqs_diff_growth(function));
}

static size_t count_with(const json_t *functions, const char *change)
{
	const json_t *function;
	size_t nr = 0;

	cqs_for_each(function, functions)
		nr += !strcmp(cqs_string(function, "change"), change);
	return nr;
}

static void print_functions(const json_t *functions, bool all)
{
	static const char *const headings[] = { "FUNCTION",   "CHANGE",	 ">OLD BYTES",
						">NEW BYTES", ">GROWTH", NULL };
	const json_t *function;
	struct cqs_table table;
	s64 growth = 0;

	cqs_table_begin(&table, headings);
	cqs_for_each(function, functions) {
		growth += cqs_diff_growth(function);
		if (all || !cqs_diff_is_same(function))
			add_function(&table, function);
	}
	cqs_table_end(&table);
	printf("%zu same, %zu changed, %zu added, %zu removed; %+lld bytes\n",
	       count_with(functions, "same"), count_with(functions, "changed"),
	       count_with(functions, "added"), count_with(functions, "removed"), growth);
	cqs_print_listings(functions);
}

void cqs_print_codediff(const json_t *model)
{
	print_functions(json_object_get(model, "functions"), false);
}

void cqs_print_codediff_all(const json_t *model)
{
	print_functions(json_object_get(model, "functions"), true);
}
