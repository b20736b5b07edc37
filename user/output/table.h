/* SPDX-License-Identifier: GPL-2.0 */
/* Aligned columns on stdout. */
#ifndef CQS_TABLE_H
#define CQS_TABLE_H

#include <libsmartcols.h>

#include "util/pool.h"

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

struct cqs_texts {
	const char **at;
	size_t nr;
};

/* Appends to @texts, in @pool. */
#define cqs_texts_add(pool, texts, ...) \
	(*cqs_list_add(pool, texts) = cqs_pool_format(pool, __VA_ARGS__))

/* With @gap between them. NULL if there are none. */
const char *cqs_texts_join(struct cqs_pool *pool, const struct cqs_texts *texts, const char *gap);

/* The first few, with commas between them, and how many more there are. */
const char *cqs_texts_sample(struct cqs_pool *pool, const struct cqs_texts *texts);

/* A table that is ready to be shown, as text or on a page. */
struct cqs_grid {
	const char *const *headings; /* as for cqs_table_begin() */
	struct cqs_texts cells; /* row by row */
};

void cqs_grid_print(const struct cqs_grid *grid);

/* Prints @text in lines of at most 80 columns, each after @indent spaces. */
void cqs_paragraph(int indent, const char *text);

#endif
