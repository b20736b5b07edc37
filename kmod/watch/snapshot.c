// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "watch/cq.h"
#include "watch/snapshot.h"

static void add_account(const struct cqs_account *account, struct cqs_totals *totals)
{
	struct cqs_qp *qp;

	lockdep_assert_held(&cqs_registry_lock);
	cqs_totals_add(totals, &account->retired);
	list_for_each_entry(qp, &account->members, member.node) {
		cqs_qp_add_to(qp, totals);
		cond_resched();
	}
}

static void identify_account(const struct cqs_account *account, struct cqs_identity *who)
{
	strscpy(who->device, account->device, sizeof(who->device));
	strscpy(who->owner, account->owner, sizeof(who->owner));
}

bool cqs_snapshot_account(unsigned long *cursor, struct cqs_account_row *row)
{
	struct cqs_account *account;

	memset(row, 0, sizeof(*row));
	mutex_lock(&cqs_registry_lock);
	while ((account = cqs_account_next(cursor)) && !account->in_use)
		++*cursor;
	if (account) {
		identify_account(account, &row->who);
		add_account(account, &row->totals);
		row->retired = account->retired;
		memcpy(row->incidents, account->incidents, sizeof(row->incidents));
	}
	mutex_unlock(&cqs_registry_lock);
	return account;
}

void cqs_snapshot_totals(struct cqs_totals *totals)
{
	struct cqs_account *account;

	memset(totals, 0, sizeof(*totals));
	mutex_lock(&cqs_registry_lock);
	cqs_for_each_account(account, number)
		add_account(account, totals);
	mutex_unlock(&cqs_registry_lock);
}

/* Whose posts the account with this number counts. Returns false if it is gone. */
bool cqs_snapshot_owner(u32 number, struct cqs_identity *who)
{
	const struct cqs_account *account;

	mutex_lock(&cqs_registry_lock);
	account = cqs_account_find(number);
	if (account)
		identify_account(account, who);
	mutex_unlock(&cqs_registry_lock);
	return account;
}

static struct cqs_qp *next_qp(unsigned long *cursor, struct cqs_identity *who,
			      struct cqs_qp_info *info)
{
	struct cqs_qp *qp = xa_find(&cqs_qps, cursor, ULONG_MAX, XA_PRESENT);

	lockdep_assert_held(&cqs_registry_lock);
	if (!qp)
		return NULL;
	cqs_qp_identify(qp, who);
	cqs_qp_read_info(qp, info);
	if (!qp->device) {
		/* Nothing is known of it since watching stopped. */
		info->state = CQS_QPS_UNKNOWN;
		info->send_cq = 0;
		info->recv_cq = 0;
	} else if (cqs_qp_is_in_error(&qp->error)) {
		info->state = IB_QPS_ERR;
	}
	return qp;
}

bool cqs_snapshot_qp(unsigned long *cursor, struct cqs_qp_row *row)
{
	struct cqs_qp *qp;

	memset(row, 0, sizeof(*row));
	mutex_lock(&cqs_registry_lock);
	qp = next_qp(cursor, &row->who, &row->info);
	if (qp)
		cqs_qp_add_to(qp, &row->totals);
	mutex_unlock(&cqs_registry_lock);
	return qp;
}

/* One queue, taken under the registry's lock and looked through without it. */
struct queue_copy {
	struct cqs_copy copy;
	struct cqs_pending_view view;
	struct cqs_ledger_slot slots[];
};

static struct queue_copy *copy_queue(struct cqs_qp *qp, enum cqs_queue which, u64 min_age_ns)
{
	struct cqs_ledger *ledger = which == CQS_SENDS ? &qp->send : &qp->recv;
	const struct cqs_cq *cq = qp->cqs[which];
	struct queue_copy *queue;

	lockdep_assert_held(&cqs_registry_lock);
	queue = kvmalloc(struct_size(queue, slots, ledger->nr_slots), GFP_KERNEL | __GFP_NOWARN);
	if (!queue)
		return NULL;
	queue->copy.slots = queue->slots;
	queue->copy.nr_slots = ledger->nr_slots;
	queue->view = (struct cqs_pending_view){
		.min_age_ns = min_age_ns,
		.in_error_since_ns = READ_ONCE(qp->error.since_ns),
		.is_polled_on_demand = cq && cq->context == CQS_POLL_DIRECT,
		.polled_ns = cq ? cqs_cq_polled_ns(cq) : 0,
	};
	cqs_copy_take(&queue->copy, ledger);
	queue->view.now_ns = cqs_clock_ns();
	return queue;
}

/* An empty ledger proves nothing while receives from before the watch may be left. */
static bool has_run_dry(struct cqs_ledger *receives)
{
	unsigned long flags;
	bool dry;

	cqs_lock(&receives->lock, flags);
	dry = !receives->nr_outstanding && cqs_ledger_has_all(receives);
	cqs_unlock(&receives->lock, flags);
	return dry;
}

bool cqs_snapshot_pending(unsigned long *cursor, u64 min_age_ns, struct cqs_pending_row *row)
{
	struct queue_copy *queues[CQS_NR_QUEUES] = {};
	struct cqs_qp *qp;

	memset(row, 0, sizeof(*row));
	mutex_lock(&cqs_registry_lock);
	qp = next_qp(cursor, &row->who, &row->info);
	if (qp && qp->device) {
		for (enum cqs_queue which = 0; which < CQS_NR_QUEUES; which++) {
			queues[which] = copy_queue(qp, which, min_age_ns);
			row->is_partial |= !queues[which];
		}
		if (!qp->is_srq && queues[CQS_SENDS])
			row->is_partial |= !cqs_ledger_has_all(&queues[CQS_SENDS]->copy.ledger);
		row->no_receives = !qp->is_srq && row->info.state != IB_QPS_ERR &&
				   cqs_qp_info_established(&row->info) == CQS_ESTABLISHED &&
				   has_run_dry(qp->receives);
	}
	mutex_unlock(&cqs_registry_lock);

	for (enum cqs_queue which = 0; which < CQS_NR_QUEUES; which++) {
		if (!queues[which])
			continue;
		cqs_copy_check(&queues[which]->copy);
		cqs_groups_add(&row->groups, &queues[which]->copy, &queues[which]->view);
		kvfree(queues[which]);
	}
	return qp;
}
