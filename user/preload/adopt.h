/* SPDX-License-Identifier: GPL-2.0 */
/* Gives a queue its record, when it is created or first seen. With no lock held; all keep errno. */
#ifndef CQS_PRELOAD_ADOPT_H
#define CQS_PRELOAD_ADOPT_H

#include "preload/queue.h"

/* @send_ops are the IBV_QP_EX_WITH_ flags that it was created with. */
void cqs_qp_created(struct cqs_context *context, struct ibv_qp *qp, const struct ibv_qp_cap *cap,
		    bool all_signalled, u64 send_ops);
void cqs_srq_created(struct cqs_context *context, const struct ibv_srq *srq,
		     const struct ibv_srq_attr *attr);

/* These find a record too. A vendor's own call can create a queue unseen. NULL without memory. */
struct cqs_queue *cqs_qp_adopt(struct ibv_qp *qp);
struct cqs_queue *cqs_srq_adopt(struct ibv_srq *srq);

/* Takes what @mask selects. It reads sysfs. */
void cqs_info_take_attributes(struct cqs_queue_info *info, const struct cqs_device *device,
			      const struct ibv_qp_attr *attr, int mask);

/* Asks the driver, which is a system call. IBV_QPS_UNKNOWN if it does not answer. */
enum ibv_qp_state cqs_qp_query_state(struct ibv_qp *qp);

#endif
