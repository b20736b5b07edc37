// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <string.h>

#include "output/table.h"

#define WIDTH 80

void cqs_table_column(struct cqs_table *table, const char *heading)
{
	bool right = *heading == '>';

	cqs_must(scols_table_new_column(table->scols, heading + right, 0,
					right ? SCOLS_FL_RIGHT : 0));
}

void cqs_table_begin(struct cqs_table *table, const char *const *headings)
{
	*table = (struct cqs_table){ .scols = cqs_must(scols_new_table()) };
	scols_table_set_column_separator(table->scols, "  ");
	/* Else a narrow terminal would lose columns, and escapes would be escaped again. */
	scols_table_set_termforce(table->scols, SCOLS_TERMFORCE_NEVER);
	scols_table_enable_noencoding(table->scols, true);
	while (*headings)
		cqs_table_column(table, *headings++);
}

void cqs_table_cell(struct cqs_table *table, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	cqs_must(vasprintf(&text, format, args) < 0 ? NULL : text);
	va_end(args);
	if (!table->column)
		table->line = cqs_must(scols_table_new_line(table->scols, NULL));
	scols_line_refer_data(table->line, table->column, cqs_printable(text));
	table->column = (table->column + 1) % scols_table_get_ncols(table->scols);
	free(text);
}

void cqs_table_end(struct cqs_table *table)
{
	scols_print_table(table->scols);
	scols_unref_table(table->scols);
}

void cqs_grid_print(const struct cqs_grid *grid)
{
	struct cqs_table table;

	cqs_table_begin(&table, grid->headings);
	cqs_list_for_each(cell, &grid->cells)
		cqs_table_cell(&table, "%s", *cell);
	cqs_table_end(&table);
}

void cqs_paragraph(int indent, const char *text)
{
	while (*text) {
		const char *space = NULL;
		int len = (int)strlen(text);

		if (len > WIDTH - indent)
			space = memrchr(text, ' ', WIDTH - indent + 1) ?: strchr(text, ' ');
		if (space)
			len = (int)(space - text);
		printf("%*s%.*s\n", indent, "", len, text);
		text += len + !!space;
	}
}
