// SPDX-License-Identifier: GPL-2.0
/* Finds the QPs that were there before the hooks. The core can look up an id, but not list them. */
#include "compat.h"
#include "watch/qp.h"

#define QPN_BITS 24

static bool adopt(struct cqs_device *device, u32 id)
{
	struct rdma_restrack_entry *entry;
	struct cqs_facts facts;
	struct ib_qp *qp;

	entry = rdma_restrack_get_byid(device->ib, RDMA_RESTRACK_QP, id);
	if (IS_ERR(entry))
		return false;
	qp = container_of(entry, struct ib_qp, res);
	if (cqs_is_followable(qp)) {
		cqs_facts_query(qp, &facts);
		cqs_registry_follow_qp(device, qp, &facts);
	}
	rdma_restrack_put(entry);
	return true;
}

/* Returns true if there can be no QP at or above @limit. */
static bool adopt_below(struct cqs_device *device, u32 limit)
{
	int churn = atomic_read(&device->churn);
	int listed = rdma_restrack_count(device->ib, RDMA_RESTRACK_QP, true);
	int found = 0;
	u32 port;

	/* Each port's QP 0 and QP 1 are listed under the port's number. */
	rdma_for_each_port(device->ib, port) {
		if (port)
			found += adopt(device, port << QPN_BITS) +
				 adopt(device, port << QPN_BITS | 1);
	}
	for (u32 id = 0; id < limit; id++) {
		found += adopt(device, id);
		cond_resched();
	}
	return found == listed && churn == atomic_read(&device->churn) &&
	       listed == rdma_restrack_count(device->ib, RDMA_RESTRACK_QP, true);
}

/* Numbers are usually small, so widen the search only until all QPs are accounted for. */
void cqs_adopt_all(struct cqs_device *device)
{
	for (u32 limit = 1 << 8; limit <= 1 << QPN_BITS; limit *= 2) {
		if (adopt_below(device, limit))
			break;
	}
}
