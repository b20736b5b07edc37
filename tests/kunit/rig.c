// SPDX-License-Identifier: GPL-2.0
#include "callchain/chains.h"
#include "rig.h"

#define CQ_SIZE 512
#define QUEUE_SIZE 16

struct rig rig;
bool cqs_lists_dying_qps;

/* Covers no device. It keeps the probes attached, which would take most of each case's time. */
static struct cqs_watch_set nothing;

static void remove_consumer(struct ib_device *device, void *data)
{
	if (rig.in_remove)
		rig.in_remove();
}

static struct ib_client consumer = { .name = "consumer", .remove = remove_consumer };

int rig_init(void)
{
	int err;

	cqs_watch_set_init(&rig.watch);
	rig.device = fake_device_add(1);
	if (!rig.device)
		return -ENOMEM;
	err = ib_register_client(&consumer);
	if (err)
		goto err_device;
	err = cqs_watch_init();
	if (err)
		goto err_consumer;
	cqs_watch_set_init(&nothing);
	return 0;

err_consumer:
	ib_unregister_client(&consumer);
err_device:
	fake_device_remove(rig.device);
	return err;
}

void rig_exit(void)
{
	cqs_watch_stop(&rig.watch);
	cqs_watch_stop(&nothing);
	cqs_watch_exit();
	ib_unregister_client(&consumer);
	fake_device_remove(rig.device);
}

void watch(struct kunit *test)
{
	static const struct cqs_watch_set everything = { .all = true };

	KUNIT_ASSERT_EQ(test, cqs_watch_start(&rig.watch, &everything), 0);
}

void unwatch(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, cqs_watch_stop(&rig.watch), 0);
}

int rig_begin_case(struct kunit *test)
{
	fake_ops.query_device(&rig.device->ib, &rig.device->ib.attrs, NULL);
	rig.device->shortage = FAKE_HAS_ALL;
	rig.device->in_modify_qp = NULL;
	rig.device->next_qpn = 16;
	rig.nr_events = 0;
	rig.in_remove = NULL;
	WRITE_ONCE(cqs_lists_dying_qps, false);
	KUNIT_ASSERT_EQ(test, cqs_watch_start(&nothing, &nothing), 0);
	watch(test);
	cqs_watch_reset();
	cqs_chains_reset();
	rig.pd = new_pd(test, rig.device, "consumer");
	rig.cq = new_cq(test, rig.device);
	return 0;
}

#define DEFINE_RELEASE(name, type, destroy)                         \
	KUNIT_DEFINE_ACTION_WRAPPER(destroy_##name, destroy, type); \
	void release_##name(struct kunit *test, type object)        \
	{                                                           \
		kunit_release_action(test, destroy_##name, object); \
	}

DEFINE_RELEASE(device, struct fake_device *, fake_device_remove)
DEFINE_RELEASE(pd, struct ib_pd *, ib_dealloc_pd)
DEFINE_RELEASE(cq, struct ib_cq *, ib_destroy_cq)
DEFINE_RELEASE(srq, struct ib_srq *, ib_destroy_srq)
DEFINE_RELEASE(qp, struct ib_qp *, ib_destroy_qp)

static void *keep(struct kunit *test, kunit_action_t *destroy, void *object)
{
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, object);
	at_end(test, destroy, object);
	return object;
}

static void count_event(struct ib_event *event, void *context)
{
	rig.nr_events += context == &rig;
}

struct fake_device *new_device_as(struct kunit *test, u8 host, const struct fake_driver *driver)
{
	return keep(test, destroy_device, fake_device_add_as(host, driver));
}

struct ib_pd *new_pd(struct kunit *test, struct fake_device *device, const char *owner)
{
	return keep(test, destroy_pd, __ib_alloc_pd(&device->ib, 0, owner));
}

struct ib_cq *new_cq(struct kunit *test, struct fake_device *device)
{
	struct ib_cq_init_attr attr = { .cqe = CQ_SIZE };

	return keep(test, destroy_cq, ib_create_cq(&device->ib, NULL, count_event, &rig, &attr));
}

KUNIT_DEFINE_ACTION_WRAPPER(free_cq, ib_free_cq, struct ib_cq *);

/* The core polls it, so each wr_id must be an ib_cqe. */
struct ib_cq *new_handled_cq(struct kunit *test, enum ib_poll_context context)
{
	return keep(test, free_cq, ib_alloc_cq(&rig.device->ib, NULL, CQ_SIZE, 0, context));
}

struct ib_srq *new_srq(struct kunit *test, u32 size)
{
	struct ib_srq_init_attr attr = { .attr.max_wr = size };

	return keep(test, destroy_srq, ib_create_srq(rig.pd, &attr));
}

static struct ib_qp_init_attr attributes(const struct qp_options *options)
{
	return (struct ib_qp_init_attr){
		.event_handler = count_event,
		.qp_context = &rig,
		.send_cq = options->cq ?: rig.cq,
		.recv_cq = options->recv_cq    ?:
				   options->cq ?:
						 rig.cq,
		.srq = options->srq,
		.cap.max_send_wr = options->size ?: QUEUE_SIZE,
		.cap.max_recv_wr = options->srq	 ? 0 :
				   options->size ?:
						   QUEUE_SIZE,
		.sq_sig_type = options->all_signalled ? IB_SIGNAL_ALL_WR : IB_SIGNAL_REQ_WR,
		.qp_type = options->is_datagram ? IB_QPT_UD : IB_QPT_RC,
	};
}

struct ib_qp *make_qp(struct kunit *test, const struct qp_options *options)
{
	struct ib_qp_init_attr attr = attributes(options);
	struct ib_qp *qp = keep(test, destroy_qp, ib_create_qp(options->pd ?: rig.pd, &attr));

	if (options->peer_host)
		KUNIT_ASSERT_EQ(test, fake_connect(qp, options->peer_host, options->peer_qpn), 0);
	else if (!options->is_unconnected)
		move_to(qp, IB_QPS_RTS);
	return qp;
}

/*
 * Destroys an ordinary QP of the rig's device, and makes one at its address. KASAN would never hand
 * freed memory out again so soon, so this calls the device's entries as the core does.
 */
void replace_qp(struct kunit *test, struct ib_qp *qp, u32 qpn)
{
	struct ib_qp_init_attr attr = attributes(&(struct qp_options){});

	KUNIT_ASSERT_EQ(test, qp->device->ops.destroy_qp(qp, NULL), 0);
	qp->qp_type = attr.qp_type;
	rig.device->next_qpn = qpn;
	KUNIT_ASSERT_EQ(test, qp->device->ops.create_qp(qp, &attr, NULL), 0);
	move_to(qp, IB_QPS_RTS);
}

void move_to(struct ib_qp *qp, enum ib_qp_state state)
{
	WARN_ON(ib_modify_qp(qp, &(struct ib_qp_attr){ .qp_state = state }, IB_QP_STATE));
}

void post(struct ib_qp *qp, enum ib_wr_opcode opcode, u64 wr_id, int flags)
{
	union any_send_wr any = { .atomic.wr = {
					  .wr_id = wr_id, .opcode = opcode, .send_flags = flags } };

	WARN_ON(ib_post_send(qp, &any.wr, NULL));
}

/* To the QP's SRQ, if it has one. */
void post_receives(struct ib_qp *qp, u64 first_wr_id, unsigned int nr)
{
	for (struct ib_recv_wr wr = { .wr_id = first_wr_id }; nr--; wr.wr_id++)
		WARN_ON(qp->srq ? ib_post_srq_recv(qp->srq, &wr, NULL) :
				  ib_post_recv(qp, &wr, NULL));
}

unsigned int poll_all(struct ib_cq *cq)
{
	unsigned int sum = 0;
	struct ib_wc wc[4];

	for (int nr; (nr = ib_poll_cq(cq, ARRAY_SIZE(wc), wc)) > 0;)
		sum += nr;
	return sum;
}

void finish_sends(struct ib_qp *qp)
{
	fake_execute_all(qp);
	poll_all(qp->send_cq);
}

u32 serial_of(struct kunit *test, const void *queue)
{
	const struct cqs_qp *record;
	u32 serial;

	rcu_read_lock();
	record = cqs_qp_find(queue);
	serial = record ? record->head.serial : 0;
	rcu_read_unlock();
	KUNIT_ASSERT_NE_MSG(test, serial, 0, "the queue has no record");
	return serial;
}

const struct cqs_totals *totals_of(struct kunit *test, const void *queue)
{
	static struct cqs_qp_row row;
	unsigned long serial;

	if (!queue) {
		cqs_snapshot_totals(&row.totals);
		return &row.totals;
	}
	serial = serial_of(test, queue);
	KUNIT_ASSERT_TRUE(test, cqs_snapshot_qp(&serial, &row));
	return &row.totals;
}

const char *counts_of(struct kunit *test, const void *queue)
{
	const struct cqs_counters *counters = &totals_of(test, queue)->counters;
	char *text = new_text(test);

	add_count(text, "posted", cqs_counters_posted(counters));
	for (unsigned int i = 0; i < CQS_NR_COUNTERS; i++)
		add_count(text, cqs_counter_names[i], counters->count[i]);
	if (!queue) {
		add_count(text, "strays", atomic64_read(&cqs_strays));
		add_count(text, "missed", atomic64_read(&cqs_missed));
	}
	return text;
}

/* The equation holds, and not because some counter has gone below zero. */
bool is_balanced(const struct cqs_counters *counters)
{
	const u64 *count = counters->count;

	for (unsigned int i = 0; i < CQS_NR_COUNTERS; i++) {
		if ((s64)count[i] < 0)
			return false;
	}
	return cqs_counters_posted(counters) + count[CQS_UNTRACKED] ==
	       count[CQS_COMPLETED] + count[CQS_FAILED] + count[CQS_FLUSHED] + count[CQS_IMPLIED] +
		       count[CQS_PENDING] + count[CQS_ABANDONED];
}
