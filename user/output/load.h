/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_OUTPUT_LOAD_H
#define CQS_OUTPUT_LOAD_H

#include "model/load.h"

/* The figures of an interval or a run, after @label. */
void cqs_load_print_line(const char *label, const struct cqs_load_figures *figures);
void cqs_load_print(const struct cqs_load_result *result);

/* Such as "4 KiB, depth 16, 1 connection". */
const char *cqs_load_shape(struct cqs_pool *pool, const struct cqs_job_settings *settings);

/* Such as "random read on rxe0, seed 7". @shape goes after the kind, unless it is NULL. */
const char *cqs_load_title(struct cqs_pool *pool, const struct cqs_load_result *result,
			   const char *shape);

/* What the result's depth_limit means. */
const char *cqs_load_depth_reason(const char *limit);

#endif
