/* SPDX-License-Identifier: GPL-2.0 */
/* Logs what a driver has refused, with what was asked beside the limits. */
#ifndef CQS_REFUSAL_H
#define CQS_REFUSAL_H

#include "callchain/walk.h"
#include "watch/qp.h"

/* A control verb that failed. */
struct cqs_failed_verb {
	struct cqs_device *device;
	struct cqs_origin caller;
	int err;
};

/* These may sleep. */
void cqs_refusal_pd(struct cqs_failed_verb verb, const struct ib_pd *pd);
void cqs_refusal_cq(struct cqs_failed_verb verb, const struct ib_cq *cq,
		    const struct ib_cq_init_attr *attr);
void cqs_refusal_srq(struct cqs_failed_verb verb, const struct ib_srq *srq,
		     const struct ib_srq_attr *attr);
void cqs_refusal_qp(struct cqs_failed_verb verb, const struct rdma_restrack_entry *owner,
		    enum ib_qp_type type, const struct ib_qp_cap *cap);
void cqs_refusal_modify(struct cqs_failed_verb verb, const struct ib_qp *qp,
			const struct ib_qp_attr *attr, int mask);
void cqs_refusal_fast_mr(struct cqs_failed_verb verb, const struct ib_pd *pd, u32 nr_pages);
void cqs_refusal_dma_mr(struct cqs_failed_verb verb, const struct ib_pd *pd, int access);
void cqs_refusal_user_mr(struct cqs_failed_verb verb, const struct ib_pd *pd, u64 length,
			 int access);

/* The first request of a post that the driver did not take. */
struct cqs_refused_post {
	int err;
	u32 chain;
	u32 num_sge; /* 0 if that is not known */
	u8 opcode;
};

/* In an RCU section, once the ledger has been corrected. */
void cqs_refusal_post(const struct cqs_device *device, struct cqs_qp *qp,
		      const struct cqs_refused_post *post);

#endif
