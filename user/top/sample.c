// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "kernel/family.h"
#include "live/evidence.h"
#include "live/programs.h"
#include "top/sample.h"
#include "util/wait.h"

/* The rules go through the whole event log. */
#define FINDING_EVERY (3 * NSEC_PER_SEC)

static void add_in_flight(struct cqs_queue *row, u64 count, u64 age_ns)
{
	if (!row)
		return;
	row->in_flight = cqs_known(row->in_flight.value + count);
	row->oldest_ns = cqs_known(MAX(row->oldest_ns.value, age_ns));
}

static void add_command(struct cqs_queue *row, const struct cqs_unanswered *command)
{
	if (row && !command->idle)
		row->oldest_command_ns =
			cqs_known(MAX(row->oldest_command_ns.value, command->age_ns));
}

static void index_rows(struct cqs_pool *index, const struct cqs_queues *rows)
{
	cqs_list_for_each(row, rows) {
		add_in_flight(row, 0, 0);
		*cqs_queue_slot(index, &row->id) = row;
	}
}

/* The counter "pending" includes idle receives, which would hide the requests that matter. */
static void count_in_flight(struct cqs_traffic *traffic, const struct cqs_pending *pending)
{
	struct cqs_pool *index = cqs_pool_new();

	add_in_flight(&traffic->totals, 0, 0);
	index_rows(index, &traffic->owners);
	index_rows(index, &traffic->qps);
	index_rows(index, &traffic->srqs);
	cqs_list_for_each(each, &pending->pending) {
		struct cqs_queue_id owner = { .owner = each->queue.owner };
		u64 count = each->group.count, age_ns = each->group.age_ns;

		if (each->group.idle)
			continue;
		add_in_flight(&traffic->totals, count, age_ns);
		add_in_flight(*cqs_queue_slot(index, &owner), count, age_ns);
		add_in_flight(*cqs_queue_slot(index, &each->queue), count, age_ns);
	}
	cqs_list_for_each(each, &pending->commands) {
		struct cqs_queue_id owner = { .owner = each->queue.owner };

		add_command(&traffic->totals, &each->command);
		add_command(*cqs_queue_slot(index, &owner), &each->command);
		add_command(*cqs_queue_slot(index, &each->queue), &each->command);
	}
	cqs_pool_free(index);
}

/* Asked each time, since the watch that was there at first may have been another top's. */
static void make_sure_of_watch(struct cqs_top_sample *sample)
{
	struct cqs_request request = {};

	if (sample->holds_watch || sample->recording->lacks_module)
		return;
	cqs_live_status(sample->recording);
	if (!cqs_is_watching(&sample->recording->stat.status)) {
		cqs_request_set(&request, CQS_A_TEMPORARY, true);
		cqs_kernel_do(CQS_CMD_WATCH, &request);
		sample->holds_watch = true;
	}
}

void cqs_top_sample_judge(struct cqs_top_sample *sample)
{
	struct cqs_findings findings;

	if (sample->finding_ns && sample->time_ns < sample->finding_ns + FINDING_EVERY)
		return;
	cqs_top_logs_lend_events(&sample->logs, sample->recording);
	findings = cqs_live_verdict(sample->recording, 0).findings;
	sample->finding_ns = sample->time_ns;
	sample->finding[0] = '\0';
	if (findings.nr)
		snprintf(sample->finding, sizeof(sample->finding), "%s%s: %s",
			 cqs_finding_is_failure(findings.at) ? "FAILURE" : "WARNING",
			 findings.nr > 1 ? cqs_pool_format(sample->recording->pool, " (1 of %zu)",
							   findings.nr) :
					   "",
			 findings.at->summary);
}

struct cqs_recording *cqs_top_sample_take(struct cqs_top_sample *sample)
{
	struct cqs_top_sample before = *sample;
	struct cqs_recording *now = cqs_live_new_with_programs();

	sample->recording = now;
	make_sure_of_watch(sample);
	/* First, as it brings the QPs' states up to date. */
	cqs_live_pending_quickly(now, 0);
	sample->time_ns = cqs_now_ns();
	cqs_live_stat(now);
	cqs_top_logs_lend_incidents(&sample->logs, now);
	sample->interval.traffic =
		cqs_stat_since(now->pool, &now->stat, &(before.recording ?: now)->stat);
	sample->interval.seconds = (double)(sample->time_ns - before.time_ns) / NSEC_PER_SEC;
	count_in_flight(&now->stat.traffic, &now->pending);
	return before.recording;
}
