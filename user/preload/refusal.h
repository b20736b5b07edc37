/* SPDX-License-Identifier: GPL-2.0 */
/* Logs what a provider has refused, with what was asked for beside the device's limits. */
#ifndef CQS_PRELOAD_REFUSAL_H
#define CQS_PRELOAD_REFUSAL_H

#include "preload/queue.h"
#include "stacks/stacks.h"

struct cqs_failed_verb {
	struct cqs_context *context;
	const char *name;
	int err;
	u32 chain;
};

/* A child must have a segment of its own before it captures anything. */
#define cqs_control_chain(context) \
	(cqs_context_is_recorded(context) ? cqs_capture(CQS_CALLER, CQS_TAG_CONTROL) : CQS_NO_CHAIN)

#define CQS_FAILED(context, name, err) \
	((struct cqs_failed_verb){ context, name, err, cqs_control_chain(context) })

/* Sets @err to the errno that @call has set, or to 0: some providers return NULL and set none. */
#define cqs_create(err, call)               \
	({                                  \
		int __earlier = errno;      \
		typeof(call) __object;      \
                                            \
		errno = 0;                  \
		__object = (call);          \
		*(err) = errno;             \
		errno = errno ?: __earlier; \
		__object;                   \
	})

/* All keep errno. */
void cqs_refusal(struct cqs_failed_verb verb);
void cqs_refusal_cq(struct cqs_failed_verb verb, u32 cqe, u32 comp_vector);
void cqs_refusal_srq(struct cqs_failed_verb verb, const struct ibv_srq_attr *attr);
void cqs_refusal_qp(struct cqs_failed_verb verb, enum ibv_qp_type type,
		    const struct ibv_qp_cap *cap);
void cqs_refusal_modify(struct cqs_failed_verb verb, const struct cqs_queue *queue,
			const struct ibv_qp_attr *attr, int mask);
void cqs_refusal_mr(struct cqs_failed_verb verb, u64 length, u32 access);

struct cqs_refused_post {
	const char *verb;
	int err;
	u32 chain;
	u32 num_sge;
	u32 nr_before; /* in its batch, which were taken back with it */
	u8 opcode;
};

void cqs_refusal_post(const struct cqs_queue *queue, struct cqs_ledger *ledger,
		      const struct cqs_refused_post *post);

#endif
