// SPDX-License-Identifier: GPL-2.0
#include "watch/async.h"
#include "watch/qp.h"
#include "watch/roster.h"

/* The QP is alive, and its number is free. Returns false, and counts that, without memory. */
bool cqs_roster_add(struct cqs_device *device, struct cqs_qp_head *head, bool is_confirmed)
{
	lockdep_assert_held(&cqs_registry_lock);
	head->is_confirmed = is_confirmed;
	if (xa_insert(&device->qps, head->qpn, head, GFP_KERNEL)) {
		atomic64_inc(&cqs_missed);
		return false;
	}
	cqs_async_wrap_qp(head);
	return true;
}

/* It may have been freed unseen, so it is touched only while the core vouches for it. */
static void unwrap_if_listed(struct cqs_device *device, struct cqs_qp_head *head)
{
	struct rdma_restrack_entry *entry;

	entry = rdma_restrack_get_byid(device->ib, RDMA_RESTRACK_QP, head->qpn);
	if (IS_ERR(entry))
		return;
	if (container_of(entry, struct ib_qp, res) == head->key)
		cqs_async_unwrap_qp(head);
	rdma_restrack_put(entry);
}

void cqs_roster_remove(struct cqs_device *device, struct cqs_qp_head *head)
{
	lockdep_assert_held(&cqs_registry_lock);
	if (head->is_confirmed)
		cqs_async_unwrap_qp(head);
	else if (!device->removed)
		unwrap_if_listed(device, head);
	xa_cmpxchg(&device->qps, head->qpn, head, NULL, 0);
}

/* Call as the device is removed, which is the last time that the core can be asked. */
void cqs_roster_release_unconfirmed(struct cqs_device *device)
{
	struct cqs_qp_head *head;
	unsigned long qpn;

	lockdep_assert_held(&cqs_registry_lock);
	xa_for_each(&device->qps, qpn, head) {
		if (!head->is_confirmed)
			unwrap_if_listed(device, head);
	}
}
