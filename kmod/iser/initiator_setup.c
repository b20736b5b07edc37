// SPDX-License-Identifier: GPL-2.0
/* Sizes, makes and frees an initiator connection's resources. */
#include <linux/random.h>
#include <linux/slab.h>

#include "compat.h"
#include "iser/initiator.h"

/* With room for the long PDUs of a login. One is spare, for a ping right behind the last. */
#define LOGIN_RECEIVES 2

/* For pings and other PDUs that answer no command. */
#define SPARE_RECEIVES 6

static u32 nr_receives(const struct cqs_load_params *params)
{
	return params->depth + SPARE_RECEIVES + LOGIN_RECEIVES;
}

/* The places of answered commands stay taken until a signalled request completes. */
static u32 nr_sends(const struct cqs_load_params *params)
{
	return params->depth * CQS_SENDS_PER_COMMAND + 2 * CQS_SIGNAL_EVERY + CQS_SPARE_SENDS;
}

/* The most that a connection takes at this end. */
u64 cqs_initiator_footprint(const struct cqs_load_params *params)
{
	u32 per_task = sizeof(struct cqs_task) + cqs_ram_footprint(params->block_size) +
		       cqs_buffer_footprint(0) + CQS_MR_FOOTPRINT;
	u32 per_receive = roundup_pow_of_two(sizeof(struct cqs_reception)) +
			  cqs_buffer_footprint(CQS_MIN_SEGMENT) + CQS_WR_FOOTPRINT;

	return (u64)params->depth * per_task + nr_receives(params) * per_receive +
	       nr_sends(params) * CQS_WR_FOOTPRINT +
	       (LOGIN_RECEIVES + 1) * cqs_buffer_footprint(CQS_MAX_SEGMENT) +
	       roundup_pow_of_two(sizeof(struct cqs_initiator)) + CQS_FAULT_FOOTPRINT +
	       CQS_QP_FOOTPRINT;
}

/* Commands then wait for room in the send queue, so the depth may not be reached. */
static void shrink(struct cqs_conn *conn, struct ib_qp_init_attr *attr, u32 max_sends)
{
	container_of(conn, struct cqs_initiator, conn)->send_room = max_sends - 1;
	attr->cap.max_send_wr = max_sends;
}

static void ended(struct cqs_conn *conn)
{
	WRITE_ONCE(conn->halted, true);
	wake_up_all(&conn->verdict->news);
}

static void destroy_task(struct cqs_conn *conn, struct cqs_task *task)
{
	if (task->mr)
		ib_dereg_mr(task->mr);
	if (task->mapped)
		ib_dma_unmap_sgtable_attrs(conn->device, &task->sg, DMA_BIDIRECTIONAL, 0);
	sg_free_table(&task->sg);
	cqs_ram_destroy(&task->data);
	cqs_buffer_destroy(conn, &task->tx.buffer, DMA_TO_DEVICE);
}

static void release(struct cqs_conn *conn)
{
	struct cqs_initiator *initiator = container_of(conn, struct cqs_initiator, conn);

	for (u32 i = 0; initiator->tasks && i < initiator->params->depth; i++)
		destroy_task(conn, &initiator->tasks[i]);
	kvfree(initiator->tasks);
	while (initiator->receptions) {
		struct cqs_reception *reception = initiator->receptions;

		initiator->receptions = reception->older;
		cqs_buffer_destroy(conn, &reception->rx.buffer, DMA_FROM_DEVICE);
		kfree(reception);
	}
	cqs_buffer_destroy(conn, &initiator->control.buffer, DMA_TO_DEVICE);
	cqs_buffer_destroy(conn, &initiator->pong.buffer, DMA_TO_DEVICE);
	cqs_workload_destroy(&initiator->workload);
}

static const struct cqs_conn_ops initiator_ops = {
	.side = CQS_INITIATOR,
	.turn = cqs_initiator_turn,
	.shrink = shrink,
	.ended = ended,
	.release = release,
};

/* @initiator is zeroed. */
void cqs_initiator_init(struct cqs_initiator *initiator, const struct cqs_load_params *params,
			struct cqs_verdict *verdict, u32 index)
{
	u32 *ours = initiator->login.keys.ours;

	cqs_conn_init(&initiator->conn, &initiator_ops, verdict, index);
	initiator->conn.remote_invalidation = params->remote_invalidation;
	initiator->conn.awaits_login = true;
	initiator->params = params;
	initiator->cmd_sn = 1;
	initiator->latency[false].min_ns = U64_MAX;
	initiator->latency[true].min_ns = U64_MAX;
	initiator->send_cqe.done = cqs_initiator_send_done;
	INIT_LIST_HEAD(&initiator->idle);
	INIT_LIST_HEAD(&initiator->waiting);
	INIT_LIST_HEAD(&initiator->busy);

	/* The flat addressing method, for those above 255. */
	put_unaligned_be16(params->lun > U8_MAX ? 0x4000 | params->lun : params->lun,
			   initiator->lun.scsi_lun);
	/* Random: an id that is in use would have the target end that other session. */
	initiator->isid[0] = 0x80;
	get_random_bytes(initiator->isid + 1, sizeof(initiator->isid) - 1);

	cqs_login_init(&initiator->login);
	ours[CQS_KEY_INITIAL_R2T] = true;
	ours[CQS_KEY_INITIATOR_SEGMENT] = CQS_MIN_SEGMENT;
}

static int lacks(struct cqs_initiator *initiator, const char *what, int err)
{
	if (err)
		cqs_conn_fail(&initiator->conn, CQS_ERR_NO_RESOURCES,
			      "could not get %s (%pe): lower the depth or the connections", what,
			      ERR_PTR(err));
	return err;
}

static int check_limits(struct cqs_initiator *initiator)
{
	const struct ib_device_attr *limits = &initiator->conn.device->attrs;
	const struct cqs_load_params *params = initiator->params;
	int fixed = nr_sends(params) - params->depth * CQS_SENDS_PER_COMMAND + 1;
	int max_depth = min((limits->max_qp_wr - fixed) / CQS_SENDS_PER_COMMAND,
			    (limits->max_cqe - fixed - SPARE_RECEIVES - LOGIN_RECEIVES - 1) /
				    (CQS_SENDS_PER_COMMAND + 1));
	u64 max_size = (u64)limits->max_fast_reg_page_list_len * PAGE_SIZE;
	struct cqs_conn *conn = &initiator->conn;

	if (!(limits->device_cap_flags & IB_DEVICE_MEM_MGT_EXTENSIONS))
		cqs_conn_fail(conn, CQS_ERR_NO_RESOURCES,
			      "the device has no fast registration, which iSER needs");
	else if ((int)params->depth > max_depth)
		cqs_conn_fail(conn, CQS_ERR_NO_RESOURCES,
			      "the device's queues allow a depth of at most %d", max_depth);
	else if (params->block_size > max_size)
		cqs_conn_fail(conn, CQS_ERR_NO_RESOURCES,
			      "the device can register a block size of at most %llu", max_size);
	else
		return 0;
	return -EOPNOTSUPP;
}

/* With the device known. The caller then makes a QP from @attr. */
int cqs_initiator_open(struct cqs_initiator *initiator, struct ib_qp_init_attr *attr)
{
	int err = check_limits(initiator);

	if (err)
		return err;
	initiator->send_room = nr_sends(initiator->params);
	/* One more in each queue, for the drain. */
	*attr = (struct ib_qp_init_attr){
		.cap.max_send_wr = initiator->send_room + 1,
		.cap.max_recv_wr = nr_receives(initiator->params) + 1,
	};
	return lacks(initiator, "a PD and a CQ",
		     cqs_conn_open(&initiator->conn, attr, attr->cap.max_send_wr));
}

static int map_data(struct cqs_conn *conn, struct cqs_task *task, u32 size)
{
	struct scatterlist *sg;
	int i, err;

	err = cqs_ram_init(&task->data, size) ?:
		      sg_alloc_table(&task->sg, DIV_ROUND_UP(size, CQS_EXTENT_SIZE), GFP_KERNEL);
	if (err)
		return err;
	for_each_sg(task->sg.sgl, sg, task->sg.orig_nents, i)
		sg_set_buf(sg, task->data.extents[i],
			   min_t(u32, size - i * CQS_EXTENT_SIZE, CQS_EXTENT_SIZE));
	/* Not zeros, which a target that compresses would find too easy. */
	cqs_pattern_fill(&task->data, (struct cqs_pattern){ .seed = get_random_u64() });
	err = ib_dma_map_sgtable_attrs(conn->device, &task->sg, DMA_BIDIRECTIONAL, 0);
	task->mapped = !err;
	return err;
}

static int make_task(struct cqs_initiator *initiator, u32 index)
{
	struct cqs_task *task = &initiator->tasks[index];
	u32 size = initiator->params->block_size;
	struct cqs_conn *conn = &initiator->conn;
	struct ib_mr *mr;
	int err = cqs_buffer_init(conn, &task->tx.buffer, 0, DMA_TO_DEVICE) ?:
			  map_data(conn, task, size);

	if (err)
		return err;
	mr = ib_alloc_mr(conn->pd, IB_MR_TYPE_MEM_REG, DIV_ROUND_UP(size, PAGE_SIZE));
	if (IS_ERR(mr))
		return PTR_ERR(mr);
	task->mr = mr;
	task->tag = index;
	task->invalidate_cqe = initiator->send_cqe;
	task->registration_cqe = initiator->send_cqe;
	task->send_cqe = initiator->send_cqe;
	task->registration.wr.wr_cqe = &task->registration_cqe;
	task->registration.wr.opcode = IB_WR_REG_MR;
	task->registration.mr = mr;
	list_add_tail(&task->node, &initiator->idle);
	return 0;
}

static int add_receives(struct cqs_initiator *initiator, u32 nr, u32 data_len)
{
	int err = 0;

	for (u32 i = 0; i < nr && !err; i++) {
		struct cqs_reception *reception = kzalloc(sizeof(*reception), GFP_KERNEL);

		if (!reception)
			return -ENOMEM;
		reception->older = initiator->receptions;
		initiator->receptions = reception;
		err = cqs_rx_init(&initiator->conn, &reception->rx, data_len,
				  cqs_initiator_recv_done);
	}
	return err;
}

/* Gets ready for a login, once there is a QP. */
int cqs_initiator_prepare(struct cqs_initiator *initiator)
{
	struct cqs_conn *conn = &initiator->conn;
	u32 depth = initiator->params->depth;
	int err;

	initiator->tasks = kvcalloc(depth, sizeof(*initiator->tasks), GFP_KERNEL);
	err = initiator->tasks ? cqs_fault_prepare(conn, initiator->faults) : -ENOMEM;
	for (u32 i = 0; i < depth && !err; i++) {
		err = make_task(initiator, i);
		cond_resched();
	}
	if (!err)
		err = cqs_buffer_init(conn, &initiator->control.buffer, CQS_MAX_SEGMENT,
				      DMA_TO_DEVICE);
	if (!err)
		err = cqs_buffer_init(conn, &initiator->pong.buffer, 0, DMA_TO_DEVICE);
	if (!err)
		err = add_receives(initiator, LOGIN_RECEIVES, CQS_MAX_SEGMENT);
	return lacks(initiator, "buffers and MRs", err);
}

/* The rest waits for the login, which sets its size. */
int cqs_initiator_add_receives(struct cqs_initiator *initiator)
{
	return lacks(initiator, "buffers",
		     add_receives(initiator, nr_receives(initiator->params) - LOGIN_RECEIVES,
				  initiator->login.keys.value[CQS_KEY_INITIATOR_SEGMENT]));
}
