// SPDX-License-Identifier: GPL-2.0
/* The ibv_wr_*() calls. wr_complete posts all that was built, or nothing. */
#include "provider.h"

static struct batch *batch_of(struct ibv_qp_ex *ex)
{
	return ((struct qp *)ex)->batch;
}

static struct ibv_send_wr *last(struct ibv_qp_ex *ex)
{
	assert(batch_of(ex)->count);
	return &batch_of(ex)->wrs[batch_of(ex)->count - 1];
}

static struct ibv_send_wr *add(struct ibv_qp_ex *ex, enum ibv_wr_opcode opcode)
{
	struct batch *batch = batch_of(ex);

	if (batch->count == MAX_BATCH)
		batch->error = ENOMEM;
	else
		batch->count++;
	*last(ex) = (struct ibv_send_wr){
		.wr_id = ex->wr_id,
		.sg_list = batch->sges[batch->count - 1],
		.opcode = opcode,
		.send_flags = ex->wr_flags & ~IBV_SEND_INLINE,
	};
	return last(ex);
}

static void add_rdma(struct ibv_qp_ex *ex, enum ibv_wr_opcode opcode, uint32_t rkey, uint64_t addr)
{
	struct ibv_send_wr *wr = add(ex, opcode);

	wr->wr.rdma.remote_addr = addr;
	if (opcode >= IBV_WR_ATOMIC_CMP_AND_SWP)
		wr->wr.atomic.rkey = rkey;
	else
		wr->wr.rdma.rkey = rkey;
}

static void wr_send(struct ibv_qp_ex *ex)
{
	add(ex, IBV_WR_SEND);
}

static void wr_send_imm(struct ibv_qp_ex *ex, __be32 imm)
{
	add(ex, IBV_WR_SEND_WITH_IMM)->imm_data = imm;
}

static void wr_rdma_write(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t addr)
{
	add_rdma(ex, IBV_WR_RDMA_WRITE, rkey, addr);
}

static void wr_rdma_write_imm(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t addr, __be32 imm)
{
	add_rdma(ex, IBV_WR_RDMA_WRITE_WITH_IMM, rkey, addr);
	last(ex)->imm_data = imm;
}

static void wr_rdma_read(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t addr)
{
	add_rdma(ex, IBV_WR_RDMA_READ, rkey, addr);
}

static void wr_cmp_swp(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t addr, uint64_t old,
		       uint64_t new)
{
	add_rdma(ex, IBV_WR_ATOMIC_CMP_AND_SWP, rkey, addr);
}

static void wr_fetch_add(struct ibv_qp_ex *ex, uint32_t rkey, uint64_t addr, uint64_t amount)
{
	add_rdma(ex, IBV_WR_ATOMIC_FETCH_AND_ADD, rkey, addr);
}

static void wr_set_ud_addr(struct ibv_qp_ex *ex, struct ibv_ah *ah, uint32_t qpn, uint32_t qkey)
{
	last(ex)->wr.ud.remote_qpn = qpn;
}

static void wr_set_sge_list(struct ibv_qp_ex *ex, size_t count, const struct ibv_sge *sges)
{
	if (count > STANDIN_MAX_SGE) {
		batch_of(ex)->error = EINVAL;
		return;
	}
	for (size_t i = 0; i < count; i++)
		last(ex)->sg_list[i] = sges[i];
	last(ex)->num_sge = (int)count;
}

static void wr_set_sge(struct ibv_qp_ex *ex, uint32_t lkey, uint64_t addr, uint32_t length)
{
	wr_set_sge_list(ex, 1, &(struct ibv_sge){ addr, length, lkey });
}

static void wr_set_inline_data_list(struct ibv_qp_ex *ex, size_t count,
				    const struct ibv_data_buf *parts)
{
	char *data = batch_of(ex)->data[batch_of(ex)->count - 1];
	size_t length = 0;

	for (size_t i = 0; i < count; length += parts[i++].length) {
		if (length + parts[i].length > STANDIN_MAX_INLINE) {
			batch_of(ex)->error = ENOMEM;
			return;
		}
		memcpy(data + length, parts[i].addr, parts[i].length);
	}
	wr_set_sge(ex, 0, (uintptr_t)data, length);
	last(ex)->send_flags |= IBV_SEND_INLINE;
}

static void wr_set_inline_data(struct ibv_qp_ex *ex, void *addr, size_t length)
{
	wr_set_inline_data_list(ex, 1, &(struct ibv_data_buf){ addr, length });
}

static void wr_abort(struct ibv_qp_ex *ex)
{
	batch_of(ex)->count = 0;
	batch_of(ex)->error = 0;
	pthread_mutex_unlock(&batch_of(ex)->building);
}

static void wr_start(struct ibv_qp_ex *ex)
{
	pthread_mutex_lock(&batch_of(ex)->building);
}

static int complete(struct ibv_qp_ex *ex, bool is_second)
{
	struct qp *qp = (struct qp *)ex;
	int err = qp->batch->error;

	assert(qp->has_second_completer == is_second);
	enter(ex->qp_base.context);
	for (unsigned int i = 0; !err && i < qp->batch->count; i++)
		err = check_send(qp, &qp->batch->wrs[i], i);
	for (unsigned int i = 0; !err && i < qp->batch->count; i++)
		execute(qp, &qp->batch->wrs[i]);
	leave();
	wr_abort(ex);
	/* As hns does on a QP that has failed. */
	pthread_mutex_lock(&qp->batch->building);
	pthread_mutex_unlock(&qp->batch->building);
	return err;
}

static int first_complete(struct ibv_qp_ex *ex)
{
	return complete(ex, false);
}

static int second_complete(struct ibv_qp_ex *ex)
{
	return complete(ex, true);
}

void replace_completer(struct ibv_qp *ibv)
{
	struct qp *qp = (struct qp *)ibv;

	qp->has_second_completer = !qp->has_second_completer;
	qp->verbs.ex.wr_complete = qp->has_second_completer ? second_complete : first_complete;
}

void set_builders(struct qp *qp)
{
	struct ibv_qp_ex *ex = &qp->verbs.ex;

	if (standin.is_instant)
		return set_instant_builders(ex);
	ex->wr_start = wr_start;
	ex->wr_complete = first_complete;
	ex->wr_abort = wr_abort;
	ex->wr_send = wr_send;
	ex->wr_send_imm = wr_send_imm;
	ex->wr_set_sge = wr_set_sge;
	ex->wr_set_sge_list = wr_set_sge_list;
	ex->wr_set_inline_data = wr_set_inline_data;
	ex->wr_set_inline_data_list = wr_set_inline_data_list;
	if (qp->init.qp_type == IBV_QPT_UD) {
		ex->wr_set_ud_addr = wr_set_ud_addr;
		return;
	}
	ex->wr_rdma_write = wr_rdma_write;
	ex->wr_rdma_write_imm = wr_rdma_write_imm;
	ex->wr_rdma_read = wr_rdma_read;
	ex->wr_atomic_cmp_swp = wr_cmp_swp;
	ex->wr_atomic_fetch_add = wr_fetch_add;
}
