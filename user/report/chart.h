/* SPDX-License-Identifier: GPL-2.0 */
/* A line chart, whose horizontal axis is logarithmic. */
#ifndef CQS_CHART_H
#define CQS_CHART_H

#include <stdio.h>

#include "util/pool.h"
#include "util/units.h"

struct cqs_chart_point {
	u64 x; /* not 0 */
	double y;
	bool is_ringed;
	const char *tip;
};

struct cqs_chart_line {
	u64 style; /* its number in the legend */

	CQS_LIST_OF(struct cqs_chart_point) points; /* by rising x */
};

struct cqs_chart {
	const char *title, *x_title;
	enum cqs_unit x_unit;
	enum cqs_unit y_unit; /* times get a logarithmic axis, and counts one that starts at 0 */

	CQS_LIST_OF(struct cqs_chart_line) lines; /* at least one has a point */
};

void cqs_chart_write(FILE *page, const struct cqs_chart *chart);

/* A sample of the line with @style, for a legend. */
void cqs_chart_write_key(FILE *page, u64 style);

#endif
