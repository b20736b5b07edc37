// SPDX-License-Identifier: GPL-2.0
/*
 * Which QPs are followed, and whose they are. When watching stops a record stays, without its
 * device, so that it can be read; watching the same QP again carries on its counts. When the QP
 * goes, its counts pass to its account.
 */
#include <linux/slab.h>

#include "compat.h"
#include "callchain/capture.h"
#include "watch/qp.h"

#define MAX_ACCOUNTS 1024

DEFINE_HASHTABLE(cqs_qps_by_key, CQS_QP_HASH_BITS);
DEFINE_MUTEX(cqs_registry_lock);
DEFINE_XARRAY_ALLOC1(cqs_qps);
DEFINE_XARRAY_ALLOC(cqs_accounts);
atomic64_t cqs_missed;
atomic64_t cqs_strays;

static u32 next_serial;

static struct cqs_account *account_for(const struct cqs_device *device, const struct ib_pd *pd)
{
	struct cqs_account *account;
	char owner[CQS_NAME_LEN];
	unsigned long index;
	u32 number;

	cqs_text_escape(owner, sizeof(owner), pd->res.kern_name ?: "unknown");
	xa_for_each(&cqs_accounts, index, account) {
		if (!strcmp(account->owner, owner) && !strcmp(account->device, device->name))
			return account;
	}

	account = kvzalloc(sizeof(*account), GFP_KERNEL);
	if (!account)
		return NULL;
	if (xa_alloc(&cqs_accounts, &number, account, XA_LIMIT(0, MAX_ACCOUNTS - 1), GFP_KERNEL)) {
		kvfree(account);
		return NULL;
	}
	account->number = number;
	strscpy(account->device, device->name, sizeof(account->device));
	strscpy(account->owner, owner, sizeof(account->owner));
	INIT_LIST_HEAD(&account->qps);
	return account;
}

static void start(struct cqs_qp *qp, struct cqs_device *device)
{
	device->nr_followed++;
	qp->account->in_use = true;
	smp_store_release(&qp->device, device); /* pairs with cqs_qp_followed() */
}

static void stop(struct cqs_qp *qp)
{
	struct cqs_device *device = qp->device;

	if (!device)
		return;
	cqs_events_unwrap(qp);
	WRITE_ONCE(qp->device, NULL);
	cqs_ledger_close(&qp->send);
	cqs_ledger_close(&qp->recv);
	cqs_incident_publish(qp);
	if (!--device->nr_followed && device->removed)
		cqs_devices_review();
}

static void retire(struct cqs_qp *qp)
{
	stop(qp);
	cqs_qp_add_to(qp, &qp->account->retired);
	hash_del_rcu(&qp->hash);
	xa_erase(&cqs_qps, qp->serial);
	list_del(&qp->node);
	kvfree_rcu(qp, rcu);
}

static struct cqs_qp *create(struct cqs_account *account, void *key, u32 qpn, bool is_srq)
{
	struct cqs_qp *qp = kvzalloc(sizeof(*qp), GFP_KERNEL);

	if (!qp)
		return NULL;
	qp->key = key;
	qp->tag = CQS_TAG(CQS_SOURCE_POST, account->number);
	qp->qpn = qpn;
	qp->is_srq = is_srq;
	qp->since_ns = ktime_get_ns();
	qp->account = account;
	qp->receives = &qp->recv;
	raw_spin_lock_init(&qp->trouble.lock);
	cqs_ledger_init(&qp->send, &qp->latency);
	cqs_ledger_init(&qp->recv, NULL);
	if (xa_alloc_cyclic(&cqs_qps, &qp->serial, qp, xa_limit_31b, &next_serial, GFP_KERNEL) <
	    0) {
		kvfree(qp);
		return NULL;
	}
	list_add_tail(&qp->node, &account->qps);
	hash_add_rcu(cqs_qps_by_key, &qp->hash, (unsigned long)key);
	return qp;
}

/* A record for something not being followed: the one from an earlier watch, or else a new one. */
static struct cqs_qp *record_for(struct cqs_device *device, void *key, const struct ib_pd *pd,
				 u32 qpn, bool is_srq)
{
	struct cqs_account *account = account_for(device, pd);
	struct cqs_qp *qp = cqs_qp_find(key);

	if (qp && qp->account == account && qp->qpn == qpn && qp->is_srq == is_srq)
		return qp;
	if (qp)
		retire(qp);
	qp = account ? create(account, key, qpn, is_srq) : NULL;
	if (!qp)
		atomic64_inc(&cqs_missed);
	return qp;
}

static struct cqs_qp *follow_srq(struct cqs_device *device, struct ib_srq *ib, u32 max_wr,
				 bool is_new)
{
	struct cqs_qp *srq = cqs_qp_followed(ib);

	if (srq)
		return srq;
	srq = record_for(device, ib, ib->pd, 0, true);
	if (!srq)
		return NULL;
	cqs_ledger_open(&srq->recv, max_wr, true, is_new);
	start(srq, device);
	return srq;
}

void cqs_registry_follow_srq(struct cqs_device *device, struct ib_srq *ib, u32 max_wr)
{
	mutex_lock(&cqs_registry_lock);
	if (device->following)
		follow_srq(device, ib, max_wr, true);
	mutex_unlock(&cqs_registry_lock);
}

static struct cqs_qp *follow_qp(struct cqs_device *device, struct ib_qp *ib,
				const struct cqs_facts *facts)
{
	struct cqs_qp *srq = NULL, *qp = cqs_qp_find(ib);

	/* An earlier watch saw it fail, so since then it has been reset, or is another QP. */
	if (qp && qp->trouble.in_error && !facts->in_error)
		retire(qp);
	if (ib->srq) {
		srq = follow_srq(device, ib->srq, facts->max_recv_wr, false);
		if (!srq)
			return NULL;
	}
	qp = record_for(device, ib, ib->pd, ib->qp_num, false);
	if (!qp)
		return NULL;

	qp->send_cq = ib->send_cq;
	qp->recv_cq = ib->recv_cq;
	qp->receives = srq ? &srq->recv : &qp->recv;
	cqs_ledger_open(&qp->send, facts->max_send_wr, facts->all_signalled, facts->is_new);
	if (!srq)
		cqs_ledger_open(&qp->recv, facts->max_recv_wr, true, facts->is_new);
	/* One whose destruction began before the hooks could be freed unseen: never touch it. */
	if (facts->is_new || !CQS_LISTS_DYING_QPS)
		cqs_events_wrap(qp);
	start(qp, device);
	return qp;
}

/* Follows @ib unless that is being done, and notes its connection. */
void cqs_registry_follow_qp(struct cqs_device *device, struct ib_qp *ib,
			    const struct cqs_facts *facts)
{
	struct cqs_qp *qp;

	mutex_lock(&cqs_registry_lock);
	qp = cqs_qp_followed(ib);
	if (!qp && device->following && cqs_is_followable(ib))
		qp = follow_qp(device, ib, facts);
	if (qp && facts->connection.known)
		qp->connection = facts->connection;
	mutex_unlock(&cqs_registry_lock);
}

/* Whatever was at this address is gone. */
void cqs_registry_forget(const void *key)
{
	struct cqs_qp *qp;

	mutex_lock(&cqs_registry_lock);
	qp = cqs_qp_find(key);
	if (qp)
		retire(qp);
	mutex_unlock(&cqs_registry_lock);
}

/*
 * The driver has destroyed @ib, and the core is about to free it. Some kernels still list it until
 * then, so make it unfollowable first, lest adoption brings it back.
 */
void cqs_registry_bury_qp(struct ib_qp *ib)
{
	if (CQS_LISTS_DYING_QPS)
		WRITE_ONCE(ib->qp_type, IB_QPT_MAX);
	cqs_registry_forget(ib);
}

void cqs_registry_begin(struct cqs_device *device)
{
	mutex_lock(&cqs_registry_lock);
	device->following = true;
	mutex_unlock(&cqs_registry_lock);
}

/* The QPs of an earlier watch that adoption did not find again went in between. */
void cqs_registry_adopted(struct cqs_device *device)
{
	unsigned long serial;
	struct cqs_qp *qp;

	mutex_lock(&cqs_registry_lock);
	xa_for_each(&cqs_qps, serial, qp) {
		if (!qp->device && !strcmp(qp->account->device, device->name))
			retire(qp);
	}
	mutex_unlock(&cqs_registry_lock);
}

/* Call while @device is still hooked: that is what keeps its followed QPs alive. */
void cqs_registry_end(struct cqs_device *device)
{
	unsigned long serial;
	struct cqs_qp *qp;

	mutex_lock(&cqs_registry_lock);
	device->following = false;
	xa_for_each(&cqs_qps, serial, qp) {
		if (qp->device == device)
			stop(qp);
	}
	mutex_unlock(&cqs_registry_lock);
}

/* udev renames most adapters just after they appear. */
void cqs_registry_rename(struct cqs_device *device)
{
	unsigned long serial;
	struct cqs_qp *qp;

	mutex_lock(&cqs_registry_lock);
	cqs_text_escape(device->name, sizeof(device->name), dev_name(&device->ib->dev));
	xa_for_each(&cqs_qps, serial, qp) {
		if (qp->device == device)
			strscpy(qp->account->device, device->name, sizeof(qp->account->device));
	}
	mutex_unlock(&cqs_registry_lock);
}

void cqs_watch_reset(void)
{
	struct cqs_account *account;
	unsigned long index;
	struct cqs_qp *qp;

	mutex_lock(&cqs_registry_lock);
	xa_for_each(&cqs_qps, index, qp) {
		cqs_ledger_reset(&qp->send);
		cqs_ledger_reset(&qp->recv);
		cqs_trouble_dismiss(qp);
		if (!qp->device)
			retire(qp);
	}
	xa_for_each(&cqs_accounts, index, account) {
		memset(&account->retired, 0, sizeof(account->retired));
		account->in_use = !list_empty(&account->qps);
	}
	cqs_incident_clear_all();
	atomic64_set(&cqs_missed, 0);
	atomic64_set(&cqs_strays, 0);
	mutex_unlock(&cqs_registry_lock);
}

/* Call when nothing is followed. */
void cqs_registry_exit(void)
{
	struct cqs_account *account;
	unsigned long number;

	cqs_watch_reset();
	xa_for_each(&cqs_accounts, number, account)
		kvfree(account);
	xa_destroy(&cqs_accounts);
	xa_destroy(&cqs_qps);
}
