// SPDX-License-Identifier: GPL-2.0
/* Stands in for the verbs that create, modify and destroy QPs and SRQs, and what they need. */
#include "preload/adopt.h"
#include "preload/batch.h"
#include "preload/control_lock.h"
#include "preload/events.h"
#include "preload/incident.h"
#include "preload/refusal.h"
#include "preload/shared.h"
#include "segment/queue.h"

struct ibv_pd *cqs_hook_alloc_pd(struct ibv_context *ib)
{
	struct cqs_context *context = cqs_context_enter(ib);
	int err;
	struct ibv_pd *pd = cqs_create(&err, context->driver.alloc_pd(ib));

	if (!pd)
		cqs_refusal(CQS_FAILED(context, "alloc_pd", err));
	return pd;
}

struct ibv_ah *cqs_hook_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	struct cqs_context *context = cqs_context_find(pd->context);
	int err;
	struct ibv_ah *ah = cqs_create(&err, context->driver.create_ah(pd, attr));

	if (!ah)
		cqs_refusal(CQS_FAILED(context, "create_ah", err));
	return ah;
}

/* A provider rounds the sizes up where they lie, so a refusal tells of a copy. */
struct ibv_qp *cqs_hook_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr)
{
	struct cqs_context *context = cqs_context_find(pd->context);
	struct ibv_qp_cap wanted = attr->cap;
	int err;
	struct ibv_qp *qp = cqs_create(&err, context->driver.create_qp(pd, attr));

	if (qp)
		cqs_qp_created(context, qp, &attr->cap, attr->sq_sig_all, 0);
	else
		cqs_refusal_qp(CQS_FAILED(context, "create_qp", err), attr->qp_type, &wanted);
	return qp;
}

struct ibv_qp *cqs_hook_create_qp_ex(struct ibv_context *ib, struct ibv_qp_init_attr_ex *attr)
{
	u64 send_ops = attr->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS ? attr->send_ops_flags : 0;
	struct cqs_context *context = cqs_context_find(ib);
	struct ibv_qp_cap wanted = attr->cap;
	int err;
	struct ibv_qp *qp = cqs_create(&err, context->driver.create_qp_ex(ib, attr));

	if (qp)
		cqs_qp_created(context, qp, &attr->cap, attr->sq_sig_all, send_ops);
	else
		cqs_refusal_qp(CQS_FAILED(context, "create_qp", err), attr->qp_type, &wanted);
	return qp;
}

struct ibv_srq *cqs_hook_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *attr)
{
	struct cqs_context *context = cqs_context_find(pd->context);
	struct ibv_srq_attr wanted = attr->attr;
	int err;
	struct ibv_srq *srq = cqs_create(&err, context->driver.create_srq(pd, attr));

	if (srq)
		cqs_srq_created(context, srq, &attr->attr);
	else
		cqs_refusal_srq(CQS_FAILED(context, "create_srq", err), &wanted);
	return srq;
}

struct ibv_srq *cqs_hook_create_srq_ex(struct ibv_context *ib, struct ibv_srq_init_attr_ex *attr)
{
	struct cqs_context *context = cqs_context_find(ib);
	struct ibv_srq_attr wanted = attr->attr;
	int err;
	struct ibv_srq *srq = cqs_create(&err, context->driver.create_srq_ex(ib, attr));

	if (srq)
		cqs_srq_created(context, srq, &attr->attr);
	else
		cqs_refusal_srq(CQS_FAILED(context, "create_srq", err), &wanted);
	return srq;
}

/*
 * A responder that refuses a request fails without a completion, and perhaps without an event. On
 * iWARP an orderly close leaves a QP in the same state.
 */
static void look_for_error(struct cqs_queue *queue, struct ibv_qp *qp)
{
	struct cqs_shared_queue *shared = READ_ONCE(queue->shared);

	if (shared && queue->info.reached_rtr && qp->qp_type == IBV_QPT_RC &&
	    !cqs_qp_is_in_error(&shared->error) && cqs_qp_query_state(qp) == IBV_QPS_ERR)
		cqs_incident_found(queue, shared);
}

static void log_state(const struct cqs_queue *queue, u8 before, const struct ibv_qp_attr *attr,
		      int mask)
{
	struct cqs_event event =
		cqs_event_of_queue(queue, CQS_EVENT_QP_STATE, cqs_verbs_state_name(attr->qp_state));

	cqs_event_set(event.detail, cqs_verbs_state_name(before));
	if (mask & IBV_QP_DEST_QPN)
		cqs_event_add(&event, CQS_NUMBER_PEER_QPN, attr->dest_qp_num, 0);
	if (mask & IBV_QP_PATH_MTU)
		cqs_event_add(&event, CQS_NUMBER_PATH_MTU, cqs_mtu_bytes(attr->path_mtu), 0);
	cqs_events_log(&event);
}

static u8 state_of(const struct cqs_queue *queue)
{
	const struct cqs_shared_queue *shared = READ_ONCE(queue->shared);

	return shared && cqs_qp_is_in_error(&shared->error) ? IBV_QPS_ERR : queue->info.state;
}

static void note_modified(struct cqs_queue *queue, u32 qpn, u8 before,
			  const struct ibv_qp_attr *attr, int mask)
{
	bool moves = mask & IBV_QP_STATE && attr->qp_state != before;
	struct cqs_queue_info *info = &queue->info;

	CQS_LOCKED;
	if (moves && attr->qp_state == IBV_QPS_RESET) {
		cqs_queue_restart(queue, true);
		info->reached_rtr = false;
		info->connection = (struct cqs_shared_connection){};
		info->ends = (struct cqs_endpoints){};
	} else if (moves && attr->qp_state == IBV_QPS_RTS && before == IBV_QPS_ERR) {
		/* That is the way back from SQE, where a failed send leaves all but RC. */
		cqs_queue_restart(queue, false);
	}
	/* A DC target of mlx5 gets its number only on the way to RTR. */
	if (qpn != info->qpn)
		cqs_queue_renumber(queue, qpn);
	cqs_info_take_attributes(info, queue->context->device, attr, mask);
	cqs_queue_publish(queue);
	cqs_batch_reattach(queue);
	if (moves)
		log_state(queue, before, attr, mask);
}

/* An orderly disconnection on iWARP begins with SQD. */
static bool is_closed_by(const struct cqs_queue *queue, const struct ibv_qp_attr *attr, int mask)
{
	if (!(mask & IBV_QP_STATE))
		return false;
	if (attr->qp_state == IBV_QPS_RESET)
		return cqs_queue_was_ready(&queue->info) && queue->info.type != IBV_QPT_UD;
	return attr->qp_state == IBV_QPS_ERR ||
	       (attr->qp_state == IBV_QPS_SQD && queue->context->device->is_iwarp);
}

int cqs_hook_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask)
{
	struct cqs_context *context = cqs_context_find(qp->context);
	struct cqs_queue *queue = cqs_qp_adopt(qp);
	struct cqs_shared_queue *shared;
	u8 before;
	int err;

	if (!queue)
		return context->driver.modify_qp(qp, attr, mask);
	shared = cqs_queue_followed(queue);
	before = state_of(queue);
	/* First, since another thread can poll the flushes before the driver returns. */
	if (shared && is_closed_by(queue, attr, mask)) {
		look_for_error(queue, qp);
		cqs_incident_closing(queue, shared, cqs_control_chain(context));
	}
	err = context->driver.modify_qp(qp, attr, mask);
	if (!err)
		note_modified(queue, qp->qp_num, before, attr, mask);
	/* Closing what is closed fails on some devices, and does no harm. */
	else if (!is_closed_by(queue, attr, mask))
		cqs_refusal_modify(CQS_FAILED(context, "modify_qp", err), queue, attr, mask);
	return err;
}

/* Once the driver has freed it, a new queue can have taken its address, and then its record. */
static void note_destroyed(struct cqs_queue *queue, u32 serial, u32 chain)
{
	CQS_LOCKED;
	if (queue->info.serial == serial)
		cqs_queue_drop(queue, chain);
}

int cqs_hook_destroy_qp(struct ibv_qp *qp)
{
	struct cqs_context *context = cqs_context_find(qp->context);
	struct cqs_queue *queue = cqs_queue_find(qp);
	u32 serial = queue ? queue->info.serial : 0, chain = CQS_NO_CHAIN;
	int err;

	if (queue && READ_ONCE(queue->shared)) {
		look_for_error(queue, qp);
		chain = cqs_control_chain(context);
	}
	err = context->driver.destroy_qp(qp);
	if (err)
		cqs_refusal(CQS_FAILED(context, "destroy_qp", err));
	else if (queue)
		note_destroyed(queue, serial, chain);
	return err;
}

int cqs_hook_destroy_srq(struct ibv_srq *srq)
{
	struct cqs_context *context = cqs_context_find(srq->context);
	struct cqs_queue *queue = cqs_queue_find(srq);
	u32 serial = queue ? queue->info.serial : 0;
	int err = context->driver.destroy_srq(srq);

	if (err)
		cqs_refusal(CQS_FAILED(context, "destroy_srq", err));
	else if (queue)
		note_destroyed(queue, serial, CQS_NO_CHAIN);
	return err;
}
