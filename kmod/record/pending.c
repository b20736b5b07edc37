// SPDX-License-Identifier: GPL-2.0
#include "record/pending.h"

/* A CQ that was polled this lately is being waited on. */
#define STILL_POLLING_NS (100 * NSEC_PER_MSEC)
/* A request that a poll did not find after this long was not merely on its way. */
#define SURELY_LATE_NS NSEC_PER_SEC

static struct cqs_group *find_group(struct cqs_groups *groups, const struct cqs_group *like)
{
	for (struct cqs_group *group = groups->at; group < groups->at + groups->nr; group++) {
		if (group->chain == like->chain && group->opcode == like->opcode &&
		    group->signalled == like->signalled && group->wait == like->wait)
			return group;
	}
	return NULL;
}

static void add(struct cqs_groups *groups, struct cqs_group one)
{
	struct cqs_group *group = find_group(groups, &one);

	if (!group && groups->nr >= CQS_GROUPS_WITH_CHAIN) {
		one.chain = 0;
		group = find_group(groups, &one);
	}
	if (!group) {
		group = &groups->at[groups->nr++];
		*group = one;
		group->bytes = 0;
	}
	group->count++;
	group->bytes += one.bytes;
	if (one.age_ns >= group->age_ns) {
		group->age_ns = one.age_ns;
		group->oldest = one.oldest;
	}
}

static u64 elapsed(u64 from_ns, u64 to_ns)
{
	return to_ns > from_ns ? to_ns - from_ns : 0;
}

/* Only a poll can show that a completion has not come. */
static bool awaits_a_poll(const struct cqs_pending_view *view, u64 posted_ns)
{
	u64 missed_for = elapsed(posted_ns, view->polled_ns);

	if (!view->is_polled_on_demand || missed_for >= SURELY_LATE_NS)
		return false;
	return !missed_for || elapsed(view->polled_ns, view->now_ns) > STILL_POLLING_NS;
}

/* @due is the request whose completion would retire @request, if any has been posted. */
static struct cqs_group judge(const struct cqs_request *request, const struct cqs_request *due,
			      const struct cqs_pending_view *view)
{
	struct cqs_group one = {
		.bytes = request->transfer.length,
		.oldest = request->transfer,
		.chain = request->chain,
		.opcode = request->opcode,
		.signalled = request->signalled,
		.wait = due ? CQS_DUE : CQS_IDLE,
	};
	u64 since_ns = (due ?: request)->posted_ns;

	if (due && awaits_a_poll(view, since_ns))
		one.wait = CQS_UNPOLLED;
	/* The error state flushes everything, so the wait begins there at the latest. */
	if (view->in_error_since_ns && one.wait != CQS_DUE) {
		one.wait = CQS_DUE;
		since_ns = max(since_ns, view->in_error_since_ns);
	}
	one.age_ns = elapsed(since_ns, view->now_ns);
	return one;
}

void cqs_groups_add(struct cqs_groups *groups, const struct cqs_copy *copy,
		    const struct cqs_pending_view *view)
{
	const struct cqs_request *due = NULL;

	for (u32 i = copy->nr_outstanding; i--;) {
		const struct cqs_request *request = &copy->slots[i].request;
		struct cqs_group one;

		/* An unsignalled request is only late if the signalled one behind it is. */
		if (request->signalled && !cqs_opcode_is_receive(request->opcode))
			due = request;
		one = judge(request, due, view);
		if (request->number < copy->ledger.certain_from)
			one.wait = CQS_UNCERTAIN;
		if (one.age_ns >= view->min_age_ns)
			add(groups, one);
	}
}
