// SPDX-License-Identifier: GPL-2.0
#include <infiniband/verbs.h>

#include "segment/queue.h"

void cqs_shared_queue_add_to(struct cqs_shared_queue *queue, struct cqs_commands *commands,
			     struct cqs_totals *totals)
{
	cqs_ledger_read(&queue->send, &totals->counters);
	cqs_ledger_read(&queue->recv, &totals->counters);
	cqs_histogram_merge(&totals->latency, &queue->latency);
	if (commands)
		cqs_commands_read(commands, cqs_qp_is_in_error(&queue->error), &totals->commands);
}

static void list_dead_commands(struct cqs_shared_queue *queue, struct cqs_commands *commands,
			       struct cqs_shared_incident *incident)
{
	struct cqs_unanswered list = { incident->oldest, ARRAY_SIZE(incident->oldest) };
	struct cqs_sends_view sends = { .last_succeeded = READ_ONCE(queue->send.last_succeeded) };

	cqs_unanswered_take(&list, commands, &sends, false);
	cqs_unanswered_sort_by_age(&list);
	incident->protocol = list.reading == CQS_READING ? list.protocol : CQS_PROTOCOL_NONE;
	incident->nr_died = list.nr_in_all;
	incident->nr_oldest = list.nr;
}

bool cqs_shared_queue_incident(struct cqs_shared_queue *queue, struct cqs_commands *commands,
			       struct cqs_shared_incident *incident)
{
	unsigned long flags;

	*incident = (struct cqs_shared_incident){ .info = queue->info, .key = queue->key };
	cqs_lock(&queue->error.lock, flags);
	incident->record = queue->error.record;
	cqs_unlock(&queue->error.lock, flags);
	if (commands && cqs_qp_is_in_error(&queue->error))
		list_dead_commands(queue, commands, incident);
	return incident->record.kind;
}

bool cqs_shared_queue_is_silent(const struct cqs_shared_queue *queue,
				const struct cqs_ledger *receives)
{
	return cqs_queue_was_ready(&queue->info) && !cqs_counters_posted(&queue->send.counters) &&
	       !queue->send.counters.count[CQS_REJECTED] &&
	       !cqs_counters_posted(&receives->counters);
}

const char *cqs_verbs_state_name(u32 state)
{
	static const char *const names[] = {
		[IBV_QPS_RESET] = "reset", [IBV_QPS_INIT] = "init", [IBV_QPS_RTR] = "rtr",
		[IBV_QPS_RTS] = "rts",	   [IBV_QPS_SQD] = "sqd",   [IBV_QPS_SQE] = "sqe",
		[IBV_QPS_ERR] = "err",
	};

	return state < ARRAY_SIZE(names) ? names[state] : NULL;
}

const char *cqs_verbs_type_name(u32 type)
{
	static const char *const names[] = {
		[IBV_QPT_RC] = "rc",
		[IBV_QPT_UC] = "uc",
		[IBV_QPT_UD] = "ud",
		[IBV_QPT_RAW_PACKET] = "raw_packet",
		[IBV_QPT_XRC_SEND] = "xrc_ini",
		[IBV_QPT_XRC_RECV] = "xrc_tgt",
	};

	return (type < ARRAY_SIZE(names) ? names[type] : NULL) ?: "driver";
}
