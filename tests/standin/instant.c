// SPDX-License-Identifier: GPL-2.0
/* A data path that costs next to nothing: each request, an RDMA write, completes as it is posted. */
#include "provider.h"

static void finish(struct ibv_qp *qp, uint64_t wr_id, unsigned int flags)
{
	struct cq *cq = (struct cq *)qp->send_cq;

	if (flags & IBV_SEND_SIGNALED)
		cq->ring[cq->head++ & (cq->size - 1)].wc = (struct ibv_wc){
			.wr_id = wr_id,
			.opcode = IBV_WC_RDMA_WRITE,
			.qp_num = qp->qp_num,
		};
}

static int instant_post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad)
{
	for (; wr; wr = wr->next)
		finish(qp, wr->wr_id, wr->send_flags);
	return 0;
}

static int poll_cq(struct ibv_cq *ibv, int most, struct ibv_wc *wcs)
{
	struct cq *cq = (struct cq *)ibv;
	int count = 0;

	while (count < most && cq->tail != cq->head)
		wcs[count++] = cq->ring[cq->tail++ & (cq->size - 1)].wc;
	return count;
}

const struct verbs_context_ops instant_ops = { {
	[SLOT_POST_SEND] = instant_post_send,
	[SLOT_POLL_CQ] = poll_cq,
} };

static void wr_start(struct ibv_qp_ex *qp)
{
}

static void wr_rdma_write(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t addr)
{
	finish(&qp->qp_base, qp->wr_id, qp->wr_flags);
}

static void wr_set_sge(struct ibv_qp_ex *qp, uint32_t lkey, uint64_t addr, uint32_t length)
{
}

static int wr_complete(struct ibv_qp_ex *qp)
{
	return 0;
}

void set_instant_builders(struct ibv_qp_ex *qp)
{
	qp->wr_start = wr_start;
	qp->wr_rdma_write = wr_rdma_write;
	qp->wr_set_sge = wr_set_sge;
	qp->wr_complete = wr_complete;
	qp->wr_abort = wr_start;
}

static int next_poll(struct ibv_cq_ex *ex)
{
	struct cq *cq = (struct cq *)ex;

	if (!poll_cq(&cq->cq, 1, &cq->current))
		return CQ_IS_EMPTY;
	ex->wr_id = cq->current.wr_id;
	ex->status = IBV_WC_SUCCESS;
	return 0;
}

static int start_poll(struct ibv_cq_ex *cq, struct ibv_poll_cq_attr *attr)
{
	return next_poll(cq);
}

static void end_poll(struct ibv_cq_ex *cq)
{
}

void set_instant_polling(struct ibv_cq_ex *cq)
{
	cq->start_poll = start_poll;
	cq->next_poll = next_poll;
	cq->end_poll = end_poll;
}
