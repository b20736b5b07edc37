/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_ASYNC_H
#define CQS_ASYNC_H

#include "watch/cq.h"
#include "watch/qp_head.h"

/* Under the registry's lock, for a QP, SRQ or CQ that is alive and can be found. */
void cqs_async_wrap_qp(struct cqs_qp_head *head);
void cqs_async_unwrap_qp(struct cqs_qp_head *head);
void cqs_async_wrap_srq(struct cqs_qp_head *head);
void cqs_async_unwrap_srq(struct cqs_qp_head *head);
void cqs_async_wrap_cq(struct cqs_cq *cq);
void cqs_async_unwrap_cq(struct cqs_cq *cq);

void cqs_async_device_event(struct ib_event_handler *handler, struct ib_event *event);

#endif
