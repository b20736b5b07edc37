// SPDX-License-Identifier: GPL-2.0
#include "objdiff/diff.h"
#include "objdiff/print.h"
#include "output/table.h"

/* A longer line on the left pushes only its own right side away. */
#define MAX_LEFT_WIDTH 64
#define MAX_DETAILS 4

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

static const char *name_of(const json_t *row)
{
	return cqs_string(row, json_object_get(row, "function") ? "function" : "name");
}

static void add_row(struct cqs_table *table, const json_t *row)
{
	const char *file = cqs_string(row, "file");

	cqs_table_cell(table, *file ? "%s (%s)" : "%s", name_of(row), file);
	if (json_object_get(row, "kind"))
		cqs_table_cell(table, "%s", cqs_string(row, "kind"));
	cqs_table_cell(table, "%s", cqs_string(row, "change"));
	cqs_table_cell(table, "%llu", cqs_number(row, "old_bytes"));
	cqs_table_cell(table, "%llu", cqs_number(row, "new_bytes"));
	cqs_table_cell(table, cqs_diff_growth(row) ? "%+lld" : "%lld", cqs_diff_growth(row));
}

static void print_details(const json_t *row)
{
	const json_t *details = json_object_get(row, "details");
	size_t nr = json_array_size(details);
	char *name = cqs_printable(name_of(row));

	for (size_t i = 0; i < MIN(nr, MAX_DETAILS); i++) {
		char *detail = cqs_printable(json_string_value(json_array_get(details, i)));

		printf("  %s: %s\n", name, detail);
		free(detail);
	}
	if (nr > MAX_DETAILS)
		printf("  %s: and %zu more, which --json lists\n", name, nr - MAX_DETAILS);
	free(name);
}

static size_t count_with(const json_t *rows, const char *change)
{
	const json_t *row;
	size_t nr = 0;

	cqs_for_each(row, rows)
		nr += !strcmp(cqs_string(row, "change"), change);
	return nr;
}

static void print_rows(const char *title, const char *const *headings, const json_t *rows, bool all)
{
	struct cqs_table table;
	const json_t *row;
	s64 growth = 0;

	cqs_table_begin(&table, headings);
	cqs_for_each(row, rows) {
		growth += cqs_diff_growth(row);
		if (all || !cqs_diff_is_same(row))
			add_row(&table, row);
	}
	cqs_table_end(&table);
	cqs_for_each(row, rows)
		print_details(row);
	printf("%s: %zu same, %zu changed, %zu added, %zu removed; %+lld bytes\n", title,
	       count_with(rows, "same"), count_with(rows, "changed"), count_with(rows, "added"),
	       count_with(rows, "removed"), growth);
}

static void print_left_out(const json_t *phrases)
{
	const json_t *phrase;

	cqs_for_each(phrase, phrases) {
		char *safe = cqs_printable(json_string_value(phrase));

		printf("%s%s", phrase_at ? "; " : "Not compared: ", safe);
		free(safe);
	}
	if (json_array_size(phrases))
		putchar('\n');
}

static void print_codediff(const json_t *model, bool all)
{
	static const char *const of_data[] = { "DATA",	     "KIND",	"CHANGE", ">OLD BYTES",
					       ">NEW BYTES", ">GROWTH", NULL };
	static const char *const of_code[] = { "FUNCTION",   "CHANGE",	">OLD BYTES",
					       ">NEW BYTES", ">GROWTH", NULL };

	print_left_out(json_object_get(model, "not_compared"));
	print_rows("Data", of_data, json_object_get(model, "data"), all);
	print_rows("Functions", of_code, json_object_get(model, "functions"), all);
	cqs_print_listings(json_object_get(model, "functions"));
}

void cqs_print_codediff(const json_t *model)
{
	print_codediff(model, false);
}

void cqs_print_codediff_all(const json_t *model)
{
	print_codediff(model, true);
}
