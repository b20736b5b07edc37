// SPDX-License-Identifier: GPL-2.0
/* The fake device's data path: the driver's half, and the hardware's, which tests play. */
#include "fake_queues.h"

/* Up to this many, cxgb4 copies the pages into the request. */
#define MAX_INLINE_PAGES 32
/* In wc_flags, inside the CQ only. */
#define WC_UNPOLLABLE BIT(30)

static struct fake_queue *receives_of(struct ib_qp *qp)
{
	return qp->srq ? shared_queue(qp->srq) : &fake_qp(qp)->receives;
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
static void complete_in_error(struct ib_qp *qp, bool is_send, u64 wr_id, enum ib_wc_status status)
{
	struct ib_wc wc = {
		.wr_id = wr_id, .qp = qp, .status = status, .vendor_err = FAKE_VENDOR_ERR
	};

	if (status != IB_WC_GENERAL_ERR || !driver_of(qp)->survives_general_err)
		fake_qp(qp)->state = IB_QPS_ERR;
	complete_on(is_send ? qp->send_cq : qp->recv_cq, &wc);
}

/* The first gets @status, and the others are flushed. Returns what the next request gets. */
static enum ib_wc_status fail_unretired(struct ib_qp *qp, enum ib_wc_status status)
{
	for (u64 wr_id; kfifo_get(&fake_qp(qp)->unretired, &wr_id); status = IB_WC_WR_FLUSH_ERR)
		complete_in_error(qp, true, wr_id, status);
	return status;
}

static bool fail_oldest(struct ib_qp *qp, bool is_send, enum ib_wc_status status)
{
	struct fake_queue *queue = is_send ? &fake_qp(qp)->sends : receives_of(qp);
	struct fake_request request;

	if (!kfifo_get(&queue->requests, &request))
		return false;
	if (is_send && driver_of(qp)->error_blames_oldest && status != IB_WC_GENERAL_ERR)
		status = fail_unretired(qp, status);
	if (is_send)
		kfifo_reset(&fake_qp(qp)->unretired);
	complete_in_error(qp, is_send, request.wr_id, status);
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

static void flush(struct ib_qp *qp)
{
	struct fake_device *device = fake_device(qp->device);

	lockdep_assert_held(&device->lock);
	fake_qp(qp)->state = IB_QPS_ERR;
	if (device->is_dead || device->driver->error_blames_oldest)
		fail_unretired(qp, IB_WC_WR_FLUSH_ERR);
	while (fail_oldest(qp, true, IB_WC_WR_FLUSH_ERR))
		;
	while (!qp->srq && fail_oldest(qp, false, IB_WC_WR_FLUSH_ERR))
		;
}

/* Puts @qp in the error state, behind its consumer's back. */
void fake_flush(struct ib_qp *qp)
{
	lock_until_return(qp);
	flush(qp);
}

/* Keeps the order of those that @keep accepts, which may change them. */
static void filter_cq(struct ib_cq *ib, bool (*keep)(struct ib_wc *wc, const struct ib_qp *qp),
		      const struct ib_qp *qp)
{
	struct fake_cq *cq = fake_cq(ib);
	struct ib_wc wc;

	for (u32 nr = kfifo_len(&cq->completions); nr && kfifo_get(&cq->completions, &wc); nr--) {
		if (keep(&wc, qp))
			kfifo_put(&cq->completions, wc);
	}
}

static bool is_of_another(struct ib_wc *wc, const struct ib_qp *qp)
{
	return wc->qp != qp;
}

/* For a QP that is reset or destroyed. A receive that it took from an SRQ goes with its CQE. */
void fake_empty_queues(struct ib_qp *qp)
{
	lock_until_return(qp);
	kfifo_reset(&fake_qp(qp)->sends.requests);
	kfifo_reset(&fake_qp(qp)->receives.requests);
	kfifo_reset(&fake_qp(qp)->unretired);
	if (!driver_of(qp)->cleans_cq)
		return;
	filter_cq(qp->send_cq, is_of_another, qp);
	filter_cq(qp->recv_cq, is_of_another, qp);
}

/* The driver no longer reads the CQ. It flushes what the QP's own queues still hold. */
static bool turn_into_flush(struct ib_wc *wc, const struct ib_qp *qp)
{
	if (wc->qp != qp)
		return true;
	wc->status = IB_WC_WR_FLUSH_ERR;
	return !qp->srq || wc->opcode != IB_WC_RECV;
}

/*
 * As mlx5 and mlx4 after an internal error, and hns in a reset: posts and most commands fail, and
 * the driver flushes in software. Sending IB_EVENT_DEVICE_FATAL is left to the test.
 */
void fake_device_kill(struct fake_device *device)
{
	struct fake_qp *qp;

	guard(spinlock_irqsave)(&device->lock);
	device->is_dead = true;
	list_for_each_entry(qp, &device->qps, node) {
		filter_cq(qp->ib.send_cq, turn_into_flush, &qp->ib);
		filter_cq(qp->ib.recv_cq, turn_into_flush, &qp->ib);
		flush(&qp->ib);
	}
}

/* Leaves the request in the send queue. */
bool fake_peek(struct ib_qp *qp, struct fake_request *request)
{
	lock_until_return(qp);
	return kfifo_peek(&fake_qp(qp)->sends.requests, request);
}

/* Moves no data. */
bool fake_execute(struct ib_qp *ib, struct fake_request *request)
{
	struct fake_qp *qp = fake_qp(ib);

	lock_until_return(ib);
	if (!kfifo_get(&qp->sends.requests, request))
		return false;
	if (qp->all_signalled || (request->flags & IB_SEND_SIGNALED)) {
		kfifo_reset(&qp->unretired);
		complete_on(ib->send_cq, &(struct ib_wc){ .wr_id = request->wr_id, .qp = ib });
		return true;
	}
	if (kfifo_is_full(&qp->unretired))
		kfifo_skip(&qp->unretired);
	kfifo_put(&qp->unretired, request->wr_id);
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
	if (fake_qp(qp)->peer_solicits && !invalidated_key && driver_of(qp)->cannot_poll_solicited)
		wc.wc_flags |= WC_UNPOLLABLE;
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

/* Of the SRQ that @qp uses. */
void fake_srq_error(struct ib_qp *qp)
{
	struct ib_event event = { .device = qp->device, .event = IB_EVENT_SRQ_ERR };

	if (driver_of(qp)->srq_error_names_qp)
		event.element.qp = qp;
	else
		event.element.srq = qp->srq;
	lock_until_return(qp);
	qp->srq->event_handler(&event, qp->srq->srq_context);
}

void fake_cq_error(struct ib_cq *cq)
{
	struct ib_event event = { .device = cq->device,
				  .element.cq = cq,
				  .event = IB_EVENT_CQ_ERR };

	lock_until_return(cq);
	cq->event_handler(&event, cq->cq_context);
}

static struct fake_request copy_send(const struct ib_send_wr *wr)
{
	struct fake_request request = {
		.wr_id = wr->wr_id,
		.opcode = wr->opcode,
		.flags = wr->send_flags,
		.key = wr->ex.invalidate_rkey,
		.num_sge = wr->num_sge,
	};

	if (wr->num_sge && (wr->opcode == IB_WR_RDMA_READ || wr->opcode == IB_WR_RDMA_WRITE)) {
		request.key = rdma_wr(wr)->rkey;
		request.remote = rdma_wr(wr)->remote_addr;
	}
	return request;
}

static void swap_page_list(struct fake_mr *mr)
{
	WARN(mr->is_swapped, "the page list was swapped before: DMA goes to wrong addresses");
	if (mr->nr_pages > MAX_INLINE_PAGES)
		mr->is_swapped = !mr->is_swapped;
}

/* What this driver would accept, and then do harm with. */
static void check_send(struct fake_device *device, const struct ib_send_wr *wr)
{
	const struct fake_driver *driver = device->driver;

	/* Tests that make no MR post a REG_MR as a bare ib_send_wr. */
	if (driver->swaps_page_list && wr->opcode == IB_WR_REG_MR && atomic_read(&device->nr_mrs))
		swap_page_list(fake_mr(reg_wr(wr)->mr));
	WARN(driver->cannot_poll_solicited && wr->opcode == IB_WR_SEND &&
		     (wr->send_flags & IB_SEND_SOLICITED),
	     "a peer with the same driver cannot poll a solicited Send");
	for (int i = 0; driver->has_no_empty_sge && i < wr->num_sge; i++)
		WARN(!wr->sg_list[i].length, "an empty scatter entry is taken for 2 GiB");
}

static int add_send(struct ib_qp *qp, const struct ib_send_wr *wr)
{
	const struct fake_driver *driver = driver_of(qp);
	struct fake_request request = copy_send(wr);
	bool is_send = wr->opcode == IB_WR_SEND || wr->opcode == IB_WR_SEND_WITH_INV;
	bool is_local = wr->opcode == IB_WR_REG_MR ||
			(wr->opcode == IB_WR_LOCAL_INV && !(wr->send_flags & IB_SEND_FENCE));

	if (driver->refuses_local_inv && wr->opcode == IB_WR_LOCAL_INV)
		return -EINVAL;
	if (driver->solicits_only_sends && !is_send && (wr->send_flags & IB_SEND_SOLICITED))
		return -EINVAL;
	if (driver->registers_at_post && is_local && !(wr->send_flags & IB_SEND_SIGNALED))
		return 0;
	if (!queue_add(&fake_qp(qp)->sends, &request, wr->sg_list))
		return -ENOMEM;
	check_send(fake_device(qp->device), wr);
	return 0;
}

static int add_sends(struct ib_qp *qp, const struct ib_send_wr *head,
		     const struct ib_send_wr **bad_wr)
{
	int err = 0;

	lock_until_return(qp);
	for (const struct ib_send_wr *wr = head; wr && !err; wr = wr->next) {
		err = fake_device(qp->device)->is_dead ? -EIO : add_send(qp, wr);
		if (err)
			*bad_wr = err == -ENOMEM && driver_of(qp)->bad_wr_is_head ? head : wr;
	}
	return err;
}

static void call_once(fake_post_fn **place, struct ib_qp *qp)
{
	fake_post_fn *function = xchg(place, NULL);

	if (function)
		function(qp);
}

int fake_post_send(struct ib_qp *ib, const struct ib_send_wr *wr, const struct ib_send_wr **bad_wr)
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
	if (fake_device(pd->device)->is_dead) {
		*bad_wr = wr;
		return -EIO;
	}
	for (; wr; wr = wr->next) {
		struct fake_request request = { .wr_id = wr->wr_id, .num_sge = wr->num_sge };

		if (!queue_add(queue, &request, wr->sg_list)) {
			*bad_wr = wr;
			return -ENOMEM;
		}
	}
	return 0;
}

int fake_post_recv(struct ib_qp *ib, const struct ib_recv_wr *wr, const struct ib_recv_wr **bad_wr)
{
	struct fake_qp *qp = fake_qp(ib);
	int err = qp->refuses ? -EINVAL : add_receives(ib->pd, &qp->receives, wr, bad_wr);

	if (qp->state == IB_QPS_ERR)
		fake_flush(ib);
	return err;
}

int fake_post_srq_recv(struct ib_srq *srq, const struct ib_recv_wr *wr,
		       const struct ib_recv_wr **bad_wr)
{
	return add_receives(srq->pd, shared_queue(srq), wr, bad_wr);
}

int fake_poll_cq(struct ib_cq *cq, int max, struct ib_wc *wc)
{
	int nr = 0;

	lock_until_return(cq);
	for (; nr < max && kfifo_get(&fake_cq(cq)->completions, &wc[nr]); nr++) {
		/* Those that this call has taken already are lost with it. */
		if (wc[nr].wc_flags & WC_UNPOLLABLE)
			return -EINVAL;
	}
	return nr;
}

int fake_req_notify_cq(struct ib_cq *cq, enum ib_cq_notify_flags flags)
{
	lock_until_return(cq);
	fake_cq(cq)->armed = true;
	return (flags & IB_CQ_REPORT_MISSED_EVENTS) && !kfifo_is_empty(&fake_cq(cq)->completions);
}

struct marker {
	struct ib_cqe cqe;
	struct completion done;
};

static void marker_done(struct ib_cq *cq, struct ib_wc *wc)
{
	complete(&container_of(wc->wr_cqe, struct marker, cqe)->done);
}

static void flush_marker(struct ib_qp *qp, bool is_send, struct marker *marker)
{
	lock_until_return(qp);
	complete_in_error(qp, is_send, (uintptr_t)&marker->cqe, IB_WC_WR_FLUSH_ERR);
}

/* This works on a dead device too. */
static void drain(struct ib_qp *qp, bool is_send)
{
	struct ib_cq *cq = is_send ? qp->send_cq : qp->recv_cq;
	struct marker marker = { .cqe.done = marker_done };

	init_completion(&marker.done);
	WARN_ON(ib_modify_qp(qp, &(struct ib_qp_attr){ .qp_state = IB_QPS_ERR }, IB_QP_STATE));
	flush_marker(qp, is_send, &marker);
	while (cq->poll_ctx == IB_POLL_DIRECT && !completion_done(&marker.done))
		ib_process_cq_direct(cq, -1);
	wait_for_completion(&marker.done);
}

void fake_drain_sq(struct ib_qp *qp)
{
	drain(qp, true);
}

void fake_drain_rq(struct ib_qp *qp)
{
	drain(qp, false);
}
