/* SPDX-License-Identifier: GPL-2.0 */
/* Walks the core's lists of a device's objects. Only until the device's removal has returned. */
#ifndef CQS_RESTRACK_H
#define CQS_RESTRACK_H

#include <rdma/ib_verbs.h>

bool cqs_restrack_can_walk(const struct ib_device *ib, enum rdma_restrack_type type);

/* The first entry at or after *@id, which is moved to it. Ends with rdma_restrack_put(). */
struct rdma_restrack_entry *cqs_restrack_next(struct ib_device *ib, enum rdma_restrack_type type,
					      unsigned long *id);

/* Who answers for an object. A kernel QP's own entry often names only the connection manager. */
const struct rdma_restrack_entry *cqs_restrack_owner(const struct rdma_restrack_entry *entry);

/* Only where cqs_restrack_can_walk(). @peek may not sleep. False after the last. */
bool cqs_restrack_peek_next(struct ib_device *ib, enum rdma_restrack_type type, unsigned long *id,
			    void (*peek)(const struct rdma_restrack_entry *, void *), void *data);

#endif
