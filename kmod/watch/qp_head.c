// SPDX-License-Identifier: GPL-2.0
#include "compat.h"
#include "events/events.h"
#include "watch/qp_head.h"

void cqs_qp_head_init(struct cqs_qp_head *head, void *key, u32 qpn,
		      const struct rdma_restrack_entry *owner, const struct cqs_qp_info *info)
{
	struct cqs_event event = {};

	cqs_events_owner(&event, owner);
	head->key = key;
	head->qpn = qpn;
	memcpy(head->owner, event.owner, sizeof(head->owner));
	raw_spin_lock_init(&head->lock);
	head->info = *info;
	head->info.pid = event.pid;
}

void cqs_qp_head_begin_event(struct cqs_qp_head *head, struct cqs_event *event,
			     enum cqs_event_type type)
{
	unsigned long flags;

	*event = (struct cqs_event){ .type = type, .qpn = head->qpn };
	memcpy(event->owner, head->owner, sizeof(event->owner));
	raw_spin_lock_irqsave(&head->lock, flags);
	event->pid = head->info.pid;
	event->port = head->info.port;
	event->ends = head->info.ends;
	raw_spin_unlock_irqrestore(&head->lock, flags);
}

struct cqs_qp_head *cqs_qp_head_find(struct cqs_device *device, const struct ib_qp *ib)
{
	struct cqs_qp_head *head = xa_load(&device->qps, ib->qp_num);

	lockdep_assert(rcu_read_lock_held() || lockdep_is_held(&cqs_registry_lock));
	return head && head->key == ib ? head : NULL;
}

void cqs_qp_head_read(struct cqs_qp_head *head, struct cqs_qp_info *info)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&head->lock, flags);
	*info = head->info;
	raw_spin_unlock_irqrestore(&head->lock, flags);
}

u8 cqs_qp_head_state(struct cqs_qp_head *head)
{
	unsigned long flags;
	u8 state;

	raw_spin_lock_irqsave(&head->lock, flags);
	state = head->info.state;
	raw_spin_unlock_irqrestore(&head->lock, flags);
	return state;
}

bool cqs_qp_head_knows_peer(struct cqs_qp_head *head)
{
	unsigned long flags;
	bool knows;

	raw_spin_lock_irqsave(&head->lock, flags);
	knows = head->info.connection.known & IB_QP_DEST_QPN;
	raw_spin_unlock_irqrestore(&head->lock, flags);
	return knows;
}

/* For a kernel QP's record that an earlier watch may have used. */
void cqs_qp_head_replace(struct cqs_qp_head *head, const struct cqs_qp_info *info)
{
	unsigned long flags;

	lockdep_assert_held(&cqs_registry_lock);
	raw_spin_lock_irqsave(&head->lock, flags);
	head->info = *info;
	raw_spin_unlock_irqrestore(&head->lock, flags);
}

void cqs_qp_head_update(struct cqs_qp_head *head, const struct cqs_qp_info *news)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&head->lock, flags);
	cqs_qp_info_update(&head->info, news);
	raw_spin_unlock_irqrestore(&head->lock, flags);
}

/* The QP has been reset, and its next connection is another. */
void cqs_qp_head_restart(struct cqs_qp_head *head)
{
	unsigned long flags;

	lockdep_assert_held(&cqs_registry_lock);
	head->has_restarted = true;
	raw_spin_lock_irqsave(&head->lock, flags);
	head->info.reached_rts = false;
	head->info.mtu = 0;
	head->info.connection = (struct cqs_connection){};
	head->info.ends = (struct cqs_endpoints){};
	raw_spin_unlock_irqrestore(&head->lock, flags);
}

/* Notes what the connection manager knows. */
void cqs_qp_head_connect(struct ib_device *ib, u32 qpn, const struct cqs_endpoints *ends)
{
	struct cqs_qp_head *head = NULL;
	struct cqs_device *device;
	unsigned long flags;

	rcu_read_lock();
	device = cqs_device_of(ib);
	if (device)
		head = xa_load(&device->qps, qpn);
	if (head) {
		struct cqs_qp_info *info = &head->info;
		struct cqs_endpoints before;

		raw_spin_lock_irqsave(&head->lock, flags);
		before = info->ends;
		info->ends = *ends;
		info->ends.side = ends->side ?: before.side;
		info->ends.established |= before.established;
		/* An iWARP driver takes that step by itself. */
		if (info->is_iwarp && ends->established && info->state < IB_QPS_RTS)
			info->state = IB_QPS_RTS;
		raw_spin_unlock_irqrestore(&head->lock, flags);
	}
	rcu_read_unlock();
}
