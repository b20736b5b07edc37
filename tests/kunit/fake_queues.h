/* SPDX-License-Identifier: GPL-2.0 */
/* What the fake device's control verbs share with its data path. Tests need only fake.h. */
#ifndef CQS_TEST_FAKE_QUEUES_H
#define CQS_TEST_FAKE_QUEUES_H

#include "fake.h"

struct fake_cq {
	struct ib_cq ib;
	bool armed;
	DECLARE_KFIFO_PTR(completions, struct ib_wc);
};

struct fake_srq {
	struct ib_srq ib;
	struct fake_queue receives;
};

struct fake_mr {
	struct ib_mr ib;
	u32 max_pages;
	u32 nr_pages;
	bool is_swapped;
};

static inline struct fake_device *fake_device(struct ib_device *device)
{
	return container_of(device, struct fake_device, ib);
}

static inline struct fake_cq *fake_cq(struct ib_cq *cq)
{
	return container_of(cq, struct fake_cq, ib);
}

static inline struct fake_mr *fake_mr(struct ib_mr *mr)
{
	return container_of(mr, struct fake_mr, ib);
}

static inline struct fake_queue *shared_queue(struct ib_srq *srq)
{
	return &container_of(srq, struct fake_srq, ib)->receives;
}

#define driver_of(object) (fake_device((object)->device)->driver)
#define lock_until_return(object) guard(spinlock_irqsave)(&fake_device((object)->device)->lock)

int fake_post_send(struct ib_qp *qp, const struct ib_send_wr *wr, const struct ib_send_wr **bad_wr);
int fake_post_recv(struct ib_qp *qp, const struct ib_recv_wr *wr, const struct ib_recv_wr **bad_wr);
int fake_post_srq_recv(struct ib_srq *srq, const struct ib_recv_wr *wr,
		       const struct ib_recv_wr **bad_wr);
int fake_poll_cq(struct ib_cq *cq, int max, struct ib_wc *wc);
int fake_req_notify_cq(struct ib_cq *cq, enum ib_cq_notify_flags flags);
void fake_drain_sq(struct ib_qp *qp);
void fake_drain_rq(struct ib_qp *qp);
void fake_empty_queues(struct ib_qp *qp);

#endif
