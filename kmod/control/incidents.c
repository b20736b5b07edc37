// SPDX-License-Identifier: GPL-2.0
#include "control/chains.h"
#include "control/commands.h"
#include "control/incidents.h"
#include "control/qp_info.h"
#include "control/queues.h"
#include "control/regions.h"
#include "control/transfers.h"
#include "events/events.h"
#include "lib/status.h"
#include "watch/incident.h"

static int start_incidents(struct cqs_cursor *cursor)
{
	int err = cqs_refresh_states(cursor);

	cqs_incident_catch_up();
	return err;
}

static bool read_incident(struct cqs_cursor *cursor, void *row)
{
	cursor->index = max_t(u64, cursor->index, cqs_cursor_number(cursor, CQS_A_ID));
	return cqs_incident_read(&cursor->index, row);
}

static void put_requests(struct cqs_writer *w, enum cqs_attribute type,
			 const struct cqs_request *requests, u32 nr, u64 now_ns)
{
	struct nlattr *list = cqs_encode_begin(w, type);

	for (const struct cqs_request *request = requests; request < requests + nr; request++) {
		struct nlattr *item = cqs_encode_begin(w, CQS_A_ITEM);

		cqs_encode_string(w, CQS_A_OPCODE, cqs_opcode_names[request->opcode]);
		cqs_encode_bool(w, CQS_A_SIGNALLED, request->signalled);
		if (type == CQS_A_RECENT)
			cqs_encode_string(w, CQS_A_OUTCOME, cqs_counter_names[request->outcome]);
		cqs_encode_age(w, CQS_A_AGE, request->posted_ns, now_ns);
		cqs_encode_number(w, CQS_A_CHAIN, request->chain);
		cqs_encode_transfer(w, request->opcode, &request->transfer);
		cqs_encode_end(w, item);
	}
	cqs_encode_end(w, list);
}

/* What all candidates have in common, so that a reader who knows of no others blames none. */
static const char *shared_opcode(const struct cqs_cause *cause)
{
	for (u32 i = 1; i < cause->nr_candidates; i++) {
		if (cause->candidates[i].opcode != cause->candidates[0].opcode)
			return NULL;
	}
	if (!cause->nr_candidates || cause->nr_unlisted)
		return NULL;
	return cqs_opcode_names[cause->candidates[0].opcode];
}

static u32 shared_chain(const struct cqs_cause *cause)
{
	for (u32 i = 1; i < cause->nr_candidates; i++) {
		if (cause->candidates[i].chain != cause->candidates[0].chain)
			return 0;
	}
	return cause->nr_candidates && !cause->nr_unlisted ? cause->candidates[0].chain : 0;
}

static void put_cause(struct cqs_writer *w, const struct cqs_incident_record *record)
{
	struct nlattr *nest = cqs_encode_begin(w, CQS_A_CAUSE);
	const struct cqs_cause *cause = &record->cause;

	cqs_encode_string(w, CQS_A_STATUS, cqs_status_name(cause->status).text);
	cqs_encode_string(w, CQS_A_OPCODE, shared_opcode(cause));
	cqs_encode_number(w, CQS_A_VENDOR_ERR, cause->vendor_err);
	cqs_encode_number(w, CQS_A_CHAIN, shared_chain(cause));
	if (cause->nr_candidates == 1) {
		cqs_encode_age(w, CQS_A_AGE, cause->candidates->posted_ns, record->recent_ns);
		cqs_encode_transfer(w, cause->candidates->opcode, &cause->candidates->transfer);
	}
	if (cqs_cause_is_ambiguous(cause)) {
		cqs_encode_number(w, CQS_A_COUNT, cause->nr_candidates + cause->nr_unlisted);
		put_requests(w, CQS_A_CANDIDATES, cause->candidates, cause->nr_candidates,
			     record->recent_ns);
	}
	cqs_encode_end(w, nest);
}

static void put_outstanding(struct cqs_writer *w, const struct cqs_incident_record *record)
{
	struct nlattr *nest = cqs_encode_begin(w, CQS_A_OUTSTANDING);

	cqs_encode_number(w, CQS_A_SENDS, record->sends.nr);
	cqs_encode_number(w, CQS_A_RECEIVES, record->receives.nr);
	if (record->sends.nr)
		cqs_encode_age(w, CQS_A_AGE, record->sends.oldest_posted_ns, record->clock_ns);
	cqs_encode_end(w, nest);
}

static void put_last_counts(struct cqs_writer *w, const struct cqs_last_counts *last)
{
	struct nlattr *nest = cqs_encode_begin(w, CQS_A_LAST_COUNTS), *quantiles;

	cqs_encode_counters(w, &last->counters);
	quantiles = cqs_encode_begin(w, CQS_A_QUANTILES);
	cqs_encode_number(w, CQS_A_COUNT, last->nr_timed);
	cqs_encode_number(w, CQS_A_P50, last->p50);
	cqs_encode_number(w, CQS_A_P99, last->p99);
	cqs_encode_number(w, CQS_A_P999, last->p999);
	cqs_encode_number(w, CQS_A_MAX, last->max);
	cqs_encode_end(w, quantiles);
	cqs_encode_end(w, nest);
}

static void encode_incident(struct cqs_writer *w, const void *what)
{
	const struct cqs_incident *incident = what;
	const struct cqs_incident_record *record = &incident->record;

	cqs_encode_number(w, CQS_A_ID, record->id);
	cqs_encode_number(w, CQS_A_TIME, record->time_ns);
	cqs_encode_queue(w, &incident->who, &incident->info, record->clock_ns);
	cqs_encode_string(w, CQS_A_KIND, cqs_kind_names[record->kind]);
	cqs_encode_number(w, CQS_A_FLUSHED, record->flushed);
	if (record->has_event)
		cqs_encode_string(w, CQS_A_EVENT, cqs_async_event_name(record->event));
	cqs_encode_nonzero(w, CQS_A_PEER_INCIDENT, incident->peer);
	if (record->kind == CQS_KIND_ERROR) {
		put_cause(w, record);
	} else if (record->kind == CQS_KIND_TEARDOWN) {
		struct nlattr *nest = cqs_encode_begin(w, CQS_A_CLOSED_BY);

		cqs_encode_number(w, CQS_A_CHAIN, record->closed_by);
		cqs_encode_end(w, nest);
	}
	put_outstanding(w, record);
	if (incident->has_last_counts)
		put_last_counts(w, &incident->last_counts);
	put_requests(w, CQS_A_RECENT, record->recent, record->nr_recent, record->recent_ns);
	cqs_encode_key_trace(w, &incident->work.key);
	cqs_encode_dead_commands(w, &incident->work, record->clock_ns);
}

static void show_candidates(struct seq_file *file, const struct cqs_cause *cause)
{
	for (u32 i = 0; i < cause->nr_candidates; i++) {
		if (cqs_cause_is_ambiguous(cause))
			seq_printf(file, "  candidate %s\n",
				   cqs_opcode_names[cause->candidates[i].opcode]);
		cqs_show_frames(file, cause->candidates[i].chain);
	}
}

static void show_incident(struct seq_file *file, const void *what)
{
	const struct cqs_incident *incident = what;
	const struct cqs_connection *connection = &incident->info.connection;
	const struct cqs_incident_record *record = &incident->record;
	time64_t seconds = div_u64(record->time_ns, NSEC_PER_SEC);

	seq_printf(file, "id %llu time %ptTZ ", record->id, &seconds);
	cqs_show_identity(file, &incident->who);
	seq_printf(file, "kind %s flushed %llu", cqs_kind_names[record->kind], record->flushed);
	if (record->kind == CQS_KIND_ERROR)
		seq_printf(file, " status %s opcode %s vendor_err %u",
			   cqs_status_name(record->cause.status).text,
			   shared_opcode(&record->cause) ?: "unknown", record->cause.vendor_err);
	if (record->has_event)
		seq_printf(file, " event %s", cqs_async_event_name(record->event));
	if (connection->known & IB_QP_DEST_QPN)
		seq_printf(file, " local_address %s remote_address %s peer_qpn %u",
			   connection->local, connection->remote, connection->peer_qpn);
	if (incident->peer)
		seq_printf(file, " peer_incident %llu", incident->peer);
	seq_putc(file, '\n');
	if (record->kind == CQS_KIND_ERROR)
		show_candidates(file, &record->cause);
	else if (record->kind == CQS_KIND_TEARDOWN)
		cqs_show_frames(file, record->closed_by);
}

const struct cqs_table cqs_table_incidents = {
	.row_size = sizeof(struct cqs_incident),
	.start = start_incidents,
	.read = read_incident,
	.encode = encode_incident,
	.show = show_incident,
};
