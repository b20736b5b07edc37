// SPDX-License-Identifier: GPL-2.0
#include "callchain/capture.h"
#include "compat.h"
#include "events/events.h"
#include "watch/refusal.h"
#include "watch/restrack.h"

/* With more objects than this they are not counted, lest a loop of failures crawl. */
#define MAX_COUNTED 65536

/* A few drivers return a positive errno. */
static u16 errno_of(int err)
{
	return min_t(u32, abs(err), MAX_ERRNO);
}

static void begin(struct cqs_event *event, const char *name, const struct rdma_restrack_entry *res)
{
	*event = (struct cqs_event){ .type = CQS_EVENT_VERB_FAILED };
	cqs_event_set(event->subject, name);
	cqs_events_owner(event, cqs_restrack_owner(res));
}

static void finish(struct cqs_event *event, struct cqs_failed_verb verb)
{
	event->error = errno_of(verb.err);
	/* For a program, the kernel's stack shows only the way in. */
	if (!event->pid)
		event->chain = cqs_capture(verb.caller, CQS_TAG(CQS_SOURCE_CLOSE, 0));
	cqs_events_log(verb.device->ib, event);
}

static bool has_owner_of(const struct rdma_restrack_entry *entry, const struct cqs_event *event)
{
	const struct rdma_restrack_entry *owner = cqs_restrack_owner(entry);

	if (owner->task)
		return task_tgid_nr(owner->task) == event->pid;
	return !event->pid && owner->kern_name &&
	       !strncmp(owner->kern_name, event->owner, sizeof(event->owner) - 1);
}

struct tally {
	const struct cqs_event *event;
	u32 nr;
	u32 nr_owned;
};

static void add_to_tally(const struct rdma_restrack_entry *entry, void *data)
{
	struct tally *tally = data;

	tally->nr++;
	tally->nr_owned += has_owner_of(entry, tally->event);
}

/* A verb is only called on a device that has its lists, even while it is being removed. */
static void count_objects(struct cqs_event *event, struct ib_device *ib,
			  enum rdma_restrack_type type, u32 limit)
{
	struct tally tally = { .event = event };

	if (!cqs_restrack_can_walk(ib, type))
		return;
	for (unsigned long id = 0; cqs_restrack_peek_next(ib, type, &id, add_to_tally, &tally);
	     id++) {
		if (tally.nr > MAX_COUNTED)
			return;
		cond_resched();
	}
	cqs_event_add(event, CQS_NUMBER_LIVE, tally.nr, limit);
	cqs_event_add(event, CQS_NUMBER_WORKED, tally.nr_owned, 0);
}

void cqs_refusal_pd(struct cqs_failed_verb verb, const struct ib_pd *pd)
{
	struct cqs_event event;

	begin(&event, "alloc_pd", &pd->res);
	count_objects(&event, pd->device, RDMA_RESTRACK_PD, pd->device->attrs.max_pd);
	finish(&event, verb);
}

void cqs_refusal_cq(struct cqs_failed_verb verb, const struct ib_cq *cq,
		    const struct ib_cq_init_attr *attr)
{
	struct ib_device *ib = verb.device->ib;
	struct cqs_event event;

	begin(&event, "create_cq", &cq->res);
	cqs_event_add(&event, CQS_NUMBER_CQE, attr->cqe, ib->attrs.max_cqe);
	cqs_event_add(&event, CQS_NUMBER_COMP_VECTOR, attr->comp_vector,
		      max(ib->num_comp_vectors - 1, 0));
	count_objects(&event, ib, RDMA_RESTRACK_CQ, ib->attrs.max_cq);
	finish(&event, verb);
}

void cqs_refusal_srq(struct cqs_failed_verb verb, const struct ib_srq *srq,
		     const struct ib_srq_attr *attr)
{
	struct ib_device *ib = verb.device->ib;
	struct cqs_event event;

	begin(&event, "create_srq", cqs_srq_owner(srq));
	cqs_event_add(&event, CQS_NUMBER_MAX_WR, attr->max_wr, ib->attrs.max_srq_wr);
	cqs_event_add(&event, CQS_NUMBER_MAX_SGE, attr->max_sge, ib->attrs.max_srq_sge);
	count_objects(&event, ib, RDMA_RESTRACK_SRQ, ib->attrs.max_srq);
	finish(&event, verb);
}

void cqs_refusal_qp(struct cqs_failed_verb verb, const struct rdma_restrack_entry *owner,
		    enum ib_qp_type type, const struct ib_qp_cap *cap)
{
	const struct ib_device_attr *limits = &verb.device->ib->attrs;
	struct cqs_event event;

	begin(&event, "create_qp", owner);
	cqs_event_set(event.detail, cqs_qp_type_name(min_t(u32, type, U8_MAX)));
	cqs_event_add(&event, CQS_NUMBER_MAX_SEND_WR, cap->max_send_wr, limits->max_qp_wr);
	cqs_event_add(&event, CQS_NUMBER_MAX_RECV_WR, cap->max_recv_wr, limits->max_qp_wr);
	cqs_event_add(&event, CQS_NUMBER_MAX_SEND_SGE, cap->max_send_sge, limits->max_send_sge);
	cqs_event_add(&event, CQS_NUMBER_MAX_RECV_SGE, cap->max_recv_sge, limits->max_recv_sge);
	if (cap->max_inline_data)
		cqs_event_add(&event, CQS_NUMBER_MAX_INLINE_DATA, cap->max_inline_data, 0);
	count_objects(&event, verb.device->ib, RDMA_RESTRACK_QP, limits->max_qp);
	finish(&event, verb);
}

void cqs_refusal_modify(struct cqs_failed_verb verb, const struct ib_qp *qp,
			const struct ib_qp_attr *attr, int mask)
{
	const struct ib_device_attr *limits = &qp->device->attrs;
	struct cqs_qp_head *head;
	struct cqs_event event;

	rcu_read_lock();
	head = cqs_qp_head_find(verb.device, qp);
	if (head) {
		cqs_qp_head_begin_event(head, &event, CQS_EVENT_VERB_FAILED);
		cqs_event_set(event.subject, "modify_qp");
	} else {
		begin(&event, "modify_qp", &qp->res);
		event.qpn = qp->qp_num;
	}
	rcu_read_unlock();

	if (mask & IB_QP_STATE)
		cqs_event_set(event.detail, cqs_qp_state_name(attr->qp_state));
	cqs_event_add(&event, CQS_NUMBER_ATTR_MASK, (u32)mask, 0);
	if (mask & IB_QP_MAX_QP_RD_ATOMIC)
		cqs_event_add(&event, CQS_NUMBER_MAX_RD_ATOMIC, attr->max_rd_atomic,
			      limits->max_qp_init_rd_atom);
	if (mask & IB_QP_MAX_DEST_RD_ATOMIC)
		cqs_event_add(&event, CQS_NUMBER_MAX_DEST_RD_ATOMIC, attr->max_dest_rd_atomic,
			      limits->max_qp_rd_atom);
	if (mask & IB_QP_PATH_MTU)
		cqs_event_add(&event, CQS_NUMBER_PATH_MTU,
			      max(ib_mtu_enum_to_int(attr->path_mtu), 0), 0);
	finish(&event, verb);
}

static void finish_mr(struct cqs_event *event, struct cqs_failed_verb verb)
{
	count_objects(event, verb.device->ib, RDMA_RESTRACK_MR, verb.device->ib->attrs.max_mr);
	finish(event, verb);
}

void cqs_refusal_fast_mr(struct cqs_failed_verb verb, const struct ib_pd *pd, u32 nr_pages)
{
	struct cqs_event event;

	begin(&event, "alloc_mr", &pd->res);
	cqs_event_add(&event, CQS_NUMBER_PAGES, nr_pages,
		      pd->device->attrs.max_fast_reg_page_list_len);
	finish_mr(&event, verb);
}

void cqs_refusal_dma_mr(struct cqs_failed_verb verb, const struct ib_pd *pd, int access)
{
	struct cqs_event event;

	begin(&event, "get_dma_mr", &pd->res);
	cqs_event_add(&event, CQS_NUMBER_ACCESS, (u32)access, 0);
	finish_mr(&event, verb);
}

void cqs_refusal_user_mr(struct cqs_failed_verb verb, const struct ib_pd *pd, u64 length,
			 int access)
{
	u64 limit = pd->device->attrs.max_mr_size;
	struct cqs_event event;

	begin(&event, "reg_user_mr", &pd->res);
	cqs_event_add(&event, CQS_NUMBER_LENGTH, length, limit < S64_MAX ? limit : 0);
	cqs_event_add(&event, CQS_NUMBER_ACCESS, (u32)access, 0);
	finish_mr(&event, verb);
}

void cqs_refusal_post(const struct cqs_device *device, struct cqs_qp *qp,
		      const struct cqs_refused_post *post)
{
	bool is_send = !cqs_opcode_is_receive(post->opcode);
	struct cqs_fill fill = cqs_ledger_fill(is_send ? &qp->send : qp->receives);
	struct cqs_qp_info *info = &qp->head.info;
	struct cqs_event event;
	unsigned long flags;

	cqs_qp_head_begin_event(&qp->head, &event, CQS_EVENT_POST_REFUSED);
	if (is_send)
		cqs_event_set(event.subject, "post_send");
	else
		cqs_event_set(event.subject, qp->is_srq ? "post_srq_recv" : "post_recv");
	cqs_event_set(event.detail, cqs_opcode_names[post->opcode]);
	event.error = errno_of(post->err);
	event.chain = post->chain;

	raw_spin_lock_irqsave(&qp->head.lock, flags);
	if (post->num_sge)
		cqs_event_add(&event, CQS_NUMBER_NUM_SGE, post->num_sge,
			      is_send ? info->max_send_sge : info->max_recv_sge);
	cqs_event_add(&event, CQS_NUMBER_QUEUED, fill.nr,
		      is_send ? info->max_send_wr : info->max_recv_wr);
	raw_spin_unlock_irqrestore(&qp->head.lock, flags);
	if (is_send)
		cqs_event_add(&event, CQS_NUMBER_UNSIGNALLED, fill.nr_unsignalled, 0);
	cqs_events_log(device->ib, &event);
}
