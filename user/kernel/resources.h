/* SPDX-License-Identifier: GPL-2.0 */
/* The QPs that the RDMA core lists, as 'rdma resource show qp' has them. It needs no module. */
#ifndef CQS_RESOURCES_H
#define CQS_RESOURCES_H

#include "model/glance.h"

/* Appends those of @device. If the core does not answer, there are none. */
void cqs_resources_read_qps(struct cqs_pool *pool, const char *device, struct cqs_glance *glance);

#endif
