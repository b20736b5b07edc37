/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CM_H
#define CQS_CM_H

#include <rdma/rdma_cm.h>

#include "iser/conn.h"

/* What a target ran out of. These values go over the wire. */
enum cqs_shortage {
	CQS_SHORT_OF_CONNECTIONS = 1,
	CQS_SHORT_OF_MEMORY = 2,
	CQS_SHORT_OF_QUEUES = 3,
};

int cqs_cm_find_device(const struct sockaddr_storage *address, char name[IB_DEVICE_NAME_MAX]);
int cqs_cm_bind(struct rdma_cm_id *id, const struct sockaddr_storage *address);
int cqs_cm_resolve(struct cqs_conn *conn, const struct sockaddr_storage *source,
		   const struct sockaddr_storage *address, const bool *give_up);
int cqs_cm_create_qp(struct cqs_conn *conn, struct ib_qp_init_attr *attr);
int cqs_cm_connect(struct cqs_conn *conn, u64 timeout_ns, const bool *give_up);
void cqs_cm_adopt(struct cqs_conn *conn, struct rdma_cm_id *id);
int cqs_cm_accept(struct cqs_conn *conn, const struct rdma_conn_param *request);
void cqs_cm_reject(struct rdma_cm_id *id, enum cqs_shortage shortage);
void cqs_cm_close(struct cqs_conn *conn);

#endif
