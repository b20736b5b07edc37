// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "kernel/family.h"
#include "model/live.h"
#include "model/stat.h"
#include "top/sample.h"
#include "util/units.h"
#include "util/wait.h"

bool cqs_sample_belongs(const json_t *item, const json_t *row)
{
	if (json_object_get(row, "serial"))
		return cqs_number(item, "serial") == cqs_number(row, "serial");
	return !strcmp(cqs_string(item, "owner"), cqs_string(row, "owner"));
}

static void add_in_flight(json_t *row, u64 count, u64 age_ns)
{
	cqs_set_number(row, "in_flight", cqs_number(row, "in_flight") + count);
	cqs_set_number(row, "oldest_ns", MAX(cqs_number(row, "oldest_ns"), age_ns));
}

/* Files the rows of @list in @index, by owner or by serial. */
static void index_rows(json_t *index, const json_t *list)
{
	json_t *row;

	cqs_for_each(row, list) {
		add_in_flight(row, 0, 0);
		if (json_object_get(row, "serial"))
			json_object_set(index, cqs_count_text(cqs_number(row, "serial")), row);
		else
			json_object_set(index, cqs_string(row, "owner"), row);
	}
}

/* The counter "pending" includes idle receives, which would hide the requests that matter. */
static void count_in_flight(json_t *stat, const json_t *pending)
{
	json_t *owners = json_object(), *queues = json_object(), *group;
	json_t *totals = json_object_get(stat, "totals");

	add_in_flight(totals, 0, 0);
	index_rows(owners, json_object_get(stat, "owners"));
	index_rows(queues, json_object_get(stat, "qps"));
	index_rows(queues, json_object_get(stat, "srqs"));
	cqs_for_each(group, json_object_get(pending, "pending")) {
		u64 count = cqs_number(group, "count"), age_ns = cqs_number(group, "age_ns");

		if (cqs_flag(group, "idle"))
			continue;
		add_in_flight(totals, count, age_ns);
		add_in_flight(json_object_get(owners, cqs_string(group, "owner")), count, age_ns);
		add_in_flight(json_object_get(queues, cqs_count_text(cqs_number(group, "serial"))),
			      count, age_ns);
	}
	json_decref(queues);
	json_decref(owners);
}

/* Asked each time, since the watch that was there at first may have been another top's. */
static void make_sure_of_watch(struct cqs_sample *sample)
{
	json_t *devices = sample->holds_watch ? NULL : cqs_live_devices();
	struct cqs_request request = {};

	if (devices && !cqs_stat_is_watching(devices)) {
		cqs_request_set(&request, CQS_A_TEMPORARY, true);
		cqs_kernel_call(CQS_CMD_WATCH, &request);
		sample->holds_watch = true;
	}
	json_decref(devices);
}

void cqs_sample_take(struct cqs_sample *sample)
{
	struct cqs_sample before = *sample;

	make_sure_of_watch(sample);
	sample->time_ns = cqs_now_ns();
	sample->stat = cqs_live_stat();
	sample->pending = cqs_live_pending_quickly(0);
	sample->incidents = cqs_live_incidents();
	sample->interval = cqs_stat_since(sample->stat, before.stat ?: sample->stat);
	json_object_set_new(sample->interval, "seconds",
			    json_real((double)(sample->time_ns - before.time_ns) / NSEC_PER_SEC));
	cqs_stat_drop_histograms(sample->interval);
	count_in_flight(sample->stat, sample->pending);
	cqs_sample_free(&before);
}

void cqs_sample_free(struct cqs_sample *sample)
{
	json_decref(sample->stat);
	json_decref(sample->pending);
	json_decref(sample->incidents);
	json_decref(sample->interval);
}
