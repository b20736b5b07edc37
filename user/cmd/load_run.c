// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "cmd/load_run.h"
#include "output/load.h"
#include "output/progress.h"
#include "util/wait.h"

#define POLL_NS (100 * NSEC_PER_MSEC)

static const enum cqs_attribute axis_attributes[CQS_NR_AXES] = {
	[CQS_AXIS_BLOCK_SIZE] = CQS_A_BLOCK_SIZE,
	[CQS_AXIS_CONNECTIONS] = CQS_A_CONNECTIONS,
	[CQS_AXIS_DEPTH] = CQS_A_DEPTH,
};

struct runner {
	struct cqs_pool *pool;
	struct cqs_load_plan *plan;
	struct cqs_progress progress;
	struct cqs_sweep sweep;
	size_t nr_points;
	const char *point_name; /* "" for a single load */
	const char *label; /* of the run that is under way */
};

/* A status, in a pool of its own: a load may be polled for days. */
struct reading {
	struct cqs_pool *pool;
	struct cqs_load_status status;
};

static struct cqs_load_status read_status(struct cqs_pool *pool)
{
	struct cqs_load_status status;

	cqs_kernel_get(CQS_CMD_LOAD_STATUS, NULL, pool, &cqs_load_status_type, &status);
	return status;
}

static void show_progress(struct runner *runner, const struct reading *now)
{
	const struct cqs_value *at = runner->plan->job.request.at;
	const struct cqs_load_status *status = &now->status;
	double ios = (double)status->ios, ns = (double)status->duration_ns;
	double share = at[CQS_A_IOS].given ? ios / (double)at[CQS_A_IOS].number :
					     ns / (double)at[CQS_A_DURATION].number;
	const char *state = at[CQS_A_WARMUP].given ? "warming up" : "getting ready";

	if (ns)
		state = cqs_pool_format(now->pool, "%.0f%%, %llu I/Os, %.0f IOPS",
					100 * MIN(share, 1), status->ios, ios * NSEC_PER_SEC / ns);
	cqs_progress_show(&runner->progress, cqs_now_ns(),
			  cqs_pool_format(now->pool, "%s%s", runner->label, state));
}

static void show_interval(struct runner *runner, const struct reading *now,
			  const struct reading *before)
{
	struct cqs_load_interval interval = {
		cqs_load_figures(now->pool, &now->status, &before->status),
		(double)now->status.duration_ns / NSEC_PER_SEC,
	};

	cqs_progress_clear(&runner->progress);
	if (cqs_wants_json)
		cqs_print_json_line(&cqs_load_interval_type, &interval);
	else
		cqs_load_print_line(cqs_pool_format(now->pool, "%.1f s", interval.elapsed),
				    &interval.figures);
}

static void pause_for(struct runner *runner, u64 ns)
{
	if (runner->sweep.interrupted) {
		usleep(ns / 1000);
	} else if (!cqs_wait(-1, cqs_now_ns() + ns)) {
		runner->sweep.interrupted = true;
		cqs_kernel_do(CQS_CMD_LOAD_STOP, NULL);
	}
}

/* Intervals are of the load's own clock, which starts after the warm-up. */
static void follow(struct runner *runner)
{
	u64 interval_ns = runner->plan->interval_ns ?: CQS_FOR_EVER, next_ns = interval_ns;
	struct reading before = { cqs_pool_new() }, now;

	for (;;) {
		u64 elapsed_ns;

		now.pool = cqs_pool_new();
		now.status = read_status(now.pool);
		if (now.status.done)
			break;
		elapsed_ns = now.status.duration_ns;
		if (elapsed_ns >= next_ns) {
			show_interval(runner, &now, &before);
			cqs_pool_free(before.pool);
			before = now;
			next_ns = roundup(elapsed_ns + 1, interval_ns);
		} else {
			show_progress(runner, &now);
			cqs_pool_free(now.pool);
		}
		pause_for(runner, MIN(POLL_NS, next_ns - elapsed_ns));
	}
	cqs_pool_free(now.pool);
	cqs_pool_free(before.pool);
}

static void fail(struct runner *runner, const char *why)
{
	runner->sweep.failure = cqs_pool_format(runner->pool, "%s%s", runner->point_name, why);
}

/* Returns false if it could not be started. */
static bool run_once(struct runner *runner, struct cqs_load_status *status)
{
	const struct cqs_job *job = &runner->plan->job;
	const char *refusal = cqs_job_start(runner->pool, job, CQS_CMD_LOAD_START);

	if (refusal) {
		fail(runner, refusal);
		return false;
	}
	follow(runner);
	*status = read_status(runner->pool);
	cqs_kernel_disconnect();
	if (!status->failure && status->errors)
		status->failure = "some I/Os never ended";
	if (!status->failure && !status->ios && !runner->sweep.interrupted)
		status->failure =
			job->request.at[CQS_A_RATE].given ?
				"no I/O began in the measured time: raise --time or --rate" :
				"no I/O began in the measured time: raise --time";
	if (status->failure)
		fail(runner, status->failure);
	return true;
}

/* Also notes a signal that came after a load's last poll. */
static bool goes_on(struct runner *runner)
{
	runner->sweep.interrupted |= !cqs_wait(-1, 0);
	return !runner->sweep.interrupted && !runner->sweep.failure;
}

static void keep_run(struct runner *runner, struct cqs_load_result *point,
		     const struct cqs_load_status *status)
{
	struct cqs_load_figures *figures = cqs_list_add(runner->pool, &point->runs);

	*figures = cqs_load_figures(runner->pool, status, NULL);
	if (cqs_wants_json || runner->plan->is_sweep || runner->plan->is_csv)
		return;
	cqs_progress_clear(&runner->progress);
	cqs_load_print_line(cqs_pool_format(runner->pool, "run %zu", point->runs.nr), figures);
}

static void run_point(struct runner *runner, struct cqs_load_result point)
{
	u64 runs = runner->plan->runs, done = 0;
	struct cqs_pool *pool = runner->pool;
	struct cqs_load_status sum = {}, status;

	do {
		runner->label = runs ? cqs_pool_format(pool,
						       "%srun %llu of %llu: ", runner->point_name,
						       done + 1, runs) :
				       runner->point_name;
		if (!run_once(runner, &status))
			break;
		cqs_load_add(pool, &sum, &status);
		if (runs)
			keep_run(runner, &point, &status);
		done++;
	} while (done < runs && goes_on(runner));
	if (!done)
		return;
	sum.failure = sum.failure ?: runner->sweep.failure;
	point.figures = cqs_load_figures(pool, &sum, NULL);
	point.device = sum.device;
	point.interrupted = runner->sweep.interrupted;
	point.reserved_bytes = cqs_known(sum.reserved_bytes);
	*cqs_list_add(pool, &runner->sweep.points) = point;
}

/* Puts the point @index into the job's request, and returns its result so far. */
static struct cqs_load_result move_to(struct runner *runner, size_t index)
{
	struct cqs_load_plan *plan = runner->plan;
	struct cqs_load_result point = {};
	size_t rest = index;

	for (int axis = CQS_NR_AXES - 1; axis >= 0; axis--) {
		const struct cqs_job_values *values = &plan->axes[axis];

		cqs_request_set(&plan->job.request, axis_attributes[axis],
				values->at[rest % values->nr]);
		rest /= values->nr;
	}
	point.settings = cqs_job_settings(&plan->job);
	point.settings.rw = plan->rw;
	if (plan->is_sweep)
		runner->point_name = cqs_pool_format(runner->pool,
						     "point %zu of %zu (%s): ", index + 1,
						     runner->nr_points,
						     cqs_load_shape(runner->pool, &point.settings));
	return point;
}

struct cqs_sweep cqs_load_run(struct cqs_pool *pool, struct cqs_load_plan *plan)
{
	struct runner runner = {
		.pool = pool,
		.plan = plan,
		.progress =
			cqs_progress_begin(stderr, cqs_progress_style(STDERR_FILENO), cqs_now_ns()),
		.nr_points = 1,
		.point_name = "",
	};
	size_t index = 0;

	for (int axis = 0; axis < CQS_NR_AXES; axis++)
		runner.nr_points *= plan->axes[axis].nr;
	do {
		run_point(&runner, move_to(&runner, index));
	} while (++index < runner.nr_points && goes_on(&runner));
	cqs_progress_clear(&runner.progress);
	if (!runner.sweep.points.nr)
		cqs_die("%s", runner.sweep.failure);
	cqs_sweep_mark_knees(&runner.sweep);
	return runner.sweep;
}
