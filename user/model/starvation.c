// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/starvation.h"

#define STUCK_AFTER (500 * NSEC_PER_MSEC)

const struct cqs_type cqs_work_queue_type =
	CQS_TYPE(cqs_work_queue, CQS_INLINE(cqs_work_queue, id, 0, cqs_queue_id),
		 CQS_INLINE(cqs_work_queue, info, 0, cqs_qp_info),
		 CQS_VALUE(cqs_work_queue, partial, NULL, CQS_A_PARTIAL),
		 CQS_VALUE(cqs_work_queue, no_receives, NULL, CQS_A_NO_RECEIVES),
		 CQS_LIST(cqs_work_queue, groups, NULL, CQS_A_GROUPS, cqs_request_group));

void cqs_work_queues_of_programs(struct cqs_pool *pool, const struct cqs_traffic *traffic,
				 const struct cqs_pending *pending, struct cqs_work_queues *queues)
{
	struct cqs_pool *index = cqs_pool_new();
	size_t first = queues->nr;

	cqs_list_for_each(qp, &traffic->qps) {
		if (qp->id.pid.is_known)
			*cqs_list_add(pool, queues) =
				(struct cqs_work_queue){ qp->id, qp->info,
							 .no_receives = qp->no_receives };
	}
	for (size_t i = first; i < queues->nr; i++)
		*cqs_queue_slot(index, &queues->at[i].id) = &queues->at[i];
	cqs_list_for_each(each, &pending->pending) {
		struct cqs_work_queue *queue = *cqs_queue_slot(index, &each->queue);

		if (queue)
			*cqs_list_add(pool, &queue->groups) = each->group;
	}
	cqs_pool_free(index);
}

static bool has_old_send(const struct cqs_work_queue *queue, bool is_idle)
{
	cqs_list_for_each(group, &queue->groups) {
		if (group->idle == is_idle && group->age_ns >= STUCK_AFTER &&
		    cqs_opcode_takes_a_receive(group->opcode))
			return true;
	}
	return false;
}

/* Machines that booted alike number their QPs alike, so numbers alone would pair strangers. */
static bool can_be_paired(const struct cqs_work_queue *queue)
{
	const struct cqs_connection *connection = queue->info.connection;

	return connection && connection->local_address && *connection->local_address &&
	       connection->remote_address && *connection->remote_address;
}

/* Under the two numbers and the two addresses; or under those that its peer would have. */
static void **slot_of(struct cqs_pool *index, const struct cqs_work_queue *queue, bool of_peer)
{
	const struct cqs_connection *connection = queue->info.connection;
	const char *const addresses[] = { connection->local_address, connection->remote_address };
	const u64 qpns[] = { queue->id.qpn.value, connection->peer_qpn.value };
	const char *key = cqs_pool_format(index, "%s/%llu/%s/%llu", addresses[of_peer],
					  qpns[of_peer], addresses[!of_peer], qpns[!of_peer]);

	return cqs_pool_slot(index, key, NULL, 0);
}

/* @sender is NULL unless it is followed on this machine. */
static enum cqs_starvation judge(const struct cqs_work_queue *receiver,
				 const struct cqs_work_queue *sender)
{
	if (cqs_state_is_error(receiver->info.state) || cqs_qp_never_connected(&receiver->info) ||
	    (sender && cqs_state_is_error(sender->info.state)))
		return CQS_NOT_STARVED;
	/* A driver can lose receives that it accepted. Then only its device knows that none are left. */
	if (sender && has_old_send(sender, false))
		return receiver->no_receives ? CQS_STARVED : CQS_STARVED_IF_REFUSING;
	if (receiver->no_receives && (!sender || sender->partial || has_old_send(sender, true)))
		return CQS_STARVED_IF_REFUSING;
	return CQS_NOT_STARVED;
}

/* A port's refusals are evidence against a QP only if no likelier one accounts for them. */
static void clear_bystanders(struct cqs_pool *index, const struct cqs_work_queues *queues)
{
	cqs_list_for_each(queue, queues) {
		if (queue->starvation == CQS_STARVED || (queue->starvation && !queue->no_receives))
			*cqs_pool_slot(index, cqs_pool_text(index, queue->id.device), NULL, 0) =
				queue;
	}
	cqs_list_for_each(queue, queues) {
		if (queue->starvation == CQS_STARVED_IF_REFUSING && queue->no_receives &&
		    *cqs_pool_slot(index, cqs_pool_text(index, queue->id.device), NULL, 0))
			queue->starvation = CQS_NOT_STARVED;
	}
}

void cqs_starvation_judge(const struct cqs_work_queues *queues)
{
	struct cqs_pool *index = cqs_pool_new();

	cqs_list_for_each(queue, queues) {
		if (can_be_paired(queue))
			*slot_of(index, queue, false) = queue;
	}
	cqs_list_for_each(queue, queues)
		queue->starvation =
			judge(queue, can_be_paired(queue) ? *slot_of(index, queue, true) : NULL);
	clear_bystanders(index, queues);
	cqs_pool_free(index);
}
