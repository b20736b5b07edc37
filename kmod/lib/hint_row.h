/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_HINT_ROW_H
#define CQS_HINT_ROW_H

#include <linux/module.h>
#include <linux/string.h>

/* A hint with its counts. It points into no module, so it outlives its own. */
struct cqs_hint_row {
	u64 right;
	u64 wrong;
	u32 line;
	bool expected;
	bool gone; /* its module has been unloaded */
	char module[MODULE_NAME_LEN];
	char file[160];
	char function[80];
	char condition[80]; /* empty for cqscope's own */
};

struct cqs_hint_rows {
	size_t nr;
	struct cqs_hint_row at[];
};

/* Of a path that is too long, the end says more. */
static inline void cqs_hint_row_locate(struct cqs_hint_row *row, const char *file, u32 line,
				       const char *function)
{
	size_t len = strlen(file);

	strscpy(row->file, file + len - min(len, sizeof(row->file) - 1), sizeof(row->file));
	strscpy(row->function, function, sizeof(row->function));
	row->line = line;
}

/* Within one module. */
static inline int cqs_hint_rows_by_place(const void *left, const void *right)
{
	const struct cqs_hint_row *a = left, *b = right;
	int order = strcmp(a->file, b->file) ?: (int)a->line - (int)b->line;

	order = order ?: strcmp(a->function, b->function);
	return order ?: strcmp(a->condition, b->condition) ?: a->expected - b->expected;
}

#endif
