/* SPDX-License-Identifier: GPL-2.0 */
/* Stands in for the ibv_wr_*() functions of each extended QP. Both need the control lock. */
#ifndef CQS_PRELOAD_BATCH_H
#define CQS_PRELOAD_BATCH_H

#include "preload/queue.h"

/* For each new record. @qp is NULL unless it is extended. @send_ops are 0 if they are not known. */
void cqs_batch_attach(struct cqs_queue *queue, struct ibv_qp_ex *qp, u64 send_ops);

/* After each modify, when mlx5 sets some of its functions anew. */
void cqs_batch_reattach(struct cqs_queue *queue);

#endif
