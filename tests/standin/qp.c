// SPDX-License-Identifier: GPL-2.0
/* The control verbs of QPs and SRQs. A destroyed QP's number is the next to be used. */
#include "provider.h"

#define BARE_BYTE 0xff

static struct qp *qps[MAX_QPS];
static uint32_t lowest_free = FIRST_QPN;

struct qp *find_qp(uint32_t qpn)
{
	return qpn < MAX_QPS ? qps[qpn] : NULL;
}

static void *invalid(void)
{
	errno = EINVAL;
	return NULL;
}

static void init_receives(struct receives *receives, unsigned int size)
{
	receives->ring = calloc(size + 1, sizeof(*receives->ring));
	receives->size = size;
}

static struct ibv_srq *create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *init)
{
	struct srq *srq;

	if (is_refused(pd->context))
		return NULL;
	if (init->attr.max_wr > STANDIN_MAX_WR)
		return invalid();
	srq = calloc(1, sizeof(*srq));
	init_receives(&srq->receives, init->attr.max_wr);
	return &srq->srq;
}

static struct ibv_srq *create_srq_ex(struct ibv_context *context, struct ibv_srq_init_attr_ex *init)
{
	struct ibv_srq *srq = create_srq(init->pd, (struct ibv_srq_init_attr *)init);

	if (srq)
		*srq = (struct ibv_srq){ context, init->srq_context, init->pd };
	return srq;
}

static int destroy_srq(struct ibv_srq *ibv)
{
	struct srq *srq = (struct srq *)ibv;

	if (is_refused(ibv->context))
		return errno;
	if (srq->users)
		return errno = EBUSY;
	free(srq->receives.ring);
	free(srq);
	return 0;
}

static void count_user(const struct ibv_qp *qp, int change)
{
	((struct cq *)qp->send_cq)->users += change;
	((struct cq *)qp->recv_cq)->users += change;
	if (qp->srq)
		((struct srq *)qp->srq)->users += change;
}

static struct ibv_qp *create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *init)
{
	struct qp *qp;

	if (is_refused(pd->context))
		return NULL;
	if (init->cap.max_send_wr > STANDIN_MAX_WR || init->cap.max_recv_wr > STANDIN_MAX_WR ||
	    init->cap.max_send_sge > STANDIN_MAX_SGE || init->cap.max_recv_sge > STANDIN_MAX_SGE)
		return standin.forgets_errno ? NULL : invalid();
	init->cap.max_inline_data = STANDIN_MAX_INLINE;
	qp = calloc(1, sizeof(*qp));
	qp->init = *init;
	qp->send_ids = calloc(init->cap.max_send_wr + 1, sizeof(*qp->send_ids));
	init_receives(&qp->receives, init->srq ? 0 : init->cap.max_recv_wr);
	qp->verbs.qp = (struct ibv_qp){
		.context = pd->context,
		.qp_context = init->qp_context,
		.pd = pd,
		.send_cq = init->send_cq,
		.recv_cq = init->recv_cq,
		.srq = init->srq,
		.qp_type = init->qp_type,
	};
	qp->is_bare = standin.has_bare_qps;
	if (qp->is_bare)
		memset(&qp->verbs.qp + 1, BARE_BYTE, sizeof(qp->verbs) - sizeof(qp->verbs.qp));
	enter(pd->context);
	while (qps[lowest_free])
		lowest_free++;
	assert(lowest_free < MAX_QPS - 1);
	qps[lowest_free] = qp;
	qp->number = lowest_free;
	qp->verbs.qp.qp_num = standin.numbers_late ? 0 : qp->number;
	count_user(&qp->verbs.qp, 1);
	leave();
	return &qp->verbs.qp;
}

struct ibv_qp *create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *init)
{
	struct qp *qp = (struct qp *)create_qp(init->pd, (struct ibv_qp_init_attr *)init);

	if (qp && init->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS) {
		qp->verbs.comp_mask = VERBS_QP_EX;
		qp->batch = calloc(1, sizeof(*qp->batch));
		set_builders(qp);
	}
	return (struct ibv_qp *)qp;
}

static void reset_qp(struct qp *qp)
{
	purge_completions(qp->init.send_cq, qp->verbs.qp.qp_num);
	purge_completions(qp->init.recv_cq, qp->verbs.qp.qp_num);
	qp->sends_done = qp->sends_posted;
	qp->sends_freed = qp->sends_posted;
	qp->receives.tail = qp->receives.head;
	qp->attr = (struct ibv_qp_attr){};
}

static bool can_move(enum ibv_qp_state from, enum ibv_qp_state to)
{
	if (to == IBV_QPS_RESET || to == IBV_QPS_ERR)
		return true;
	return to <= IBV_QPS_RTS && (to == from + 1 || (to == from && to != IBV_QPS_RTR));
}

static int modify_qp(struct ibv_qp *ibv, struct ibv_qp_attr *attr, int mask)
{
	struct qp *qp = (struct qp *)ibv;
	enum ibv_qp_state state;

	if (is_refused(ibv->context))
		return errno;
	enter(ibv->context);
	state = mask & IBV_QP_STATE ? attr->qp_state : qp->attr.qp_state;
	if (!can_move(qp->attr.qp_state, state)) {
		leave();
		return errno = EINVAL;
	}
	if (mask & IBV_QP_DEST_QPN)
		qp->attr.dest_qp_num = attr->dest_qp_num;
	if (mask & IBV_QP_AV)
		qp->attr.ah_attr = attr->ah_attr;
	if (state >= IBV_QPS_RTR)
		ibv->qp_num = qp->number;
	if (state == IBV_QPS_ERR)
		break_qp(qp);
	else if (state == IBV_QPS_RESET)
		reset_qp(qp);
	qp->attr.qp_state = state;
	if (qp->batch && standin.replaces_completer)
		replace_completer(ibv);
	leave();
	return 0;
}

static int query_qp(struct ibv_qp *ibv, struct ibv_qp_attr *attr, int mask,
		    struct ibv_qp_init_attr *init)
{
	struct qp *qp = (struct qp *)ibv;

	enter(ibv->context);
	*attr = qp->attr;
	attr->cap = qp->init.cap;
	*init = qp->init;
	leave();
	return 0;
}

static int destroy_qp(struct ibv_qp *ibv)
{
	struct qp *qp = (struct qp *)ibv;

	if (is_refused(ibv->context))
		return errno;
	for (size_t i = sizeof(*ibv); qp->is_bare && i < sizeof(qp->verbs); i++)
		assert(((uint8_t *)qp)[i] == BARE_BYTE);
	enter(ibv->context);
	reset_qp(qp);
	count_user(ibv, -1);
	qps[qp->number] = NULL;
	if (qp->number < lowest_free)
		lowest_free = qp->number;
	leave();
	free(qp->batch);
	free(qp->send_ids);
	free(qp->receives.ring);
	free(qp);
	return 0;
}

const struct verbs_context_ops qp_ops = { {
	[SLOT_CREATE_SRQ] = create_srq,
	[SLOT_CREATE_SRQ_EX] = create_srq_ex,
	[SLOT_DESTROY_SRQ] = destroy_srq,
	[SLOT_CREATE_QP] = create_qp,
	[SLOT_CREATE_QP_EX] = create_qp_ex,
	[SLOT_MODIFY_QP] = modify_qp,
	[SLOT_QUERY_QP] = query_qp,
	[SLOT_DESTROY_QP] = destroy_qp,
} };
