// SPDX-License-Identifier: GPL-2.0
/* The fake device's control verbs. */
#include <net/ipv6.h>

#include "fake_queues.h"

/* Each device has an address in both, and connects from the first. */
#define TEST_NET 0xc0000200
#define OTHER_NET 0xc6336400
#define NR_GIDS 2

struct device *fake_dma_device;

struct fake_pd {
	struct ib_pd ib;
};

static int queue_init(struct fake_queue *queue, u32 size)
{
	queue->size = size;
	return kfifo_alloc(&queue->requests, max(size, 2U), GFP_KERNEL);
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

static void free_queues(struct fake_qp *qp)
{
	kfifo_free(&qp->sends.requests);
	kfifo_free(&qp->receives.requests);
	kfifo_free(&qp->unretired);
}

static int destroy_qp(struct ib_qp *ib, struct ib_udata *udata)
{
	struct fake_qp *qp = fake_qp(ib);

	if (qp->inner)
		ib_destroy_qp(qp->inner);
	fake_empty_queues(ib);
	lock_until_return(ib);
	list_del(&qp->node);
	free_queues(qp);
	qp->is_destroyed = true;
	return 0;
}

static int create_qp(struct ib_qp *ib, struct ib_qp_init_attr *attr, struct ib_udata *udata)
{
	struct fake_device *device = fake_device(ib->device);
	struct fake_qp *qp = fake_qp(ib);
	int err;

	if (device->is_dead)
		return -EIO;
	if (device->shortage == FAKE_LACKS_QP)
		return -ENOSPC;
	if (device->driver->overstates_max_qp_wr &&
	    attr->cap.max_send_wr > device->ib.attrs.max_qp_wr / 4)
		return -ENOMEM;
	err = queue_init(&qp->sends, attr->cap.max_send_wr)	       ?:
		      queue_init(&qp->receives, attr->cap.max_recv_wr) ?:
		      kfifo_alloc(&qp->unretired, max(attr->cap.max_send_wr, 2U), GFP_KERNEL);
	if (err) {
		free_queues(qp);
		return err;
	}
	qp->state = IB_QPS_RESET;
	qp->all_signalled = attr->sq_sig_type == IB_SIGNAL_ALL_WR;
	qp->is_closed = false;
	qp->is_destroyed = false;

	lock_until_return(ib);
	ib->qp_num = device->next_qpn++;
	list_add_tail(&qp->node, &device->qps);
	return 0;
}

static int modify_qp(struct ib_qp *ib, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	bool stops = attr->qp_state == IB_QPS_ERR || attr->qp_state == IB_QPS_RESET;
	struct fake_device *device = fake_device(ib->device);
	struct fake_qp *qp = fake_qp(ib);

	if (device->in_modify_qp)
		device->in_modify_qp();
	if (qp->modify_error)
		return qp->modify_error;
	if (device->is_dead && !stops)
		return -EIO;
	if (mask & IB_QP_AV)
		qp->peer_host = rdma_ah_read_grh(&attr->ah_attr)->dgid.raw[15];
	if (mask & IB_QP_DEST_QPN)
		qp->peer_qpn = attr->dest_qp_num;
	if (!(mask & IB_QP_STATE))
		return 0;
	qp->state = attr->qp_state;
	qp->is_closed = qp->state == IB_QPS_ERR;
	if (qp->state == IB_QPS_ERR)
		fake_flush(ib);
	if (qp->state == IB_QPS_RESET)
		fake_empty_queues(ib);
	return 0;
}

static void address_of(u32 net, u8 host, union ib_gid *gid)
{
	ipv6_addr_set_v4mapped(htonl(net | host), (struct in6_addr *)gid);
}

static void set_path(struct rdma_ah_attr *path, u8 peer_host, u8 gid_index)
{
	union ib_gid peer;

	address_of(TEST_NET, peer_host, &peer);
	rdma_ah_set_port_num(path, 1);
	rdma_ah_set_grh(path, &peer, 0, gid_index, 1, 0);
}

/* Takes a new QP to RTS with the steps and the attributes of the connection manager. */
int fake_connect(struct ib_qp *qp, u8 peer_host, u32 peer_qpn)
{
	static const struct {
		enum ib_qp_state state;
		int mask;
	} steps[] = {
		{ IB_QPS_INIT, IB_QP_PORT },
		{ IB_QPS_RTR, IB_QP_AV | IB_QP_DEST_QPN | IB_QP_MIN_RNR_TIMER },
		{ IB_QPS_RTS, IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY },
	};
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(steps) && !err; i++) {
		struct ib_qp_attr attr = {
			.qp_state = steps[i].state,
			.port_num = 1,
			.dest_qp_num = peer_qpn,
			.timeout = FAKE_TIMEOUT,
			.min_rnr_timer = FAKE_MIN_RNR_TIMER,
			.retry_cnt = FAKE_RETRY_CNT,
			.rnr_retry = FAKE_RNR_RETRY,
		};

		set_path(&attr.ah_attr, peer_host, 0);
		err = ib_modify_qp(qp, &attr, IB_QP_STATE | steps[i].mask);
	}
	return err;
}

/* Like some real drivers, it does not say whether the QP signals everything. */
static int query_qp(struct ib_qp *ib, struct ib_qp_attr *attr, int mask,
		    struct ib_qp_init_attr *init)
{
	const struct fake_driver *driver = driver_of(ib);
	int given = ~driver->query_omits;
	struct fake_qp *qp = fake_qp(ib);

	qp->nr_queries++;
	if (WARN(qp->is_destroyed && driver->query_reads_freed_memory, "a use after free"))
		return -EIO;
	if (driver->query_refuses_what_it_omits && (mask & driver->query_omits))
		return -EOPNOTSUPP;
	if (qp->query_error)
		return qp->query_error;
	if (fake_device(ib->device)->is_dead)
		return -ENOLINK;

	init->cap = (struct ib_qp_cap){ qp->sends.size, qp->receives.size };
	*attr = (struct ib_qp_attr){
		.qp_state = qp->state,
		.cap = given & IB_QP_CAP ? init->cap : (struct ib_qp_cap){},
		.port_num = given & IB_QP_PORT ? 1 : 0,
		.dest_qp_num = given & IB_QP_DEST_QPN ? qp->peer_qpn : 0,
		.timeout = given & IB_QP_TIMEOUT ? FAKE_TIMEOUT : 0,
		.min_rnr_timer = given & IB_QP_MIN_RNR_TIMER ? FAKE_MIN_RNR_TIMER : 0,
		.retry_cnt = given & IB_QP_RETRY_CNT ? FAKE_RETRY_CNT : 0,
		.rnr_retry = given & IB_QP_RNR_RETRY ? FAKE_RNR_RETRY : 0,
	};
	if (given & IB_QP_AV)
		set_path(&attr->ah_attr, qp->peer_host, driver->query_gives_own_gid_index);
	if (driver->query_says_sqe && qp->state == IB_QPS_ERR && !qp->is_closed)
		attr->qp_state = IB_QPS_SQE;
	return 0;
}

static int create_srq(struct ib_srq *srq, struct ib_srq_init_attr *init, struct ib_udata *udata)
{
	if (fake_device(srq->device)->shortage == FAKE_LACKS_SRQ)
		return -ENOSPC;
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
	struct fake_mr *mr;

	mr = device->shortage == FAKE_LACKS_MR ? NULL : kzalloc(sizeof(*mr), GFP_KERNEL);
	if (!mr)
		return ERR_PTR(-ENOSPC);
	mr->max_pages = max_num_sg;
	mr->ib.rkey = ++device->next_key << 8;
	mr->ib.lkey = mr->ib.rkey;
	atomic_inc(&device->nr_mrs);
	return &mr->ib;
}

static int add_page(struct ib_mr *ib, u64 address)
{
	struct fake_mr *mr = fake_mr(ib);

	if (mr->nr_pages == mr->max_pages)
		return -ENOMEM;
	mr->nr_pages++;
	return 0;
}

static int map_mr_sg(struct ib_mr *mr, struct scatterlist *sg, int nents, unsigned int *offset)
{
	might_sleep_if(driver_of(mr)->map_mr_sg_sleeps);
	if (fake_device(mr->device)->shortage == FAKE_LACKS_PAGE_LIST)
		return 0;
	fake_mr(mr)->nr_pages = 0;
	fake_mr(mr)->is_swapped = false;
	return ib_sg_to_pages(mr, sg, nents, offset, add_page);
}

static int dereg_mr(struct ib_mr *mr, struct ib_udata *udata)
{
	atomic_dec(&fake_device(mr->device)->nr_mrs);
	kfree(fake_mr(mr));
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
	attr->gid_tbl_len = NR_GIDS;
	return 0;
}

static int query_gid(struct ib_device *device, u32 port, int index, union ib_gid *gid)
{
	address_of(index ? OTHER_NET : TEST_NET, fake_device(device)->host, gid);
	return 0;
}

/* It speaks no protocol, so the core's own clients leave it alone. */
static int get_port_immutable(struct ib_device *device, u32 port,
			      struct ib_port_immutable *immutable)
{
	immutable->gid_tbl_len = NR_GIDS;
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
	.poll_cq = fake_poll_cq,
	.post_recv = fake_post_recv,
	.post_send = fake_post_send,
	.post_srq_recv = fake_post_srq_recv,
	.query_device = query_device,
	.query_gid = query_gid,
	.query_port = query_port,
	.query_qp = query_qp,
	.query_srq = query_srq,
	.reg_user_mr = reg_user_mr,
	.req_notify_cq = fake_req_notify_cq,
	INIT_RDMA_OBJ_SIZE(ib_cq, fake_cq, ib),
	INIT_RDMA_OBJ_SIZE(ib_pd, fake_pd, ib),
	INIT_RDMA_OBJ_SIZE(ib_qp, fake_qp, ib),
	INIT_RDMA_OBJ_SIZE(ib_srq, fake_srq, ib),
};

static void set_ops(struct ib_device *device, const struct fake_driver *driver)
{
	struct ib_device_ops *ops = &device->ops;

	ib_set_device_ops(device, &fake_ops);
	ops->driver_id = driver->id;
	if (driver->drains_unseen) {
		ops->drain_sq = fake_drain_sq;
		ops->drain_rq = fake_drain_rq;
	}
	if (driver->cannot_query_qp)
		ops->query_qp = NULL;
	if (driver->cannot_query_srq)
		ops->query_srq = NULL;
	if (driver->has_no_kernel_verbs) {
		ops->alloc_mr = NULL;
		ops->create_srq = NULL;
		ops->destroy_srq = NULL;
		ops->get_dma_mr = NULL;
		ops->map_mr_sg = NULL;
		ops->poll_cq = NULL;
		ops->post_recv = NULL;
		ops->post_send = NULL;
		ops->post_srq_recv = NULL;
		ops->query_srq = NULL;
		ops->req_notify_cq = NULL;
	}
}

/* Named "fake" and @host. Returns NULL if it fails. */
struct fake_device *fake_device_add_as(u8 host, const struct fake_driver *driver)
{
	struct fake_device *device = ib_alloc_device(fake_device, ib);
	char name[IB_DEVICE_NAME_MAX];

	if (!device)
		return NULL;
	spin_lock_init(&device->lock);
	INIT_LIST_HEAD(&device->qps);
	device->driver = driver;
	device->host = host;
	device->next_qpn = 16;
	device->ib.node_type = RDMA_NODE_UNSPECIFIED;
	device->ib.phys_port_cnt = 1;
	device->ib.num_comp_vectors = 1;
	set_ops(&device->ib, driver);
	snprintf(name, sizeof(name), "fake%u", host);
	if (!ib_register_device(&device->ib, name, fake_dma_device))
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
