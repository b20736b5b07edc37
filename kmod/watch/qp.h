/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_QP_H
#define CQS_QP_H

#include "watch/device.h"
#include "watch/incident.h"
#include "watch/ledger.h"
#include "watch/watch.h"

/* One owner's use of one device. Its number is in the tag of its chains, so it is never freed. */
struct cqs_account {
	u16 number;
	bool in_use; /* since the last reset */
	char device[CQS_NAME_LEN];
	char owner[CQS_NAME_LEN];
	struct list_head qps;
	struct cqs_totals retired;
};

/* A followed QP, or an SRQ, which uses only the receive half. Freed by RCU. */
struct cqs_qp {
	/* Read by the fast path */
	struct hlist_node hash;
	void *key; /* the ib_qp or ib_srq, which is alive only while there is a device */
	struct cqs_device *device; /* NULL once watching has stopped */
	struct ib_cq *send_cq;
	struct ib_cq *recv_cq;
	struct cqs_ledger *receives; /* its own, or its SRQ's */
	u32 tag;

	/* Protected by the registry's lock */
	u32 serial;
	u32 qpn;
	bool is_srq;
	bool wrapped;
	bool send_cq_wrapped;
	bool recv_cq_wrapped;
	u64 since_ns;
	struct cqs_account *account;
	struct list_head node;
	struct cqs_connection connection;
	void (*event_handler)(struct ib_event *event, void *context); /* the consumer's */
	struct rcu_head rcu;

	struct cqs_trouble trouble;
	struct cqs_ledger send;
	struct cqs_ledger recv;
	struct cqs_histogram latency;
};

#define CQS_QP_HASH_BITS 12

extern struct hlist_head cqs_qps_by_key[1 << CQS_QP_HASH_BITS];

/* The registry: every cqs_qp by serial number, and every cqs_account by number. */
extern struct mutex cqs_registry_lock;
extern struct xarray cqs_qps;
extern struct xarray cqs_accounts;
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

/* registry.c. These may sleep, and take the lock themselves. */
void cqs_registry_begin(struct cqs_device *device);
void cqs_registry_adopted(struct cqs_device *device);
void cqs_registry_end(struct cqs_device *device);
void cqs_registry_rename(struct cqs_device *device);
void cqs_registry_follow_qp(struct cqs_device *device, struct ib_qp *ib,
			    const struct cqs_facts *facts);
void cqs_registry_follow_srq(struct cqs_device *device, struct ib_srq *ib, u32 max_wr);
void cqs_registry_forget(const void *key);
void cqs_registry_bury_qp(struct ib_qp *ib);
void cqs_registry_exit(void);

/* snapshot.c. Under the registry's lock. */
void cqs_qp_add_to(struct cqs_qp *qp, struct cqs_totals *totals);
struct cqs_qp *cqs_qp_next(unsigned long *cursor, struct cqs_identity *who);
void cqs_qp_identify(const struct cqs_qp *qp, struct cqs_identity *who);

/* events.c. The first two under the registry's lock. */
void cqs_events_wrap(struct cqs_qp *qp);
void cqs_events_unwrap(struct cqs_qp *qp);
void cqs_events_device(struct ib_event_handler *handler, struct ib_event *event);

/* completion.c */
void cqs_completions_record(const struct ib_cq *cq, const struct ib_wc *wc, int nr);

#endif
