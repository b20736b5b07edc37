/* SPDX-License-Identifier: GPL-2.0 */
/* A load for every combination of block size, connections and depth. */
#ifndef CQS_SWEEP_H
#define CQS_SWEEP_H

#include "model/load.h"

/* On each axis, and in all. */
#define CQS_MAX_SWEEP_VALUES 16
#define CQS_MAX_SWEEP_POINTS 4096

/* What more depth must add to the throughput to count. */
#define CQS_KNEE_GAIN_PERCENT 5

/* In the order of the points: the last changes fastest. */
enum cqs_sweep_axis {
	CQS_AXIS_BLOCK_SIZE,
	CQS_AXIS_CONNECTIONS,
	CQS_AXIS_DEPTH,
	CQS_NR_AXES
};

struct cqs_sweep {
	CQS_LIST_OF(struct cqs_load_result) points;
	bool interrupted;
	const char *failure;
};

extern const struct cqs_type cqs_sweep_type;

u64 cqs_sweep_coordinate(const struct cqs_job_settings *settings, enum cqs_sweep_axis axis);

/* Whether @point ran to its end without a failure, so that its figures can be set beside others. */
bool cqs_sweep_is_sound(const struct cqs_load_result *point);

/* Marks each least depth on which no greater one improves, and the depths beyond it. */
void cqs_sweep_mark_knees(struct cqs_sweep *sweep);

#endif
