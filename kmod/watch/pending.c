// SPDX-License-Identifier: GPL-2.0
/* Groups a QP's outstanding requests, and tells those that are due from those that merely sit. */
#include "callchain/store.h"
#include "watch/qp.h"

static bool alike(const struct cqs_group *a, const struct cqs_group *b)
{
	return a->chain == b->chain && a->opcode == b->opcode && a->signalled == b->signalled &&
	       a->idle == b->idle;
}

static struct cqs_group *find_group(struct cqs_pending *pending, const struct cqs_group *like)
{
	for (unsigned int i = 0; i < pending->nr_groups; i++) {
		if (alike(&pending->groups[i], like))
			return &pending->groups[i];
	}
	return NULL;
}

static void add(struct cqs_pending *pending, struct cqs_group one)
{
	struct cqs_group *group = find_group(pending, &one);

	if (!group && pending->nr_groups >= CQS_GROUPS_WITH_CHAIN) {
		one.chain = CQS_NO_CHAIN;
		group = find_group(pending, &one);
	}
	if (!group) {
		group = &pending->groups[pending->nr_groups++];
		*group = one;
	}
	group->count++;
	group->age_ns = max(group->age_ns, one.age_ns);
}

static void collect(struct cqs_ledger *ledger, u64 min_age_ns, struct cqs_pending *pending)
{
	const struct cqs_request *due = NULL;
	struct cqs_ledger_slot *slot;
	u64 now;

	raw_spin_lock_irq(&ledger->lock);
	now = ktime_get_mono_fast_ns();
	list_for_each_entry_reverse(slot, &ledger->outstanding, node) {
		const struct cqs_request *request = &slot->request;
		struct cqs_group one = {
			.chain = request->chain,
			.opcode = request->opcode,
			.signalled = request->signalled,
		};

		/* An unsignalled request is only late if the signalled one behind it is. */
		if (request->signalled && request->opcode != CQS_OP_RECV)
			due = request;
		one.idle = !due;
		one.age_ns = max_t(s64, now - (due ?: request)->posted_ns, 0);
		if (one.age_ns >= min_age_ns)
			add(pending, one);
	}
	raw_spin_unlock_irq(&ledger->lock);
}

/* An empty ledger proves nothing while receives from before the watch may be left. */
static bool has_run_dry(struct cqs_ledger *receives)
{
	bool dry;

	raw_spin_lock_irq(&receives->lock);
	dry = list_empty(&receives->outstanding) && (receives->whole || receives->caught_up);
	raw_spin_unlock_irq(&receives->lock);
	return dry;
}

bool cqs_watch_pending(unsigned long *cursor, u64 min_age_ns, struct cqs_pending *pending)
{
	struct cqs_qp *qp;

	memset(pending, 0, sizeof(*pending));
	mutex_lock(&cqs_registry_lock);
	qp = cqs_qp_next(cursor, &pending->who);
	if (qp && qp->device) {
		pending->connection = qp->connection;
		pending->no_receives = !qp->is_srq && !READ_ONCE(qp->trouble.in_error) &&
				       has_run_dry(qp->receives);
		collect(&qp->send, min_age_ns, pending);
		collect(&qp->recv, min_age_ns, pending);
	}
	mutex_unlock(&cqs_registry_lock);
	return qp;
}
