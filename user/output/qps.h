/* SPDX-License-Identifier: GPL-2.0 */
/* The identities of QPs, and their CQs. All texts are kept in @pool. */
#ifndef CQS_OUTPUT_QPS_H
#define CQS_OUTPUT_QPS_H

#include "model/stat.h"
#include "output/table.h"

#define CQS_CQS_LEGEND \
	"DEMAND is how many requests can land on a CQ, if all are signalled. SLOWEST is the longest that the handlers of one poll have kept it."
#define CQS_DRAIN_REMARK \
	"drain_sq and drain_rq are no work of their owner: they are the markers that the RDMA core posts to a QP in the error state, and waits for."

/* A row for each QP, those of user space last; and one for each CQ. */
struct cqs_grid cqs_qps_grid(struct cqs_pool *pool, const struct cqs_stat *stat);
struct cqs_grid cqs_cqs_grid(struct cqs_pool *pool, const struct cqs_cqs *cqs);
void cqs_qps_print(const struct cqs_stat *stat);

/* "A:1 to B:2, peer QP 3, active side"; and its state, sizes and age. NULL if nothing is known. */
const char *cqs_qp_ends_text(struct cqs_pool *pool, const struct cqs_qp_info *info);
const char *cqs_qp_shape_text(struct cqs_pool *pool, const struct cqs_qp_info *info);

/* Says that the requests of these programs' QPs were not seen. NULL if there are none. */
const char *cqs_user_qps_remark(struct cqs_pool *pool, const struct cqs_counts *by_program);

#endif
