/* SPDX-License-Identifier: GPL-2.0 */
/* Follows the connection manager, rdma_cm, for the kernel and for user space. */
#ifndef CQS_EVENTS_CM_H
#define CQS_EVENTS_CM_H

#include <rdma/ib_verbs.h>

#include "events/client.h"

/* These may sleep. What cannot be attached is left out, and named by cqs_cm_unseen(). */
void cqs_cm_attach(const struct cqs_events_client *client);
void cqs_cm_detach(void);
void cqs_cm_count_missed(void);
const char *cqs_cm_unseen(unsigned int index);

/* For connections that are older than watching. @res is a held entry of type RDMA_RESTRACK_CM_ID. */
const struct ib_qp *cqs_cm_qp(struct rdma_restrack_entry *res);
void cqs_cm_adopt_id(struct rdma_restrack_entry *res, u32 qpn);

#endif
