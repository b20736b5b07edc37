/* SPDX-License-Identifier: GPL-2.0 */
/* A completion queue of the QPs that are followed. */
#ifndef CQS_MODEL_CQ_H
#define CQS_MODEL_CQ_H

#include "model/fields.h"

struct cqs_handler {
	const char *function;
	const char *module; /* may be absent */
};

/* The handlers of the completions that one poll found. */
struct cqs_handler_run {
	u64 duration_ns;
	u64 age_ns;
	CQS_LIST_OF(struct cqs_handler) handlers; /* each once */
};

struct cqs_cq {
	const char *device;
	u64 serial;
	u64 size;
	u64 qps;
	u64 demand; /* the sum of the sizes of the queues that complete on it */
	const char *poll_context;
	struct cqs_optional_number polled_ago_ns, armed_ago_ns; /* absent if not while watched */
	struct cqs_handler_run *slowest; /* may be absent */
};

struct cqs_cqs {
	struct cqs_cq *at;
	size_t nr;
};

extern const struct cqs_type cqs_cq_type;

#endif
