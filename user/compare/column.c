// SPDX-License-Identifier: GPL-2.0
/* A number on each line: alone, or in one column of a table that a spreadsheet has saved. */
#include <string.h>
#include <strings.h>

#include "compare/formats.h"
#include "compare/number.h"
#include "util/prefix.h"
#include "util/units.h"

#define MAX_SHOWN "60"

/* How the full-width forms of the digits begin, in UTF-8. */
#define FULL_WIDTH "\xef\xbc"

static const struct cqs_tool tool = { "a column of numbers", "give each run's number on a line" };

struct row {
	size_t line;
	char *text;
	CQS_DECLARE_VECTOR(const char *, cells);
};

struct table {
	struct cqs_results *results;
	CQS_DECLARE_VECTOR(struct row, rows);
	const char *separators;
	size_t column;
	size_t first; /* the first row of numbers */
	enum cqs_notation notation;
};

static char *trim(char *text)
{
	char *end = strchr(text += strspn(text, " "), '\0');

	while (end > text && end[-1] == ' ')
		*--end = '\0';
	if (end - text < 2 || *text != '"' || strchr(text + 1, '"') != end - 1)
		return text;
	end[-1] = '\0';
	return trim(text + 1);
}

static bool is_one_of(const char *cell, const char *const *words)
{
	while (*words && strcasecmp(cell, *words) != 0)
		words++;
	return *words;
}

/* A spreadsheet's errors, such as #DIV/0!, begin as comments do. */
static bool stands_for_number(const char *cell)
{
	static const char *const missing[] = { "nan",  "-nan", "inf",  "-inf", "infinity", "n/a",
					       "#n/a", "na",   "null", "none", "-",	   NULL };

	return is_one_of(cell, missing) ||
	       (*cell == '#' && !strchr(cell, ' ') && strpbrk(cell, "!?"));
}

static bool is_number(const char *cell)
{
	struct cqs_number number;

	return cqs_number_parse(cell, CQS_DECIMAL_POINT, &number) ||
	       cqs_number_parse(cell, CQS_DECIMAL_COMMA, &number);
}

static bool is_lone_number(const char *line)
{
	char *copy = cqs_must(strdup(line));
	bool is = is_number(trim(copy));

	free(copy);
	return is;
}

static void find_rows(struct table *table, char *text)
{
	for (size_t line = 1; text; line++) {
		char *row = strsep(&text, "\n");
		const char *start = row + strspn(row, " \t,;\"");

		if (*start && !cqs_starts_with(start, "```") && !cqs_starts_with(start, "sep=") &&
		    (*start != '#' || stands_for_number(start)))
			cqs_push(table->rows, { line, row });
	}
}

/* Whether a line of headings, such as "round,iops", says that commas separate columns. */
static bool has_comma_in_heading(const struct table *table)
{
	const char *heading = "";

	cqs_each_while(row, table->rows, 0, !is_lone_number(row->text)) heading = row->text;
	return strchr(heading, ',') && !strstr(heading, ", ");
}

static const char *find_separators(const struct table *table, const char *column)
{
	const char *last = table->rows.at[table->rows.nr - 1].text;
	u64 place;

	if (strchr(last, '\t'))
		return "\t";
	if (strchr(last, ';'))
		return ";";
	if (is_lone_number(last) && !has_comma_in_heading(table) &&
	    !(column && cqs_units_parse(CQS_COUNT, column, &place)))
		return "";
	return strchr(last, ',') ? "," : " ";
}

static void split(struct row *row, const char *separators)
{
	bool quoted = false;
	char *cell = row->text;

	for (char *at = cell; cell; at++) {
		char *next = *at ? at + 1 : NULL;

		quoted ^= *at == '"';
		if (*at && (quoted || !strchr(separators, *at)))
			continue;
		*at = '\0';
		if (*cell || *separators != ' ')
			cqs_push(row->cells, trim(cell));
		cell = next;
	}
}

static const char *cell_of(const struct table *table, const struct row *row)
{
	return table->column < row->cells.nr ? row->cells.at[table->column] : "";
}

static size_t find_named_column(const struct table *table, const char *name)
{
	u64 place;

	cqs_each(row, table->rows) {
		for (size_t i = 0; i < row->cells.nr; i++) {
			if (!strcasecmp(row->cells.at[i], name) && !is_number(name))
				return i;
		}
	}
	if (!cqs_units_parse(CQS_COUNT, name, &place) || !place ||
	    place > table->rows.at[table->rows.nr - 1].cells.nr)
		cqs_die("%s has no column '%s'\ngive --column a heading, or a number from 1",
			table->results->name, name);
	return place - 1;
}

static size_t find_only_column(const struct table *table)
{
	for (size_t at = table->rows.nr; at--;) {
		const struct row *row = &table->rows.at[at];
		size_t nr = 0, column = 0;

		for (size_t i = 0; i < row->cells.nr; i++) {
			nr += is_number(row->cells.at[i]);
			column = is_number(row->cells.at[i]) ? i : column;
		}
		if (nr > 1)
			cqs_die("line %zu of %s holds %zu numbers\n"
				"choose one with --column HEADING or --column N",
				row->line, table->results->name, nr);
		if (nr)
			return column;
	}
	cqs_die("%s holds no number, and is not a load's result\n" CQS_KNOWN_FORMATS,
		table->results->name);
}

/* What is wrong in the first value must not pass for a heading. */
static bool is_spoilt_number(const struct table *table, const struct row *row)
{
	const char *cell = cell_of(table, row), *last_word = strrchr(cell, ' ');

	return stands_for_number(cell) || strspn(cell, "0123456789") ||
	       cqs_starts_with(cell, FULL_WIDTH) ||
	       (row > table->rows.at && (!*cell || (last_word && is_number(last_word + 1))));
}

static void find_first_number(struct table *table)
{
	const struct row *rows = table->rows.at;

	while (table->first < table->rows.nr && !is_number(cell_of(table, &rows[table->first])))
		table->first++;
	while (table->first && is_spoilt_number(table, &rows[table->first - 1]))
		table->first--;
	if (table->first > 1)
		cqs_add_warning(table->results->warnings,
				"all before line %zu of %s is taken for headings",
				rows[table->first - 1].line + 1, table->results->name);
}

/* 1,234 can be read in two ways, so another number in the file has to tell which is meant. */
static void find_notation(struct table *table)
{
	const struct row *with_comma = NULL;
	struct cqs_number number;
	bool is_settled = false;

	cqs_each_while(row, table->rows, table->first, true)
	{
		const char *cell = cell_of(table, row);
		bool as_point = cqs_number_parse(cell, CQS_DECIMAL_POINT, &number);

		if (!with_comma && strchr(cell, ',') && is_number(cell))
			with_comma = row;
		if (!is_settled && as_point != cqs_number_parse(cell, CQS_DECIMAL_COMMA, &number)) {
			table->notation = as_point ? CQS_DECIMAL_POINT : CQS_DECIMAL_COMMA;
			is_settled = true;
		}
	}
	if (with_comma && !is_settled)
		cqs_die("line %zu of %s holds '%s', whose comma may mark thousands or decimals\n"
			"write the numbers without separators of thousands, and with a decimal point",
			with_comma->line, table->results->name, cell_of(table, with_comma));
	if (with_comma && !*table->separators && !table->first)
		cqs_add_warning(
			table->results->warnings,
			"'%s' in %s is taken for one number; if it is two, choose one with --column",
			cell_of(table, with_comma), table->results->name);
}

static void add_number(const struct table *table, const struct row *row, json_t *settings)
{
	struct cqs_results *results = table->results;
	const char *cell = cell_of(table, row);
	struct cqs_number number;
	bool is_time;

	if (!cqs_number_parse(cell, table->notation, &number))
		cqs_die("line %zu of %s holds '%." MAX_SHOWN
			"s', which is %s\ncorrect or remove that line",
			row->line, results->name, cell,
			is_number(cell) ? "not written as the numbers before it" : "not a number");
	if (number.value <= 0)
		cqs_die("line %zu of %s holds '%s', but only numbers above 0 have a ratio\n"
			"correct or remove that line",
			row->line, results->name, cell);
	if (!results->unit)
		results->unit = cqs_must(strdup(number.unit));
	if (strcmp(results->unit, number.unit) != 0)
		cqs_die("line %zu of %s holds '%s', in another unit than the numbers before it\n"
			"write them all in one unit",
			row->line, results->name, cell);
	is_time = !strcmp(number.unit, CQS_UNIT_NS);
	cqs_results_add_run(results, settings)
		->figures[is_time ? CQS_FIGURE_TIME : CQS_FIGURE_VALUE]
		.value = number.value;
}

static bool is_summary(const struct row *row)
{
	static const char *const labels[] = { "total", "totals", "sum",	   "average",
					      "avg",   "mean",	 "median", "min",
					      "max",   "stdev",	 "stddev", NULL };

	cqs_each(cell, row->cells) {
		if (is_one_of(*cell, labels))
			return true;
	}
	return false;
}

/* A spreadsheet's last rows often sum the others up. */
static void drop_summary(struct table *table)
{
	size_t end = table->rows.nr;

	while (end > table->first && is_summary(&table->rows.at[end - 1]))
		end--;
	if (end == table->first || end == table->rows.nr)
		return;
	cqs_add_warning(table->results->warnings,
			"from line %zu on, %s is taken for a summary, and left out",
			table->rows.at[end].line, table->results->name);
	while (table->rows.nr > end)
		free(table->rows.at[--table->rows.nr].cells.at);
}

void cqs_read_column(struct cqs_results *results, char *text, const char *column)
{
	struct table table = { results };
	json_t *settings;

	cqs_results_begin_invocation(results, &tool);
	find_rows(&table, text);
	if (!table.rows.nr)
		return;
	table.separators = find_separators(&table, column);
	cqs_each(row, table.rows)
		split(row, table.separators);
	table.column = column ? find_named_column(&table, column) : find_only_column(&table);
	find_first_number(&table);
	drop_summary(&table);
	find_notation(&table);
	settings = json_object();
	cqs_each_while(row, table.rows, table.first, true) add_number(&table, row, settings);
	json_decref(settings);
	cqs_each(row, table.rows)
		free(row->cells.at);
	free(table.rows.at);
}
