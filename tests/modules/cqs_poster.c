// SPDX-License-Identifier: GPL-2.0
/*
 * An RDMA consumer whose shape is a parameter: so many QPs, so deep, posting from so many chains.
 * Its QPs are connected to themselves on rxe0, and it posts RDMA WRITEs of no bytes.
 *
 *	echo QPS DEPTH >parameters/connect	closes the QPs that there are, and makes new ones
 *	echo CHAINS ROUNDS >parameters/post	each round fills every QP and waits for it
 *	echo 1 >parameters/fail			each QP posts with a local key that does not exist
 */
#include <linux/delay.h>
#include <linux/module.h>

#include "by_hand.h"

#define CHAIN_BITS 13
#define PATIENCE (60 * HZ)

struct loop {
	struct ib_cq *cq;
	struct ib_qp *qp;
};

/* The kernel lets one writer at a time at a module's parameters. */
static struct ib_device *device;
static struct ib_pd *pd;
static struct loop *loops;
static unsigned int nr_loops, depth;

static int open_loop(struct loop *loop)
{
	struct ib_qp_init_attr attr = {
		.qp_type = IB_QPT_RC,
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.cap = { .max_send_wr = depth,
			 .max_recv_wr = 1,
			 .max_send_sge = 1,
			 .max_recv_sge = 1 },
	};

	loop->cq =
		ib_create_cq(device, NULL, NULL, NULL, &(struct ib_cq_init_attr){ .cqe = depth });
	if (IS_ERR(loop->cq))
		return PTR_ERR(loop->cq);
	attr.send_cq = loop->cq;
	attr.recv_cq = loop->cq;
	loop->qp = ib_create_qp(pd, &attr);
	return PTR_ERR_OR_ZERO(loop->qp) ?: connect_by_hand(loop->qp, loop->qp, 0);
}

static void close_all(void)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_ERR };

	for (struct loop *loop = loops; loop < loops + nr_loops; loop++) {
		if (!IS_ERR_OR_NULL(loop->qp)) {
			ib_modify_qp(loop->qp, &attr, IB_QP_STATE);
			ib_destroy_qp(loop->qp);
		}
		if (!IS_ERR_OR_NULL(loop->cq))
			ib_destroy_cq(loop->cq);
		cond_resched();
	}
	kvfree(loops);
	loops = NULL;
	nr_loops = 0;
}

static int set_connect(const char *text, const struct kernel_param *param)
{
	unsigned int nr;
	int err = 0;

	close_all();
	if (!pd || sscanf(text, "%u %u", &nr, &depth) != 2)
		return -EINVAL;
	loops = kvcalloc(nr, sizeof(*loops), GFP_KERNEL);
	if (!loops)
		return -ENOMEM;
	while (nr_loops < nr && !err) {
		err = open_loop(&loops[nr_loops++]);
		cond_resched();
	}
	if (err)
		close_all();
	return err;
}
module_param_call(connect, set_connect, NULL, NULL, 0200);

/* Each bit of @chain chooses one of two call sites, which the barriers keep apart. */
static noinline int post_through(struct ib_qp *qp, u64 wr_id, unsigned int chain, int bits)
{
	struct ib_rdma_wr write = {
		.wr = { .wr_id = wr_id,
			.opcode = IB_WR_RDMA_WRITE,
			.send_flags = IB_SEND_SIGNALED },
	};
	int err;

	if (!bits)
		return ib_post_send(qp, &write.wr, NULL);
	if (chain & 1) {
		err = post_through(qp, wr_id, chain >> 1, bits - 1);
		asm volatile("/* odd */" : "+r"(err));
	} else {
		err = post_through(qp, wr_id, chain >> 1, bits - 1);
		asm volatile("/* even */" : "+r"(err));
	}
	return err;
}

static int await(struct loop *loop, unsigned int nr, enum ib_wc_status status)
{
	unsigned long deadline = jiffies + PATIENCE;
	struct ib_wc wc;

	for (unsigned int left = nr; left;) {
		if (ib_poll_cq(loop->cq, 1, &wc) == 1) {
			if (wc.status != status)
				return -EIO;
			left--;
			continue;
		}
		if (time_after(jiffies, deadline))
			return -ETIMEDOUT;
		usleep_range(500, 1000);
	}
	return 0;
}

static int set_post(const char *text, const struct kernel_param *param)
{
	unsigned int nr_chains, rounds, posts = 0;
	int err = 0;

	if (sscanf(text, "%u %u", &nr_chains, &rounds) != 2 || !nr_chains ||
	    nr_chains > BIT(CHAIN_BITS))
		return -EINVAL;
	while (rounds-- && !err) {
		for (unsigned int i = 0; i < nr_loops * depth && !err; i++, posts++)
			err = post_through(loops[i / depth].qp, i, posts % nr_chains, CHAIN_BITS);
		for (unsigned int i = 0; i < nr_loops && !err; i++)
			err = await(&loops[i], depth, IB_WC_SUCCESS);
		cond_resched();
	}
	return err;
}
module_param_call(post, set_post, NULL, NULL, 0200);

/* Soft-RoCE reports such a request as flushed. */
static int set_fail(const char *text, const struct kernel_param *param)
{
	struct ib_sge sge = { .length = 1, .lkey = U32_MAX };
	struct ib_rdma_wr write = {
		.wr = { .opcode = IB_WR_RDMA_WRITE, .sg_list = &sge, .num_sge = 1 },
	};
	int err = 0;

	for (unsigned int i = 0; i < nr_loops && !err; i++)
		err = ib_post_send(loops[i].qp, &write.wr, NULL);
	for (unsigned int i = 0; i < nr_loops && !err; i++)
		err = await(&loops[i], 1, IB_WC_WR_FLUSH_ERR);
	return err;
}
module_param_call(fail, set_fail, NULL, NULL, 0200);

static int __init poster_init(void)
{
	device = device_over("net0");
	if (!device)
		return -ENODEV;
	pd = ib_alloc_pd(device, 0);
	if (IS_ERR(pd))
		ib_device_put(device);
	return PTR_ERR_OR_ZERO(pd);
}

static void __exit poster_exit(void)
{
	close_all();
	ib_dealloc_pd(pd);
	ib_device_put(device);
}

module_init(poster_init);
module_exit(poster_exit);
MODULE_DESCRIPTION("An RDMA consumer of any shape, for cqscope's tests");
MODULE_LICENSE("GPL");
