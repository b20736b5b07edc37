// SPDX-License-Identifier: GPL-2.0
#include "model.h"
#include "record/copy.h"
#include "support.h"

#define NR_RECENT 8U

static u32 nr_outstanding(const struct model *model)
{
	u32 nr = 0;

	for (u32 i = 0; i < model->nr; i++)
		nr += is_outstanding(&model->log[i]);
	return nr;
}

struct logged *model_post(struct model *model, struct logged request)
{
	require(model->nr < MAX_LOGGED);
	request.fate = CQS_PENDING;
	request.is_abandoned = model->nr_slots < MAX_LOGGED &&
			       nr_outstanding(model) == model->nr_slots;
	model->log[model->nr] = request;
	return &model->log[model->nr++];
}

static void retire(struct model *model, struct logged *request, enum cqs_counter fate)
{
	if (is_outstanding(request))
		request->retired_as = ++model->nr_retired;
	if (fate == CQS_ABANDONED)
		request->is_abandoned = true;
	else
		request->fate = fate;
}

/* What was abandoned in the meantime stays that. */
void model_refuse(struct model *model, struct logged *request)
{
	if (request->posted < model->abandoned)
		return;
	retire(model, request, CQS_REJECTED);
	request->is_abandoned = false;
}

static bool surely_precedes(const struct logged *request, const struct logged *done)
{
	return request->posted == done->posted ||
	       (request->returned && request->returned < done->posted);
}

void model_complete(struct model *model, struct logged *request, enum cqs_counter fate, u64 now)
{
	require_equal(request->fate, CQS_PENDING);
	for (struct logged *other = model->log; other < request && !request->is_abandoned;
	     other++) {
		if (!is_outstanding(other))
			continue;
		if (!other->signalled && surely_precedes(other, request))
			retire(model, other, CQS_IMPLIED);
		else if (other->signalled && other->posted < model->doubted)
			retire(model, other, CQS_ABANDONED);
	}
	retire(model, request, fate);
	request->ended = now;
}

void model_abandon(struct model *model, u64 now)
{
	for (u32 i = 0; i < model->nr; i++) {
		model->log[i].is_abandoned |= is_outstanding(&model->log[i]);
		model->log[i].retired_as = 0;
	}
	model->nr_retired = 0;
	model->abandoned = now;
}

void model_check_counters(const struct model *model, struct cqs_ledger *ledger,
			  const struct cqs_histogram *latency)
{
	struct cqs_counters wanted = {}, found = {};
	u64 nr_timed = 0, sum = 0, longest = 0;

	for (const struct logged *request = model->log; request < model->log + model->nr;
	     request++) {
		bool is_counted = request->posted > model->reset;
		u64 took = request->ended - request->posted;

		if (is_counted) {
			wanted.count[request->is_abandoned ? CQS_ABANDONED : request->fate]++;
			wanted.posted[request->opcode] += request->fate != CQS_REJECTED;
			wanted.bytes[request->opcode] +=
				request->fate != CQS_REJECTED ? bytes_sent(request) : 0;
		}
		if (request->ended <= model->reset)
			continue;
		if (request->opcode == CQS_OP_RECV && request->fate == CQS_COMPLETED)
			wanted.bytes[CQS_OP_RECV] += request->length;
		if (!is_counted || request->is_abandoned) {
			wanted.count[request->fate]++;
			wanted.count[CQS_UNTRACKED]++;
		} else if (request->fate == CQS_COMPLETED && model->is_timed) {
			wanted.count[CQS_UNTIMED] += took > LATENCY_LIMIT;
			nr_timed += took <= LATENCY_LIMIT;
			sum += took <= LATENCY_LIMIT ? took : 0;
			longest = max(longest, took <= LATENCY_LIMIT ? took : 0);
		}
	}

	cqs_ledger_read(ledger, &found);
	for (unsigned int i = 0; i < CQS_NR_COUNTERS; i++)
		require_at(__FILE__, __LINE__, cqs_counter_names[i], found.count[i],
			   wanted.count[i]);
	for (unsigned int i = 0; i < CQS_NR_OPCODES; i++)
		require_at(__FILE__, __LINE__, cqs_opcode_names[i], found.posted[i],
			   wanted.posted[i]);
	for (unsigned int i = 0; i < CQS_NR_OPCODES; i++)
		require_equal(found.bytes[i], wanted.bytes[i]);
	if (!latency)
		return;
	require_equal(cqs_histogram_count(latency), nr_timed);
	require_equal(latency->sum, sum);
	require_equal(latency->max, longest);
}

static void check_request(const struct cqs_request *found, const struct logged *wanted)
{
	require_equal(found->wr_id, wanted->wr_id);
	require_equal(found->chain, wanted->chain);
	require_equal(found->opcode, wanted->opcode);
	require_equal(found->signalled, wanted->signalled);
	require_equal(found->posted_ns, wanted->posted);
	require_equal(found->outcome, wanted->is_abandoned ? CQS_ABANDONED : wanted->fate);
}

/* A request that is retired keeps its slot for as long as any does. */
static void check_recent(const struct model *model, struct cqs_ledger *ledger,
			 const struct cqs_copy *copy)
{
	u32 nr_next = min(copy->nr_outstanding, NR_RECENT / 2);
	u32 nr_retired = min(min(model->nr_retired, NR_RECENT - nr_next),
			     model->nr_slots - copy->nr_outstanding);
	struct cqs_request recent[NR_RECENT];

	require_equal(cqs_ledger_recent(ledger, recent, NR_RECENT), nr_retired + nr_next);
	for (u32 i = 0; i < model->nr; i++) {
		u32 later = model->nr_retired - model->log[i].retired_as;

		if (model->log[i].retired_as && later < nr_retired)
			check_request(&recent[nr_retired - 1 - later], &model->log[i]);
	}
	for (u32 i = 0; i < nr_next; i++)
		require_equal(recent[nr_retired + i].wr_id, copy->slots[i].request.wr_id);
}

void model_check_requests(const struct model *model, struct cqs_ledger *ledger)
{
	struct cqs_copy copy = { .nr_slots = model->nr_slots };
	struct cqs_fill fill = cqs_ledger_fill(ledger);
	u32 nr = 0, nr_unsignalled = 0;

	copy.slots = zeroed(copy.nr_slots * sizeof(*copy.slots));
	cqs_copy_take(&copy, ledger);
	cqs_copy_check(&copy);
	require_equal(copy.nr_outstanding, nr_outstanding(model));
	require_equal(copy.nr_damaged, 0);
	for (u32 i = 0; i < model->nr; i++) {
		if (!is_outstanding(&model->log[i]))
			continue;
		check_request(&copy.slots[nr++].request, &model->log[i]);
		nr_unsignalled += !model->log[i].signalled;
	}
	require_equal(fill.nr, nr);
	require_equal(fill.nr_unsignalled, nr_unsignalled);
	require_equal(fill.oldest_posted_ns, nr ? copy.slots[0].request.posted_ns : 0);
	check_recent(model, ledger, &copy);
	free(copy.slots);
}
