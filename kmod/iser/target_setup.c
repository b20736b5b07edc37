// SPDX-License-Identifier: GPL-2.0
/* Sizes, makes and frees a target connection's resources. */
#include <linux/slab.h>

#include "iser/target.h"

/* These two take turns during login, and have room for its long PDUs. */
#define LOGIN_SLOTS 2

/* For pings, aborts and other PDUs from outside the command window. */
#define SPARE_SLOTS 6
#define MAX_LEEWAY 64

/* A command may follow a response before that slot is free again, and may bring two Data-Outs. */
static u32 slots_per_command(const struct cqs_target_config *config)
{
	return config->unsolicited ? 4 : 2;
}

static u32 leeway_for(u32 window)
{
	return min_t(u32, window, MAX_LEEWAY);
}

static u32 slots_for(const struct cqs_target_config *config, u32 window)
{
	return window * slots_per_command(config) + leeway_for(window) + SPARE_SLOTS + LOGIN_SLOTS;
}

static u32 nr_slots(const struct cqs_target *target)
{
	return slots_for(target->config, target->window);
}

static u32 sends_per_slot(const struct cqs_target_config *config, bool registers)
{
	return 1 + config->pieces * (registers ? 3 : 1);
}

/* A piece is one segment, which needs an MR only to be read into on iWARP. */
static bool registers(const struct cqs_target *target)
{
	return rdma_protocol_iwarp(target->conn.device, target->conn.port);
}

/* So much that no peer can overrun the send queue; and room for a ping and the drain. */
static u32 nr_sends(const struct cqs_target *target)
{
	return nr_slots(target) * sends_per_slot(target->config, registers(target)) + 2;
}

/* The most that a connection takes, on a device that @registers what it reads into or not. */
u64 cqs_target_footprint(const struct cqs_target_config *config, bool registers)
{
	u32 per_slot = roundup_pow_of_two(sizeof(struct cqs_slot)) +
		       cqs_buffer_footprint(config->segment) +
		       cqs_buffer_footprint(CQS_MIN_SEGMENT) +
		       (sends_per_slot(config, registers) + 1) * CQS_WR_FOOTPRINT +
		       (registers ? config->pieces * CQS_MR_FOOTPRINT : 0);

	return (u64)slots_for(config, config->window) * per_slot +
	       2 * LOGIN_SLOTS * cqs_buffer_footprint(CQS_MAX_SEGMENT) +
	       roundup_pow_of_two(sizeof(struct cqs_target)) + CQS_FAULT_FOOTPRINT +
	       CQS_QP_FOOTPRINT;
}

/* Narrows the command window until its queues fit. */
void cqs_target_shrink(struct cqs_conn *conn, struct ib_qp_init_attr *attr, u32 max_sends)
{
	struct cqs_target *target = container_of(conn, struct cqs_target, conn);

	while (target->window > 1 &&
	       (nr_sends(target) > max_sends ||
		nr_sends(target) + nr_slots(target) + 1 > conn->device->attrs.max_cqe))
		target->window--;
	target->leeway = leeway_for(target->window);
	attr->cap.max_send_wr = registers(target) ? nr_slots(target) + 2 : nr_sends(target);
	attr->cap.max_recv_wr = nr_slots(target) + 1;
	attr->cap.max_rdma_ctxs = registers(target) ? nr_slots(target) * target->config->pieces : 0;
}

static int lacks(struct cqs_target *target, const char *what, int err)
{
	if (err)
		cqs_conn_fail(&target->conn, CQS_ERR_NO_RESOURCES, "could not get %s (%pe)", what,
			      ERR_PTR(err));
	return err;
}

/* After cqs_conn_init(), with the device known. The caller then makes a QP from @attr. */
int cqs_target_open(struct cqs_target *target, struct cqs_target_config *config,
		    struct ib_qp_init_attr *attr)
{
	u32 *ours = target->login.keys.ours;

	target->config = config;
	target->conn.remote_invalidation = config->remote_invalidation;
	target->deadline_ns = ktime_get_ns() + config->timeout_ns;
	INIT_LIST_HEAD(&target->backlog);
	INIT_LIST_HEAD(&target->active);
	INIT_LIST_HEAD(&target->answered);
	cqs_login_init(&target->login);
	ours[CQS_KEY_TARGET_SEGMENT] = config->segment;
	ours[CQS_KEY_INITIAL_R2T] = !config->unsolicited;

	target->window = config->window;
	*attr = (struct ib_qp_init_attr){};
	cqs_target_shrink(&target->conn, attr, target->conn.device->attrs.max_qp_wr);
	return lacks(target, "a PD and a CQ", cqs_conn_open(&target->conn, attr, nr_sends(target)));
}

static int add_slot(struct cqs_target *target, u32 rx_len, u32 tx_len)
{
	struct cqs_slot *slot = kzalloc(sizeof(*slot), GFP_KERNEL);

	if (!slot)
		return -ENOMEM;
	slot->older = target->slots;
	target->slots = slot;
	slot->send_cqe.done = cqs_target_send_done;
	slot->rdma_cqe.done = cqs_target_rdma_done;
	INIT_LIST_HEAD(&slot->node);
	return cqs_buffer_init(&target->conn, &slot->tx.buffer, tx_len, DMA_TO_DEVICE) ?:
		       cqs_rx_init(&target->conn, &slot->rx, rx_len, cqs_target_recv_done);
}

/* Gets ready for a login, once there is a QP. */
int cqs_target_prepare(struct cqs_target *target)
{
	struct cqs_conn *conn = &target->conn;
	int err = cqs_buffer_init(conn, &target->ping.buffer, 0, DMA_TO_DEVICE) ?:
			  cqs_fault_prepare(conn, target->config->faults);

	for (unsigned int i = 0; i < LOGIN_SLOTS && !err; i++)
		err = add_slot(target, CQS_MAX_SEGMENT, CQS_MAX_SEGMENT);
	if (!err)
		cqs_conn_post(conn);
	return lacks(target, "buffers", err);
}

/* The rest waits for the login, which also sets its size. */
int cqs_target_add_slots(struct cqs_target *target)
{
	u32 segment = target->login.keys.value[CQS_KEY_TARGET_SEGMENT];
	int err = 0;

	for (u32 i = LOGIN_SLOTS; i < nr_slots(target) && !err; i++) {
		err = add_slot(target, segment, CQS_MIN_SEGMENT);
		cond_resched();
	}
	return err;
}

void cqs_target_release(struct cqs_conn *conn)
{
	struct cqs_target *target = container_of(conn, struct cqs_target, conn);

	while (target->slots) {
		struct cqs_slot *slot = target->slots;

		target->slots = slot->older;
		cqs_target_end_transfer(target, slot);
		cqs_buffer_destroy(conn, &slot->rx.buffer, DMA_FROM_DEVICE);
		cqs_buffer_destroy(conn, &slot->tx.buffer, DMA_TO_DEVICE);
		kfree(slot);
	}
	cqs_buffer_destroy(conn, &target->ping.buffer, DMA_TO_DEVICE);
}
