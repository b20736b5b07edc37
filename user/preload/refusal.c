// SPDX-License-Identifier: GPL-2.0
#include <sys/resource.h>

#include "preload/control_lock.h"
#include "preload/events.h"
#include "preload/refusal.h"
#include "segment/queue.h"

/* All zeros, which stand for no limit, if the device does not answer. */
static struct ibv_device_attr limits_of(struct cqs_failed_verb verb)
{
	struct ibv_context *ib = verb.context->ib;
	struct ibv_device_attr limits = {};

	CQS_KEEPS_ERRNO;
	if (!ib->ops._compat_query_device || ib->ops._compat_query_device(ib, &limits))
		return (struct ibv_device_attr){};
	return limits;
}

static struct cqs_event begin(struct cqs_failed_verb verb)
{
	return cqs_event_of(verb.context->device, CQS_EVENT_VERB_FAILED, verb.name);
}

static void finish(struct cqs_event *event, struct cqs_failed_verb verb)
{
	struct rlimit memlock;

	event->error = cqs_errno_of(verb.err);
	event->chain = verb.chain;
	/* Queues are pinned as regions are, and count against the same limit. */
	if ((event->error == ENOMEM || event->error == EPERM) &&
	    !getrlimit(RLIMIT_MEMLOCK, &memlock) && memlock.rlim_cur != RLIM_INFINITY)
		cqs_event_add(event, CQS_NUMBER_MEMLOCK, memlock.rlim_cur, 0);
	cqs_events_log(event);
}

void cqs_refusal(struct cqs_failed_verb verb)
{
	struct cqs_event event = begin(verb);

	finish(&event, verb);
}

void cqs_refusal_cq(struct cqs_failed_verb verb, u32 cqe, u32 comp_vector)
{
	struct cqs_event event = begin(verb);

	cqs_event_add(&event, CQS_NUMBER_CQE, cqe, limits_of(verb).max_cqe);
	cqs_event_add(&event, CQS_NUMBER_COMP_VECTOR, comp_vector,
		      max(verb.context->ib->num_comp_vectors - 1, 0));
	finish(&event, verb);
}

void cqs_refusal_srq(struct cqs_failed_verb verb, const struct ibv_srq_attr *attr)
{
	struct ibv_device_attr limits = limits_of(verb);
	struct cqs_event event = begin(verb);

	cqs_event_add(&event, CQS_NUMBER_MAX_WR, attr->max_wr, limits.max_srq_wr);
	cqs_event_add(&event, CQS_NUMBER_MAX_SGE, attr->max_sge, limits.max_srq_sge);
	finish(&event, verb);
}

void cqs_refusal_qp(struct cqs_failed_verb verb, enum ibv_qp_type type,
		    const struct ibv_qp_cap *cap)
{
	struct ibv_device_attr limits = limits_of(verb);
	struct cqs_event event = begin(verb);

	cqs_event_set(event.detail, cqs_verbs_type_name(type));
	cqs_event_add(&event, CQS_NUMBER_MAX_SEND_WR, cap->max_send_wr, limits.max_qp_wr);
	cqs_event_add(&event, CQS_NUMBER_MAX_RECV_WR, cap->max_recv_wr, limits.max_qp_wr);
	cqs_event_add(&event, CQS_NUMBER_MAX_SEND_SGE, cap->max_send_sge, limits.max_sge);
	cqs_event_add(&event, CQS_NUMBER_MAX_RECV_SGE, cap->max_recv_sge, limits.max_sge);
	if (cap->max_inline_data)
		cqs_event_add(&event, CQS_NUMBER_MAX_INLINE_DATA, cap->max_inline_data, 0);
	finish(&event, verb);
}

void cqs_refusal_modify(struct cqs_failed_verb verb, const struct cqs_queue *queue,
			const struct ibv_qp_attr *attr, int mask)
{
	struct cqs_event event = cqs_event_of_queue(queue, CQS_EVENT_VERB_FAILED, verb.name);
	struct ibv_device_attr limits = limits_of(verb);

	if (mask & IBV_QP_STATE)
		cqs_event_set(event.detail, cqs_verbs_state_name(attr->qp_state));
	/* On RoCE it fails if that address cannot be reached. */
	if (mask & IBV_QP_AV && attr->ah_attr.is_global && !event.ends.side)
		event.ends.remote = cqs_address_of_gid(attr->ah_attr.grh.dgid.raw);
	cqs_event_add(&event, CQS_NUMBER_ATTR_MASK, (u32)mask, 0);
	if (mask & IBV_QP_MAX_QP_RD_ATOMIC)
		cqs_event_add(&event, CQS_NUMBER_MAX_RD_ATOMIC, attr->max_rd_atomic,
			      limits.max_qp_init_rd_atom);
	if (mask & IBV_QP_MAX_DEST_RD_ATOMIC)
		cqs_event_add(&event, CQS_NUMBER_MAX_DEST_RD_ATOMIC, attr->max_dest_rd_atomic,
			      limits.max_qp_rd_atom);
	if (mask & IBV_QP_PATH_MTU)
		cqs_event_add(&event, CQS_NUMBER_PATH_MTU, cqs_mtu_bytes(attr->path_mtu), 0);
	finish(&event, verb);
}

void cqs_refusal_mr(struct cqs_failed_verb verb, u64 length, u32 access)
{
	u64 limit = limits_of(verb).max_mr_size;
	struct cqs_event event = begin(verb);

	cqs_event_add(&event, CQS_NUMBER_LENGTH, length, limit < INT64_MAX ? limit : 0);
	cqs_event_add(&event, CQS_NUMBER_ACCESS, access, 0);
	finish(&event, verb);
}

void cqs_refusal_post(const struct cqs_queue *queue, struct cqs_ledger *ledger,
		      const struct cqs_refused_post *post)
{
	struct cqs_event event = cqs_event_of_queue(queue, CQS_EVENT_POST_REFUSED, post->verb);
	bool is_send = !cqs_opcode_is_receive(post->opcode);
	const struct cqs_queue_info *info = &queue->info;
	u32 size = is_send ? info->max_send_wr : info->max_recv_wr;
	struct cqs_fill fill = cqs_ledger_fill(ledger);

	cqs_event_set(event.detail, cqs_opcode_names[post->opcode]);
	event.error = cqs_errno_of(post->err);
	event.chain = post->chain;
	if (post->num_sge)
		cqs_event_add(&event, CQS_NUMBER_NUM_SGE, post->num_sge,
			      is_send ? info->max_send_sge : info->max_recv_sge);
	cqs_event_add(&event, CQS_NUMBER_QUEUED, max(fill.nr, min(fill.nr + post->nr_before, size)),
		      size);
	if (is_send)
		cqs_event_add(&event, CQS_NUMBER_UNSIGNALLED, fill.nr_unsignalled, 0);
	cqs_events_log(&event);
}
