// SPDX-License-Identifier: GPL-2.0
#include "audit/print.h"
#include "objdiff/diff.h"
#include "objdiff/print.h"
#include "output/table.h"

#define MAX_NAMED 3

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
			fprintf(out, cqs_diff_growth(function) ? "(%+lld bytes)" : "(same size)",
				cqs_diff_growth(function));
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
		cqs_print_listings(functions);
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
