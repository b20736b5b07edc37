/* SPDX-License-Identifier: GPL-2.0 */
/* What the records of kernel and user-space QPs have in common. */
#ifndef CQS_QP_HEAD_H
#define CQS_QP_HEAD_H

#include "watch/device.h"
#include "watch/qp_info.h"

struct cqs_qp_head {
	void *key; /* the ib_qp or ib_srq; alive only while it is followed, and see is_confirmed */
	u32 serial;
	u32 qpn;
	bool is_users;
	char owner[sizeof_field(struct cqs_event, owner)]; /* for events, and not escaped */

	/*
	 * Protected by the registry's lock. Where CQS_LISTS_DYING_QPS, an adopted QP may have been
	 * in its driver's destroy_qp before the hooks came, and will then be freed unseen. Its use
	 * through a hook confirms that it was not.
	 */
	bool is_confirmed;
	bool has_restarted;
	u32 nr_modifies;
	unsigned long surveyed; /* the last survey that found it */
	void (*event_handler)(struct ib_event *event, void *context); /* the consumer's */

	raw_spinlock_t lock; /* protects the info */
	struct cqs_qp_info info;
};

/* These run in any context. */
void cqs_qp_head_read(struct cqs_qp_head *head, struct cqs_qp_info *info);
u8 cqs_qp_head_state(struct cqs_qp_head *head);
bool cqs_qp_head_knows_peer(struct cqs_qp_head *head);
void cqs_qp_head_update(struct cqs_qp_head *head, const struct cqs_qp_info *news);
void cqs_qp_head_begin_event(struct cqs_qp_head *head, struct cqs_event *event,
			     enum cqs_event_type type);
void cqs_qp_head_connect(struct ib_device *ib, u32 qpn, const struct cqs_endpoints *ends);

/* Under the registry's lock. */
void cqs_qp_head_init(struct cqs_qp_head *head, void *key, u32 qpn,
		      const struct rdma_restrack_entry *owner, const struct cqs_qp_info *info);
void cqs_qp_head_replace(struct cqs_qp_head *head, const struct cqs_qp_info *info);
void cqs_qp_head_restart(struct cqs_qp_head *head);

/* Under RCU or the registry's lock. NULL unless @ib is being followed. */
struct cqs_qp_head *cqs_qp_head_find(struct cqs_device *device, const struct ib_qp *ib);

#endif
