// SPDX-License-Identifier: GPL-2.0
#include "callchain/store.h"
#include "preload/control_lock.h"
#include "preload/cq.h"
#include "preload/events.h"
#include "preload/incident.h"
#include "preload/pool.h"
#include "preload/queue.h"
#include "preload/shared.h"
#include "segment/queue.h"

struct cqs_map cqs_queues_by_address, cqs_queues_by_number;

static struct cqs_record_pool pool = { sizeof(struct cqs_queue) };

static bool make_home(struct cqs_queue *queue)
{
	if (queue->home)
		return true;
	queue->home = cqs_block_alloc(sizeof(*queue->home));
	if (!queue->home)
		return false;
	cqs_ledger_init(&queue->home->send);
	cqs_ledger_init(&queue->home->recv);
	return true;
}

static void free_slots(struct cqs_queue *queue)
{
	cqs_block_free(queue->send_slots);
	cqs_block_free(queue->recv_slots);
	queue->send_slots = NULL;
	queue->recv_slots = NULL;
}

static bool alloc_slots(void **slots, u32 max_wr)
{
	*slots = cqs_block_alloc(cqs_ledger_size_for(max_wr) * sizeof(struct cqs_ledger_slot));
	return *slots;
}

static void open_ledgers(struct cqs_queue *queue, bool is_whole)
{
	const struct cqs_queue_info *info = &queue->info;
	struct cqs_shared_queue *home = queue->home;

	cqs_ledger_reset(&home->send, &home->latency);
	cqs_ledger_reset(&home->recv, NULL);
	if (queue->send_slots) {
		cqs_ledger_open(&home->send, queue->send_slots,
				cqs_ledger_size_for(info->max_send_wr), info->all_signalled,
				is_whole);
		cqs_block_publish(queue->send_slots, CQS_BLOCK_SEND_SLOTS, info->serial);
	}
	if (queue->recv_slots) {
		cqs_ledger_open(&home->recv, queue->recv_slots,
				cqs_ledger_size_for(info->max_recv_wr), true, is_whole);
		cqs_block_publish(queue->recv_slots, CQS_BLOCK_RECV_SLOTS, info->serial);
	}
}

static bool find_room(struct cqs_queue *queue)
{
	const struct cqs_queue_info *info = &queue->info;

	if (queue->srq && !queue->srq->shared)
		return false;
	if (cqs_device_share(queue->context->device) && make_home(queue) &&
	    (info->is_srq || alloc_slots(&queue->send_slots, info->max_send_wr)) &&
	    (queue->srq || alloc_slots(&queue->recv_slots, info->max_recv_wr)))
		return true;
	free_slots(queue);
	return false;
}

static void follow(struct cqs_queue *queue)
{
	struct cqs_queue_info *info = &queue->info;

	cqs_shared.header->nr_qps += !info->is_srq;
	if (!find_room(queue)) {
		cqs_shared.header->missed++;
		return;
	}
	queue->context->device->shared->has_had_queues = true;
	info->send_cq = cqs_cq_share(queue->context, queue->send_cq);
	info->recv_cq = cqs_cq_share(queue->context, queue->recv_cq);
	open_ledgers(queue, !info->adopted);
	cqs_qp_error_forget(&queue->home->error, true);
	queue->home->key = (struct cqs_shared_key){};
	queue->home->info = *info;
	cqs_block_publish(queue->home, CQS_BLOCK_QUEUE, info->serial);
	WRITE_ONCE(queue->receives, &(queue->srq ?: queue)->home->recv);
	WRITE_ONCE(queue->reads_messages,
		   cqs_shared.reads_commands && !info->is_srq && info->type == IBV_QPT_RC);
	smp_store_release(&queue->shared, queue->home); /* pairs with cqs_queue_followed() */
}

static void follow_if_inherited(struct cqs_queue *queue)
{
	if (!queue || !queue->is_inherited)
		return;
	queue->info.adopted = true;
	queue->info.since_ns = cqs_clock_ns();
	if (cqs_shared_is_open())
		follow(queue);
	smp_store_release(&queue->is_inherited, false); /* pairs with cqs_queue_revive() */
}

__cold struct cqs_shared_queue *cqs_queue_revive(struct cqs_queue *queue)
{
	if (smp_load_acquire(&queue->is_inherited)) { /* pairs with follow_if_inherited() */
		cqs_shared_open();

		CQS_LOCKED;
		follow_if_inherited(queue->srq);
		follow_if_inherited(queue);
	}
	return smp_load_acquire(&queue->shared); /* pairs with follow() */
}

static void add_by_number(struct cqs_queue *queue)
{
	struct cqs_queue *namesake = cqs_queue_numbered(queue->context, queue->info.qpn);

	/* The number has been given out again before its destroy_qp came back to us. */
	if (namesake)
		cqs_map_remove(&cqs_queues_by_number, &namesake->by_number);
	cqs_map_add(&cqs_queues_by_number, &queue->by_number,
		    queue->context->number | queue->info.qpn);
}

struct cqs_queue *cqs_queue_add(struct cqs_context *context, const struct ibv_qp *qp,
				const struct ibv_srq *srq, const struct cqs_queue_info *info)
{
	const void *address = qp ?: (const void *)srq;
	struct cqs_queue *queue = cqs_queue_find(address);
	static u32 last_serial;

	if (queue)
		cqs_queue_drop(queue, CQS_NO_CHAIN);
	queue = cqs_pool_take(&pool);
	if (!queue) {
		if (cqs_shared_is_open())
			cqs_shared.header->missed++;
		return NULL;
	}
	WRITE_ONCE(queue->context, context);
	queue->tag = context->device->number;
	queue->send_cq = qp ? qp->send_cq : NULL;
	queue->recv_cq = qp ? qp->recv_cq : NULL;
	queue->srq = qp && qp->srq ? cqs_queue_find(qp->srq) : NULL;
	queue->info = *info;
	queue->info.serial = ++last_serial;
	queue->info.since_ns = cqs_clock_ns();
	queue->info.device = context->device->number;
	if (queue->srq) {
		queue->info.srq = queue->srq->info.serial;
		queue->info.max_recv_wr = queue->srq->info.max_recv_wr;
		queue->info.max_recv_sge = queue->srq->info.max_recv_sge;
	}
	if (cqs_shared_is_open()) {
		follow_if_inherited(queue->srq);
		follow(queue);
	}
	cqs_map_add(&cqs_queues_by_address, &queue->by_address, (uintptr_t)address);
	if (qp)
		add_by_number(queue);
	return queue;
}

void cqs_queue_renumber(struct cqs_queue *queue, u32 qpn)
{
	cqs_map_remove(&cqs_queues_by_number, &queue->by_number);
	queue->info.qpn = qpn;
	add_by_number(queue);
}

void cqs_queue_publish(struct cqs_queue *queue)
{
	if (queue->shared)
		queue->shared->info = queue->info;
}

/* What the QP had taken from its SRQ gets no completion. */
static void abandon_requests(struct cqs_queue *queue)
{
	cqs_ledger_abandon(&queue->shared->send);
	if (queue->srq)
		cqs_ledger_doubt_all(queue->receives);
	else
		cqs_ledger_abandon(queue->receives);
}

void cqs_queue_restart(struct cqs_queue *queue, bool is_emptied)
{
	struct cqs_shared_queue *shared = queue->shared;

	if (!shared)
		return;
	cqs_incident_keep(queue, false);
	if (is_emptied)
		abandon_requests(queue);
	if (queue->commands)
		cqs_commands_end(queue->commands, CQS_COMMANDS_DIED);
	cqs_qp_error_forget(&shared->error, true);
	shared->key = (struct cqs_shared_key){};
}

static struct cqs_commands *take_commands(struct cqs_queue *queue)
{
	struct cqs_commands *commands;
	unsigned long flags;

	cqs_lock(&queue->commands_lock, flags);
	commands = queue->commands;
	queue->commands = NULL;
	WRITE_ONCE(queue->reads_messages, false);
	cqs_unlock(&queue->commands_lock, flags);
	return commands;
}

static void retire(struct cqs_queue *queue, u32 chain)
{
	struct cqs_segment_header *header = cqs_shared.header;
	const struct cqs_cq *cq = queue->send_cq ? cqs_cq_find(queue->send_cq) : NULL;
	struct cqs_shared_queue *shared = queue->shared;
	struct cqs_commands *commands;

	/* Its record is what later tells a peer's failure from a dead path. */
	if (cqs_queue_was_ready(&queue->info) && queue->info.type != IBV_QPT_UD)
		cqs_incident_closing(queue, shared, chain);
	if (!queue->info.is_srq)
		cqs_events_log_queue(queue, CQS_EVENT_QP_DESTROYED, NULL);

	__atomic_add_fetch(&header->nr_moves, 1, __ATOMIC_SEQ_CST);
	header->nr_silent_qps += cqs_shared_queue_is_silent(shared, queue->receives);
	header->nr_qps_polled_unseen += cq && cqs_shared_queue_is_polled_unseen(shared, cq->shared);
	cqs_incident_keep(queue, true);
	abandon_requests(queue);
	WRITE_ONCE(queue->shared, NULL);
	cqs_ledger_close(&shared->send);
	cqs_ledger_close(&shared->recv);
	commands = take_commands(queue);
	if (commands)
		cqs_commands_end(commands, CQS_COMMANDS_DIED);
	cqs_block_publish(shared, CQS_BLOCK_UNUSED, 0);
	cqs_shared_queue_add_to(shared, commands, &queue->context->device->shared->retired);
	__atomic_add_fetch(&header->nr_moves, 1, __ATOMIC_SEQ_CST);

	cqs_block_free(commands);
	free_slots(queue);
}

void cqs_queue_drop(struct cqs_queue *queue, u32 chain)
{
	if (queue->shared)
		retire(queue, chain);
	cqs_map_remove(&cqs_queues_by_address, &queue->by_address);
	cqs_map_remove(&cqs_queues_by_number, &queue->by_number);
	WRITE_ONCE(queue->is_inherited, false);
	queue->info.serial = 0;
	cqs_pool_give(&pool, queue);
}

struct cqs_queue *cqs_queue_next(struct cqs_queue *queue)
{
	return cqs_pool_next(&pool, queue);
}

/* The SRQs go last, since their QPs use their ledgers. */
void cqs_queues_drop_all(const struct cqs_context *context, u32 chain)
{
	struct cqs_queue *queue;

	for (u8 is_srq = 0; is_srq <= 1; is_srq++) {
		cqs_pool_for_each(queue, &pool) {
			if (queue->by_address.key && queue->context == context &&
			    queue->info.is_srq == is_srq)
				cqs_queue_drop(queue, chain);
		}
	}
}

void cqs_queues_after_fork(void)
{
	struct cqs_queue *queue;

	cqs_pool_for_each(queue, &pool) {
		queue->is_inherited = queue->by_address.key;
		queue->shared = NULL;
		queue->home = NULL;
		queue->send_slots = NULL;
		queue->recv_slots = NULL;
		queue->commands = NULL;
		cqs_lock_init(&queue->commands_lock);
	}
}
