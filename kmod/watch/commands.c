// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/slab.h>

#include "record/copy.h"
#include "watch/commands.h"

/* Of a queue whose driver does not say. */
#define GUESSED_DEPTH 1024

struct block {
	struct rcu_head rcu;
	struct cqs_commands table;
};

/* Protected by the registry's lock */
static bool follow_commands = true;

static void create_table(struct cqs_qp *qp, bool is_partial)
{
	u32 nr = cqs_commands_slots_for(qp->work.depth);
	struct block *block;

	/* Without the ledger, no message that arrives could be read. */
	if (!qp->receives->nr_slots)
		return;
	block = kvzalloc(offsetof(struct block, table) + cqs_commands_size(nr),
			 GFP_KERNEL | __GFP_NOWARN);
	if (!block)
		return;
	cqs_commands_init(&block->table, nr, qp->work.protocol, is_partial);
	smp_store_release(&qp->work.commands, &block->table); /* pairs with cqs_commands_of() */
}

static enum cqs_reading wanted_reading(const struct cqs_qp *qp)
{
	lockdep_assert_held(&cqs_registry_lock);
	if (!follow_commands)
		return CQS_READING_OFF;
	return qp->work.dma.kind == CQS_DMA_UNSAFE ? CQS_READING_UNSAFE : CQS_READING;
}

static void apply_setting(struct cqs_qp *qp, bool is_partial)
{
	if (qp->work.commands)
		cqs_commands_set_reading(qp->work.commands, wanted_reading(qp));
	else if (qp->work.protocol && wanted_reading(qp) == CQS_READING)
		create_table(qp, is_partial);
}

static int set_follow_commands(const char *text, const struct kernel_param *param)
{
	unsigned long serial;
	struct cqs_qp *qp;
	int err;

	mutex_lock(&cqs_registry_lock);
	err = param_set_bool(text, param);
	xa_for_each(&cqs_qps, serial, qp) {
		if (!err && qp->device)
			apply_setting(qp, true);
		cond_resched();
	}
	mutex_unlock(&cqs_registry_lock);
	return err;
}

static const struct kernel_param_ops follow_ops = {
	.flags = KERNEL_PARAM_OPS_FL_NOARG,
	.set = set_follow_commands,
	.get = param_get_bool,
};
module_param_cb(follow_commands, &follow_ops, &follow_commands, 0644);
MODULE_PARM_DESC(follow_commands, "Read the headers of storage protocols' messages (default Y)");

void cqs_qp_commands_start(struct cqs_qp *qp, const struct ib_qp *ib,
			   const struct cqs_qp_info *info)
{
	struct cqs_qp_work *work = &qp->work;

	work->protocol = cqs_protocol_of_owner(qp->head.owner);
	work->is_polled_on_demand = ib->send_cq->poll_ctx == IB_POLL_DIRECT && ib->send_cq->wc;
	/* Each command takes a receive. A shared queue has far more than one QP will use. */
	work->depth = ib->srq ? min_not_zero(info->max_recv_wr, info->max_send_wr) :
				info->max_recv_wr;
	work->depth = work->depth ?: GUESSED_DEPTH;
	cqs_dma_init(&work->dma, ib->pd);
	apply_setting(qp, info->adopted);
}

void cqs_qp_commands_restart(struct cqs_qp *qp)
{
	if (qp->work.commands)
		cqs_commands_end(qp->work.commands, CQS_COMMANDS_DIED);
}

/* Watching has stopped. */
void cqs_qp_commands_stop(struct cqs_qp *qp)
{
	if (cqs_qp_is_in_error(&qp->error))
		cqs_qp_commands_restart(qp);
	if (qp->work.commands)
		cqs_commands_set_reading(qp->work.commands, CQS_READING_OFF);
}

void cqs_qp_commands_free(struct cqs_qp *qp)
{
	struct block *block;

	if (!qp->work.commands)
		return;
	block = container_of(qp->work.commands, struct block, table);
	kvfree_rcu(block, rcu);
}

static void take(struct cqs_qp *qp, struct cqs_unanswered *list, bool with_idle)
{
	struct cqs_sends_view sends = { .is_polled_on_demand = qp->work.is_polled_on_demand };

	lockdep_assert_held(&cqs_registry_lock);
	sends.last_succeeded = READ_ONCE(qp->send.last_succeeded);
	cqs_unanswered_take(list, qp->work.commands, &sends, with_idle);
}

void cqs_qp_commands_list_dead(struct cqs_qp *qp, struct cqs_incident_work *work)
{
	struct cqs_unanswered list = { work->oldest, ARRAY_SIZE(work->oldest) };

	/* Not every error ends a QP. */
	if (qp->work.commands && cqs_qp_is_in_error(&qp->error))
		take(qp, &list, false);
	cqs_unanswered_sort_by_age(&list);
	work->protocol = list.reading == CQS_READING ? list.protocol : CQS_PROTOCOL_NONE;
	work->nr_died = list.nr_in_all;
	work->nr_oldest = list.nr;
}

static bool waits_at_target(const struct cqs_unanswered *list)
{
	for (u32 i = 0; i < list->nr; i++) {
		if (list->at[i].role == CQS_ROLE_TARGET && list->at[i].message.flags & CQS_HAS_KEY)
			return true;
	}
	return false;
}

/* Without memory, they are only said to have been delivered. */
static void find_moving_data(struct cqs_qp *qp, struct cqs_unanswered *list)
{
	struct cqs_copy *copy = kvmalloc(sizeof(*copy) + qp->send.nr_slots * sizeof(*copy->slots),
					 GFP_KERNEL | __GFP_NOWARN);

	if (!copy)
		return;
	copy->slots = (void *)(copy + 1);
	copy->nr_slots = qp->send.nr_slots;
	cqs_copy_take(copy, &qp->send);
	cqs_copy_check(copy);
	cqs_unanswered_sort_by_key(list);
	for (u32 i = 0; i < copy->nr_outstanding; i++) {
		if (cqs_opcode_is(copy->slots[i].request.opcode, CQS_OPS_RDMA))
			cqs_unanswered_note_transfer(list, &copy->slots[i].request.transfer);
	}
	kvfree(copy);
}

static const char *why_unseen(const struct cqs_qp *qp, const struct cqs_unanswered *list)
{
	enum cqs_reading reading = list->room ? list->reading : wanted_reading(qp);

	if (reading != CQS_READING)
		return cqs_reading_names[reading];
	if (!list->room)
		return "no_memory";
	return list->is_partial ? "partial" : NULL;
}

static struct cqs_commands_copy *copy_qp(struct cqs_qp *qp)
{
	u32 room = qp->work.commands ? qp->work.commands->nr_slots : 0;
	struct cqs_commands_copy *copy;

	copy = kvzalloc(struct_size(copy, commands, room), GFP_KERNEL | __GFP_NOWARN);
	if (!copy) {
		/* To end the dump here would hide the other QPs too. */
		copy = kzalloc(sizeof(*copy), GFP_KERNEL | __GFP_NOFAIL);
		room = 0;
	}
	cqs_qp_identify(qp, &copy->who);
	copy->list = (struct cqs_unanswered){ copy->commands, room, .protocol = qp->work.protocol };
	if (room)
		take(qp, &copy->list, true);
	copy->now_ns = cqs_clock_ns();
	copy->unseen = why_unseen(qp, &copy->list);
	if (waits_at_target(&copy->list))
		find_moving_data(qp, &copy->list);
	return copy;
}

/* Those of a QP in the error state have died, and are in its incident. */
struct cqs_commands_copy *cqs_commands_copy(unsigned long serial)
{
	struct cqs_commands_copy *copy = NULL;
	struct cqs_qp *qp;

	mutex_lock(&cqs_registry_lock);
	while ((qp = xa_find(&cqs_qps, &serial, ULONG_MAX, XA_PRESENT)) &&
	       (!qp->device || !qp->work.protocol || cqs_qp_is_in_error(&qp->error)))
		serial++;
	if (qp)
		copy = copy_qp(qp);
	mutex_unlock(&cqs_registry_lock);
	if (copy)
		cqs_unanswered_sort_by_age(&copy->list);
	return copy;
}
