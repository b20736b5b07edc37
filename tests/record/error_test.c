// SPDX-License-Identifier: GPL-2.0
/* Who is blamed for an error when requests share their wr_id, and how signs add up to a record. */
#include "post.h"
#include "record/qp_error.h"
#include "support.h"

#define NR_SLOTS 16
#define LOC_PROT_ERR 4

struct qp {
	struct cqs_ledger sends, receives;
	struct cqs_ledger_slot send_slots[NR_SLOTS], receive_slots[NR_SLOTS];
	struct cqs_qp_error error;
	atomic64_t last_id;
	struct cqs_error_scene scene;
};

static void open_qp(struct qp *qp)
{
	*qp = (struct qp){ .scene = { &qp->error, &qp->sends, &qp->receives, &qp->last_id } };
	cqs_ledger_init(&qp->sends);
	cqs_ledger_init(&qp->receives);
	cqs_ledger_open(&qp->sends, qp->send_slots, NR_SLOTS, false, true);
	cqs_ledger_open(&qp->receives, qp->receive_slots, NR_SLOTS, false, true);
}

static struct cqs_cause report(struct qp *qp, u64 wr_id, u32 status, u32 quirks)
{
	struct cqs_cause cause = { .status = status, .quirks = quirks };

	if (!cqs_ledger_fail(&qp->sends, &qp->receives, wr_id, &cause))
		cqs_ledger_untracked(&qp->sends, status, 0);
	cqs_qp_error_completion(&qp->scene, &cause, true);
	return cause;
}

/* Each has a chain of its own, and one of two wr_ids. */
static void post_at_random(struct cqs_ledger *ledger, struct cqs_request *requests, u32 nr,
			   bool are_receives, unsigned int *random)
{
	static const u8 opcodes[] = { CQS_OP_SEND, CQS_OP_RDMA_READ, CQS_OP_REG_MR,
				      CQS_OP_LOCAL_INV };

	for (u32 i = 0; i < nr; i++) {
		requests[i] = (struct cqs_request){
			.wr_id = below(random, 2),
			.chain = 1 + i + are_receives * NR_SLOTS,
			.opcode = are_receives ? CQS_OP_RECV : opcodes[below(random, 4)],
			.signalled = are_receives || !below(random, 3),
		};
		post_alone(ledger, requests[i]);
	}
}

/* One that a device could report for this opcode. */
static u32 status_for(u8 opcode, unsigned int *random)
{
	if (below(random, 2) || opcode == CQS_OP_RECV)
		return LOC_PROT_ERR;
	if (opcode == CQS_OP_SEND)
		return CQS_WC_RNR_RETRY_EXC_ERR;
	return opcode == CQS_OP_RDMA_READ ? CQS_WC_REM_ACCESS_ERR : CQS_WC_MW_BIND_ERR;
}

/* The request that failed is a candidate, and no other is ever shown as the one. */
static void check_blame(struct qp *qp, const struct cqs_request *guilty)
{
	struct cqs_incident_record record;
	enum cqs_kind was;

	require(cqs_qp_error_take(&qp->error, &record, &was));
	require(cqs_cause_lists(&record.cause, guilty) || record.cause.nr_unlisted);
	for (u32 i = 0; i < record.nr_recent; i++) {
		if (record.recent[i].outcome == CQS_FAILED)
			require_equal(record.recent[i].chain, guilty->chain);
	}
}

static void blame_at_random(u32 quirks)
{
	u32 nr_certain = 0, nr_doubtful = 0;

	for_each_seed(3000) {
		unsigned int random = seed;
		u32 nr = 1 + below(&random, NR_SLOTS), nr_receives = below(&random, 3);
		u32 nr_done = below(&random, nr), oldest = 0;
		struct cqs_request sends[NR_SLOTS], receives[NR_SLOTS];
		const struct cqs_request *guilty = &sends[nr_done];
		struct cqs_cause cause;
		struct qp qp;

		open_qp(&qp);
		post_at_random(&qp.sends, sends, nr, false, &random);
		post_at_random(&qp.receives, receives, nr_receives, true, &random);
		for (u32 i = 0; i < nr_done; i++) {
			if (!sends[i].signalled)
				continue;
			require(complete_untimed(&qp.sends, sends[i].wr_id));
			oldest = i + 1;
		}
		if (nr_receives && !below(&random, 4))
			guilty = receives;
		cause = report(&qp,
			       quirks && guilty != receives ? sends[oldest].wr_id : guilty->wr_id,
			       status_for(guilty->opcode, &random), quirks);
		check_blame(&qp, guilty);
		nr_certain += cause.nr_candidates == 1;
		nr_doubtful += cause.nr_candidates > 1;
	}
	assert_true((nr_certain && nr_doubtful) || getenv("SEED"));
}

static void shared_wr_ids_never_blame_the_innocent(void **state)
{
	blame_at_random(0);
}

static void nor_does_a_driver_that_reports_its_oldest_request(void **state)
{
	blame_at_random(CQS_BLAMES_OLDEST);
}

static void nor_one_that_reports_an_unsignalled_send_before_it(void **state)
{
	blame_at_random(CQS_BLAMES_UNSIGNALLED);
}

/* One place posts them all, with one wr_id. */
static void memory_is_called_exact_only_if_it_is_the_guilty_one(void **state)
{
	for_each_seed(1000) {
		unsigned int random = seed;
		u32 nr = 1 + below(&random, 4), nr_unlike = 0;
		struct cqs_request sends[4];
		bool has_other_keys = false;
		struct cqs_cause cause;
		struct qp qp;

		open_qp(&qp);
		for (u32 i = 0; i < nr; i++) {
			struct cqs_transfer *own = &sends[i].transfer, *first = &sends->transfer;

			sends[i] = (struct cqs_request){ .chain = 1, .opcode = CQS_OP_RDMA_WRITE };
			own->rkey = below(&random, 2);
			own->remote_place = below(&random, 2);
			has_other_keys |= own->rkey != first->rkey;
			nr_unlike += own->rkey != first->rkey ||
				     own->remote_place != first->remote_place;
			post_alone(&qp.sends, sends[i]);
		}
		cause = report(&qp, 0, CQS_WC_REM_ACCESS_ERR, 0);
		require_equal(cause.nr_alike, nr_unlike);
		require_equal(cause.has_other_keys, has_other_keys);
		require_equal(cqs_cause_is_exact(&cause), !nr_unlike);
	}
}

static void what_is_behind_a_signalled_send_is_no_candidate(void **state)
{
	struct cqs_incident_record record;
	u32 nr_candidates = 0;
	enum cqs_kind was;
	struct qp qp;

	open_qp(&qp);
	for (u32 i = 0; i < 4; i++)
		post_alone(&qp.sends, (struct cqs_request){ .opcode = CQS_OP_RDMA_WRITE,
							    .signalled = i == 1,
							    .transfer.remote_place = i });
	report(&qp, 0, CQS_WC_REM_ACCESS_ERR, 0);
	assert_true(cqs_qp_error_take(&qp.error, &record, &was));
	assert_int_equal(record.nr_recent, 4);
	for (u32 i = 0; i < record.nr_recent; i++)
		nr_candidates += record.recent[i].outcome == CQS_CANDIDATE;
	assert_int_equal(nr_candidates, 2);
}

/* Every request is flushed, in order. None may be left that still waits for its completion. */
static void flushes_leave_nothing_due(void **state)
{
	for_each_seed(3000) {
		unsigned int random = seed;
		u32 nr = 1 + below(&random, NR_SLOTS), nr_receives = below(&random, 4);
		struct cqs_request sends[NR_SLOTS], receives[NR_SLOTS];
		struct cqs_counters sum = {};
		struct cqs_fill left;
		struct qp qp;

		open_qp(&qp);
		post_at_random(&qp.sends, sends, nr, false, &random);
		post_at_random(&qp.receives, receives, nr_receives, true, &random);
		for (u32 sent = 0, received = 0; sent < nr || received < nr_receives;) {
			bool is_send = received == nr_receives || (sent < nr && below(&random, 2));

			report(&qp, is_send ? sends[sent++].wr_id : receives[received++].wr_id,
			       CQS_WC_WR_FLUSH_ERR, 0);
		}
		cqs_ledger_read(&qp.sends, &sum);
		cqs_ledger_read(&qp.receives, &sum);
		require_equal(sum.count[CQS_FLUSHED], nr + nr_receives);
		left = cqs_ledger_fill(&qp.sends);
		require_equal(left.nr + cqs_ledger_fill(&qp.receives).nr, 0);
	}
}

enum sign {
	FLUSH,
	ERROR,
	EVENT,
	FOUND,
	CLOSING,
	NR_SIGNS
};

/* @mark tells the signs of one kind apart. */
static struct cqs_error_news give(struct qp *qp, enum sign given, u8 mark)
{
	struct cqs_cause cause = { given == FLUSH ? CQS_WC_WR_FLUSH_ERR : LOC_PROT_ERR, mark };

	if (given == EVENT)
		return cqs_qp_error_event(&qp->scene, mark);
	if (given == FOUND)
		return cqs_qp_error_found(&qp->scene);
	if (given == CLOSING)
		return cqs_qp_error_closing(&qp->scene, mark);
	return cqs_qp_error_completion(&qp->scene, &cause, true);
}

static void the_first_sign_that_explains_most_makes_the_record(void **state)
{
	for_each_seed(1000) {
		unsigned int random = seed;
		u32 first[NR_SIGNS] = {}, nr_flushed = 0, nr = 1 + below(&random, 6);
		enum cqs_kind wanted = CQS_KIND_NONE, was;
		struct cqs_incident_record record;
		struct qp qp;

		open_qp(&qp);
		for (u8 mark = 1; mark <= nr; mark++) {
			enum sign given = below(&random, NR_SIGNS);
			struct cqs_error_news news = give(&qp, given, mark);

			first[given] = first[given] ?: mark;
			nr_flushed += given == FLUSH;
			was = wanted;
			wanted = first[CLOSING] == 1 ? CQS_KIND_TEARDOWN : CQS_KIND_UNKNOWN;
			wanted = first[ERROR] ? CQS_KIND_ERROR :
				 first[EVENT] ? CQS_KIND_EVENT :
						wanted;
			require_equal(news.kind, wanted == was ? CQS_KIND_NONE : wanted);
			require_equal(news.is_first_change, mark == 1);
		}
		require(cqs_qp_error_take(&qp.error, &record, &was));
		require(!cqs_qp_error_take(&qp.error, &record, &was));
		require_equal(record.id, 1);
		require_equal(record.kind, wanted);
		require_equal(record.flushed, nr_flushed);
		require_equal(record.cause.vendor_err, first[ERROR]);
		require_equal(record.event, first[EVENT]);
		require_equal(record.closed_by, first[CLOSING] == 1);

		cqs_qp_error_forget(&qp.error, seed % 2);
		require_equal(give(&qp, FLUSH, 0).id, seed % 2 ? 2 : 0);
	}
}

int main(void)
{
	const struct CMUnitTest error[] = {
		cmocka_unit_test(shared_wr_ids_never_blame_the_innocent),
		cmocka_unit_test(nor_does_a_driver_that_reports_its_oldest_request),
		cmocka_unit_test(what_is_behind_a_signalled_send_is_no_candidate),
		cmocka_unit_test(nor_one_that_reports_an_unsignalled_send_before_it),
		cmocka_unit_test(memory_is_called_exact_only_if_it_is_the_guilty_one),
		cmocka_unit_test(flushes_leave_nothing_due),
		cmocka_unit_test(the_first_sign_that_explains_most_makes_the_record),
	};

	return cmocka_run_group_tests(error, NULL, NULL);
}
