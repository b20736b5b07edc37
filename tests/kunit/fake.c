// SPDX-License-Identifier: GPL-2.0
#include <net/ipv6.h>

#include "fake.h"

#define TEST_NET 0xc0000200

struct fake_pd {
	struct ib_pd ib;
};

struct fake_cq {
	struct ib_cq ib;
	bool armed;
	DECLARE_KFIFO_PTR(completions, struct ib_wc);
};

struct fake_srq {
	struct ib_srq ib;
	struct fake_queue receives;
};

static struct fake_device *fake_device(struct ib_device *device)
{
	return container_of(device, struct fake_device, ib);
}

static struct fake_cq *fake_cq(struct ib_cq *cq)
{
	return container_of(cq, struct fake_cq, ib);
}

static struct fake_queue *shared_queue(struct ib_srq *srq)
{
	return &container_of(srq, struct fake_srq, ib)->receives;
}

static struct fake_queue *receives_of(struct ib_qp *qp)
{
	return qp->srq ? shared_queue(qp->srq) : &fake_qp(qp)->receives;
}

#define lock_until_return(object) guard(spinlock_irqsave)(&fake_device((object)->device)->lock)

static int queue_init(struct fake_queue *queue, u32 size)
{
	queue->size = size;
	return kfifo_alloc(&queue->requests, max(size, 2U), GFP_KERNEL);
}

static bool queue_add(struct fake_queue *queue, struct fake_request *request,
		      const struct ib_sge *sge)
{
	if (WARN_ON(request->num_sge > ARRAY_SIZE(request->sge)))
		return false;
	for (int i = 0; i < request->num_sge; i++)
		request->sge[i] = sge[i];
	return kfifo_len(&queue->requests) < queue->size && kfifo_put(&queue->requests, *request);
}

static void complete_on(struct ib_cq *ib, const struct ib_wc *wc)
{
	struct fake_cq *cq = fake_cq(ib);

	WARN(!kfifo_put(&cq->completions, *wc), "the CQ is overrun");
	if (cq->armed && ib->comp_handler)
		ib->comp_handler(ib, ib->cq_context);
	cq->armed = false;
}

void fake_complete(struct ib_cq *cq, const struct ib_wc *wc)
{
	lock_until_return(cq);
	complete_on(cq, wc);
}

/* As rxe does, it leaves the opcode 0, which reads as a send. */
static bool fail_oldest(struct ib_qp *qp, bool is_send, enum ib_wc_status status)
{
	struct ib_wc wc = { .qp = qp, .status = status, .vendor_err = FAKE_VENDOR_ERR };
	struct fake_queue *queue = is_send ? &fake_qp(qp)->sends : receives_of(qp);
	struct fake_request request;

	if (!kfifo_get(&queue->requests, &request))
		return false;
	fake_qp(qp)->state = IB_QPS_ERR;
	wc.wr_id = request.wr_id;
	complete_on(is_send ? qp->send_cq : qp->recv_cq, &wc);
	return true;
}

bool fake_fail_send(struct ib_qp *qp, enum ib_wc_status status)
{
	lock_until_return(qp);
	return fail_oldest(qp, true, status);
}

bool fake_fail_receive(struct ib_qp *qp, enum ib_wc_status status)
{
	lock_until_return(qp);
	return fail_oldest(qp, false, status);
}

/* Puts @qp in the error state, behind its consumer's back. */
void fake_flush(struct ib_qp *qp)
{
	lock_until_return(qp);
	fake_qp(qp)->state = IB_QPS_ERR;
	while (fail_oldest(qp, true, IB_WC_WR_FLUSH_ERR))
		;
	while (!qp->srq && fail_oldest(qp, false, IB_WC_WR_FLUSH_ERR))
		;
}

/* Leaves the request in the send queue. */
bool fake_peek(struct ib_qp *qp, struct fake_request *request)
{
	lock_until_return(qp);
	return kfifo_peek(&fake_qp(qp)->sends.requests, request);
}

/* Moves no data. */
bool fake_execute(struct ib_qp *qp, struct fake_request *request)
{
	lock_until_return(qp);
	if (!kfifo_get(&fake_qp(qp)->sends.requests, request))
		return false;
	if (fake_qp(qp)->all_signalled || (request->flags & IB_SEND_SIGNALED))
		complete_on(qp->send_cq, &(struct ib_wc){ .wr_id = request->wr_id, .qp = qp });
	return true;
}

void fake_execute_all(struct ib_qp *qp)
{
	struct fake_request request;

	while (fake_execute(qp, &request))
		;
}

bool fake_receive(struct ib_qp *qp, const void *data, u32 len, u32 invalidated_key)
{
	struct ib_wc wc = {
		.qp = qp,
		.opcode = IB_WC_RECV,
		.byte_len = len,
		.wc_flags = invalidated_key ? IB_WC_WITH_INVALIDATE : 0,
		.ex.invalidate_rkey = invalidated_key,
	};
	struct fake_request request;

	lock_until_return(qp);
	if (!kfifo_get(&receives_of(qp)->requests, &request))
		return false;
	wc.wr_id = request.wr_id;
	if (len > request.sge[0].length)
		wc.status = IB_WC_LOC_LEN_ERR;
	else if (len)
		memcpy(ib_virt_dma_to_ptr(request.sge[0].addr), data, len);
	complete_on(qp->recv_cq, &wc);
	return true;
}

void fake_qp_event(struct ib_qp *qp, enum ib_event_type type)
{
	struct ib_event event = { .device = qp->device, .element.qp = qp, .event = type };

	lock_until_return(qp);
	if (qp->event_handler)
		qp->event_handler(&event, qp->qp_context);
}

void fake_cq_error(struct ib_cq *cq)
{
	struct ib_event event = { .device = cq->device,
				  .element.cq = cq,
				  .event = IB_EVENT_CQ_ERR };

	lock_until_return(cq);
	cq->event_handler(&event, cq->cq_context);
}

static int add_sends(struct ib_qp *qp, const struct ib_send_wr *wr,
		     const struct ib_send_wr **bad_wr)
{
	lock_until_return(qp);
	for (; wr; wr = wr->next) {
		struct fake_request request = {
			.wr_id = wr->wr_id,
			.opcode = wr->opcode,
			.flags = wr->send_flags,
			.key = wr->ex.invalidate_rkey,
			.num_sge = wr->num_sge,
		};

		if (wr->num_sge &&
		    (wr->opcode == IB_WR_RDMA_READ || wr->opcode == IB_WR_RDMA_WRITE)) {
			request.key = rdma_wr(wr)->rkey;
			request.remote = rdma_wr(wr)->remote_addr;
		}
		if (!queue_add(&fake_qp(qp)->sends, &request, wr->sg_list)) {
			*bad_wr = wr;
			return -ENOMEM;
		}
	}
	return 0;
}

static void call_once(fake_post_fn **place, struct ib_qp *qp)
{
	fake_post_fn *function = xchg(place, NULL);

	if (function)
		function(qp);
}

static int post_send(struct ib_qp *ib, const struct ib_send_wr *wr,
		     const struct ib_send_wr **bad_wr)
{
	struct fake_qp *qp = fake_qp(ib);
	int err;

	call_once(&qp->before_post, ib);
	err = qp->refuses ? -EINVAL : add_sends(ib, wr, bad_wr);
	if (qp->state == IB_QPS_ERR)
		fake_flush(ib);
	call_once(&qp->after_post, ib);
	return err;
}

static int add_receives(struct ib_pd *pd, struct fake_queue *queue, const struct ib_recv_wr *wr,
			const struct ib_recv_wr **bad_wr)
{
	lock_until_return(pd);
	for (; wr; wr = wr->next) {
		struct fake_request request = { .wr_id = wr->wr_id, .num_sge = wr->num_sge };

		if (!queue_add(queue, &request, wr->sg_list)) {
			*bad_wr = wr;
			return -ENOMEM;
		}
	}
	return 0;
}

static int post_recv(struct ib_qp *ib, const struct ib_recv_wr *wr,
		     const struct ib_recv_wr **bad_wr)
{
	struct fake_qp *qp = fake_qp(ib);
	int err = qp->refuses ? -EINVAL : add_receives(ib->pd, &qp->receives, wr, bad_wr);

	if (qp->state == IB_QPS_ERR)
		fake_flush(ib);
	return err;
}

static int post_srq_recv(struct ib_srq *srq, const struct ib_recv_wr *wr,
			 const struct ib_recv_wr **bad_wr)
{
	return add_receives(srq->pd, shared_queue(srq), wr, bad_wr);
}

static int poll_cq(struct ib_cq *cq, int max, struct ib_wc *wc)
{
	lock_until_return(cq);
	return kfifo_out(&fake_cq(cq)->completions, wc, max);
}

static int req_notify_cq(struct ib_cq *cq, enum ib_cq_notify_flags flags)
{
	lock_until_return(cq);
	fake_cq(cq)->armed = true;
	return (flags & IB_CQ_REPORT_MISSED_EVENTS) && !kfifo_is_empty(&fake_cq(cq)->completions);
}

static int create_cq(struct ib_cq *cq, const struct ib_cq_init_attr *attr,
		     struct uverbs_attr_bundle *bundle)
{
	if (fake_device(cq->device)->shortage == FAKE_LACKS_CQ)
		return -ENOSPC;
	cq->cqe = attr->cqe;
	return kfifo_alloc(&fake_cq(cq)->completions, attr->cqe, GFP_KERNEL);
}

static int destroy_cq(struct ib_cq *cq, struct ib_udata *udata)
{
	kfifo_free(&fake_cq(cq)->completions);
	return 0;
}

/* The QP's completions stay in their CQs. */
static int destroy_qp(struct ib_qp *qp, struct ib_udata *udata)
{
	kfifo_free(&fake_qp(qp)->sends.requests);
	kfifo_free(&fake_qp(qp)->receives.requests);
	return 0;
}

static int create_qp(struct ib_qp *ib, struct ib_qp_init_attr *attr, struct ib_udata *udata)
{
	struct fake_qp *qp = fake_qp(ib);
	int err = queue_init(&qp->sends, attr->cap.max_send_wr) ?:
			  queue_init(&qp->receives, attr->cap.max_recv_wr);

	if (err)
		destroy_qp(ib, udata);
	ib->qp_num = fake_device(ib->device)->next_qpn++;
	qp->state = IB_QPS_RESET;
	qp->all_signalled = attr->sq_sig_type == IB_SIGNAL_ALL_WR;
	return err;
}

static int modify_qp(struct ib_qp *ib, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	struct fake_device *device = fake_device(ib->device);
	struct fake_qp *qp = fake_qp(ib);

	if (device->in_modify_qp)
		device->in_modify_qp();
	qp->state = attr->qp_state;
	if (qp->state == IB_QPS_ERR)
		fake_flush(ib);
	if (qp->state == IB_QPS_RESET) {
		kfifo_reset(&qp->sends.requests);
		kfifo_reset(&qp->receives.requests);
	}
	return 0;
}

static void address_of(u8 host, union ib_gid *gid)
{
	ipv6_addr_set_v4mapped(htonl(TEST_NET | host), (struct in6_addr *)gid);
}

/* Like some real drivers, it does not say whether the QP signals everything. */
static int query_qp(struct ib_qp *ib, struct ib_qp_attr *attr, int mask,
		    struct ib_qp_init_attr *init)
{
	struct fake_qp *qp = fake_qp(ib);
	union ib_gid peer;

	*attr = (struct ib_qp_attr){
		.qp_state = qp->state,
		.cap = { .max_send_wr = qp->sends.size, .max_recv_wr = qp->receives.size },
		.port_num = 1,
		.dest_qp_num = qp->peer_qpn,
		.retry_cnt = 5,
		.rnr_retry = 6,
	};
	address_of(qp->peer_host, &peer);
	rdma_ah_set_grh(&attr->ah_attr, &peer, 0, 0, 1, 0);
	return 0;
}

static int create_srq(struct ib_srq *srq, struct ib_srq_init_attr *init, struct ib_udata *udata)
{
	return queue_init(shared_queue(srq), init->attr.max_wr);
}

static int query_srq(struct ib_srq *srq, struct ib_srq_attr *attr)
{
	attr->max_wr = shared_queue(srq)->size;
	return 0;
}

static int destroy_srq(struct ib_srq *srq, struct ib_udata *udata)
{
	kfifo_free(&shared_queue(srq)->requests);
	return 0;
}

static int alloc_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	return fake_device(pd->device)->shortage == FAKE_LACKS_PD ? -ENOSPC : 0;
}

static int dealloc_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	return 0;
}

static struct ib_mr *alloc_mr(struct ib_pd *pd, enum ib_mr_type type, u32 max_num_sg)
{
	struct fake_device *device = fake_device(pd->device);
	struct ib_mr *mr;

	mr = device->shortage == FAKE_LACKS_MR ? NULL : kzalloc(sizeof(*mr), GFP_KERNEL);
	if (!mr)
		return ERR_PTR(-ENOSPC);
	mr->rkey = ++device->next_key << 8;
	mr->lkey = mr->rkey;
	return mr;
}

static int map_mr_sg(struct ib_mr *mr, struct scatterlist *sg, int nents, unsigned int *offset)
{
	mr->iova = sg_dma_address(sg);
	return nents;
}

static int dereg_mr(struct ib_mr *mr, struct ib_udata *udata)
{
	kfree(mr);
	return 0;
}

/* The core gives its clients only devices that have these two. */
static struct ib_mr *get_dma_mr(struct ib_pd *pd, int access)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				 struct ib_udata *udata)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static int query_device(struct ib_device *device, struct ib_device_attr *attr,
			struct ib_udata *udata)
{
	attr->device_cap_flags = IB_DEVICE_MEM_MGT_EXTENSIONS;
	attr->kernel_cap_flags = IBK_LOCAL_DMA_LKEY;
	attr->max_qp_wr = 1024;
	attr->max_cqe = 1024;
	attr->max_sge_rd = 2;
	attr->max_fast_reg_page_list_len = 64;
	return 0;
}

static int query_port(struct ib_device *device, u32 port, struct ib_port_attr *attr)
{
	attr->state = IB_PORT_ACTIVE;
	attr->gid_tbl_len = 1;
	return 0;
}

static int query_gid(struct ib_device *device, u32 port, int index, union ib_gid *gid)
{
	address_of(fake_device(device)->host, gid);
	return 0;
}

/* It speaks no protocol, so the core's own clients leave it alone. */
static int get_port_immutable(struct ib_device *device, u32 port,
			      struct ib_port_immutable *immutable)
{
	immutable->gid_tbl_len = 1;
	return 0;
}

const struct ib_device_ops fake_ops = {
	.owner = THIS_MODULE,
	.alloc_mr = alloc_mr,
	.alloc_pd = alloc_pd,
	.create_cq = create_cq,
	.create_qp = create_qp,
	.create_srq = create_srq,
	.dealloc_pd = dealloc_pd,
	.dereg_mr = dereg_mr,
	.destroy_cq = destroy_cq,
	.destroy_qp = destroy_qp,
	.destroy_srq = destroy_srq,
	.get_dma_mr = get_dma_mr,
	.get_port_immutable = get_port_immutable,
	.map_mr_sg = map_mr_sg,
	.modify_qp = modify_qp,
	.poll_cq = poll_cq,
	.post_recv = post_recv,
	.post_send = post_send,
	.post_srq_recv = post_srq_recv,
	.query_device = query_device,
	.query_gid = query_gid,
	.query_port = query_port,
	.query_qp = query_qp,
	.query_srq = query_srq,
	.reg_user_mr = reg_user_mr,
	.req_notify_cq = req_notify_cq,
	INIT_RDMA_OBJ_SIZE(ib_cq, fake_cq, ib),
	INIT_RDMA_OBJ_SIZE(ib_pd, fake_pd, ib),
	INIT_RDMA_OBJ_SIZE(ib_qp, fake_qp, ib),
	INIT_RDMA_OBJ_SIZE(ib_srq, fake_srq, ib),
};

/* Named "fake" and @host. Returns NULL if it fails. */
struct fake_device *fake_device_add(u8 host)
{
	struct fake_device *device = ib_alloc_device(fake_device, ib);
	char name[IB_DEVICE_NAME_MAX];

	if (!device)
		return NULL;
	spin_lock_init(&device->lock);
	device->host = host;
	device->next_qpn = 16;
	device->ib.node_type = RDMA_NODE_UNSPECIFIED;
	device->ib.phys_port_cnt = 1;
	device->ib.num_comp_vectors = 1;
	ib_set_device_ops(&device->ib, &fake_ops);
	snprintf(name, sizeof(name), "fake%u", host);
	if (!ib_register_device(&device->ib, name, NULL))
		return device;
	ib_dealloc_device(&device->ib);
	return NULL;
}

void fake_device_remove(struct fake_device *device)
{
	ib_unregister_device(&device->ib);
	ib_dealloc_device(&device->ib);
}

/* For the moment that a function of the core asks for the protocol. */
void fake_claim_iwarp(struct fake_device *device, bool on)
{
	device->ib.port_data[1].immutable.core_cap_flags = on ? RDMA_CORE_CAP_PROT_IWARP : 0;
}
