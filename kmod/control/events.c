// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "control/chains.h"
#include "control/events.h"
#include "encode/events.h"
#include "events/cm.h"
#include "events/events.h"
#include "events/line.h"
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
static bool read_ring(struct cqs_cursor *cursor, u64 from_id, struct cqs_event *event)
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
		return read_ring(cursor, from_id, row);
	for (; cursor->index < snapshot->nr; cursor->index++) {
		const struct cqs_event *event = &snapshot->events[cursor->index];

		if (event->last_ns >= since_ns || event->ongoing) {
			*(struct cqs_event *)row = *event;
			return true;
		}
	}
	return false;
}

static void encode_event(struct cqs_writer *w, const void *row)
{
	cqs_encode_event(w, row);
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
