/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_OUTPUT_SWEEP_H
#define CQS_OUTPUT_SWEEP_H

#include "model/sweep.h"

#define CQS_SWEEP_COLUMNS 11

/* The table, for a terminal and for the page alike. The headings are as for cqs_table_begin(). */
extern const char *const cqs_sweep_headings[CQS_SWEEP_COLUMNS + 1];

struct cqs_sweep_row {
	const char *cells[CQS_SWEEP_COLUMNS];
};

struct cqs_sweep_row cqs_sweep_row(struct cqs_pool *pool, const struct cqs_load_result *point);

/* What the table's marks mean; "" if it has none. */
const char *cqs_sweep_footnote(struct cqs_pool *pool, const struct cqs_sweep *sweep);

void cqs_sweep_print(const struct cqs_sweep *sweep);
void cqs_sweep_print_csv(const struct cqs_sweep *sweep);

#endif
