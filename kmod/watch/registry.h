/* SPDX-License-Identifier: GPL-2.0 */
/* Makes and frees the records of kernel QPs and SRQs. */
#ifndef CQS_REGISTRY_H
#define CQS_REGISTRY_H

#include "watch/qp.h"

/* Under the registry's lock. Returns NULL, and counts that, if there is no room. */
struct cqs_qp *cqs_registry_follow(struct cqs_device *device, struct ib_qp *ib,
				   const struct cqs_qp_info *info, bool is_confirmed);
void cqs_registry_retire(struct cqs_qp *qp);
void cqs_registry_restart(struct cqs_qp *qp);
void cqs_registry_end(struct cqs_device *device);
void cqs_registry_drop_unfollowed(const char *device);
void cqs_registry_reset(void);

/* These take it. */
void cqs_registry_forget(const void *key);
void cqs_registry_srq_created(struct cqs_device *device, struct ib_srq *ib,
			      const struct ib_srq_attr *attr);
void cqs_registry_srq_destroyed(const struct ib_srq *ib);
void cqs_registry_cq_unused(const struct ib_cq *ib);

#endif
