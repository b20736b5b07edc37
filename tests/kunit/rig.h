/* SPDX-License-Identifier: GPL-2.0 */
/* A consumer of the fake device, and what watching says of it. */
#ifndef CQS_TEST_RIG_H
#define CQS_TEST_RIG_H

#include "compat.h"
#include "fake.h"
#include "support.h"
#include "watch/snapshot.h"
#include "watch/watch.h"

#define SIGNALLED IB_SEND_SIGNALED
#define UNSIGNALLED 0

/* Each case finds every device watched, all counts at zero, and a new PD and CQ. */
struct rig {
	struct fake_device *device; /* fake1, which all cases share */
	struct cqs_watch_set watch;
	struct ib_pd *pd; /* its owner is "consumer" */
	struct ib_cq *cq;
	unsigned int nr_events; /* that reached the consumer's handlers */
	void (*in_remove)(void); /* of a client that is older than cqscope's */
};

extern struct rig rig;

int rig_init(void);
void rig_exit(void);
int rig_begin_case(struct kunit *test);

void watch(struct kunit *test);
void unwatch(struct kunit *test);

/* What is left out is the rig's, or ordinary. */
struct qp_options {
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_cq *recv_cq;
	struct ib_srq *srq;
	u32 size; /* of each queue */
	bool all_signalled;
	bool is_datagram;
	bool is_unconnected; /* it stays in RESET */
	u8 peer_host;
	u32 peer_qpn;
};

/* Each is destroyed when the case ends, or by the release function below. */
struct fake_device *new_device_as(struct kunit *test, u8 host, const struct fake_driver *driver);
#define new_device(test, host) new_device_as(test, host, fake_driver)
struct ib_pd *new_pd(struct kunit *test, struct fake_device *device, const char *owner);
struct ib_cq *new_cq(struct kunit *test, struct fake_device *device);
struct ib_cq *new_handled_cq(struct kunit *test, enum ib_poll_context context);
struct ib_srq *new_srq(struct kunit *test, u32 size);
struct ib_qp *make_qp(struct kunit *test, const struct qp_options *options);
#define new_qp(test, ...) make_qp(test, &(struct qp_options){ __VA_ARGS__ })

void release_device(struct kunit *test, struct fake_device *device);
void release_pd(struct kunit *test, struct ib_pd *pd);
void release_cq(struct kunit *test, struct ib_cq *cq);
void release_srq(struct kunit *test, struct ib_srq *srq);
void release_qp(struct kunit *test, struct ib_qp *qp);
void replace_qp(struct kunit *test, struct ib_qp *qp, u32 qpn);

/* With room for what any opcode has behind its ib_send_wr. The largest comes first, to be zeroed. */
union any_send_wr {
	struct ib_atomic_wr atomic;
	struct ib_rdma_wr rdma;
	struct ib_reg_wr reg;
	struct ib_send_wr wr;
};

void move_to(struct ib_qp *qp, enum ib_qp_state state);
void post(struct ib_qp *qp, enum ib_wr_opcode opcode, u64 wr_id, int flags);
void post_receives(struct ib_qp *qp, u64 first_wr_id, unsigned int nr);
unsigned int poll_all(struct ib_cq *cq);
void finish_sends(struct ib_qp *qp);

u32 serial_of(struct kunit *test, const void *queue);

/* The sums of a QP or SRQ, or with NULL of all. The next call overwrites them. */
const struct cqs_totals *totals_of(struct kunit *test, const void *queue);
const char *counts_of(struct kunit *test, const void *queue);
bool is_balanced(const struct cqs_counters *counters);

#define EXPECT_COUNTS(test, text) KUNIT_EXPECT_STREQ(test, counts_of(test, NULL), text)
#define EXPECT_COUNTS_OF(test, queue, text) KUNIT_EXPECT_STREQ(test, counts_of(test, queue), text)

#endif
