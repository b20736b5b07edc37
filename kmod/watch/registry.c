// SPDX-License-Identifier: GPL-2.0
/*
 * When watching stops a record stays, without its device, so that it can be read; watching the same
 * QP again carries on its counts. When the QP goes, its counts pass to its account.
 */
#include <linux/module.h>
#include <linux/slab.h>

#include "callchain/capture.h"
#include "compat.h"
#include "watch/async.h"
#include "watch/commands.h"
#include "watch/incident.h"
#include "watch/registry.h"
#include "watch/roster.h"
#include "watch/seconds.h"

/* Of a queue whose driver does not say. */
#define GUESSED_SIZE 4096

static unsigned int ledger_mb = 256;
module_param(ledger_mb, uint, 0644);
MODULE_PARM_DESC(ledger_mb, "MiB for all ledgers; past it QPs are only counted (default 256)");

/* Protected by the registry's lock */
static u64 slots_in_use;
static u32 next_serial;

static struct cqs_ledger *ledger_of(struct cqs_qp *qp, enum cqs_queue queue)
{
	return queue == CQS_SENDS ? &qp->send : &qp->recv;
}

/* Cannot fail: without slots, requests are counted as abandoned. */
static void open_ledger(struct cqs_qp *qp, enum cqs_queue queue, u32 max_wr,
			const struct cqs_qp_info *info)
{
	u32 nr = cqs_ledger_size_for(max_wr ?: GUESSED_SIZE);
	struct cqs_ledger_slot *slots = NULL;

	lockdep_assert_held(&cqs_registry_lock);
	if ((slots_in_use + nr) * sizeof(*slots) <= (u64)READ_ONCE(ledger_mb) << 20)
		slots = kvcalloc(nr, sizeof(*slots), GFP_KERNEL | __GFP_NOWARN);
	nr = slots ? nr : 0;
	slots_in_use += nr;
	qp->slots[queue] = slots;
	cqs_ledger_open(ledger_of(qp, queue), slots, nr, info->all_signalled, !info->adopted);
}

static void close_ledger(struct cqs_qp *qp, enum cqs_queue queue)
{
	struct cqs_ledger *ledger = ledger_of(qp, queue);

	lockdep_assert_held(&cqs_registry_lock);
	slots_in_use -= ledger->nr_slots;
	cqs_ledger_close(ledger);
	kvfree(qp->slots[queue]);
	qp->slots[queue] = NULL;
}

/* Returns the CQ's serial number, or 0. */
static u32 join_cq(struct cqs_qp *qp, enum cqs_queue queue, struct cqs_device *device,
		   struct ib_cq *ib, u32 demand)
{
	struct cqs_cq *cq = cqs_cq_get(device, ib);

	qp->cqs[queue] = cq;
	qp->demands[queue] = demand;
	if (!cq)
		return 0;
	cq->demand += demand;
	cq->nr_qps += queue == CQS_SENDS || cq != qp->cqs[CQS_SENDS];
	cqs_async_wrap_cq(cq);
	return cq->serial;
}

static void leave_cq(struct cqs_qp *qp, enum cqs_queue queue)
{
	struct cqs_cq *cq = qp->cqs[queue];

	qp->cqs[queue] = NULL;
	if (!cq)
		return;
	cq->demand -= qp->demands[queue];
	if (cq == qp->cqs[CQS_RECEIVES] || --cq->nr_qps)
		return;
	cqs_async_unwrap_cq(cq);
	cqs_cq_free(cq);
}

static void start(struct cqs_qp *qp, struct cqs_device *device)
{
	device->nr_followed++;
	qp->member.account->in_use = true;
	qp->work.key_space = device->key_space;
	cqs_seconds_start();
	smp_store_release(&qp->device, device); /* pairs with cqs_qp_followed() */
}

static void stop(struct cqs_qp *qp)
{
	struct cqs_device *device = qp->device;

	if (!device)
		return;
	cqs_seconds_take(qp);
	if (qp->is_srq)
		cqs_async_unwrap_srq(&qp->head);
	else
		cqs_roster_remove(device, &qp->head);
	WRITE_ONCE(qp->device, NULL);
	for (enum cqs_queue queue = 0; queue < CQS_NR_QUEUES; queue++) {
		close_ledger(qp, queue);
		leave_cq(qp, queue);
	}
	device->nr_followed--;
}

/* Some drivers drop the receives that a QP took from its SRQ along with its unpolled CQEs. */
static void doubt_shared_receives(struct cqs_qp *qp)
{
	if (qp->device && qp->receives != &qp->recv)
		cqs_ledger_doubt_all(qp->receives);
}

void cqs_registry_retire(struct cqs_qp *qp)
{
	lockdep_assert_held(&cqs_registry_lock);
	doubt_shared_receives(qp);
	stop(qp);
	cqs_incident_publish(qp);
	cqs_qp_commands_restart(qp);
	cqs_incident_log_keep_counts(qp);
	cqs_qp_add_to(qp, &qp->member.account->retired);
	cqs_qp_commands_free(qp);
	hash_del_rcu(&qp->hash);
	xa_erase(&cqs_qps, qp->head.serial);
	cqs_account_leave(&qp->member);
	kvfree_rcu(qp, rcu);
}

static bool needs_odd_posts(const struct cqs_qp *qp)
{
	return qp->quirks->registers_at_post || cqs_qp_is_in_error(&qp->error);
}

/* The QP has been reset: its queues are empty, and it can fail anew. */
void cqs_registry_restart(struct cqs_qp *qp)
{
	lockdep_assert_held(&cqs_registry_lock);
	doubt_shared_receives(qp);
	cqs_ledger_abandon(&qp->send);
	cqs_ledger_abandon(&qp->recv);
	cqs_incident_publish(qp);
	cqs_qp_commands_restart(qp);
	cqs_qp_error_forget(&qp->error, true);
	WRITE_ONCE(qp->has_odd_posts, needs_odd_posts(qp));
}

/* What a record is made from. */
struct queue {
	struct cqs_device *device;
	void *key;
	const struct ib_pd *pd;
	u32 qpn;
	bool is_srq;
	const struct cqs_qp_info *info;
};

static struct cqs_qp *create(const struct queue *queue, struct cqs_account *account)
{
	struct cqs_qp *qp = kvzalloc(sizeof(*qp), GFP_KERNEL);

	if (!qp)
		return NULL;
	qp->key = queue->key;
	qp->quirks = queue->device->quirks;
	qp->tag = CQS_TAG(CQS_SOURCE_POST, account->number);
	qp->is_srq = queue->is_srq;
	qp->receives = &qp->recv;
	qp->member.account = account;
	cqs_qp_head_init(&qp->head, queue->key, queue->qpn, &queue->pd->res, queue->info);
	cqs_lock_init(&qp->error.lock);
	cqs_ledger_init(&qp->send);
	cqs_ledger_init(&qp->recv);
	qp->has_odd_posts = needs_odd_posts(qp);
	if (xa_alloc_cyclic(&cqs_qps, &qp->head.serial, qp, xa_limit_31b, &next_serial,
			    GFP_KERNEL) < 0) {
		kvfree(qp);
		return NULL;
	}
	cqs_account_join(account, &qp->member);
	hash_add_rcu(cqs_qps_by_key, &qp->hash, (unsigned long)queue->key);
	return qp;
}

static bool is_the_same(const struct cqs_qp *qp, const struct queue *queue,
			const struct cqs_account *account)
{
	/* An earlier watch saw it fail, so since then it has been reset, or is another QP. */
	if (cqs_qp_is_in_error(&qp->error) && queue->info->state != CQS_QPS_UNKNOWN &&
	    !cqs_qp_info_is_in_error(queue->info))
		return false;
	return !qp->device && qp->member.account == account && qp->head.qpn == queue->qpn &&
	       qp->is_srq == queue->is_srq && qp->quirks == queue->device->quirks;
}

/* The record from an earlier watch, or else a new one. */
static struct cqs_qp *record_for(const struct queue *queue)
{
	struct cqs_qp *qp = cqs_qp_find(queue->key);
	struct cqs_account *account;
	char owner[CQS_NAME_LEN];

	cqs_text_escape(owner, sizeof(owner), queue->pd->res.kern_name ?: "unknown");
	account = cqs_account_get(queue->device->name, owner);
	if (qp && is_the_same(qp, queue, account))
		return qp;
	if (qp)
		cqs_registry_retire(qp);
	qp = account ? create(queue, account) : NULL;
	if (!qp)
		atomic64_inc(&cqs_missed);
	return qp;
}

static struct cqs_qp *follow_srq(struct cqs_device *device, struct ib_srq *ib, u32 max_wr,
				 u32 max_sge, bool is_adopted)
{
	const struct cqs_qp_info info = {
		.adopted = is_adopted,
		.state = CQS_QPS_UNKNOWN,
		.max_recv_wr = max_wr,
		.max_recv_sge = max_sge,
	};
	struct cqs_qp *srq = cqs_qp_followed(ib);

	if (srq)
		return srq;
	srq = record_for(&(struct queue){ device, ib, ib->pd, 0, true, &info });
	if (!srq)
		return NULL;
	open_ledger(srq, CQS_RECEIVES, max_wr, &info);
	start(srq, device);
	cqs_async_wrap_srq(&srq->head);
	return srq;
}

static noinline u32 size_of_srq(struct cqs_qp *srq)
{
	struct cqs_qp_info info;

	cqs_qp_head_read(&srq->head, &info);
	return info.max_recv_wr;
}

struct cqs_qp *cqs_registry_follow(struct cqs_device *device, struct ib_qp *ib,
				   const struct cqs_qp_info *info, bool is_confirmed)
{
	struct cqs_qp_info first = *info;
	struct cqs_qp *srq = NULL, *qp;

	lockdep_assert_held(&cqs_registry_lock);
	if (ib->srq) {
		srq = follow_srq(device, ib->srq, info->max_recv_wr, info->max_recv_sge, true);
		if (!srq)
			return NULL;
		/* Not every driver can be asked, but the SRQ's creation may have been seen. */
		first.max_recv_wr = first.max_recv_wr ?: size_of_srq(srq);
	}
	qp = record_for(&(struct queue){ device, ib, ib->pd, ib->qp_num, false, info });
	if (!qp)
		return NULL;

	WRITE_ONCE(qp->send_cq, ib->send_cq);
	WRITE_ONCE(qp->recv_cq, ib->recv_cq);
	WRITE_ONCE(qp->receives, srq ? &srq->recv : &qp->recv);
	open_ledger(qp, CQS_SENDS, info->max_send_wr, info);
	if (!srq)
		open_ledger(qp, CQS_RECEIVES, info->max_recv_wr, info);
	first.send_cq = join_cq(qp, CQS_SENDS, device, ib->send_cq, info->max_send_wr);
	first.recv_cq = join_cq(qp, CQS_RECEIVES, device, ib->recv_cq, srq ? 0 : info->max_recv_wr);
	if (srq && qp->cqs[CQS_RECEIVES])
		cqs_cq_note_srq(qp->cqs[CQS_RECEIVES], first.max_recv_wr);
	if (cqs_qp_info_is_in_error(info))
		first.state = CQS_QPS_UNKNOWN;
	cqs_qp_head_replace(&qp->head, &first);
	cqs_qp_commands_start(qp, ib, info);
	start(qp, device);

	if (cqs_roster_add(device, &qp->head, is_confirmed))
		return qp;
	cqs_registry_retire(qp);
	return NULL;
}

/* Whatever was at this address is gone. */
void cqs_registry_forget(const void *key)
{
	struct cqs_qp *qp;

	rcu_read_lock();
	qp = cqs_qp_find(key);
	rcu_read_unlock();
	if (!qp)
		return;
	mutex_lock(&cqs_registry_lock);
	qp = cqs_qp_find(key);
	if (qp)
		cqs_registry_retire(qp);
	mutex_unlock(&cqs_registry_lock);
}

void cqs_registry_srq_created(struct cqs_device *device, struct ib_srq *ib,
			      const struct ib_srq_attr *attr)
{
	mutex_lock(&cqs_registry_lock);
	if (device->following)
		follow_srq(device, ib, attr->max_wr, attr->max_sge, false);
	mutex_unlock(&cqs_registry_lock);
}

/* No QP uses these any more, so a record that says otherwise is of one that was freed unseen. */
static void retire_users(const struct ib_cq *cq, const struct cqs_ledger *receives)
{
	unsigned long serial;
	struct cqs_qp *qp;

	lockdep_assert_held(&cqs_registry_lock);
	xa_for_each(&cqs_qps, serial, qp) {
		if (qp->device && !qp->is_srq &&
		    (qp->send_cq == cq || qp->recv_cq == cq || qp->receives == receives))
			cqs_registry_retire(qp);
	}
}

void cqs_registry_srq_destroyed(const struct ib_srq *ib)
{
	struct cqs_qp *srq;

	mutex_lock(&cqs_registry_lock);
	srq = cqs_qp_find(ib);
	if (srq && CQS_LISTS_DYING_QPS)
		retire_users(NULL, &srq->recv);
	if (srq)
		cqs_registry_retire(srq);
	mutex_unlock(&cqs_registry_lock);
}

/* Call before the driver destroys @ib. */
void cqs_registry_cq_unused(const struct ib_cq *ib)
{
	mutex_lock(&cqs_registry_lock);
	if (cqs_cq_find(ib))
		retire_users(ib, NULL);
	mutex_unlock(&cqs_registry_lock);
}

/* Call while @device is still hooked: that is what keeps its followed QPs alive. */
void cqs_registry_end(struct cqs_device *device)
{
	unsigned long serial;
	struct cqs_qp *qp;

	lockdep_assert_held(&cqs_registry_lock);
	xa_for_each(&cqs_qps, serial, qp) {
		if (qp->device != device)
			continue;
		stop(qp);
		cqs_incident_publish(qp);
		cqs_qp_commands_stop(qp);
		cond_resched();
	}
}

/* Retires the records that earlier watches left of the device with this name. */
void cqs_registry_drop_unfollowed(const char *device)
{
	unsigned long serial;
	struct cqs_qp *qp;

	lockdep_assert_held(&cqs_registry_lock);
	xa_for_each(&cqs_qps, serial, qp) {
		if (!qp->device && !strcmp(qp->member.account->device, device))
			cqs_registry_retire(qp);
		cond_resched();
	}
}

void cqs_registry_reset(void)
{
	unsigned long serial;
	struct cqs_qp *qp;

	lockdep_assert_held(&cqs_registry_lock);
	xa_for_each(&cqs_qps, serial, qp) {
		cqs_ledger_reset(&qp->send, &qp->latency);
		cqs_ledger_reset(&qp->recv, NULL);
		if (qp->work.commands)
			cqs_commands_reset(qp->work.commands);
		memset(qp->work.in_history, 0, sizeof(qp->work.in_history));
		cqs_qp_error_forget(&qp->error, false);
		if (!qp->device)
			cqs_registry_retire(qp);
		cond_resched();
	}
	atomic64_set(&cqs_missed, 0);
	atomic64_set(&cqs_strays, 0);
}
