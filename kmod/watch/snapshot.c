// SPDX-License-Identifier: GPL-2.0
/* Copies what was recorded, a row at a time, so that no reader holds a lock for long. */
#include "watch/qp.h"

void cqs_qp_add_to(struct cqs_qp *qp, struct cqs_totals *totals)
{
	cqs_ledger_read(&qp->send, &totals->counters);
	cqs_ledger_read(&qp->recv, &totals->counters);
	cqs_histogram_merge(&totals->latency, &qp->latency);
}

static void add_account(const struct cqs_account *account, struct cqs_totals *totals)
{
	struct cqs_qp *qp;

	cqs_counters_add(&totals->counters, &account->retired.counters);
	cqs_histogram_merge(&totals->latency, &account->retired.latency);
	list_for_each_entry(qp, &account->qps, node) {
		cqs_qp_add_to(qp, totals);
		cond_resched();
	}
}

static void identify_account(const struct cqs_account *account, struct cqs_identity *who)
{
	strscpy(who->device, account->device, sizeof(who->device));
	strscpy(who->owner, account->owner, sizeof(who->owner));
}

void cqs_qp_identify(const struct cqs_qp *qp, struct cqs_identity *who)
{
	identify_account(qp->account, who);
	who->serial = qp->serial;
	who->qpn = qp->qpn;
	who->is_srq = qp->is_srq;
}

struct cqs_qp *cqs_qp_next(unsigned long *cursor, struct cqs_identity *who)
{
	struct cqs_qp *qp = xa_find(&cqs_qps, cursor, ULONG_MAX, XA_PRESENT);

	if (qp)
		cqs_qp_identify(qp, who);
	return qp;
}

bool cqs_watch_qp(unsigned long *cursor, struct cqs_row *row)
{
	struct cqs_qp *qp;

	memset(row, 0, sizeof(*row));
	mutex_lock(&cqs_registry_lock);
	qp = cqs_qp_next(cursor, &row->who);
	if (qp)
		cqs_qp_add_to(qp, &row->totals);
	mutex_unlock(&cqs_registry_lock);
	return qp;
}

bool cqs_watch_account(unsigned long *cursor, struct cqs_row *row)
{
	struct cqs_account *account;

	memset(row, 0, sizeof(*row));
	mutex_lock(&cqs_registry_lock);
	while ((account = xa_load(&cqs_accounts, *cursor)) && !account->in_use)
		++*cursor;
	if (account) {
		identify_account(account, &row->who);
		add_account(account, &row->totals);
	}
	mutex_unlock(&cqs_registry_lock);
	return account;
}

void cqs_watch_totals(struct cqs_totals *totals)
{
	struct cqs_account *account;
	unsigned long number;

	memset(totals, 0, sizeof(*totals));
	mutex_lock(&cqs_registry_lock);
	xa_for_each(&cqs_accounts, number, account)
		add_account(account, totals);
	mutex_unlock(&cqs_registry_lock);
}

/* Whose posts the account with @number counts. Returns false if it is gone. */
bool cqs_watch_identify(u32 number, struct cqs_identity *who)
{
	const struct cqs_account *account;

	mutex_lock(&cqs_registry_lock);
	account = xa_load(&cqs_accounts, number);
	if (account)
		identify_account(account, who);
	mutex_unlock(&cqs_registry_lock);
	return account;
}

u64 cqs_watch_missed(void)
{
	return atomic64_read(&cqs_missed);
}

u64 cqs_watch_strays(void)
{
	return atomic64_read(&cqs_strays);
}
