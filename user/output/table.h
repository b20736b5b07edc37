/* SPDX-License-Identifier: GPL-2.0 */
/* Aligned columns on stdout. */
#ifndef CQS_TABLE_H
#define CQS_TABLE_H

#include <libsmartcols.h>

#include "util/texts.h"

struct cqs_table {
	struct libscols_table *scols;
	struct libscols_line *line;
	size_t column;
};

/* @headings ends with NULL. One that begins with '>' is of a column that is aligned right. */
void cqs_table_begin(struct cqs_table *table, const char *const *headings);
void cqs_table_column(struct cqs_table *table, const char *heading);

/* Fills the next cell, and after a row's last begins another. */
__printf(2, 3) void cqs_table_cell(struct cqs_table *table, const char *format, ...);

/* Prints and frees it. */
void cqs_table_end(struct cqs_table *table);

/* A table that is ready to be shown, as text or on a page. */
struct cqs_grid {
	const char *const *headings; /* as for cqs_table_begin() */
	struct cqs_texts cells; /* row by row */
};

void cqs_grid_print(const struct cqs_grid *grid);

/* Prints @text in lines of at most 80 columns, each after @indent spaces. */
void cqs_paragraph(int indent, const char *text);

#endif
