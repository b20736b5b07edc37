// SPDX-License-Identifier: GPL-2.0
#include "audit/audit.h"
#include "audit/print.h"
#include "objdiff/print.h"
#include "output/table.h"

#define MAX_NAMED 3

static void add_verdict(struct cqs_table *table, const json_t *site)
{
	const json_t *functions = json_object_get(site, "functions");
	size_t nr = json_array_size(functions), len;
	char *text;
	FILE *out = cqs_must(open_memstream(&text, &len));

	fputs(cqs_string(site, "verdict"), out);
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

/* "12" in the source, and "ring.h:12" in a header; to be freed. */
static char *place_of(const json_t *site)
{
	char *file = cqs_printable(cqs_string(site, "file"));
	char *place = cqs_flag(site, "in_header") ?
			      cqs_format("%s:%llu", file, cqs_number(site, "line")) :
			      cqs_format("%llu", cqs_number(site, "line"));

	free(file);
	return place;
}

static void print_site_listings(const json_t *sites)
{
	const json_t *site;

	cqs_for_each(site, sites) {
		const json_t *functions = json_object_get(site, "functions");
		char *place = place_of(site);

		if (cqs_has_listings(functions)) {
			printf("\nLine %s, column %llu: with the hint on the left, without it on the right\n",
			       place, cqs_number(site, "column"));
			cqs_print_listings(functions);
		}
		free(place);
	}
}

static size_t count_with(const json_t *sites, const char *verdict)
{
	const json_t *site;
	size_t nr = 0;

	cqs_for_each(site, sites)
		nr += !strcmp(cqs_string(site, "verdict"), verdict);
	return nr;
}

static void print_safely(const char *before, const char *text)
{
	char *safe = cqs_printable(text);

	printf("%s%s", before, safe);
	free(safe);
}

static void print_command(const json_t *command)
{
	const json_t *argument;

	if (!json_object_get(command, "origin"))
		return;
	print_safely("The command is from ", cqs_string(command, "origin"));
	if (cqs_number(command, "entries") > 1) {
		printf(", entry %llu of %llu for this file (--entry N takes another):\n ",
		       cqs_number(command, "entry"), cqs_number(command, "entries"));
		cqs_for_each(argument, json_object_get(command, "arguments"))
			print_safely(" ", json_string_value(argument));
	}
	putchar('\n');
}

/* A header has much that any one file does not use. */
static bool is_listed(const json_t *site)
{
	return !cqs_flag(site, "in_header") || cqs_flag(site, "compiled") ||
	       json_object_get(site, "error");
}

static void print_summary(const json_t *sites, size_t nr_unlisted)
{
	size_t nr_unused = count_with(sites, CQS_NO_CODE),
	       nr_unknown = count_with(sites, CQS_UNKNOWN);

	printf("Hints that change the code: %zu; that do not: %zu; not compiled: %zu",
	       count_with(sites, CQS_CHANGES), count_with(sites, CQS_SAME_CODE),
	       count_with(sites, CQS_NOT_COMPILED));
	if (nr_unused)
		printf("; no code emitted: %zu", nr_unused);
	if (nr_unknown)
		printf("; unknown: %zu", nr_unknown);
	putchar('\n');
	if (nr_unlisted)
		printf("Hints in headers that this file does not use, which only --json lists: %zu\n",
		       nr_unlisted);
	if (nr_unused)
		puts("To judge a hint for which no code is emitted, audit a file that calls its function.");
}

void cqs_print_audit(const json_t *model)
{
	static const char *const headings[] = { ">LINE", "FUNCTION", "HINT", "WITHOUT IT", NULL };
	const json_t *sites = json_object_get(model, "sites"), *site;
	struct cqs_table table;
	size_t nr_unlisted = 0;

	print_command(json_object_get(model, "command"));
	if (!json_array_size(sites)) {
		puts("No hints found. --macro NAME adds a project's own spelling, and --header NAME a header.");
		return;
	}
	cqs_table_begin(&table, headings);
	cqs_for_each(site, sites) {
		char *place = place_of(site);

		if (is_listed(site)) {
			cqs_table_cell(&table, "%s", place);
			cqs_table_cell(&table, "%s", cqs_string(site, "function"));
			cqs_table_cell(&table, "%s", cqs_string(site, "hint"));
			add_verdict(&table, site);
		} else {
			nr_unlisted++;
		}
		free(place);
	}
	cqs_table_end(&table);
	print_summary(sites, nr_unlisted);
	print_site_listings(sites);
}
