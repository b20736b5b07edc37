/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A provider for the real libibverbs, whose device is in the program's memory. Each copy of the
 * library is one device, and exports one struct standin, "standin", with which a test steers it.
 *
 * A request is carried out as it is posted, and fails as it would on an adapter. A send queue's
 * slot is free once its completion, or a later one, has been polled. A call that reaches the wrong
 * device, or a function that the provider has replaced, aborts the program.
 */
#ifndef CQS_STANDIN_H
#define CQS_STANDIN_H

#include <infiniband/verbs.h>
#include <stdbool.h>

#define STANDIN_MAX_SGE 4
#define STANDIN_MAX_INLINE 128
#define STANDIN_MAX_WR 32768
#define STANDIN_VENDOR_ERR 0x51

/* How the contexts that are opened from now on look to one who knows today's rdma-core. */
enum standin_layout {
	STANDIN_USUAL,
	STANDIN_NO_COMPAT, /* the _compat_ pointers are NULL */
	STANDIN_OTHER_COMPAT, /* they are in no table */
	STANDIN_NOT_EXTENDED, /* there is no struct verbs_context */
};

/* What the device itself has seen. The completions are those that were polled. */
struct standin_tally {
	unsigned long sends, receives, completed, failed, flushed;
};

struct standin {
	struct ibv_device *device;
	uint16_t lid;
	enum standin_layout layout;
	bool is_instant; /* for benchmarks: no lock, no check and no data, in contexts opened next */
	bool replaces_completer; /* each modify_qp gives the QP another wr_complete, as mlx5 does */
	bool has_bare_qps; /* new QPs have the provider's own data where ibv_qp_ex would be, as siw's */
	bool numbers_late; /* new QPs show their number only from RTR on, as mlx5's DCTs do */
	bool is_stalled; /* new sends stay outstanding until they are flushed */
	bool has_own_memory; /* the regions that are registered next are never touched */
	bool blames_oldest; /* an error goes to the oldest send without a completion */
	bool forgets_errno; /* a QP that is too large is refused without one */
	int next_errno; /* the next control verb fails with it */
	enum ibv_wc_status next_status; /* the next send fails with it */
	struct standin_tally tally;

	/* @element is the QP, CQ or SRQ, or the port's number. A fatal event flushes its QP. */
	void (*raise)(struct ibv_context *context, enum ibv_event_type type, uintptr_t element);
	/* Adds a completion of any kind. */
	void (*complete)(struct ibv_cq *cq, const struct ibv_wc *wc);
	/* As mlx5dv_devx_qp_modify() does, unseen by libibverbs. */
	void (*replace_completer)(struct ibv_qp *qp);
	/* These go past libibverbs, as mlx5dv_create_qp() and mlx5dv_create_cq() do. */
	struct ibv_qp *(*create_qp)(struct ibv_context *context, struct ibv_qp_init_attr_ex *init);
	struct ibv_cq_ex *(*create_cq)(struct ibv_context *context,
				       struct ibv_cq_init_attr_ex *init);
};

#endif
