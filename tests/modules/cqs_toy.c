// SPDX-License-Identifier: GPL-2.0
/*
 * A consumer with one mistake, which 'bug' names: see the table at the end. A QP on rxe1 sends to
 * one on rxe0. Writing to 'go' makes the mistake, with 'count' sends where that matters.
 */
#include <linux/delay.h>
#include <linux/module.h>

#include "by_hand.h"

#define DEPTH 127
#define SMALL_CQ 7
#define REGION_SIZE 4096
#define BUFFER_SIZE (4 * REGION_SIZE)
#define RETRY_FOR_EVER 7
#define NAP_MS 50
#define PAUSE_MS 200

static char *bug = "none";
module_param(bug, charp, 0444);

static unsigned int count = 80;
module_param(count, uint, 0444);

static struct end {
	const char *interface;
	struct ib_device *device;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_qp *qp;
} sender = { "far" }, receiver = { "near" };

/* On Soft-RoCE, its address is its DMA address. */
static u8 *buffer;
static struct ib_mr *region;

static bool bug_is(const char *name)
{
	return !strcmp(bug, name);
}

static void toy_done(struct ib_cq *cq, struct ib_wc *wc)
{
	if (cq == sender.cq && !wc->status && bug_is("sleepy"))
		msleep(NAP_MS);
}

static struct ib_cqe done = { .done = toy_done };

static void toy_ignore(struct ib_cq *cq, void *context)
{
}

static struct ib_cq *new_cq(const struct end *end)
{
	struct ib_cq_init_attr attr = { .cqe = 2 * DEPTH };

	if (end == &sender && bug_is("late_arm"))
		return ib_create_cq(end->device, toy_ignore, NULL, NULL, &attr);
	if (end == &sender && bug_is("small_cq"))
		return ib_alloc_cq(end->device, NULL, SMALL_CQ, 0, IB_POLL_DIRECT);
	return ib_alloc_cq(end->device, NULL, attr.cqe, 0, IB_POLL_WORKQUEUE);
}

static int open_end(struct end *end)
{
	struct ib_qp_init_attr attr = {
		.qp_type = IB_QPT_RC,
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.cap = { DEPTH, DEPTH, 1, 1 },
	};

	end->device = device_over(end->interface);
	if (!end->device)
		return -ENODEV;
	end->pd = ib_alloc_pd(end->device, 0);
	if (IS_ERR(end->pd))
		return PTR_ERR(end->pd);
	end->cq = new_cq(end);
	if (IS_ERR(end->cq))
		return PTR_ERR(end->cq);
	attr.send_cq = end->cq;
	attr.recv_cq = end->cq;
	end->qp = ib_create_qp(end->pd, &attr);
	return PTR_ERR_OR_ZERO(end->qp);
}

static void close_end(struct end *end)
{
	if (!IS_ERR_OR_NULL(end->qp))
		ib_destroy_qp(end->qp);
	if (!IS_ERR_OR_NULL(end->cq) && end->cq->wc)
		ib_free_cq(end->cq);
	else if (!IS_ERR_OR_NULL(end->cq))
		ib_destroy_cq(end->cq);
	if (!IS_ERR_OR_NULL(end->pd))
		ib_dealloc_pd(end->pd);
	if (end->device)
		ib_device_put(end->device);
}

static int connect_end(const struct end *end, const struct end *peer)
{
	return connect_by_hand(end->qp, peer->qp, bug_is("late_recv") ? 0 : RETRY_FOR_EVER);
}

static struct ib_sge part_of_buffer(const struct end *end, u32 length)
{
	return (struct ib_sge){ (uintptr_t)buffer + REGION_SIZE, length, end->pd->local_dma_lkey };
}

static noinline int toy_receive(unsigned int nr, u32 length)
{
	struct ib_sge sge = part_of_buffer(&receiver, length);
	struct ib_recv_wr wr = { .wr_cqe = &done, .sg_list = &sge, .num_sge = 1 };
	int err = 0;

	while (nr-- && !err)
		err = ib_post_recv(receiver.qp, &wr, NULL);
	return err;
}

static noinline int toy_send(unsigned int nr, u32 length)
{
	struct ib_sge sge = part_of_buffer(&sender, length);
	struct ib_send_wr wr = { .wr_cqe = &done, .sg_list = &sge, .num_sge = 1 };
	int err = 0;

	wr.opcode = IB_WR_SEND;
	wr.send_flags = IB_SEND_SIGNALED;
	while (nr-- && !err)
		err = ib_post_send(sender.qp, &wr, NULL);
	return err;
}

/* It pauses afterwards, which also keeps its caller's frame on the stack. */
static __always_inline int post_and_pause(const struct end *end, struct ib_send_wr *wr,
					  enum ib_wr_opcode opcode)
{
	int err;

	wr->opcode = opcode;
	wr->wr_cqe = &done;
	wr->send_flags = IB_SEND_SIGNALED;
	err = ib_post_send(end->qp, wr, NULL);
	msleep(PAUSE_MS);
	return err;
}

static noinline int toy_register(int access)
{
	struct ib_reg_wr wr = { .mr = region, .key = region->rkey, .access = access };
	struct scatterlist sg;

	sg_init_one(&sg, buffer, REGION_SIZE);
	if (ib_dma_map_sg(receiver.device, &sg, 1, DMA_BIDIRECTIONAL) != 1 ||
	    ib_map_mr_sg(region, &sg, 1, NULL, PAGE_SIZE) != 1)
		return -EINVAL;
	return post_and_pause(&receiver, &wr.wr, IB_WR_REG_MR);
}

static noinline int toy_invalidate(void)
{
	return post_and_pause(&receiver, &(struct ib_send_wr){ .ex.invalidate_rkey = region->rkey },
			      IB_WR_LOCAL_INV);
}

static noinline void toy_free_region(void)
{
	ib_dereg_mr(region);
	region = NULL;
}

static noinline int toy_write(u32 rkey, u64 address, u32 length)
{
	struct ib_sge sge = part_of_buffer(&sender, length);
	struct ib_rdma_wr wr = { { .sg_list = &sge, .num_sge = 1 }, address, rkey };

	return post_and_pause(&sender, &wr.wr, IB_WR_RDMA_WRITE);
}

static int misuse_key(void)
{
	int access = bug_is("key_access") ? IB_ACCESS_REMOTE_READ : IB_ACCESS_REMOTE_WRITE, err;
	struct ib_mr *mr = ib_alloc_mr(receiver.pd, IB_MR_TYPE_MEM_REG, 2);
	u64 address;
	u32 rkey;

	if (IS_ERR(mr))
		return PTR_ERR(mr);
	region = mr;
	err = toy_register(access | IB_ACCESS_LOCAL_WRITE);
	rkey = region->rkey;
	address = region->iova;
	if (!err && bug_is("key_invalidated"))
		err = toy_invalidate();
	if (bug_is("key_freed"))
		toy_free_region();
	return err ?: toy_write(rkey, address, bug_is("key_range") ? 2 * REGION_SIZE : 512);
}

static int send_plainly(void)
{
	return toy_receive(DEPTH, 64) ?: toy_send(count, 64);
}

static int send_too_much(void)
{
	return toy_receive(DEPTH, 100) ?: toy_send(1, 1000);
}

static int receive_late(void)
{
	int err = toy_send(1, 64);

	msleep(PAUSE_MS);
	return err ?: toy_receive(DEPTH, 64);
}

/* With no receive at the other end, nothing leaves the queue. */
static int overfill(void)
{
	return toy_send(2 * DEPTH, 64) == -ENOMEM ? 0 : -EINVAL;
}

/* The completion comes between the poll and the arming, and so wakes nobody. */
static int arm_late(void)
{
	struct ib_wc wc;
	int err;

	ib_poll_cq(sender.cq, 1, &wc);
	err = toy_receive(DEPTH, 64) ?: toy_send(1, 64);
	msleep(5 * PAUSE_MS);
	return err ?: ib_req_notify_cq(sender.cq, IB_CQ_NEXT_COMP);
}

static int poll_late(void)
{
	int err = send_plainly();

	msleep(10 * PAUSE_MS);
	ib_process_cq_direct(sender.cq, -1);
	return err;
}

static const struct {
	const char *name;
	int (*commit)(void);
} bugs[] = {
	{ "none", send_plainly },	   { "sleepy", send_plainly },
	{ "late_arm", arm_late },	   { "small_cq", poll_late },
	{ "late_recv", receive_late },	   { "short_recv", send_too_much },
	{ "full_queue", overfill },	   { "key_none", misuse_key },
	{ "key_invalidated", misuse_key }, { "key_freed", misuse_key },
	{ "key_access", misuse_key },	   { "key_range", misuse_key },
};

static int go(const char *text, const struct kernel_param *param)
{
	for (size_t i = 0; i < ARRAY_SIZE(bugs) && buffer && !region; i++) {
		if (bug_is(bugs[i].name))
			return bugs[i].commit();
	}
	return -EINVAL;
}
module_param_call(go, go, NULL, NULL, 0200);

static void toy_exit(void)
{
	if (region)
		toy_free_region();
	close_end(&sender);
	close_end(&receiver);
	kfree(buffer);
}

static int __init toy_init(void)
{
	int err = open_end(&sender) ?: open_end(&receiver);

	err = err ?: connect_end(&sender, &receiver) ?: connect_end(&receiver, &sender);
	if (!err)
		buffer = kzalloc(BUFFER_SIZE, GFP_KERNEL);
	if (buffer)
		return 0;
	toy_exit();
	return err ?: -ENOMEM;
}

module_init(toy_init);
module_exit(toy_exit);
MODULE_DESCRIPTION("An RDMA consumer with a mistake, for cqscope's tests");
MODULE_LICENSE("GPL");
