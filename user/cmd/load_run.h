/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the loads that 'load' was asked for, and shows how they go. */
#ifndef CQS_LOAD_RUN_H
#define CQS_LOAD_RUN_H

#include "cmd/job.h"
#include "model/sweep.h"

struct cqs_load_plan {
	struct cqs_job job;
	struct cqs_job_values axes[CQS_NR_AXES]; /* none is empty */
	bool is_sweep;
	bool is_csv;
	const char *rw;
	u64 interval_ns; /* or 0 */
	u64 runs; /* of each point; 0 is one, whose figures are not kept apart */
};

/*
 * A single load is a sweep of one point. It ends at the first failure or at Ctrl-C, and dies if not
 * even its first load can be started.
 */
struct cqs_sweep cqs_load_run(struct cqs_pool *pool, struct cqs_load_plan *plan);

#endif
