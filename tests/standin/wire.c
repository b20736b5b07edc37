// SPDX-License-Identifier: GPL-2.0
/* Posts, and what the device and its peer do with them. */
#include "provider.h"

#define MAX_MESSAGE 65536
#define GRH_LEN 40

/* The bytes on their way. */
static char message[GRH_LEN + MAX_MESSAGE];

static const enum ibv_wc_opcode wc_opcodes[] = {
	[IBV_WR_RDMA_WRITE] = IBV_WC_RDMA_WRITE,
	[IBV_WR_RDMA_WRITE_WITH_IMM] = IBV_WC_RDMA_WRITE,
	[IBV_WR_SEND] = IBV_WC_SEND,
	[IBV_WR_SEND_WITH_IMM] = IBV_WC_SEND,
	[IBV_WR_RDMA_READ] = IBV_WC_RDMA_READ,
	[IBV_WR_ATOMIC_CMP_AND_SWP] = IBV_WC_COMP_SWAP,
	[IBV_WR_ATOMIC_FETCH_AND_ADD] = IBV_WC_FETCH_ADD,
};

/* Only four fields of a failed completion mean anything. */
static struct ibv_wc failure(const struct qp *qp, uint64_t wr_id, enum ibv_wc_status status)
{
	struct ibv_wc wc;

	memset(&wc, 0xa5, sizeof(wc));
	wc.wr_id = wr_id;
	wc.status = status;
	wc.qp_num = qp->verbs.qp.qp_num;
	wc.vendor_err = STANDIN_VENDOR_ERR;
	return wc;
}

static void fail_next_send(struct qp *qp, enum ibv_wc_status status)
{
	uint64_t wr_id = qp->send_ids[qp->sends_done++ % qp->init.cap.max_send_wr];

	push_completion(qp->init.send_cq,
			&(struct completion){ failure(qp, wr_id, status), qp->sends_done });
}

static void fail_receive(struct qp *qp, const struct receive *receive, enum ibv_wc_status status)
{
	push_completion(qp->init.recv_cq,
			&(struct completion){ failure(qp, receive->wr_id, status) });
}

static const struct receive *take_receive(struct receives *receives)
{
	if (receives->tail == receives->head)
		return NULL;
	return &receives->ring[receives->tail++ % receives->size];
}

void break_qp(struct qp *qp)
{
	const struct receive *receive;

	qp->attr.qp_state = IBV_QPS_ERR;
	while (qp->sends_done != qp->sends_posted)
		fail_next_send(qp, IBV_WC_WR_FLUSH_ERR);
	while ((receive = take_receive(&qp->receives)))
		fail_receive(qp, receive, IBV_WC_WR_FLUSH_ERR);
}

/* Copies from the region if @access only reads. Returns false if the key does not allow it. */
static bool touch(const struct ibv_sge *sge, int access, char *bytes)
{
	const struct region *region = find_region(sge->lkey);
	uint64_t offset = region ? sge->addr - region->iova : 0;

	if (!sge->length)
		return true;
	if (!region || (region->access & access) != access || offset > region->length ||
	    sge->length > region->length - offset)
		return false;
	if (region->bytes && access & (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE))
		memcpy(region->bytes + offset, bytes, sge->length);
	else if (region->bytes)
		memcpy(bytes, region->bytes + offset, sge->length);
	return true;
}

static uint64_t length_of(const struct ibv_sge *sges, int count)
{
	uint64_t length = 0;

	for (int i = 0; i < count; i++)
		length += sges[i].length;
	return length;
}

static bool gather(const struct ibv_send_wr *wr, char *to)
{
	for (int i = 0; i < wr->num_sge; to += wr->sg_list[i++].length) {
		if (wr->send_flags & IBV_SEND_INLINE)
			memcpy(to, (void *)wr->sg_list[i].addr, wr->sg_list[i].length);
		else if (!touch(&wr->sg_list[i], 0, to))
			return false;
	}
	return true;
}

static bool scatter(const struct ibv_sge *sges, int count, char *from, uint32_t length)
{
	for (int i = 0; i < count && length; i++) {
		struct ibv_sge part = sges[i];

		part.length = part.length < length ? part.length : length;
		if (!touch(&part, IBV_ACCESS_LOCAL_WRITE, from))
			return false;
		from += part.length;
		length -= part.length;
	}
	return true;
}

static enum ibv_wc_status deliver(const struct qp *qp, struct qp *peer,
				  const struct ibv_send_wr *wr, uint32_t length)
{
	struct srq *srq = (struct srq *)peer->init.srq;
	const struct receive *receive = take_receive(srq ? &srq->receives : &peer->receives);
	uint32_t header = qp->init.qp_type == IBV_QPT_UD ? GRH_LEN : 0;
	bool is_write = wr->opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
	struct completion completion = {};
	bool fits;

	if (!receive)
		return IBV_WC_RNR_RETRY_EXC_ERR;
	length += header;
	fits = length <= length_of(receive->sges, receive->num_sge);
	if (!is_write && (!fits || !scatter(receive->sges, receive->num_sge,
					    message + GRH_LEN - header, length))) {
		fail_receive(peer, receive, fits ? IBV_WC_LOC_PROT_ERR : IBV_WC_LOC_LEN_ERR);
		break_qp(peer);
		return fits ? IBV_WC_REM_OP_ERR : IBV_WC_REM_INV_REQ_ERR;
	}
	completion.wc = (struct ibv_wc){
		.wr_id = receive->wr_id,
		.opcode = is_write ? IBV_WC_RECV_RDMA_WITH_IMM : IBV_WC_RECV,
		.byte_len = length,
		.qp_num = peer->verbs.qp.qp_num,
		.src_qp = qp->verbs.qp.qp_num,
	};
	if (wr->opcode != IBV_WR_SEND) {
		completion.wc.imm_data = wr->imm_data;
		completion.wc.wc_flags = IBV_WC_WITH_IMM;
	}
	push_completion(peer->init.recv_cq, &completion);
	return IBV_WC_SUCCESS;
}

static bool is_atomic(const struct ibv_send_wr *wr)
{
	return wr->opcode >= IBV_WR_ATOMIC_CMP_AND_SWP;
}

static bool fetches(const struct ibv_send_wr *wr)
{
	return wr->opcode >= IBV_WR_RDMA_READ;
}

/* An atomic operation only fetches. */
static bool access_peer(const struct ibv_send_wr *wr, uint32_t length)
{
	struct ibv_sge place = { wr->wr.rdma.remote_addr, length, wr->wr.rdma.rkey };
	int access = fetches(wr) ? IBV_ACCESS_REMOTE_READ : IBV_ACCESS_REMOTE_WRITE;

	if (is_atomic(wr)) {
		place.lkey = wr->wr.atomic.rkey;
		access = IBV_ACCESS_REMOTE_ATOMIC;
	}
	return touch(&place, access, message + GRH_LEN);
}

static enum ibv_wc_status respond(const struct qp *qp, const struct ibv_send_wr *wr,
				  uint32_t length)
{
	bool is_ud = qp->init.qp_type == IBV_QPT_UD;
	struct qp *peer = find_qp(is_ud ? wr->wr.ud.remote_qpn : qp->attr.dest_qp_num);

	if (!peer || peer->init.qp_type != qp->init.qp_type || peer->attr.qp_state < IBV_QPS_RTR ||
	    peer->attr.qp_state == IBV_QPS_ERR)
		return IBV_WC_RETRY_EXC_ERR;
	if (wr->opcode == IBV_WR_SEND || wr->opcode == IBV_WR_SEND_WITH_IMM)
		return deliver(qp, peer, wr, length);
	if (!access_peer(wr, length)) {
		break_qp(peer);
		send_event(peer->verbs.qp.context, IBV_EVENT_QP_ACCESS_ERR, (uintptr_t)peer);
		return IBV_WC_REM_ACCESS_ERR;
	}
	if (wr->opcode == IBV_WR_RDMA_WRITE_WITH_IMM)
		return deliver(qp, peer, wr, length);
	return IBV_WC_SUCCESS;
}

static enum ibv_wc_status transfer(const struct qp *qp, const struct ibv_send_wr *wr,
				   uint32_t length)
{
	enum ibv_wc_status status = standin.next_status;

	standin.next_status = IBV_WC_SUCCESS;
	if (status)
		return status;
	if (!fetches(wr) && !gather(wr, message + GRH_LEN))
		return IBV_WC_LOC_PROT_ERR;
	status = respond(qp, wr, length);
	if (qp->init.qp_type != IBV_QPT_RC)
		return IBV_WC_SUCCESS;
	if (!status && fetches(wr) && !scatter(wr->sg_list, wr->num_sge, message + GRH_LEN, length))
		return IBV_WC_LOC_PROT_ERR;
	return status;
}

void execute(struct qp *qp, const struct ibv_send_wr *wr)
{
	uint32_t length = length_of(wr->sg_list, wr->num_sge);
	bool is_behind_others = qp->sends_done != qp->sends_posted;
	struct completion completion = {};
	enum ibv_wc_status status;

	standin.tally.sends++;
	qp->send_ids[qp->sends_posted++ % qp->init.cap.max_send_wr] = wr->wr_id;
	if (qp->attr.qp_state == IBV_QPS_ERR)
		return break_qp(qp);
	if (standin.is_stalled || is_behind_others)
		return;
	status = transfer(qp, wr, length);
	if (qp->sends_done == qp->sends_posted)
		return; /* it was its own peer, and has been flushed */
	if (status) {
		if (standin.blames_oldest)
			qp->sends_done = qp->sends_reported;
		fail_next_send(qp, status);
		return break_qp(qp);
	}
	completion.sends_done = ++qp->sends_done;
	completion.wc = (struct ibv_wc){
		.wr_id = wr->wr_id,
		.opcode = wc_opcodes[wr->opcode],
		.byte_len = length,
		.qp_num = qp->verbs.qp.qp_num,
	};
	if (wr->send_flags & IBV_SEND_SIGNALED || qp->init.sq_sig_all) {
		push_completion(qp->init.send_cq, &completion);
		qp->sends_reported = qp->sends_done;
	}
}

static bool suits(enum ibv_qp_type type, enum ibv_wr_opcode opcode)
{
	if (type == IBV_QPT_UD)
		return opcode == IBV_WR_SEND || opcode == IBV_WR_SEND_WITH_IMM;
	return opcode <= (type == IBV_QPT_UC ? IBV_WR_SEND_WITH_IMM : IBV_WR_ATOMIC_FETCH_AND_ADD);
}

/* Why @wr is refused, if @nr_before others are posted first. */
int check_send(const struct qp *qp, const struct ibv_send_wr *wr, unsigned int nr_before)
{
	uint64_t most = wr->send_flags & IBV_SEND_INLINE ? STANDIN_MAX_INLINE : MAX_MESSAGE;
	bool is_valid = qp->attr.qp_state >= IBV_QPS_RTS && suits(qp->init.qp_type, wr->opcode) &&
			(unsigned int)wr->num_sge <= qp->init.cap.max_send_sge &&
			length_of(wr->sg_list, wr->num_sge) <= most;
	bool fits = qp->sends_posted - qp->sends_freed + nr_before < qp->init.cap.max_send_wr;

	return !is_valid ? EINVAL : fits ? 0 : ENOMEM;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad)
{
	int err = 0;

	enter(qp->context);
	for (; wr; wr = wr->next) {
		err = check_send((struct qp *)qp, wr, 0);
		if (err) {
			*bad = wr;
			break;
		}
		execute((struct qp *)qp, wr);
	}
	leave();
	return err;
}

static int add_receives(struct receives *receives, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	for (; wr; wr = wr->next) {
		bool is_full = receives->head - receives->tail == receives->size;
		struct receive *receive;

		if (is_full || (unsigned int)wr->num_sge > STANDIN_MAX_SGE) {
			*bad = wr;
			return is_full ? ENOMEM : EINVAL;
		}
		receive = &receives->ring[receives->head++ % receives->size];
		receive->wr_id = wr->wr_id;
		receive->num_sge = wr->num_sge;
		for (int i = 0; i < wr->num_sge; i++)
			receive->sges[i] = wr->sg_list[i];
		standin.tally.receives++;
	}
	return 0;
}

static int post_recv(struct ibv_qp *ibv, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	struct qp *qp = (struct qp *)ibv;
	int err = EINVAL;

	enter(ibv->context);
	if (ibv->srq || qp->attr.qp_state == IBV_QPS_RESET)
		*bad = NULL; /* as rxe leaves it */
	else
		err = add_receives(&qp->receives, wr, bad);
	if (qp->attr.qp_state == IBV_QPS_ERR)
		break_qp(qp);
	leave();
	return err;
}

static int post_srq_recv(struct ibv_srq *srq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	int err;

	enter(srq->context);
	err = add_receives(&((struct srq *)srq)->receives, wr, bad);
	leave();
	return err;
}

const struct verbs_context_ops wire_ops = { {
	[SLOT_POST_SEND] = post_send,
	[SLOT_POST_RECV] = post_recv,
	[SLOT_POST_SRQ_RECV] = post_srq_recv,
} };
