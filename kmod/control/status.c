// SPDX-License-Identifier: GPL-2.0
#include "callchain/capture.h"
#include "compat.h"
#include "control/queues.h"
#include "control/status.h"
#include "events/events.h"
#include "iser/stats.h"
#include "lib/hint.h"
#include "watch/incident.h"
#include "watch/snapshot.h"
#include "watch/user_qps.h"
#include "watch/watch.h"

struct cqs_status {
	struct cqs_totals totals; /* only for debugfs */
	struct cqs_side_stats iser[CQS_NR_SIDES];
	struct cqs_capture_stats captures;
	struct cqs_chains_status store;
	struct cqs_programs programs;
	u64 missed;
	u64 strays;
	u64 lost;
	u64 last_incident;
	u64 errors_seen;
	u64 resets;
};

/* Tells a reader that its earlier counts cannot be subtracted. */
static atomic64_t resets;

static bool read_status(struct cqs_cursor *cursor, void *row)
{
	struct cqs_status *status = row;

	if (cursor->index)
		return false;
	if (!cursor->portid) /* the reader is debugfs */
		cqs_snapshot_totals(&status->totals);
	cqs_chains_read(&status->store);
	status->missed = atomic64_read(&cqs_missed);
	status->strays = atomic64_read(&cqs_strays);
	status->lost = cqs_incident_lost();
	status->last_incident = cqs_incident_last_id();
	status->errors_seen = cqs_incident_errors_seen();
	cqs_user_qps_read_programs(&status->programs);
	status->resets = atomic64_read(&resets);
	cqs_capture_read(&status->captures);
	for (enum cqs_side side = 0; side < CQS_NR_SIDES; side++)
		cqs_iser_read(side, &status->iser[side]);
	return true;
}

static void put_device_state(void *context, const char *name, const char *driver, bool watched)
{
	struct nlattr *item = cqs_encode_begin(context, CQS_A_ITEM);

	cqs_encode_string(context, CQS_A_DEVICE, name);
	cqs_encode_string(context, CQS_A_DRIVER, driver);
	cqs_encode_bool(context, CQS_A_WATCHED, watched);
	cqs_encode_end(context, item);
}

static void put_programs(struct cqs_writer *w, const struct cqs_programs *programs)
{
	struct nlattr *map = cqs_encode_begin(w, CQS_A_USER_QPS);
	char name[CQS_NAME_LEN];

	for (unsigned int i = 0; i < programs->nr; i++) {
		cqs_text_escape(name, sizeof(name), programs->at[i].name);
		cqs_encode_pair(w, name, programs->at[i].nr_qps);
	}
	cqs_encode_end(w, map);
}

static void put_side(struct cqs_writer *w, enum cqs_attribute type,
		     const struct cqs_side_stats *stats)
{
	struct nlattr *nest = cqs_encode_begin(w, type), *errors;

	cqs_encode_number(w, CQS_A_COMMANDS, stats->commands);
	cqs_encode_number(w, CQS_A_COMPLETIONS, stats->completions);
	errors = cqs_encode_begin(w, CQS_A_ERRORS);
	for (unsigned int i = 0; i < CQS_NR_BRANCHES; i++)
		cqs_encode_pair(w, cqs_branch_names[i], stats->errors[i]);
	cqs_encode_end(w, errors);
	cqs_encode_end(w, nest);
}

static void encode_status(struct cqs_writer *w, const void *what)
{
	const struct cqs_status *status = what;
	struct nlattr *nest = cqs_encode_begin(w, CQS_A_DEVICES);

	cqs_watch_each_device(put_device_state, w);
	cqs_encode_end(w, nest);
	cqs_encode_string(w, CQS_A_VERSION, CQS_VERSION);
	cqs_encode_string(w, CQS_A_LIMITATIONS, CQS_LIMITATIONS);
	cqs_encode_bool(w, CQS_A_COUNTING, static_key_enabled(&cqs_hints_counting));
	cqs_encode_number(w, CQS_A_MISSED, status->missed);
	cqs_encode_number(w, CQS_A_STRAYS, status->strays);
	cqs_encode_number(w, CQS_A_LOST, status->lost);
	cqs_encode_number(w, CQS_A_LAST_INCIDENT, status->last_incident);
	cqs_encode_number(w, CQS_A_RESETS, status->resets);
	cqs_encode_number(w, CQS_A_ERRORS_SEEN, status->errors_seen);
	put_programs(w, &status->programs);

	nest = cqs_encode_begin(w, CQS_A_STORE);
	cqs_encode_number(w, CQS_A_CHAINS, status->store.chains);
	cqs_encode_number(w, CQS_A_CAPACITY, status->store.capacity);
	cqs_encode_number(w, CQS_A_DROPPED, status->store.dropped);
	cqs_encode_number(w, CQS_A_ARCHIVED, status->store.archived);
	cqs_encode_number(w, CQS_A_FORGOTTEN, status->store.forgotten);
	cqs_encode_number(w, CQS_A_REMEMBERED, status->captures.remembered);
	cqs_encode_number(w, CQS_A_WALKED, status->captures.walked);
	cqs_encode_number(w, CQS_A_VERIFIED, status->captures.verified);
	cqs_encode_number(w, CQS_A_DISAGREEMENTS, status->captures.disagreements);
	cqs_encode_end(w, nest);

	nest = cqs_encode_begin(w, CQS_A_ISER);
	put_side(w, CQS_A_INITIATOR, &status->iser[CQS_INITIATOR]);
	put_side(w, CQS_A_TARGET, &status->iser[CQS_TARGET]);
	cqs_encode_end(w, nest);
}

static void show_side(struct seq_file *file, const char *side, const struct cqs_side_stats *stats)
{
	seq_printf(file, "%s.commands %llu\n", side, stats->commands);
	seq_printf(file, "%s.completions %llu\n", side, stats->completions);
	for (unsigned int i = 0; i < CQS_NR_BRANCHES; i++)
		seq_printf(file, "%s.%s %llu\n", side, cqs_branch_names[i], stats->errors[i]);
}

static void show_status(struct seq_file *file, const void *what)
{
	struct cqs_event_log_status events;
	const struct cqs_status *status = what;

	cqs_show_totals(file, &status->totals, '\n');
	for (enum cqs_side side = 0; side < CQS_NR_SIDES; side++)
		show_side(file, cqs_side_names[side], &status->iser[side]);
	seq_printf(file, "store.chains %llu\n", status->store.chains);
	seq_printf(file, "store.capacity %llu\n", status->store.capacity);
	seq_printf(file, "store.dropped %llu\n", status->store.dropped);
	seq_printf(file, "store.archived %llu\n", status->store.archived);
	seq_printf(file, "store.forgotten %llu\n", status->store.forgotten);
	seq_printf(file, "store.remembered %llu\n", status->captures.remembered);
	seq_printf(file, "store.walked %llu\n", status->captures.walked);
	seq_printf(file, "store.verified %llu\n", status->captures.verified);
	seq_printf(file, "store.disagreements %llu\n", status->captures.disagreements);
	seq_printf(file, "missed %llu\n", status->missed);
	seq_printf(file, "strays %llu\n", status->strays);
	seq_printf(file, "incidents.lost %llu\n", status->lost);
	cqs_events_status(&events);
	seq_printf(file, "events.lost %llu\n", events.lost);
	seq_printf(file, "errors_seen %llu\n", status->errors_seen);
	seq_printf(file, "resets %llu\n", status->resets);
}

const struct cqs_table cqs_table_status = {
	.row_size = sizeof(struct cqs_status),
	.read = read_status,
	.encode = encode_status,
	.show = show_status,
};

void cqs_status_reset(void)
{
	cqs_watch_reset();
	cqs_capture_reset();
	cqs_iser_reset();
	cqs_hints_reset();
	atomic64_inc(&resets);
}
