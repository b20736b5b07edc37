// SPDX-License-Identifier: GPL-2.0
/*
 * Two consumers use one QP at random, through a recorder and a simulated driver. A post takes three
 * steps, so that calls overlap and can reach the driver in either order. In one test a single thread
 * takes all steps, and the ledgers must match the model after each. In the other each consumer has
 * a thread, no lock of the test keeps their ledger calls apart, and the ledgers must match at the end.
 */
#include <pthread.h>

#include "model.h"
#include "record/copy.h"
#include "record/qp_error.h"
#include "support.h"

#define MAX_CHAINED 4
#define LOC_PROT_ERR 4

struct queue {
	struct cqs_ledger ledger;
	struct cqs_ledger_slot *slots;
	struct cqs_histogram *latency; /* NULL for receives */
	pthread_mutex_t polling; /* a CQ has one poller at a time */

	pthread_mutex_t lock; /* protects the rest */
	struct model model;
	struct work {
		struct logged *request;
		bool signalled;
	} accepted[MAX_LOGGED]; /* by the driver, in its order */
	u32 head, tail;
};

struct qp {
	struct queue sends, receives;
	struct cqs_qp_error error;
	atomic64_t last_id;
	atomic64_t clock;
	pthread_rwlock_t resetting; /* tells the model on which side of a reset each step fell */
	bool is_raced;
	bool shares_cq;

	u64 fails_after;
	u32 failed_chain; /* 0 until the QP has failed */
	atomic_t nr_flushed;
};

struct consumer {
	struct qp *qp;
	unsigned int random;
	enum {
		IDLE,
		ENTERED,
		IN_DRIVER
	} stage;
	struct queue *queue;
	struct cqs_post post;
	struct logged *requests;
	u32 nr, nr_accepted;
};

/* Relaxed, so that the clock orders nothing and hides no race. */
static u64 tick(struct qp *qp)
{
	return __atomic_add_fetch(&qp->clock.counter, 1, __ATOMIC_RELAXED);
}

static void open_queue(struct queue *queue, u32 nr_slots, bool is_timed)
{
	queue->slots = zeroed(nr_slots * sizeof(*queue->slots));
	queue->latency = is_timed ? zeroed(sizeof(*queue->latency)) : NULL;
	queue->model.nr_slots = nr_slots;
	queue->model.is_timed = is_timed;
	pthread_mutex_init(&queue->polling, NULL);
	pthread_mutex_init(&queue->lock, NULL);
	cqs_ledger_init(&queue->ledger);
	cqs_ledger_open(&queue->ledger, queue->slots, nr_slots, false, true);
}

static struct qp *new_qp(unsigned int *random, u32 nr_slots, u32 nr_steps)
{
	struct qp *qp = zeroed(sizeof(*qp));

	open_queue(&qp->sends, nr_slots, true);
	open_queue(&qp->receives, nr_slots, false);
	pthread_rwlock_init(&qp->resetting, NULL);
	qp->shares_cq = below(random, 2);
	qp->fails_after = nr_steps / 4 + below(random, nr_steps);
	return qp;
}

static void free_qp(struct qp *qp)
{
	free(qp->sends.slots);
	free(qp->sends.latency);
	free(qp->receives.slots);
	free(qp);
}

/* With @nr 1 and @signalled, this is the barrier that ends a test. */
static void enter(struct consumer *consumer, struct queue *queue, u32 nr, bool signalled)
{
	static const u8 opcodes[] = { CQS_OP_SEND, CQS_OP_RDMA_READ, CQS_OP_REG_MR };
	bool is_send = queue == &consumer->qp->sends;
	struct logged request = {};
	unsigned long flags;

	cqs_lock(&queue->ledger.lock, flags);
	request.posted = tick(consumer->qp);
	request.chain = request.posted;
	consumer->post = (struct cqs_post){ .chain = request.chain };
	cqs_ledger_begin(&queue->ledger, &consumer->post);
	pthread_mutex_lock(&queue->lock);
	consumer->requests = queue->model.log + queue->model.nr;
	for (u32 i = 0; i < nr; i++) {
		request.wr_id = request.posted * MAX_CHAINED + i;
		request.length = below(&consumer->random, 5000);
		request.opcode = is_send ? opcodes[below(&consumer->random, 3)] : CQS_OP_RECV;
		request.signalled = signalled || !is_send || below(&consumer->random, 2);
		model_post(&queue->model, request);
	}
	pthread_mutex_unlock(&queue->lock);
	for (const struct logged *wr = consumer->requests; wr < consumer->requests + nr; wr++)
		cqs_ledger_enter(&queue->ledger, &consumer->post, wr->posted, wr->wr_id, wr->opcode,
				 wr->signalled, &(struct cqs_transfer){ .length = wr->length });
	cqs_unlock(&queue->ledger.lock, flags);
	consumer->queue = queue;
	consumer->nr = nr;
	consumer->stage = ENTERED;
}

static void submit(struct consumer *consumer, u32 nr_accepted)
{
	struct queue *queue = consumer->queue;

	pthread_mutex_lock(&queue->lock);
	for (struct logged *wr = consumer->requests; wr < consumer->requests + nr_accepted; wr++)
		queue->accepted[queue->tail++] = (struct work){ wr, wr->signalled };
	pthread_mutex_unlock(&queue->lock);
	consumer->nr_accepted = nr_accepted;
	consumer->stage = IN_DRIVER;
}

/* As erdma: the driver does not say where the refused requests begin. */
static void refuse_vaguely(struct consumer *consumer)
{
	struct logged *last = consumer->requests + consumer->nr - 1;
	u8 opcode = cqs_ledger_refuse_some(&consumer->queue->ledger, &consumer->post);

	require_equal(opcode, is_outstanding(last) ? last->opcode : CQS_OP_OTHER);
	if (is_outstanding(last))
		model_refuse(&consumer->queue->model, last);
	for (struct logged *wr = consumer->requests; wr <= last; wr++)
		wr->signalled &= !is_outstanding(wr);
}

static void finish_post(struct consumer *consumer)
{
	struct queue *queue = consumer->queue;
	struct qp *qp = consumer->qp;
	u32 nr_kept = consumer->nr;

	if (nr_kept > consumer->nr_accepted && queue == &qp->sends && !qp->is_raced &&
	    !below(&consumer->random, 4))
		refuse_vaguely(consumer);
	else
		nr_kept = consumer->nr_accepted;
	for (u32 i = consumer->nr; i-- > nr_kept;)
		cqs_ledger_refuse(&queue->ledger, &consumer->post, consumer->requests[i].opcode,
				  bytes_sent(&consumer->requests[i]));
	if (consumer->post.has_unsignalled)
		cqs_ledger_settle(&queue->ledger, consumer->post.first_number);

	pthread_mutex_lock(&queue->lock);
	for (u32 i = consumer->nr; i--;) {
		if (i >= nr_kept)
			model_refuse(&queue->model, &consumer->requests[i]);
		consumer->requests[i].returned = tick(qp);
	}
	pthread_mutex_unlock(&queue->lock);
	consumer->stage = IDLE;
}

static bool record_failure(struct qp *qp, struct queue *queue, const struct logged *request,
			   u32 status)
{
	struct cqs_error_scene scene = { &qp->error, &qp->sends.ledger, &qp->receives.ledger,
					 &qp->last_id };
	struct cqs_cause cause = { .status = status };
	bool found =
		cqs_ledger_fail(qp->shares_cq || queue == &qp->sends ? scene.sends : NULL,
				qp->shares_cq || queue == &qp->receives ? scene.receives : NULL,
				request->wr_id, &cause);

	require_equal(cause.nr_candidates, found);
	if (found) {
		require_equal(cause.candidates[0].chain, request->chain);
		require_equal(cause.candidates[0].opcode, request->opcode);
	}
	cqs_qp_error_completion(&scene, &cause, true);
	return found;
}

static void record_completion(struct qp *qp, struct queue *queue, struct logged *request,
			      u32 status)
{
	enum cqs_counter failure = status == CQS_WC_WR_FLUSH_ERR ? CQS_FLUSHED : CQS_FAILED;
	struct cqs_timing timing = { tick(qp), LATENCY_LIMIT };
	u32 received = status || queue->latency ? 0 : request->length;
	bool found;

	if (status)
		found = record_failure(qp, queue, request, status);
	else if (queue->latency)
		found = cqs_ledger_complete(&queue->ledger, request->wr_id, queue->latency,
					    &timing);
	else
		found = cqs_ledger_receive(&queue->ledger, request->wr_id, received,
					   &(struct cqs_sge){});
	if (!found)
		cqs_ledger_untracked(&queue->ledger, status, received);
	pthread_mutex_lock(&queue->lock);
	require_equal(found, !request->is_abandoned);
	model_complete(&queue->model, request, status ? failure : CQS_COMPLETED, timing.now_ns);
	pthread_mutex_unlock(&queue->lock);
}

static u32 carry_out(struct qp *qp, const struct logged *request)
{
	if ((u64)atomic64_read(&qp->clock) < qp->fails_after)
		return CQS_WC_SUCCESS;
	if (!cmpxchg(&qp->failed_chain, 0, request->chain))
		return LOC_PROT_ERR;
	atomic_inc(&qp->nr_flushed);
	return CQS_WC_WR_FLUSH_ERR;
}

/* Sends end in order. Receives do not, as on an SRQ. Returns false if the driver has none. */
static bool poll_one(struct consumer *consumer, struct queue *queue)
{
	struct work work = {};

	pthread_mutex_lock(&queue->polling);
	pthread_mutex_lock(&queue->lock);
	if (queue->head < queue->tail) {
		u32 choices = queue->latency ? 1 : queue->tail - queue->head;
		struct work *chosen =
			&queue->accepted[queue->head + below(&consumer->random, choices)];

		work = *chosen;
		*chosen = queue->accepted[queue->head++];
	}
	pthread_mutex_unlock(&queue->lock);
	if (work.request) {
		u32 status = carry_out(consumer->qp, work.request);

		if (status || work.signalled)
			record_completion(consumer->qp, queue, work.request, status);
	}
	pthread_mutex_unlock(&queue->polling);
	return work.request;
}

/* Whatever other threads are doing, a reader sees books that balance and a copy that is sound. */
static void read_meanwhile(struct queue *queue)
{
	struct cqs_copy copy = { .nr_slots = queue->model.nr_slots };
	struct cqs_counters sum = {};
	const u64 *count = sum.count;

	cqs_ledger_read(&queue->ledger, &sum);
	require_equal(cqs_counters_posted(&sum) + count[CQS_UNTRACKED],
		      count[CQS_COMPLETED] + count[CQS_FAILED] + count[CQS_FLUSHED] +
			      count[CQS_IMPLIED] + count[CQS_PENDING] + count[CQS_ABANDONED]);
	copy.slots = zeroed(copy.nr_slots * sizeof(*copy.slots));
	cqs_copy_take(&copy, &queue->ledger);
	cqs_copy_check(&copy);
	require_equal(copy.nr_damaged, 0);
	for (u32 i = 1; i < copy.nr_outstanding; i++)
		require(copy.slots[i - 1].request.wr_id < copy.slots[i].request.wr_id);
	free(copy.slots);
}

static void reset(struct qp *qp, struct queue *queue)
{
	pthread_rwlock_wrlock(&qp->resetting);
	cqs_ledger_reset(&queue->ledger, queue->latency);
	queue->model.reset = tick(qp);
	pthread_rwlock_unlock(&qp->resetting);
}

static void take_step(struct consumer *consumer)
{
	unsigned int *random = &consumer->random;
	u32 dice = below(random, 200);
	struct qp *qp = consumer->qp;
	struct queue *queue = below(random, 3) ? &qp->sends : &qp->receives;

	if (dice < 2)
		return reset(qp, queue);
	if (dice < 4)
		return read_meanwhile(queue);
	pthread_rwlock_rdlock(&qp->resetting);
	if (dice < 100)
		poll_one(consumer, queue);
	else if (consumer->stage == IDLE)
		enter(consumer, queue, 1 + below(random, MAX_CHAINED), false);
	else if (consumer->stage == ENTERED)
		submit(consumer, below(random, 6) ? consumer->nr : below(random, consumer->nr));
	else
		finish_post(consumer);
	pthread_rwlock_unlock(&qp->resetting);
}

/* Ends the calls, and lets a last signalled send show that all others are done. */
static void drain(struct consumer consumers[NR_RACERS])
{
	struct qp *qp = consumers->qp;

	for (unsigned int i = 0; i <= NR_RACERS; i++) {
		struct consumer *consumer = &consumers[i % NR_RACERS];

		if (i == NR_RACERS)
			enter(consumer, &qp->sends, 1, true);
		if (consumer->stage == ENTERED)
			submit(consumer, consumer->nr);
		if (consumer->stage == IN_DRIVER)
			finish_post(consumer);
	}
	while (poll_one(consumers, &qp->sends) || poll_one(consumers, &qp->receives))
		;
}

static void check_counters(struct qp *qp)
{
	model_check_counters(&qp->sends.model, &qp->sends.ledger, qp->sends.latency);
	model_check_counters(&qp->receives.model, &qp->receives.ledger, NULL);
}

/* However the error and its flushes raced, they are one incident, which names the poster. */
static void check_incident(struct qp *qp)
{
	struct cqs_incident_record record;
	enum cqs_kind was;

	require_equal(cqs_qp_error_take(&qp->error, &record, &was), !!qp->failed_chain);
	if (!qp->failed_chain)
		return;
	require_equal(atomic64_read(&qp->last_id), 1);
	require_equal(record.kind, CQS_KIND_ERROR);
	require_equal(record.flushed, atomic_read(&qp->nr_flushed));
	if (qp->is_raced || record.cause.nr_candidates)
		require_equal(record.cause.candidates[0].chain, qp->failed_chain);
}

static void upset_now_and_then(struct consumer consumers[NR_RACERS], unsigned int *random)
{
	struct qp *qp = consumers->qp;
	struct queue *queue = below(random, 2) ? &qp->sends : &qp->receives;

	if (!below(random, 300)) {
		cqs_ledger_abandon(&queue->ledger);
		model_abandon(&queue->model, tick(qp));
	} else if (!below(random, 30) && consumers[0].stage == IDLE && consumers[1].stage == IDLE) {
		cqs_ledger_doubt_all(&qp->receives.ledger);
		qp->receives.model.doubted = tick(qp);
	}
}

static void ledgers_match_the_model_after_each_step(void **state)
{
	const u32 nr_steps = 400;

	for_each_seed(100) {
		unsigned int random = seed;
		struct qp *qp = new_qp(&random, below(&random, 24), nr_steps);
		struct consumer consumers[NR_RACERS] = { { qp, ~seed }, { qp, seed << 16 } };

		for (u32 i = 0; i < nr_steps; i++) {
			take_step(&consumers[below(&random, NR_RACERS)]);
			upset_now_and_then(consumers, &random);
			check_counters(qp);
			model_check_requests(&qp->sends.model, &qp->sends.ledger);
			model_check_requests(&qp->receives.model, &qp->receives.ledger);
		}
		drain(consumers);
		check_counters(qp);
		check_incident(qp);
		free_qp(qp);
	}
}

#define NR_RACED_STEPS 2000

static void take_steps(void *context, unsigned int index)
{
	struct consumer *consumer = (struct consumer *)context + index;

	for (u32 i = 0; i < NR_RACED_STEPS; i++) {
		take_step(consumer);
		/* So that the threads take turns even on one CPU. */
		if (!below(&consumer->random, 200))
			sched_yield();
	}
}

static void ledgers_match_the_model_after_two_threads(void **state)
{
	for_each_seed(10) {
		unsigned int random = seed;
		struct qp *qp = new_qp(&random, MAX_LOGGED, NR_RACERS * NR_RACED_STEPS);
		struct consumer consumers[NR_RACERS] = { { qp, ~seed }, { qp, seed << 16 } };

		qp->is_raced = true;
		race(take_steps, consumers);
		drain(consumers);
		check_counters(qp);
		check_incident(qp);
		require_equal(cqs_ledger_fill(&qp->sends.ledger).nr, 0);
		require_equal(cqs_ledger_fill(&qp->receives.ledger).nr, 0);
		free_qp(qp);
	}
}

int main(void)
{
	const struct CMUnitTest ledger[] = {
		cmocka_unit_test(ledgers_match_the_model_after_each_step),
		cmocka_unit_test(ledgers_match_the_model_after_two_threads),
	};

	return cmocka_run_group_tests(ledger, NULL, NULL);
}
