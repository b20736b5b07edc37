// SPDX-License-Identifier: GPL-2.0
#include "codegen/diff.h"
#include "output/codediff.h"
#include "output/table.h"

/* A longer line on the left pushes only its own right side away. */
#define MAX_LEFT_WIDTH 64
#define MAX_NAMED 3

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

static void print_listings(const json_t *functions)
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

static s64 growth_of(const json_t *function)
{
	return (s64)(cqs_number(function, "new_bytes") - cqs_number(function, "old_bytes"));
}

static void add_function(struct cqs_table *table, const json_t *function)
{
	const char *file = cqs_string(function, "file");

	cqs_table_cell(table, *file ? "%s (%s)" : "%s", cqs_string(function, "function"), file);
	cqs_table_cell(table, "%s", cqs_string(function, "change"));
	cqs_table_cell(table, "%llu", cqs_number(function, "old_bytes"));
	cqs_table_cell(table, "%llu", cqs_number(function, "new_bytes"));
	cqs_table_cell(table, growth_of(function) ? "%+lld" : "%lld", growth_of(function));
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
		growth += growth_of(function);
		if (all || !cqs_diff_is_same(function))
			add_function(&table, function);
	}
	cqs_table_end(&table);
	printf("%zu same, %zu changed, %zu added, %zu removed; %+lld bytes\n",
	       count_with(functions, "same"), count_with(functions, "changed"),
	       count_with(functions, "added"), count_with(functions, "removed"), growth);
	print_listings(functions);
}

void cqs_print_codediff(const json_t *model)
{
	print_functions(json_object_get(model, "functions"), false);
}

void cqs_print_codediff_all(const json_t *model)
{
	print_functions(json_object_get(model, "functions"), true);
}

static void add_verdict(struct cqs_table *table, const json_t *site)
{
	const json_t *functions = json_object_get(site, "functions");
	size_t nr = json_array_size(functions), len;
	char *text;
	FILE *out = cqs_must(open_memstream(&text, &len));

	if (!cqs_flag(site, "compiled"))
		fputs("not compiled", out);
	else if (json_object_get(site, "error"))
		fputs("unknown: does not compile", out);
	else
		fputs(nr ? "changes" : "same code", out);
	for (size_t i = 0; i < MIN(nr, MAX_NAMED); i++) {
		const json_t *function = json_array_get(functions, i);

		fprintf(out, "%s %s ", i ? "," : "", cqs_string(function, "function"));
		if (strcmp(cqs_string(function, "change"), "changed") != 0)
			fprintf(out, "(%s)", cqs_string(function, "change"));
		else
			fprintf(out, growth_of(function) ? "(%+lld bytes)" : "(same size)",
				growth_of(function));
	}
	if (nr > MAX_NAMED)
		fprintf(out, " and %zu more", nr - MAX_NAMED);
	fclose(out);
	cqs_table_cell(table, "%s", (char *)cqs_must(text));
	free(text);
}

static void print_site_listings(const json_t *sites)
{
	const json_t *site;

	cqs_for_each(site, sites) {
		const json_t *functions = json_object_get(site, "functions");

		if (!json_object_get(json_array_get(functions, 0), "disassembly"))
			continue;
		printf("\nLine %llu, column %llu: with the hint on the left, without it on the right\n",
		       cqs_number(site, "line"), cqs_number(site, "column"));
		print_listings(functions);
	}
}

void cqs_print_audit(const json_t *model)
{
	static const char *const headings[] = { ">LINE", "FUNCTION", "HINT", "WITHOUT IT", NULL };
	const json_t *sites = json_object_get(model, "sites"), *site;
	size_t changing = 0, idle = 0, uncompiled = 0;
	struct cqs_table table;

	if (!json_array_size(sites)) {
		puts("No hints found. --macro NAME adds a project's own spelling.");
		return;
	}
	cqs_table_begin(&table, headings);
	cqs_for_each(site, sites) {
		cqs_table_cell(&table, "%llu", cqs_number(site, "line"));
		cqs_table_cell(&table, "%s", cqs_string(site, "function"));
		cqs_table_cell(&table, "%s", cqs_string(site, "hint"));
		add_verdict(&table, site);
		if (!cqs_flag(site, "compiled"))
			uncompiled++;
		else if (cqs_flag(site, "changes_code"))
			changing++;
		else
			idle += !json_object_get(site, "error");
	}
	cqs_table_end(&table);
	printf("Hints that change the code: %zu; that do not: %zu; not compiled: %zu\n", changing,
	       idle, uncompiled);
	print_site_listings(sites);
}
