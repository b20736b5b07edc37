// SPDX-License-Identifier: GPL-2.0
#include "model/sweep.h"

const struct cqs_type cqs_sweep_type =
	CQS_TYPE(cqs_sweep, CQS_LIST(cqs_sweep, points, "points", 0, cqs_load_result),
		 CQS_VALUE(cqs_sweep, interrupted, "interrupted", 0, CQS_IF_TRUE),
		 CQS_VALUE(cqs_sweep, failure, "failure", 0, CQS_OPTIONAL));

u64 cqs_sweep_coordinate(const struct cqs_job_settings *settings, enum cqs_sweep_axis axis)
{
	const u64 coordinates[CQS_NR_AXES] = {
		[CQS_AXIS_BLOCK_SIZE] = settings->block_size.value,
		[CQS_AXIS_CONNECTIONS] = settings->connections.value,
		[CQS_AXIS_DEPTH] = settings->depth.value,
	};

	return coordinates[axis];
}

bool cqs_sweep_is_sound(const struct cqs_load_result *point)
{
	return point->figures.all.ios && !point->interrupted && !cqs_load_failed(&point->figures);
}

/* An open loop's throughput is its rate, whatever the depth. */
static bool is_on_curve(const struct cqs_load_result *point, const struct cqs_load_result *first)
{
	return cqs_sweep_is_sound(point) && !point->settings.rate.is_known &&
	       point->settings.block_size.value == first->settings.block_size.value &&
	       point->settings.connections.value == first->settings.connections.value;
}

/* A curve that still rises at its last point has no knee. */
static void mark_knee(struct cqs_load_result *curve, size_t nr)
{
	double best = 0;
	size_t knee = 0;

	for (size_t i = 0; i < nr; i++)
		best = MAX(best, curve[i].figures.all.iops);
	while (knee < nr &&
	       curve[knee].figures.all.iops * (100 + CQS_KNEE_GAIN_PERCENT) < best * 100)
		knee++;
	for (size_t i = knee + 1; i < nr; i++) {
		curve[knee].knee = true;
		curve[i].saturated = true;
	}
}

void cqs_sweep_mark_knees(struct cqs_sweep *sweep)
{
	for (size_t first = 0, nr; first < sweep->points.nr; first += MAX(nr, 1)) {
		struct cqs_load_result *curve = &sweep->points.at[first];

		for (nr = 0; first + nr < sweep->points.nr && is_on_curve(&curve[nr], curve);)
			nr++;
		mark_knee(curve, nr);
	}
}
