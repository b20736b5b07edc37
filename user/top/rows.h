/* SPDX-License-Identifier: GPL-2.0 */
/* The rows and columns of top's table. */
#ifndef CQS_ROWS_H
#define CQS_ROWS_H

#include "top/sample.h"
#include "util/units.h"

enum cqs_column {
	CQS_COLUMN_NAME,
	CQS_COLUMN_POSTED,
	CQS_COLUMN_COMPLETED,
	CQS_COLUMN_FAILED,
	CQS_COLUMN_FLUSHED,
	CQS_COLUMN_PENDING,
	CQS_COLUMN_OLDEST,
	CQS_COLUMN_P50,
	CQS_COLUMN_P99,
	CQS_COLUMN_P999,
	CQS_COLUMN_MAX,
	CQS_COLUMN_BYTES,
	CQS_COLUMN_COMMANDS,
	CQS_COLUMN_COMMAND_P99,
	CQS_COLUMN_COMMAND_AGE,
	CQS_NR_COLUMNS,
};

extern const struct cqs_column_spec {
	const char *name; /* for --sort */
	const char *heading;
	enum {
		CQS_AS_NAME,
		CQS_AS_RATE,
		CQS_AS_COUNT,
		CQS_AS_SIZE,
		CQS_AS_TIME
	} form;
	int rank; /* on a narrow screen, the highest go first */
} cqs_columns[CQS_NR_COLUMNS];

enum cqs_grouping {
	CQS_OWNERS_AND_QUEUES,
	CQS_OWNERS,
	CQS_QUEUES,
	CQS_NR_GROUPINGS,
};

struct cqs_order {
	enum cqs_grouping grouping;
	enum cqs_column column; /* highest first, but names from A to Z */
	bool reversed;
};

struct cqs_row {
	const struct cqs_queue *queue; /* the sample's */
	char *name;
	double values[CQS_NR_COLUMNS];
	bool is_queue;
	bool no_receives;
	size_t group; /* its owner's place among the owners */
};

struct cqs_rows {
	struct cqs_row *at;
	size_t nr;
};

/* They point into @sample. */
struct cqs_rows cqs_rows_make(const struct cqs_top_sample *sample, struct cqs_order order);
void cqs_rows_free(struct cqs_rows *rows);

#define CQS_CELL_LEN 7

/* At most CQS_CELL_LEN long. Not for the name. */
struct cqs_text cqs_rows_cell(const struct cqs_row *row, enum cqs_column column);

#endif
