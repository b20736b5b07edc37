// SPDX-License-Identifier: GPL-2.0
/*
 * The core can look up an id, but exports no way to list them, and trying all 16 million QP numbers
 * takes most of a minute. So the ids are read from its own xarray, whose struct is private. An object
 * that is to be kept comes from the core, with a reference.
 */
#include "watch/restrack.h"

/* As struct rdma_restrack_root. */
struct restrack_root {
	struct xarray xa;
	u32 next_id;
};

static struct xarray *list_of(const struct ib_device *ib, enum rdma_restrack_type type)
{
	return &((struct restrack_root *)ib->res)[type].xa;
}

/* False if the core has no such list, or its struct has changed. */
bool cqs_restrack_can_walk(const struct ib_device *ib, enum rdma_restrack_type type)
{
	const gfp_t marks = XA_FLAGS_MARK(XA_MARK_0) | XA_FLAGS_MARK(XA_MARK_1) |
			    XA_FLAGS_MARK(XA_MARK_2);

	if (type >= RDMA_RESTRACK_MAX)
		return false;
	/* Only the marks ever change. */
	return (data_race(list_of(ib, type)->xa_flags) & ~marks) == XA_FLAGS_TRACK_FREE;
}

struct rdma_restrack_entry *cqs_restrack_next(struct ib_device *ib, enum rdma_restrack_type type,
					      unsigned long *id)
{
	if (!cqs_restrack_can_walk(ib, type))
		return NULL;
	for (; *id <= U32_MAX && xa_find(list_of(ib, type), id, U32_MAX, XA_PRESENT); ++*id) {
		struct rdma_restrack_entry *entry = rdma_restrack_get_byid(ib, type, *id);

		if (!IS_ERR(entry))
			return entry;
	}
	return NULL;
}

/* Holds the list's lock instead of a reference, for which older cores do not wait to free an MR. */
bool cqs_restrack_peek_next(struct ib_device *ib, enum rdma_restrack_type type, unsigned long *id,
			    void (*peek)(const struct rdma_restrack_entry *, void *), void *data)
{
	struct xarray *list = list_of(ib, type);
	struct rdma_restrack_entry *entry;

	xa_lock(list);
	entry = xa_find(list, id, U32_MAX, XA_PRESENT);
	if (entry)
		peek(entry, data);
	xa_unlock(list);
	return entry;
}

const struct rdma_restrack_entry *cqs_restrack_owner(const struct rdma_restrack_entry *entry)
{
	const struct ib_qp *qp = container_of(entry, struct ib_qp, res);

	return entry->type == RDMA_RESTRACK_QP && !entry->task && qp->pd ? &qp->pd->res : entry;
}
