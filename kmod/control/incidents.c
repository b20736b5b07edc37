// SPDX-License-Identifier: GPL-2.0
#include "control/chains.h"
#include "control/incidents.h"
#include "control/qp_info.h"
#include "control/regions.h"
#include "encode/commands.h"
#include "encode/counters.h"
#include "encode/requests.h"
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

static void encode_incident(struct cqs_writer *w, const void *what)
{
	const struct cqs_incident *incident = what;
	const struct cqs_incident_record *record = &incident->record;
	const struct cqs_incident_work *work = &incident->work;

	cqs_encode_queue(w, &incident->who, &incident->info, record->clock_ns);
	cqs_encode_incident_record(w, record);
	cqs_encode_nonzero(w, CQS_A_PEER_INCIDENT, incident->peer);
	if (incident->has_last_counts)
		cqs_encode_last_counts(w, &incident->last_counts);
	cqs_encode_key_trace(w, &work->key);
	if (work->protocol)
		cqs_encode_dead_commands(w, work->protocol, work->nr_died, work->oldest,
					 work->nr_oldest, record->clock_ns);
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
			   cqs_cause_shared_opcode(&record->cause) ?: "unknown",
			   record->cause.vendor_err);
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
