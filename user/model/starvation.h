/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the QPs that lack a receive which their peer needs. Having none is not enough: some QPs
 * never need one, and some post one for each request.
 */
#ifndef CQS_STARVATION_H
#define CQS_STARVATION_H

#include "model/pending.h"
#include "model/stat.h"

/* What a QP or an SRQ holds, as the module sends it. */
struct cqs_work_queue {
	struct cqs_queue_id id;
	struct cqs_qp_info info;
	bool partial; /* it may hold sends that were not seen */
	bool no_receives;
	CQS_LIST_OF(struct cqs_request_group) groups;

	enum cqs_starvation {
		CQS_NOT_STARVED,
		CQS_STARVED_IF_REFUSING, /* if its port answers "receiver not ready" */
		CQS_STARVED,
	} starvation;
};

struct cqs_work_queues {
	struct cqs_work_queue *at;
	size_t nr;
};

extern const struct cqs_type cqs_work_queue_type;

/* Appends one for each QP of a program, so that it can be judged with those of other processes. */
void cqs_work_queues_of_programs(struct cqs_pool *pool, const struct cqs_traffic *traffic,
				 const struct cqs_pending *pending, struct cqs_work_queues *queues);

/* Sets the starvation of each. */
void cqs_starvation_judge(const struct cqs_work_queues *queues);

#endif
