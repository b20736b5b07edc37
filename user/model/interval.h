/* SPDX-License-Identifier: GPL-2.0 */
/* What happened between two readings of the counters. */
#ifndef CQS_MODEL_INTERVAL_H
#define CQS_MODEL_INTERVAL_H

#include "model/stat.h"

struct cqs_interval {
	struct cqs_traffic traffic;
	double seconds;
};

extern const struct cqs_type cqs_interval_type;

bool cqs_stat_was_reset(const struct cqs_stat *now, const struct cqs_stat *before);

/* What happened since @before, or a later reset. Its rows are those of @now, and share its names. */
struct cqs_traffic cqs_stat_since(struct cqs_pool *pool, const struct cqs_stat *now,
				  const struct cqs_stat *before);

/* The user-space QPs that there were at any time since @before, by program. */
struct cqs_counts cqs_user_qps_since(struct cqs_pool *pool, const struct cqs_stat *now,
				     const struct cqs_stat *before);

#endif
