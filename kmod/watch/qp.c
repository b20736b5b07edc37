// SPDX-License-Identifier: GPL-2.0
#include "watch/qp.h"

DEFINE_HASHTABLE(cqs_qps_by_key, CQS_QP_HASH_BITS);
DEFINE_XARRAY_ALLOC1(cqs_qps);
atomic64_t cqs_missed;
atomic64_t cqs_strays;

void cqs_qp_add_to(struct cqs_qp *qp, struct cqs_totals *totals)
{
	lockdep_assert_held(&cqs_registry_lock);
	cqs_ledger_read(&qp->send, &totals->counters);
	cqs_ledger_read(&qp->recv, &totals->counters);
	cqs_histogram_merge(&totals->latency, &qp->latency);
	if (qp->work.commands)
		cqs_commands_read(qp->work.commands, cqs_qp_is_in_error(&qp->error),
				  &totals->commands);
}

void cqs_qp_read_last_counts(struct cqs_qp *qp, struct cqs_last_counts *last)
{
	lockdep_assert_held(&cqs_registry_lock);
	memset(last, 0, sizeof(*last));
	cqs_ledger_read(&qp->send, &last->counters);
	cqs_ledger_read(&qp->recv, &last->counters);
	last->nr_timed = cqs_histogram_count(&qp->latency);
	last->p50 = cqs_histogram_quantile(&qp->latency, 500);
	last->p99 = cqs_histogram_quantile(&qp->latency, 990);
	last->p999 = cqs_histogram_quantile(&qp->latency, 999);
	last->max = qp->latency.max;
}

void cqs_qp_identify(const struct cqs_qp *qp, struct cqs_identity *who)
{
	lockdep_assert_held(&cqs_registry_lock);
	strscpy(who->device, qp->member.account->device, sizeof(who->device));
	strscpy(who->owner, qp->member.account->owner, sizeof(who->owner));
	who->serial = qp->head.serial;
	who->qpn = qp->head.qpn;
	who->is_srq = qp->is_srq;
}

static bool has_completed(struct cqs_ledger *ledger)
{
	struct cqs_counters counters = {};

	cqs_ledger_read(ledger, &counters);
	return counters.count[CQS_COMPLETED];
}

void cqs_qp_read_info(struct cqs_qp *qp, struct cqs_qp_info *info)
{
	cqs_qp_head_read(&qp->head, info);
	/* A message that has arrived proves a connection, where nothing else told of one. */
	if (cqs_qp_info_established(info) != CQS_ESTABLISHED && !qp->head.has_restarted)
		info->ends.established = has_completed(&qp->recv);
}
