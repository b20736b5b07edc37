/* SPDX-License-Identifier: GPL-2.0 */
/* The stand-in's objects. One lock, which enter() takes, protects them all. */
#ifndef CQS_STANDIN_PROVIDER_H
#define CQS_STANDIN_PROVIDER_H

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "private.h"
#include "standin.h"

#define MAX_QPS 65536
#define FIRST_QPN 17
#define MAX_BATCH 16
#define CQ_IS_EMPTY ENOENT

struct context {
	int async_pipe;
	struct verbs_context verbs;
};

struct region {
	struct verbs_mr verbs;
	char *bytes; /* or NULL, if the device has them */
	uint64_t iova;
	size_t length;
	int access;
};

struct completion {
	struct ibv_wc wc;
	unsigned int sends_done; /* of its QP, with this one; or 0 for a receive */
};

/* The rings below count freely, and wrap by their size. */
struct cq {
	union {
		struct ibv_cq cq;
		struct ibv_cq_ex ex;
	};
	pthread_mutex_t polling; /* from start_poll to end_poll */
	struct ibv_wc current;
	unsigned int users, head, tail, size;
	struct completion ring[];
};

struct receive {
	uint64_t wr_id;
	int num_sge;
	struct ibv_sge sges[STANDIN_MAX_SGE];
};

struct receives {
	struct receive *ring;
	unsigned int head, tail, size;
};

struct srq {
	struct ibv_srq srq;
	struct receives receives;
	unsigned int users;
};

/* What was built since wr_start. */
struct batch {
	pthread_mutex_t building;
	unsigned int count;
	int error;
	struct ibv_send_wr wrs[MAX_BATCH];
	struct ibv_sge sges[MAX_BATCH][STANDIN_MAX_SGE];
	char data[MAX_BATCH][STANDIN_MAX_INLINE];
};

struct qp {
	struct verbs_qp verbs;
	uint32_t number;
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;
	struct receives receives;
	uint64_t *send_ids;
	unsigned int sends_posted, sends_done, sends_reported, sends_freed;
	struct batch *batch;
	bool has_second_completer;
	bool is_bare;
};

extern struct standin standin __attribute__((visibility("default")));

/* device.c */
void enter(struct ibv_context *context);
void leave(void);
bool is_refused(struct ibv_context *context);
struct region *find_region(uint32_t key);
void send_event(struct ibv_context *context, enum ibv_event_type type, uintptr_t element);

/* cq.c */
extern const struct verbs_context_ops cq_ops;
void push_completion(struct ibv_cq *cq, const struct completion *completion);
void add_completion(struct ibv_cq *cq, const struct ibv_wc *wc);
struct ibv_cq_ex *create_vendor_cq(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr);
void purge_completions(struct ibv_cq *cq, uint32_t qpn);

/* qp.c */
extern const struct verbs_context_ops qp_ops;
struct qp *find_qp(uint32_t qpn);
struct ibv_qp *create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *init);

/* wire.c */
extern const struct verbs_context_ops wire_ops;
int check_send(const struct qp *qp, const struct ibv_send_wr *wr, unsigned int nr_before);
void execute(struct qp *qp, const struct ibv_send_wr *wr);
void break_qp(struct qp *qp);

/* builders.c */
void set_builders(struct qp *qp);
void replace_completer(struct ibv_qp *qp);

/* instant.c */
extern const struct verbs_context_ops instant_ops;
void set_instant_builders(struct ibv_qp_ex *qp);
void set_instant_polling(struct ibv_cq_ex *cq);

#endif
