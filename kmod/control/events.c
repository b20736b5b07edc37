// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "control/chains.h"
#include "control/events.h"
#include "events/cm.h"
#include "events/events.h"
#include "events/line.h"
#include "record/event_reason.h"
#include "watch/seconds.h"

/* Events move and are folded while a reader is at work, so each reader gets a copy. */
struct snapshot {
	u64 last_id; /* a follower's dump ends here, however fast events come */
	size_t nr;
	struct cqs_event events[];
};

const struct nla_policy cqs_events_policy[] = {
	[CQS_A_ID] = NLA_POLICY_MIN(NLA_U64, 1),
	[CQS_A_SINCE] = { .type = NLA_U64 },
};

static int start_events(struct cqs_cursor *cursor)
{
	struct cqs_event_log *log = cqs_events_the_log();
	bool follows = cqs_cursor_number(cursor, CQS_A_ID);
	struct cqs_event_log_status status;
	struct snapshot *snapshot;

	if (!log)
		return 0;
	/* A follower can wait for the end of the second. */
	if (!follows)
		cqs_seconds_catch_up();
	snapshot = kvmalloc(struct_size(snapshot, events, follows ? 0 : cqs_event_log_most(log)),
			    GFP_KERNEL);
	if (!snapshot)
		return -ENOMEM;
	if (follows)
		cqs_event_log_end_storms(log);
	cqs_event_log_status(log, &status);
	snapshot->last_id = status.last_id;
	snapshot->nr = follows ? 0 : cqs_events_copy(snapshot->events);
	kvfree(cursor->snapshot);
	cursor->snapshot = snapshot;
	return 0;
}

/* The index counts from the id that was asked for. */
static bool read_tape(struct cqs_cursor *cursor, u64 from_id, struct cqs_event *event)
{
	const struct snapshot *snapshot = cursor->snapshot;

	if (from_id + cursor->index > snapshot->last_id ||
	    !cqs_event_log_follow(cqs_events_the_log(), from_id + cursor->index, event))
		return false;
	cursor->index = event->id - from_id;
	return true;
}

static bool read_event(struct cqs_cursor *cursor, void *row)
{
	const struct snapshot *snapshot = cursor->snapshot;
	u64 from_id = cqs_cursor_number(cursor, CQS_A_ID);
	u64 since_ns = cqs_cursor_number(cursor, CQS_A_SINCE);

	if (!snapshot)
		return false;
	if (from_id)
		return read_tape(cursor, from_id, row);
	for (; cursor->index < snapshot->nr; cursor->index++) {
		const struct cqs_event *event = &snapshot->events[cursor->index];

		if (event->last_ns >= since_ns || event->ongoing) {
			*(struct cqs_event *)row = *event;
			return true;
		}
	}
	return false;
}

static void encode_name(struct cqs_writer *w, enum cqs_attribute type, const char *name)
{
	if (name[0])
		cqs_encode_escaped(w, type, name);
}

void cqs_encode_endpoints(struct cqs_writer *w, const struct cqs_endpoints *ends)
{
	struct nlattr *nest;

	if (!ends->local.family && !ends->remote.family && !ends->side)
		return;
	nest = cqs_encode_begin(w, CQS_A_ENDPOINTS);
	encode_name(w, CQS_A_LOCAL, cqs_address_text(&ends->local, false).text);
	cqs_encode_nonzero(w, CQS_A_LOCAL_PORT, ends->local.port);
	encode_name(w, CQS_A_REMOTE, cqs_address_text(&ends->remote, false).text);
	cqs_encode_nonzero(w, CQS_A_REMOTE_PORT, ends->remote.port);
	cqs_encode_string(w, CQS_A_SIDE, cqs_cm_side_name(ends->side));
	cqs_encode_end(w, nest);
}

static void encode_numbers(struct cqs_writer *w, const struct cqs_event_numbers *numbers)
{
	struct nlattr *list = cqs_encode_begin(w, CQS_A_NUMBERS);

	for (unsigned int i = 0; i < numbers->nr; i++) {
		struct nlattr *item = cqs_encode_begin(w, CQS_A_ITEM);

		cqs_encode_string(w, CQS_A_NAME, cqs_event_number_names[numbers->name[i]]);
		cqs_encode_number(w, CQS_A_VALUE, numbers->value[i]);
		cqs_encode_nonzero(w, CQS_A_LIMIT, numbers->limit[i]);
		cqs_encode_end(w, item);
	}
	cqs_encode_end(w, list);
}

static void encode_event(struct cqs_writer *w, const void *what)
{
	const struct cqs_event *event = what;

	cqs_encode_number(w, CQS_A_ID, event->id);
	cqs_encode_number(w, CQS_A_SERIES, event->series);
	cqs_encode_number(w, CQS_A_TIME, event->time_ns);
	cqs_encode_number(w, CQS_A_LAST_TIME, event->last_ns);
	cqs_encode_number(w, CQS_A_COUNT, event->count);
	cqs_encode_string(w, CQS_A_TYPE, cqs_event_type_names[event->type]);
	encode_name(w, CQS_A_DEVICE, event->device);
	encode_name(w, CQS_A_DRIVER, event->driver);
	cqs_encode_nonzero(w, CQS_A_PORT, event->port);
	cqs_encode_nonzero(w, CQS_A_QPN, event->qpn);
	encode_name(w, CQS_A_OWNER, event->owner);
	cqs_encode_nonzero(w, CQS_A_PID, event->pid);
	cqs_encode_nonzero(w, CQS_A_CM_ID, event->cm_id);
	if (event->ongoing)
		cqs_encode_bool(w, CQS_A_ONGOING, true);
	encode_name(w, CQS_A_SUBJECT, event->subject);
	encode_name(w, CQS_A_DETAIL,
		    event->type == CQS_EVENT_DEVICE_RENAMED ? event->old_name : event->detail);
	cqs_encode_nonzero(w, CQS_A_ERRNO, event->error);
	cqs_encode_string(w, CQS_A_REASON, cqs_event_reason(event));
	cqs_encode_nonzero(w, CQS_A_CHAIN, event->chain);
	cqs_encode_endpoints(w, &event->ends);
	if (cqs_event_nr_numbers(event))
		encode_numbers(w, &event->numbers);
}

static void show_event(struct seq_file *file, const void *row)
{
	const struct cqs_event *event = row;
	char line[CQS_EVENT_LINE_LEN];

	cqs_event_line(event, line);
	seq_printf(file, "%s\n", line);
	cqs_show_frames(file, event->chain);
}

const struct cqs_table cqs_table_events = {
	.row_size = sizeof(struct cqs_event),
	.start = start_events,
	.read = read_event,
	.encode = encode_event,
	.show = show_event,
};

static void encode_status(struct cqs_writer *w, const void *what)
{
	const struct cqs_event_log_status *status = what;
	struct nlattr *list;
	const char *unseen;

	cqs_encode_number(w, CQS_A_TIME, cqs_wall_ns());
	cqs_encode_number(w, CQS_A_FIRST_EVENT, status->first_id);
	cqs_encode_number(w, CQS_A_LAST_EVENT, status->last_id);
	cqs_encode_number(w, CQS_A_LOST, status->lost);
	list = cqs_encode_begin(w, CQS_A_UNSEEN);
	for (unsigned int i = 0; (unseen = cqs_cm_unseen(i)); i++) {
		struct nlattr *item = cqs_encode_begin(w, CQS_A_ITEM);

		cqs_encode_string(w, CQS_A_NAME, unseen);
		cqs_encode_end(w, item);
	}
	cqs_encode_end(w, list);
}

int cqs_events_get_status(struct sk_buff *skb, struct genl_info *info)
{
	struct cqs_event_log_status status;

	cqs_events_status(&status);
	return cqs_reply(info, encode_status, &status);
}
