// SPDX-License-Identifier: GPL-2.0
/* Completion queues, plain and extended. */
#include "provider.h"

void push_completion(struct ibv_cq *ibv, const struct completion *completion)
{
	struct cq *cq = (struct cq *)ibv;

	if (cq->head - cq->tail == cq->size)
		send_event(ibv->context, IBV_EVENT_CQ_ERR, (uintptr_t)ibv);
	else
		cq->ring[cq->head++ % cq->size] = *completion;
}

void add_completion(struct ibv_cq *cq, const struct ibv_wc *wc)
{
	enter(cq->context);
	push_completion(cq, &(struct completion){ *wc });
	leave();
}

void purge_completions(struct ibv_cq *ibv, uint32_t qpn)
{
	struct cq *cq = (struct cq *)ibv;
	unsigned int kept = cq->tail;

	for (unsigned int i = cq->tail; i != cq->head; i++) {
		if (cq->ring[i % cq->size].wc.qp_num != qpn)
			cq->ring[kept++ % cq->size] = cq->ring[i % cq->size];
	}
	cq->head = kept;
}

static int poll_cq(struct ibv_cq *ibv, int most, struct ibv_wc *wcs)
{
	struct cq *cq = (struct cq *)ibv;
	int count = 0;

	enter(ibv->context);
	while (count < most && cq->tail != cq->head) {
		const struct completion *next = &cq->ring[cq->tail++ % cq->size];

		if (next->sends_done)
			find_qp(next->wc.qp_num)->sends_freed = next->sends_done;
		if (next->wc.status == IBV_WC_SUCCESS)
			standin.tally.completed++;
		else if (next->wc.status == IBV_WC_WR_FLUSH_ERR)
			standin.tally.flushed++;
		else
			standin.tally.failed++;
		wcs[count++] = next->wc;
	}
	leave();
	return count;
}

static int req_notify_cq(struct ibv_cq *cq, int solicited_only)
{
	return is_refused(cq->context) ? errno : 0;
}

static int next_poll(struct ibv_cq_ex *ex)
{
	struct cq *cq = (struct cq *)ex;

	if (!poll_cq(&cq->cq, 1, &cq->current))
		return CQ_IS_EMPTY;
	ex->wr_id = cq->current.wr_id;
	ex->status = cq->current.status;
	return 0;
}

static void end_poll(struct ibv_cq_ex *ex)
{
	struct cq *cq = (struct cq *)ex;

	memset(&cq->current, 0xee, sizeof(cq->current));
	pthread_mutex_unlock(&cq->polling);
}

static int start_poll(struct ibv_cq_ex *ex, struct ibv_poll_cq_attr *attr)
{
	int err;

	pthread_mutex_lock(&((struct cq *)ex)->polling);
	err = next_poll(ex);
	if (err)
		end_poll(ex);
	return err;
}

#define READER(type, field)                              \
	static type read_##field(struct ibv_cq_ex *ex)   \
	{                                                \
		return ((struct cq *)ex)->current.field; \
	}

READER(enum ibv_wc_opcode, opcode)
READER(uint32_t, vendor_err)
READER(unsigned int, wc_flags)
READER(uint32_t, byte_len)
READER(__be32, imm_data)
READER(uint32_t, qp_num)
READER(uint32_t, src_qp)

static struct ibv_cq *create_cq(struct ibv_context *context, int entries,
				struct ibv_comp_channel *channel, int vector)
{
	unsigned int size = 1;
	struct cq *cq;

	if (is_refused(context))
		return NULL;
	if (entries < 1 || entries > STANDIN_MAX_WR) {
		errno = EINVAL;
		return NULL;
	}
	while (size < (unsigned int)entries)
		size *= 2;
	cq = calloc(1, sizeof(*cq) + size * sizeof(cq->ring[0]));
	cq->size = size;
	cq->cq.cqe = (int)size;
	return &cq->cq;
}

/* A field that was not asked for has no function. */
static struct ibv_cq_ex *create_cq_ex(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr)
{
	struct ibv_cq_ex *ex = (void *)create_cq(context, (int)attr->cqe, attr->channel, 0);

	if (!ex)
		return NULL;
	ex->start_poll = start_poll;
	ex->next_poll = next_poll;
	ex->end_poll = end_poll;
	ex->read_opcode = read_opcode;
	ex->read_vendor_err = read_vendor_err;
	ex->read_wc_flags = read_wc_flags;
	ex->read_byte_len = attr->wc_flags & IBV_WC_EX_WITH_BYTE_LEN ? read_byte_len : NULL;
	ex->read_imm_data = attr->wc_flags & IBV_WC_EX_WITH_IMM ? read_imm_data : NULL;
	ex->read_qp_num = attr->wc_flags & IBV_WC_EX_WITH_QP_NUM ? read_qp_num : NULL;
	ex->read_src_qp = attr->wc_flags & IBV_WC_EX_WITH_SRC_QP ? read_src_qp : NULL;
	if (standin.is_instant)
		set_instant_polling(ex);
	return ex;
}

struct ibv_cq_ex *create_vendor_cq(struct ibv_context *context, struct ibv_cq_init_attr_ex *attr)
{
	struct ibv_cq_ex *ex = create_cq_ex(context, attr);

	if (ex)
		verbs_init_cq(ibv_cq_ex_to_cq(ex), context, attr->channel, attr->cq_context);
	return ex;
}

static int destroy_cq(struct ibv_cq *cq)
{
	if (is_refused(cq->context))
		return errno;
	if (((struct cq *)cq)->users)
		return errno = EBUSY;
	free(cq);
	return 0;
}

const struct verbs_context_ops cq_ops = { {
	[SLOT_CREATE_CQ] = create_cq,
	[SLOT_CREATE_CQ_EX] = create_cq_ex,
	[SLOT_DESTROY_CQ] = destroy_cq,
	[SLOT_POLL_CQ] = poll_cq,
	[SLOT_REQ_NOTIFY_CQ] = req_notify_cq,
} };
