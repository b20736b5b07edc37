// SPDX-License-Identifier: GPL-2.0
/* Picks the rows for a command, and has those that are about the whole process. */
#include "encode/events.h"
#include "encode/regions.h"
#include "segment/queue_rows.h"

static void rows_status(struct cqs_writer *w)
{
	const struct cqs_segment_header *header = &w->segment->header;
	struct nlattr *list = cqs_encode_begin(w, CQS_A_DEVICES);

	for (unsigned int i = 0; i < CQS_MAX_DEVICES; i++) {
		const struct cqs_shared_device *device = w->segment->devices[i];
		struct nlattr *item;

		if (!device)
			continue;
		item = cqs_encode_begin(w, CQS_A_ITEM);
		cqs_encode_string(w, CQS_A_DEVICE, device->name);
		cqs_encode_string(w, CQS_A_DRIVER, device->driver);
		cqs_encode_bool(w, CQS_A_WATCHED, true);
		cqs_encode_end(w, item);
	}
	cqs_encode_end(w, list);
	cqs_encode_string(w, CQS_A_VERSION, CQS_VERSION);
	cqs_encode_number(w, CQS_A_MISSED, header->missed);
	cqs_encode_number(w, CQS_A_STRAYS, header->strays.counter);
	cqs_encode_number(w, CQS_A_LOST, header->lost);
	cqs_encode_number(w, CQS_A_LAST_INCIDENT, header->last_incident.counter);
	cqs_encode_number(w, CQS_A_ERRORS_SEEN, header->errors_seen.counter);
	cqs_row_end(w);
}

static void rows_event_status(struct cqs_writer *w)
{
	const struct cqs_event_log *log = w->segment->log;

	cqs_encode_number(w, CQS_A_TIME, w->segment->summary.now_ns);
	cqs_encode_number(w, CQS_A_FIRST_EVENT, 1);
	cqs_encode_number(w, CQS_A_LAST_EVENT, log ? log->head - 1 : 0);
	cqs_encode_number(w, CQS_A_LOST, log ? log->lost : 0);
	cqs_encode_end(w, cqs_encode_begin(w, CQS_A_UNSEEN));
	cqs_row_end(w);
}

static void rows_events(struct cqs_writer *w)
{
	cqs_array_for_each(event, w->segment->events) {
		if (event->id < w->query->least_id ||
		    (event->last_ns < w->query->since_ns && !event->ongoing))
			continue;
		cqs_encode_event(w, event);
		cqs_row_end(w);
	}
}

static u32 nr_regions(const struct cqs_segment *segment)
{
	return segment->regions ? segment->regions->nr_used : 0;
}

static void rows_regions(struct cqs_writer *w)
{
	for (u32 i = 0; i < nr_regions(w->segment); i++) {
		const struct cqs_region_info *info = &w->segment->regions->slots[i].info;

		if (info->state == CQS_REGION_FREE)
			continue;
		cqs_encode_region(w, w->segment->devices[info->device]->name, info);
		cqs_row_end(w);
	}
}

static void rows_region_owners(struct cqs_writer *w)
{
	u64 nr_live[CQS_MAX_DEVICES] = {}, bytes[CQS_MAX_DEVICES] = {};

	for (u32 i = 0; i < nr_regions(w->segment); i++) {
		const struct cqs_region_info *info = &w->segment->regions->slots[i].info;

		if (info->state != CQS_REGION_LIVE)
			continue;
		nr_live[info->device]++;
		bytes[info->device] += info->keys[0].length;
	}
	for (unsigned int i = 0; i < CQS_MAX_DEVICES; i++) {
		if (!nr_live[i])
			continue;
		cqs_encode_owner(w, i);
		cqs_encode_number(w, CQS_A_COUNT, nr_live[i]);
		cqs_encode_number(w, CQS_A_VALID, nr_live[i]);
		cqs_encode_number(w, CQS_A_BYTES, bytes[i]);
		cqs_row_end(w);
	}
}

static void rows_region_status(struct cqs_writer *w)
{
	const struct cqs_regions *regions = w->segment->regions;
	struct nlattr *list = cqs_encode_begin(w, CQS_A_DEVICES);

	for (unsigned int i = 0; i < CQS_MAX_DEVICES; i++) {
		const struct cqs_shared_device *device = w->segment->devices[i];
		struct nlattr *item;

		if (!device)
			continue;
		item = cqs_encode_begin(w, CQS_A_ITEM);
		cqs_encode_string(w, CQS_A_DEVICE, device->name);
		cqs_encode_number(w, CQS_A_COUNT, 0);
		cqs_encode_bool(w, CQS_A_PARTIAL,
				!regions || regions->has_overflowed || device->has_older_regions);
		cqs_encode_end(w, item);
	}
	cqs_encode_end(w, list);
	cqs_encode_number(w, CQS_A_DROPPED, regions ? regions->dropped : 0);
	cqs_row_end(w);
}

static void (*const writers[])(struct cqs_writer *w) = {
	[CQS_CMD_STATUS] = rows_status,
	[CQS_CMD_ACCOUNTS] = cqs_rows_accounts,
	[CQS_CMD_QPS] = cqs_rows_qps,
	[CQS_CMD_INCIDENTS] = cqs_rows_incidents,
	[CQS_CMD_PENDING] = cqs_rows_pending,
	[CQS_CMD_CQS] = cqs_rows_cqs,
	[CQS_CMD_EVENTS] = rows_events,
	[CQS_CMD_EVENT_STATUS] = rows_event_status,
	[CQS_CMD_COMMANDS] = cqs_rows_commands,
	[CQS_CMD_REGIONS] = rows_regions,
	[CQS_CMD_REGION_OWNERS] = rows_region_owners,
	[CQS_CMD_REGION_STATUS] = rows_region_status,
};

bool cqs_segment_answer(const struct cqs_segment *segment, enum cqs_command command,
			const struct cqs_segment_query *query, cqs_segment_row_fn *take,
			void *context)
{
	struct cqs_writer *w;

	if (command >= ARRAY_SIZE(writers) || !writers[command])
		return false;
	w = cqs_segment_alloc(1, sizeof(*w));
	w->segment = segment;
	w->query = query ?: &(struct cqs_segment_query){};
	w->take = take;
	w->context = context;
	writers[command](w);
	free(w);
	return true;
}
