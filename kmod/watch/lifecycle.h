/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the record of a kernel or user-space QP in step with its life. All of it may sleep. */
#ifndef CQS_LIFECYCLE_H
#define CQS_LIFECYCLE_H

#include "watch/device.h"

/* For the hooks, of a QP for which cqs_qp_is_listed() holds. */
void cqs_lifecycle_created(struct cqs_device *device, struct ib_qp *ib,
			   const struct ib_qp_init_attr *init);
bool cqs_lifecycle_modifying(struct cqs_device *device, struct ib_qp *ib, u8 *state);
void cqs_lifecycle_modified(struct cqs_device *device, struct ib_qp *ib,
			    const struct ib_qp_attr *attr, int mask, u8 before);
void cqs_lifecycle_destroyed(struct cqs_device *device, struct ib_qp *ib);

/* For the survey with that @number. The second needs the registry's lock. */
void cqs_lifecycle_visit(struct cqs_device *device, struct ib_qp *ib, unsigned long number,
			 bool adopts);
void cqs_lifecycle_drop_unvisited(struct cqs_device *device, unsigned long number);

#endif
