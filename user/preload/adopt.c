// SPDX-License-Identifier: GPL-2.0
#include "preload/adopt.h"
#include "preload/batch.h"
#include "preload/control_lock.h"
#include "preload/events.h"
#include "preload/shared.h"
#include "segment/queue.h"

/* Of a queue whose driver does not say. */
#define GUESSED_DEPTH 1024

#define CONNECTION_MASK                                                                      \
	(IBV_QP_AV | IBV_QP_DEST_QPN | IBV_QP_PATH_MTU | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | \
	 IBV_QP_RNR_RETRY | IBV_QP_MIN_RNR_TIMER)

typedef int query_qp_fn(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask,
			struct ibv_qp_init_attr *init);
typedef int query_srq_fn(struct ibv_srq *srq, struct ibv_srq_attr *attr);

static void take_retries(struct cqs_shared_connection *connection, const struct ibv_qp_attr *attr,
			 int mask)
{
	if (mask & IBV_QP_RETRY_CNT) {
		connection->retry_cnt = attr->retry_cnt;
		connection->known |= CQS_KNOWS_RETRY_CNT;
	}
	if (mask & IBV_QP_RNR_RETRY) {
		connection->rnr_retry = attr->rnr_retry;
		connection->known |= CQS_KNOWS_RNR_RETRY;
	}
	if (mask & IBV_QP_TIMEOUT) {
		connection->timeout = attr->timeout;
		connection->known |= CQS_KNOWS_TIMEOUT;
	}
	if (mask & IBV_QP_MIN_RNR_TIMER) {
		connection->min_rnr_timer = attr->min_rnr_timer;
		connection->known |= CQS_KNOWS_MIN_RNR_TIMER;
	}
}

void cqs_info_take_attributes(struct cqs_queue_info *info, const struct cqs_device *device,
			      const struct ibv_qp_attr *attr, int mask)
{
	if (mask & IBV_QP_STATE && attr->qp_state != IBV_QPS_ERR) {
		info->state = attr->qp_state;
		/* On iWARP that comes before the peer has been asked. */
		info->reached_rtr |= !device->is_iwarp && attr->qp_state >= IBV_QPS_RTR;
	}
	if (mask & IBV_QP_PORT)
		info->port = attr->port_num;
	if (mask & IBV_QP_PATH_MTU)
		info->mtu = cqs_mtu_bytes(attr->path_mtu);
	if (mask & IBV_QP_AV)
		cqs_device_name_path(device, info->port, &attr->ah_attr, &info->connection);
	if (mask & IBV_QP_DEST_QPN) {
		info->connection.peer_qpn = attr->dest_qp_num;
		info->connection.known |= CQS_KNOWS_PEER;
	}
	take_retries(&info->connection, attr, mask);
}

/* Not by ibv_query_qp(), which would change qp->state. */
static bool query(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask,
		  struct ibv_qp_init_attr *init)
{
	query_qp_fn *query_qp = (void *)qp->context->ops._compat_query_qp;

	CQS_KEEPS_ERRNO;
	memset(attr, 0, sizeof(*attr));
	memset(init, 0, sizeof(*init));
	return query_qp && !query_qp(qp, attr, mask, init);
}

enum ibv_qp_state cqs_qp_query_state(struct ibv_qp *qp)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	return query(qp, &attr, IBV_QP_STATE, &init) ? attr.qp_state : IBV_QPS_UNKNOWN;
}

static struct cqs_queue_info describe_qp(const struct ibv_qp *qp, const struct ibv_qp_cap *cap,
					 bool all_signalled)
{
	return (struct cqs_queue_info){
		.qpn = qp->qp_num,
		.type = min_t(u32, qp->qp_type, U8_MAX),
		.state = IBV_QPS_RESET,
		.all_signalled = all_signalled,
		.max_send_wr = cap->max_send_wr,
		.max_recv_wr = cap->max_recv_wr,
		.max_send_sge = cap->max_send_sge,
		.max_recv_sge = cap->max_recv_sge,
	};
}

static void log_creation(const struct cqs_queue *queue)
{
	struct cqs_event event = cqs_event_of_queue(queue, CQS_EVENT_QP_CREATED,
						    cqs_verbs_type_name(queue->info.type));

	cqs_event_add(&event, CQS_NUMBER_MAX_SEND_WR, queue->info.max_send_wr, 0);
	cqs_event_add(&event, CQS_NUMBER_MAX_RECV_WR, queue->info.max_recv_wr, 0);
	cqs_events_log(&event);
}

/* Two threads can be the first to use a QP that @is_older. */
static struct cqs_queue *add_qp(struct cqs_context *context, struct ibv_qp *qp,
				const struct cqs_queue_info *info, u64 send_ops, bool is_older)
{
	/* Some providers' plain QPs are too short to be asked. Those of vendors' own calls are not. */
	typeof(context->to_qp_ex) to_qp_ex = send_ops || is_older ? context->to_qp_ex : NULL;
	struct ibv_qp_ex *extended = to_qp_ex ? to_qp_ex(qp) : NULL;
	struct cqs_queue *queue;

	cqs_shared_open();
	if (qp->srq)
		cqs_srq_adopt(qp->srq);

	CQS_LOCKED;
	queue = is_older ? cqs_queue_find(qp) : NULL;
	if (queue)
		return queue;
	queue = cqs_queue_add(context, qp, NULL, info);
	if (!queue) {
		context->to_qp_ex = NULL; /* this one would later pass for a vendor's */
		return NULL;
	}
	cqs_batch_attach(queue, extended, send_ops);
	if (!info->adopted)
		log_creation(queue);
	return queue;
}

void cqs_qp_created(struct cqs_context *context, struct ibv_qp *qp, const struct ibv_qp_cap *cap,
		    bool all_signalled, u64 send_ops)
{
	struct cqs_queue_info info = describe_qp(qp, cap, all_signalled);

	add_qp(context, qp, &info, send_ops, false);
}

struct cqs_queue *cqs_qp_adopt(struct ibv_qp *qp)
{
	int mask = IBV_QP_STATE | IBV_QP_CAP | IBV_QP_PORT;
	struct cqs_context *context = cqs_context_find(qp->context);
	struct cqs_queue *queue = cqs_queue_find(qp);
	struct ibv_qp_init_attr init;
	struct cqs_queue_info info;
	struct ibv_qp_attr attr;

	if (queue)
		return queue;
	if (!query(qp, &attr, mask, &init)) {
		init.cap.max_send_wr = GUESSED_DEPTH;
		init.cap.max_recv_wr = GUESSED_DEPTH;
		attr.qp_state = qp->state;
	}
	info = describe_qp(qp, &init.cap, init.sq_sig_all);
	info.adopted = attr.qp_state != IBV_QPS_RESET;
	cqs_info_take_attributes(&info, context->device, &attr, mask);
	if (info.reached_rtr && qp->qp_type == IBV_QPT_RC &&
	    query(qp, &attr, CONNECTION_MASK, &init) && attr.dest_qp_num)
		cqs_info_take_attributes(&info, context->device, &attr, CONNECTION_MASK);
	return add_qp(context, qp, &info, 0, true);
}

static struct cqs_queue *add_srq(struct cqs_context *context, const struct ibv_srq *srq,
				 const struct ibv_srq_attr *attr, bool is_older)
{
	struct cqs_queue_info info = { .is_srq = true,
				       .max_recv_wr = attr->max_wr,
				       .max_recv_sge = attr->max_sge };

	cqs_shared_open();

	CQS_LOCKED;
	return (is_older ? cqs_queue_find(srq) : NULL) ?: cqs_queue_add(context, NULL, srq, &info);
}

void cqs_srq_created(struct cqs_context *context, const struct ibv_srq *srq,
		     const struct ibv_srq_attr *attr)
{
	add_srq(context, srq, attr, false);
}

struct cqs_queue *cqs_srq_adopt(struct ibv_srq *srq)
{
	query_srq_fn *query_srq = (void *)srq->context->ops._compat_query_srq;
	struct cqs_queue *queue = cqs_queue_find(srq);
	struct ibv_srq_attr attr = {};

	CQS_KEEPS_ERRNO;
	if (queue)
		return queue;
	if (!query_srq || query_srq(srq, &attr))
		attr = (struct ibv_srq_attr){ .max_wr = GUESSED_DEPTH };
	return add_srq(cqs_context_find(srq->context), srq, &attr, true);
}
