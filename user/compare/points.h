/* SPDX-License-Identifier: GPL-2.0 */
/* Sorts the runs of two files by the point of a sweep that they measure. Most files have one. */
#ifndef CQS_POINTS_H
#define CQS_POINTS_H

#include "compare/results.h"

struct cqs_runs {
	const struct cqs_run **at;
	size_t nr;
};

struct cqs_point {
	json_t *settings; /* only the axes */
	struct cqs_runs sides[2];
};

struct cqs_points {
	struct cqs_point *at;
	size_t nr;
};

/* The points that both files have. Warns of the others, and of settings that differ at a point. */
struct cqs_points cqs_points_match(const struct cqs_results sides[2], json_t *warnings);
void cqs_points_free(struct cqs_points *points);

/* "bs 4096, depth 16"; to be freed. */
char *cqs_point_label(json_t *settings);

#endif
