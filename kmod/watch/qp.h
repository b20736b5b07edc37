/* SPDX-License-Identifier: GPL-2.0 */
/* The record of a kernel QP or SRQ, and how it is found. registry.c makes and frees these. */
#ifndef CQS_QP_H
#define CQS_QP_H

#include "watch/account.h"
#include "watch/qp_head.h"
#include "watch/qp_work.h"

struct cqs_cq;

enum cqs_queue {
	CQS_SENDS,
	CQS_RECEIVES,
	CQS_NR_QUEUES
};

/* An SRQ uses only the receive half. Freed by RCU. */
struct cqs_qp {
	/* Read by the fast path */
	struct hlist_node hash;
	void *key; /* as in the head */
	struct cqs_device *device; /* NULL once watching has stopped */
	struct ib_cq *send_cq;
	struct ib_cq *recv_cq;
	struct cqs_ledger *receives; /* its own, or its SRQ's */
	u32 tag;
	bool has_odd_posts; /* it has been in the error state, or its driver has a quirk */
	const struct cqs_quirks *quirks;
	bool is_srq;
	struct cqs_qp_work work;

	/* Protected by the registry's lock */
	struct cqs_member member;
	struct cqs_cq *cqs[CQS_NR_QUEUES]; /* NULL if there was no memory */
	u32 demands[CQS_NR_QUEUES]; /* what it has added to theirs */
	struct cqs_ledger_slot *slots[CQS_NR_QUEUES];
	struct rcu_head rcu;

	struct cqs_qp_head head;
	struct cqs_qp_error error;
	struct cqs_ledger send;
	struct cqs_ledger recv;
	struct cqs_histogram latency; /* written under the lock of the sends */
};

struct cqs_identity {
	char device[CQS_NAME_LEN];
	char owner[CQS_NAME_LEN];
	u32 serial;
	u32 qpn;
	bool is_srq;
};

#define CQS_QP_HASH_BITS 12

extern struct hlist_head cqs_qps_by_key[1 << CQS_QP_HASH_BITS];

/* By serial number. Changed under the registry's lock; may be read under RCU. */
extern struct xarray cqs_qps;

/* Queues that could not be followed, and completions of destroyed QPs. */
extern atomic64_t cqs_missed;
extern atomic64_t cqs_strays;

/* Under RCU or the registry's lock. @key is never dereferenced: it may point to freed memory. */
static inline struct cqs_qp *cqs_qp_find(const void *key)
{
	struct cqs_qp *qp;

	hash_for_each_possible_rcu(cqs_qps_by_key, qp, hash, (unsigned long)key,
				   lockdep_is_held(&cqs_registry_lock)) {
		if (qp->key == key)
			break;
	}
	return qp;
}

/* As cqs_qp_find(), but only if it is being followed. */
static inline struct cqs_qp *cqs_qp_followed(const void *key)
{
	struct cqs_qp *qp = cqs_qp_find(key);

	/* Pairs with start() in registry.c. */
	return qp && smp_load_acquire(&qp->device) ? qp : NULL;
}

/* Under the registry's lock. */
void cqs_qp_add_to(struct cqs_qp *qp, struct cqs_totals *totals);
void cqs_qp_read_last_counts(struct cqs_qp *qp, struct cqs_last_counts *last);
void cqs_qp_identify(const struct cqs_qp *qp, struct cqs_identity *who);

/* The state in @info is the last before the error state. */
void cqs_qp_read_info(struct cqs_qp *qp, struct cqs_qp_info *info);

#endif
