// SPDX-License-Identifier: GPL-2.0
/* Stands in for the verbs that create, resize and destroy CQs. */
#include "preload/control_lock.h"
#include "preload/poll.h"
#include "preload/refusal.h"

/* Without these, an extended CQ does not tell whose a completion is, and how much has arrived. */
#define NEEDED_FIELDS (IBV_WC_EX_WITH_QP_NUM | IBV_WC_EX_WITH_BYTE_LEN)

static void note_created(struct cqs_context *context, struct ibv_cq *ib, struct ibv_cq_ex *extended)
{
	CQS_LOCKED;
	struct cqs_cq *cq = cqs_cq_add(context, ib, extended ? extended->start_poll : NULL);

	if (!cq)
		return;
	cq->unshared.may_hide_polls = false;
	if (!extended)
		return;
	cq->next_poll = extended->next_poll;
	extended->start_poll = cqs_hook_start_poll;
	extended->next_poll = cqs_hook_next_poll;
}

struct ibv_cq *cqs_hook_create_cq(struct ibv_context *ib, int cqe, struct ibv_comp_channel *channel,
				  int comp_vector)
{
	struct cqs_context *context = cqs_context_enter(ib);
	int err;
	struct ibv_cq *cq =
		cqs_create(&err, context->driver.create_cq(ib, cqe, channel, comp_vector));

	if (cq)
		note_created(context, cq, NULL);
	else
		cqs_refusal_cq(CQS_FAILED(context, "create_cq", err), cqe, comp_vector);
	return cq;
}

/* The program's struct may be constant, and is only as long as its mask says. */
static struct ibv_cq_ex *create_with_fields(struct cqs_context *context,
					    const struct ibv_cq_init_attr_ex *attr)
{
	struct ibv_cq_init_attr_ex more = {};

	CQS_KEEPS_ERRNO;
	if (attr->comp_mask & ~(IBV_CQ_INIT_ATTR_MASK_FLAGS | IBV_CQ_INIT_ATTR_MASK_PD))
		return NULL;
	memcpy(&more, attr, offsetof(typeof(more), parent_domain));
	if (attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_PD)
		more.parent_domain = attr->parent_domain;
	more.wc_flags |= NEEDED_FIELDS;
	return context->driver.create_cq_ex(context->ib, &more);
}

struct ibv_cq_ex *cqs_hook_create_cq_ex(struct ibv_context *ib, struct ibv_cq_init_attr_ex *attr)
{
	bool has_fields = (attr->wc_flags & NEEDED_FIELDS) == NEEDED_FIELDS;
	struct cqs_context *context = cqs_context_find(ib);
	bool can_follow = !context->device->misnames_receives;
	struct ibv_cq_ex *cq = has_fields || !can_follow ? NULL : create_with_fields(context, attr);
	int err = 0;

	can_follow = can_follow && (has_fields || cq);
	cq = cq ?: cqs_create(&err, context->driver.create_cq_ex(ib, attr));
	if (!cq) {
		cqs_refusal_cq(CQS_FAILED(context, "create_cq", err), attr->cqe, attr->comp_vector);
		return NULL;
	}
	if (can_follow && cq->start_poll && cq->next_poll && cq->read_qp_num && cq->read_byte_len &&
	    cq->read_opcode && cq->read_vendor_err)
		note_created(context, ibv_cq_ex_to_cq(cq), cq);
	return cq;
}

int cqs_hook_resize_cq(struct ibv_cq *ib, int cqe)
{
	struct cqs_context *context = cqs_context_find(ib->context);
	int err = context->driver.resize_cq(ib, cqe);
	struct cqs_cq *cq = cqs_cq_find(ib);

	if (err) {
		cqs_refusal_cq(CQS_FAILED(context, "resize_cq", err), cqe, 0);
	} else if (cq) {
		CQS_LOCKED;
		cq->unshared.size = ib->cqe;
		cq->shared->size = ib->cqe;
	}
	return err;
}

int cqs_hook_destroy_cq(struct ibv_cq *ib)
{
	struct cqs_context *context = cqs_context_find(ib->context);
	struct cqs_cq *cq = cqs_cq_find(ib);
	u32 serial = cq ? cq->unshared.serial : 0;
	int err = context->driver.destroy_cq(ib);

	if (err) {
		cqs_refusal(CQS_FAILED(context, "destroy_cq", err));
	} else if (cq) {
		CQS_LOCKED;
		/* A new CQ can have taken its address, and then its record. */
		if (cq->unshared.serial == serial)
			cqs_cq_drop(cq);
	}
	return err;
}
