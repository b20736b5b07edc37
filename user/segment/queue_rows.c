// SPDX-License-Identifier: GPL-2.0
#include <infiniband/verbs.h>

#include "encode/commands.h"
#include "encode/counters.h"
#include "encode/events.h"
#include "encode/regions.h"
#include "encode/requests.h"
#include "segment/queue.h"
#include "segment/queue_rows.h"

/* A QP can have more commands than a nest has room for. */
#define COMMANDS_IN_A_ROW 32U

void cqs_encode_owner(struct cqs_writer *w, u32 device)
{
	cqs_encode_string(w, CQS_A_DEVICE, w->segment->devices[device]->name);
	cqs_encode_string(w, CQS_A_OWNER, w->segment->summary.program);
}

static void put_connection(struct cqs_writer *w, const struct cqs_shared_connection *connection)
{
	struct nlattr *nest;

	if (!(connection->known & CQS_KNOWS_PEER))
		return;
	nest = cqs_encode_begin(w, CQS_A_CONNECTION);
	cqs_encode_escaped(w, CQS_A_LOCAL, connection->local);
	cqs_encode_escaped(w, CQS_A_REMOTE, connection->remote);
	cqs_encode_number(w, CQS_A_PEER_QPN, connection->peer_qpn);
	if (connection->known & CQS_KNOWS_RETRY_CNT)
		cqs_encode_number(w, CQS_A_RETRY_CNT, connection->retry_cnt);
	if (connection->known & CQS_KNOWS_RNR_RETRY)
		cqs_encode_number(w, CQS_A_RNR_RETRY, connection->rnr_retry);
	if (connection->known & CQS_KNOWS_TIMEOUT)
		cqs_encode_number(w, CQS_A_ACK_TIMEOUT, connection->timeout);
	if (connection->known & CQS_KNOWS_MIN_RNR_TIMER)
		cqs_encode_number(w, CQS_A_MIN_RNR_TIMER, connection->min_rnr_timer);
	cqs_encode_end(w, nest);
}

static void put_identity(struct cqs_writer *w, const struct cqs_queue_info *info)
{
	cqs_encode_owner(w, info->device);
	cqs_encode_number(w, CQS_A_SERIAL, info->serial);
	if (!info->is_srq)
		cqs_encode_number(w, CQS_A_QPN, info->qpn);
}

static void put_info(struct cqs_writer *w, const struct cqs_queue_info *info, u8 state, u64 now_ns)
{
	put_identity(w, info);
	if (info->is_srq)
		return;
	cqs_encode_string(w, CQS_A_DRIVER, w->segment->devices[info->device]->driver);
	cqs_encode_string(w, CQS_A_TYPE, cqs_verbs_type_name(info->type));
	cqs_encode_string(w, CQS_A_STATE, cqs_verbs_state_name(state));
	if (cqs_queue_was_ready(info) || !info->adopted)
		cqs_encode_bool(w, CQS_A_ESTABLISHED, cqs_queue_was_ready(info));
	cqs_encode_nonzero(w, CQS_A_PORT, info->port);
	cqs_encode_nonzero(w, CQS_A_MTU, info->mtu);
	cqs_encode_nonzero(w, CQS_A_SEND_SIZE, info->max_send_wr);
	cqs_encode_nonzero(w, CQS_A_RECV_SIZE, info->max_recv_wr);
	cqs_encode_nonzero(w, CQS_A_SEND_CQ, info->send_cq);
	cqs_encode_nonzero(w, CQS_A_RECV_CQ, info->recv_cq);
	cqs_encode_age(w, CQS_A_AGE, info->since_ns, now_ns);
	cqs_encode_bool(w, CQS_A_ADOPTED, info->adopted);
	put_connection(w, &info->connection);
	cqs_encode_endpoints(w, &info->ends);
}

static void put_queue(struct cqs_writer *w, const struct cqs_shared_queue *queue)
{
	put_info(w, &queue->info,
		 cqs_qp_is_in_error(&queue->error) ? IBV_QPS_ERR : queue->info.state,
		 w->segment->now_ns);
}

static void put_account(struct cqs_writer *w, const struct cqs_shared_device *device)
{
	struct cqs_totals totals = device->retired;
	u64 incidents[CQS_NR_KINDS] = {};
	struct nlattr *nest;

	cqs_array_for_each(queue, w->segment->queues) {
		if (queue->shared->info.device == device->number)
			cqs_shared_queue_add_to(queue->shared, queue->commands, &totals);
	}
	cqs_array_for_each(incident, w->segment->incidents)
		incidents[incident->record.kind] += incident->info.device == device->number;
	cqs_encode_owner(w, device->number);
	cqs_encode_totals(w, &totals);
	nest = cqs_encode_begin(w, CQS_A_INCIDENTS);
	for (unsigned int kind = 0; kind < CQS_NR_KINDS; kind++) {
		if (incidents[kind])
			cqs_encode_pair(w, cqs_kind_names[kind], incidents[kind]);
	}
	cqs_encode_end(w, nest);
	nest = cqs_encode_begin(w, CQS_A_RETIRED);
	cqs_encode_totals(w, &device->retired);
	cqs_encode_end(w, nest);
	cqs_row_end(w);
}

/* librdmacm opens every device, so one counts only if it has had a queue. */
void cqs_rows_accounts(struct cqs_writer *w)
{
	for (unsigned int i = 0; i < CQS_MAX_DEVICES; i++) {
		if (w->segment->devices[i] && w->segment->devices[i]->has_had_queues)
			put_account(w, w->segment->devices[i]);
	}
}

void cqs_rows_qps(struct cqs_writer *w)
{
	cqs_array_for_each(queue, w->segment->queues) {
		struct cqs_totals totals = {};

		cqs_shared_queue_add_to(queue->shared, queue->commands, &totals);
		put_queue(w, queue->shared);
		cqs_encode_totals(w, &totals);
		cqs_row_end(w);
	}
}

void cqs_rows_cqs(struct cqs_writer *w)
{
	cqs_array_for_each(cq, w->segment->cqs) {
		if (!cq->nr_qps)
			continue;
		cqs_encode_string(w, CQS_A_DEVICE, w->segment->devices[cq->shared->device]->name);
		cqs_encode_number(w, CQS_A_SERIAL, cq->serial);
		cqs_encode_number(w, CQS_A_SIZE, cq->shared->size);
		cqs_encode_number(w, CQS_A_QPS, cq->nr_qps);
		cqs_encode_number(w, CQS_A_DEMAND, cq->demand + cq->srq_size);
		cqs_encode_string(w, CQS_A_POLL_CONTEXT,
				  cqs_cq_is_polled_on_demand(cq) ? "direct" : "own");
		if (cq->polled_ns)
			cqs_encode_age(w, CQS_A_POLLED, cq->polled_ns, w->segment->now_ns);
		if (cq->shared->armed_ns)
			cqs_encode_age(w, CQS_A_ARMED, cq->shared->armed_ns, w->segment->now_ns);
		cqs_row_end(w);
	}
}

static bool lacks_receives(const struct cqs_copied_queue *queue)
{
	const struct cqs_ledger *receives = &cqs_receiver_of(queue)->recv;
	const struct cqs_shared_queue *shared = queue->shared;

	return cqs_queue_was_ready(&shared->info) && !cqs_qp_is_in_error(&shared->error) &&
	       !receives->nr_outstanding && cqs_ledger_has_all(receives);
}

/* The error state makes nothing due: unlike the kernel's consumers, a program need not drain. */
void cqs_rows_pending(struct cqs_writer *w)
{
	cqs_array_for_each(queue, w->segment->queues) {
		const struct cqs_shared_queue *shared = queue->shared;
		struct cqs_groups groups;

		groups.nr = 0;
		for (enum cqs_direction which = 0; which < CQS_NR_DIRECTIONS; which++) {
			const struct cqs_copied_cq *cq = queue->cqs[which];

			cqs_groups_add(&groups, &queue->requests[which],
				       &(struct cqs_pending_view){
					       .now_ns = w->segment->now_ns,
					       .min_age_ns = w->query->min_age_ns,
					       .is_polled_on_demand =
						       cqs_cq_is_polled_on_demand(cq),
					       .polled_ns = cq ? cq->polled_ns : 0,
				       });
		}
		put_queue(w, shared);
		cqs_encode_bool(w, CQS_A_PARTIAL,
				!shared->info.is_srq && !cqs_ledger_has_all(&shared->send));
		cqs_encode_bool(w, CQS_A_NO_RECEIVES, lacks_receives(queue));
		cqs_encode_groups(w, &groups);
		cqs_row_end(w);
	}
}

static void list_commands(const struct cqs_copied_queue *queue, struct cqs_unanswered *list)
{
	struct cqs_sends_view view = { queue->shared->send.last_succeeded,
				       cqs_cq_is_polled_on_demand(queue->cqs[CQS_SENDS]) };
	const struct cqs_copy *sends = &queue->requests[CQS_SENDS];

	cqs_unanswered_take(list, queue->commands, &view, true);
	cqs_unanswered_sort_by_key(list);
	for (u32 i = 0; i < sends->nr_outstanding; i++) {
		if (cqs_opcode_is(sends->slots[i].request.opcode, CQS_OPS_RDMA))
			cqs_unanswered_note_transfer(list, &sends->slots[i].request.transfer);
	}
	cqs_unanswered_sort_by_age(list);
}

static const char *why_unseen(const struct cqs_unanswered *list)
{
	if (list->reading != CQS_READING)
		return cqs_reading_names[list->reading];
	return list->is_partial ? "partial" : NULL;
}

/* Those of a QP in the error state have died, and are in its incident. */
void cqs_rows_commands(struct cqs_writer *w)
{
	cqs_array_for_each(queue, w->segment->queues) {
		struct cqs_unanswered list = {};

		if (!queue->commands || cqs_qp_is_in_error(&queue->shared->error))
			continue;
		list.room = queue->commands->nr_slots;
		list.at = cqs_segment_alloc(list.room, sizeof(*list.at));
		list_commands(queue, &list);
		for (u32 first = 0; !first || first < list.nr; first += COMMANDS_IN_A_ROW) {
			put_identity(w, &queue->shared->info);
			cqs_encode_string(w, CQS_A_PROTOCOL, cqs_protocols[list.protocol]->name);
			cqs_encode_string(w, CQS_A_REASON, first ? NULL : why_unseen(&list));
			cqs_encode_commands(w, list.protocol, list.at + first,
					    min(list.nr - first, COMMANDS_IN_A_ROW),
					    w->segment->now_ns);
			cqs_row_end(w);
		}
		free(list.at);
	}
}

static void put_key(struct cqs_writer *w, const struct cqs_shared_key *trace, const char *device)
{
	struct nlattr *nest = cqs_encode_begin(w, CQS_A_KEY_TRACE), *region;

	cqs_encode_number(w, CQS_A_KEY, trace->key);
	cqs_encode_string(w, CQS_A_SIDE, trace->is_remote ? "remote" : "local");
	cqs_encode_string(w, CQS_A_DEVICE, trace->is_here ? device : NULL);
	cqs_encode_bool(w, CQS_A_PARTIAL, trace->is_partial);
	if (trace->has_region) {
		region = cqs_encode_begin(w, CQS_A_REGION);
		cqs_encode_region(w, device, &trace->region);
		cqs_encode_end(w, region);
	}
	cqs_encode_end(w, nest);
}

void cqs_rows_incidents(struct cqs_writer *w)
{
	cqs_array_for_each(incident, w->segment->incidents) {
		const struct cqs_incident_record *record = &incident->record;

		if (record->id < w->query->least_id)
			continue;
		put_info(w, &incident->info, incident->info.state, record->clock_ns);
		cqs_encode_incident_record(w, record);
		if (incident->has_last_counts)
			cqs_encode_last_counts(w, &incident->last_counts);
		if (incident->key.has_key)
			put_key(w, &incident->key,
				w->segment->devices[incident->info.device]->name);
		if (incident->protocol)
			cqs_encode_dead_commands(w, incident->protocol, incident->nr_died,
						 incident->oldest, incident->nr_oldest,
						 record->clock_ns);
		cqs_row_end(w);
	}
}
