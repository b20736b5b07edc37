// SPDX-License-Identifier: GPL-2.0
#include "control/chains.h"
#include "control/incidents.h"
#include "control/queues.h"
#include "lib/status.h"
#include "watch/incident.h"

static int start_incidents(struct cqs_cursor *cursor)
{
	cqs_incident_catch_up();
	return 0;
}

static bool read_incident(struct cqs_cursor *cursor, void *row)
{
	return cqs_incident_read(&cursor->index, row);
}

static void put_recent(struct cqs_writer *w, const struct cqs_story *story)
{
	struct nlattr *list = cqs_encode_begin(w, CQS_A_RECENT);

	for (unsigned int i = 0; i < story->nr_recent; i++) {
		const struct cqs_request *request = &story->recent[i];
		struct nlattr *item = cqs_encode_begin(w, CQS_A_ITEM);

		cqs_encode_string(w, CQS_A_OPCODE, cqs_opcode_names[request->opcode]);
		cqs_encode_bool(w, CQS_A_SIGNALLED, request->signalled);
		cqs_encode_string(w, CQS_A_OUTCOME, cqs_counter_names[request->outcome]);
		cqs_encode_number(w, CQS_A_AGE,
				  max_t(s64, story->recent_ns - request->posted_ns, 0));
		cqs_encode_number(w, CQS_A_CHAIN, request->chain);
		cqs_encode_end(w, item);
	}
	cqs_encode_end(w, list);
}

static void encode_incident(struct cqs_writer *w, const void *what)
{
	const struct cqs_incident *incident = what;
	const struct cqs_story *story = &incident->story;
	struct nlattr *nest;

	cqs_encode_number(w, CQS_A_ID, story->id);
	cqs_encode_number(w, CQS_A_TIME, story->time_ns);
	cqs_encode_identity(w, &incident->who);
	cqs_encode_string(w, CQS_A_KIND, cqs_kind_names[story->kind]);
	cqs_encode_number(w, CQS_A_FLUSHED, story->flushed);
	cqs_encode_string(w, CQS_A_EVENT, story->event);
	if (incident->peer)
		cqs_encode_number(w, CQS_A_PEER_INCIDENT, incident->peer);
	cqs_encode_connection(w, &incident->connection);
	if (story->kind == CQS_KIND_ERROR) {
		nest = cqs_encode_begin(w, CQS_A_CAUSE);
		cqs_encode_string(w, CQS_A_STATUS, cqs_status_name(story->cause.status).text);
		cqs_encode_string(w, CQS_A_OPCODE, story->cause.opcode);
		cqs_encode_number(w, CQS_A_VENDOR_ERR, story->cause.vendor_err);
		cqs_encode_number(w, CQS_A_CHAIN, story->cause.chain);
		cqs_encode_end(w, nest);
	} else if (story->kind == CQS_KIND_TEARDOWN) {
		nest = cqs_encode_begin(w, CQS_A_CLOSED_BY);
		cqs_encode_number(w, CQS_A_CHAIN, story->closed_by);
		cqs_encode_end(w, nest);
	}
	put_recent(w, story);
}

static void show_incident(struct seq_file *file, const void *what)
{
	const struct cqs_incident *incident = what;
	const struct cqs_connection *connection = &incident->connection;
	const struct cqs_story *story = &incident->story;
	time64_t seconds = div_u64(story->time_ns, NSEC_PER_SEC);

	seq_printf(file, "id %llu time %ptTZ ", story->id, &seconds);
	cqs_show_identity(file, &incident->who);
	seq_printf(file, "kind %s flushed %llu", cqs_kind_names[story->kind], story->flushed);
	if (story->kind == CQS_KIND_ERROR)
		seq_printf(file, " status %s opcode %s vendor_err %u",
			   cqs_status_name(story->cause.status).text,
			   story->cause.opcode ?: "unknown", story->cause.vendor_err);
	if (story->event)
		seq_printf(file, " event %s", story->event);
	if (connection->known)
		seq_printf(file, " local_address %s remote_address %s peer_qpn %u",
			   connection->local, connection->remote, connection->peer_qpn);
	if (incident->peer)
		seq_printf(file, " peer_incident %llu", incident->peer);
	seq_putc(file, '\n');
	if (story->kind == CQS_KIND_ERROR)
		cqs_show_frames(file, story->cause.chain);
	else if (story->kind == CQS_KIND_TEARDOWN)
		cqs_show_frames(file, story->closed_by);
}

const struct cqs_table cqs_table_incidents = {
	.row_size = sizeof(struct cqs_incident),
	.start = start_incidents,
	.read = read_incident,
	.encode = encode_incident,
	.show = show_incident,
};
