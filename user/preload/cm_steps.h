/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the calls and events of librdmacm into events of the log. All keep errno. */
#ifndef CQS_PRELOAD_CM_STEPS_H
#define CQS_PRELOAD_CM_STEPS_H

#include <platform.h>
#include <rdma/rdma_cma.h>

/* Before the call, since another thread can read its outcome before it returns. */
void cqs_cm_resolving(struct rdma_cm_id *id, const struct sockaddr *source,
		      const struct sockaddr *destination);
void cqs_cm_connecting(struct rdma_cm_id *id, const struct rdma_conn_param *param);
void cqs_cm_accepting(struct rdma_cm_id *id, const struct rdma_conn_param *param);
void cqs_cm_rejecting(struct rdma_cm_id *id, const void *data, u8 len);
void cqs_cm_disconnecting(struct rdma_cm_id *id);
void cqs_cm_destroying(struct rdma_cm_id *id);

/* After the call. @err is 0 or an errno. */
void cqs_cm_bound(struct rdma_cm_id *id, const struct sockaddr *address, int err);
void cqs_cm_listened(struct rdma_cm_id *id, int err);

/* After any of the calls that one of the first few preceded. Another thread may have destroyed @id. */
void cqs_cm_returned(struct rdma_cm_id *id, const char *function, int err);

void cqs_cm_event(const struct rdma_cm_event *event);

#endif
