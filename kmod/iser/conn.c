// SPDX-License-Identifier: GPL-2.0
#include "iser/cleanup.h"
#include "iser/conn.h"
#include "lib/hint.h"

/* Batches in one run of the work item. Then the other work on its CPU goes first. */
#define MAX_BATCHES 8

/* A device that cannot give a send queue of this size lacks something else. */
#define MIN_SHRUNK_SENDS 128

static struct workqueue_struct *workqueue;

int cqs_conns_init(void)
{
	int err;

	workqueue = alloc_workqueue(KBUILD_MODNAME, WQ_PERCPU, 0);
	if (!workqueue)
		return -ENOMEM;
	err = cqs_cleanup_init();
	if (err)
		destroy_workqueue(workqueue);
	return err;
}

void cqs_conns_exit(void)
{
	cqs_cleanup_exit();
	destroy_workqueue(workqueue);
}

/* Any context. */
void cqs_conn_wake(struct cqs_conn *conn)
{
	queue_work_on(cpu_online(conn->cpu) ? conn->cpu : WORK_CPU_UNBOUND, workqueue, &conn->work);
}

static int poll_batch(struct cqs_conn *conn)
{
	int nr = ib_poll_cq(conn->cq, CQS_POLL_BATCH, conn->wc);

	if (cqs_unlikely(nr < 0)) {
		cqs_conn_fail(conn, CQS_ERR_ASYNC_EVENT, "its CQ cannot be polled (%pe)",
			      ERR_PTR(nr));
		return 0;
	}
	conn->now_ns = ktime_get_ns();
	if (conn->now_ns >= conn->alarm_ns)
		conn->alarm_ns = CQS_NEVER;
	this_cpu_add(cqs_iser_stats[conn->ops->side].completions, nr);
	for (struct ib_wc *wc = conn->wc; wc < conn->wc + nr; wc++)
		wc->wr_cqe->done(conn->cq, wc);
	/* Pairs with cqs_conn_run(). */
	if (cqs_likely(smp_load_acquire(&conn->running) && !READ_ONCE(conn->halted)))
		conn->ops->turn(conn);
	return nr;
}

static void work(struct work_struct *item)
{
	struct cqs_conn *conn = container_of(item, struct cqs_conn, work);

	if (!READ_ONCE(conn->cq) || READ_ONCE(conn->drained))
		return;
	for (unsigned int i = 0; i < MAX_BATCHES; i++) {
		if (poll_batch(conn) < CQS_POLL_BATCH &&
		    ib_req_notify_cq(conn->cq, IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS) <= 0)
			return;
	}
	cqs_conn_wake(conn);
}

/* Of the chain that was refused with @err. */
static __cold const char *refusal_advice(const struct ib_send_wr *sends, int err)
{
	/* mlx5 and hns refuse every post with EIO then. */
	if (err == -EIO)
		return ", as one does that has failed or is being reset: see dmesg";
	for (; sends && err == -EINVAL; sends = sends->next) {
		if (sends->opcode == IB_WR_LOCAL_INV)
			return "; a device without local invalidation, such as hns, needs a target that sends with invalidate";
	}
	return "";
}

/*
 * Receives first: a Send may be answered at once. A refusal ends the connection, and the drain then
 * collects whatever part was accepted. So nothing depends on bad_wr, which erdma gets wrong.
 */
void cqs_conn_post(struct cqs_conn *conn)
{
	int err = 0;

	*conn->receive_tail = NULL;
	*conn->send_tail = NULL;
	if (conn->receives && !conn->starved)
		err = ib_post_recv(conn->qp, conn->receives, NULL);
	if (conn->sends && !err)
		err = ib_post_send(conn->qp, conn->sends, NULL);
	conn->receive_tail = &conn->receives;
	conn->send_tail = &conn->sends;
	if (cqs_unlikely(err))
		cqs_conn_fail(conn, CQS_ERR_POST_FAILED,
			      "the device refused a work request (%pe)%s", ERR_PTR(err),
			      refusal_advice(conn->sends, err));
}

void cqs_conn_set_alarm(struct cqs_conn *conn, u64 ns)
{
	conn->alarm_ns = ns;
	hrtimer_start(&conn->alarm, ns_to_ktime(ns), HRTIMER_MODE_ABS);
}

static enum hrtimer_restart alarm_rang(struct hrtimer *alarm)
{
	cqs_conn_wake(container_of(alarm, struct cqs_conn, alarm));
	return HRTIMER_NORESTART;
}

static void cq_notified(struct ib_cq *cq, void *conn)
{
	cqs_conn_wake(conn);
}

static void async_event(struct ib_event *event, void *conn)
{
	if (event->event == IB_EVENT_CQ_ERR || event->event == IB_EVENT_QP_FATAL ||
	    event->event == IB_EVENT_QP_REQ_ERR || event->event == IB_EVENT_QP_ACCESS_ERR ||
	    event->event == IB_EVENT_DEVICE_FATAL)
		cqs_conn_fail(conn, CQS_ERR_ASYNC_EVENT, "the device reported a %s",
			      ib_event_msg(event->event));
}

/* Successive connections go to successive CPUs and vectors; targets begin half way along. */
void cqs_conn_init(struct cqs_conn *conn, const struct cqs_conn_ops *ops,
		   struct cqs_verdict *verdict, u32 index)
{
	conn->ops = ops;
	conn->verdict = verdict;
	conn->index = index;
	conn->cpu = cpumask_local_spread(index + ops->side * (num_online_cpus() / 2), NUMA_NO_NODE);
	conn->alarm_ns = CQS_NEVER;
	conn->cm_event = -1;
	conn->receive_tail = &conn->receives;
	conn->send_tail = &conn->sends;
	INIT_WORK(&conn->work, work);
	hrtimer_setup(&conn->alarm, alarm_rang, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
}

/*
 * Makes the PD and the CQ on conn->device, and completes @attr, whose sizes are set. @nr_sends is
 * the send queue's size once the core has added room for RDMA contexts.
 */
int cqs_conn_open(struct cqs_conn *conn, struct ib_qp_init_attr *attr, u32 nr_sends)
{
	struct ib_cq_init_attr cq_attr = {
		.cqe = nr_sends + attr->cap.max_recv_wr,
		.comp_vector = conn->cpu % max(conn->device->num_comp_vectors, 1),
	};
	struct ib_pd *pd = ib_alloc_pd(conn->device, 0);
	struct ib_cq *cq;

	if (IS_ERR(pd))
		return PTR_ERR(pd);
	conn->pd = pd;
	conn->nr_sends = nr_sends;
	cq = ib_create_cq(conn->device, cq_notified, async_event, conn, &cq_attr);
	if (IS_ERR(cq))
		return PTR_ERR(cq);
	WRITE_ONCE(conn->cq, cq);

	attr->event_handler = async_event;
	attr->qp_context = conn;
	attr->send_cq = cq;
	attr->recv_cq = cq;
	attr->cap.max_send_sge = ARRAY_SIZE(((struct cqs_tx *)NULL)->sge);
	attr->cap.max_recv_sge = 1;
	attr->sq_sig_type = IB_SIGNAL_REQ_WR;
	attr->qp_type = IB_QPT_RC;
	attr->port_num = conn->port;
	return 0;
}

/*
 * max_qp_wr is no promise: mlx5 in Linux 6.1 grants a quarter of it. So while the device refuses,
 * ask for the next lower power of two, to which drivers round up. @create sets conn->qp.
 */
int cqs_conn_create_qp(struct cqs_conn *conn, struct ib_qp_init_attr *attr,
		       int (*create)(struct cqs_conn *conn, struct ib_qp_init_attr *attr))
{
	const struct ib_qp_cap wanted = attr->cap;
	u32 limit = conn->nr_sends;
	int err;

	for (;;) {
		struct ib_qp_init_attr copy = *attr; /* the core and the driver both change it */

		err = create(conn, &copy);
		if ((err != -ENOMEM && err != -EINVAL) || limit <= MIN_SHRUNK_SENDS)
			break;
		limit = rounddown_pow_of_two(limit - 1);
		conn->ops->shrink(conn, attr, limit);
	}
	if (err)
		cqs_conn_fail(
			conn, CQS_ERR_NO_RESOURCES,
			"the device gave no QP of %u sends and %u receives (%pe): lower the depth or the connections",
			wanted.max_send_wr, wanted.max_recv_wr, ERR_PTR(err));
	return err;
}

/* Hands the connection to its work item. */
void cqs_conn_run(struct cqs_conn *conn)
{
	smp_store_release(&conn->running, true); /* pairs with poll_batch() */
	cqs_conn_wake(conn);
}

/* Returns when the side has taken its last turn. Completions are still polled. */
void cqs_conn_halt(struct cqs_conn *conn)
{
	WRITE_ONCE(conn->leaving, true);
	WRITE_ONCE(conn->halted, true);
	cqs_conn_wake(conn); /* also arms a CQ that has never been polled */
	flush_work(&conn->work);
	hrtimer_cancel(&conn->alarm);
}

/* After cqs_conn_halt(). Returns when no handler will run again, and the side's memory is freed. */
void cqs_conn_drain(struct cqs_conn *conn)
{
	/* The drain waits for completions that the work item is still there to poll. */
	if (conn->qp)
		ib_drain_qp(conn->qp);
	WRITE_ONCE(conn->drained, true);
	cancel_work_sync(&conn->work);
	conn->ops->release(conn);
	cqs_buffer_destroy(conn, &conn->overlong, DMA_TO_DEVICE);
}

/* After the QP is destroyed. */
void cqs_conn_close(struct cqs_conn *conn)
{
	if (conn->cq)
		ib_destroy_cq(conn->cq);
	cancel_work_sync(&conn->work);
	if (conn->pd)
		ib_dealloc_pd(conn->pd);
}
