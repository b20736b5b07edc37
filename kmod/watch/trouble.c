// SPDX-License-Identifier: GPL-2.0
/* Notes, in a QP's own record, how it came to the error state. */
#include "callchain/capture.h"
#include "watch/qp.h"

static atomic64_t last_id;

u64 cqs_trouble_last_id(void)
{
	return atomic64_read(&last_id);
}

/* Begins the story, or moves it to a kind that explains more. Returns false if it has one. */
static bool raise_to(struct cqs_qp *qp, enum cqs_kind kind)
{
	struct cqs_story *story = &qp->trouble.story;

	if (story->kind >= kind)
		return false;
	story->recent_ns = ktime_get_mono_fast_ns();
	story->nr_recent = cqs_ledger_recent(&qp->send, story->recent, CQS_RECENT_REQUESTS);
	if (!story->kind) {
		story->id = atomic64_inc_return(&last_id);
		story->time_ns = ktime_get_real_fast_ns();
		story->clock_ns = story->recent_ns;
	}
	story->kind = kind;
	return true;
}

static void unlock_changed(struct cqs_trouble *trouble, unsigned long flags)
	__releases(&trouble->lock)
{
	bool is_news = trouble->story.kind && !trouble->changed;

	WRITE_ONCE(trouble->in_error, true);
	trouble->changed |= is_news;
	raw_spin_unlock_irqrestore(&trouble->lock, flags);
	if (is_news)
		cqs_incident_publish_soon();
}

/* @wc is an error or a flush, for @request if its post was seen. */
void cqs_trouble_completion(struct cqs_qp *qp, const struct ib_wc *wc,
			    const struct cqs_request *request)
{
	struct cqs_story *story = &qp->trouble.story;
	unsigned long flags;

	raw_spin_lock_irqsave(&qp->trouble.lock, flags);
	if (wc->status == IB_WC_WR_FLUSH_ERR) {
		if (!qp->trouble.in_error)
			raise_to(qp, CQS_KIND_UNKNOWN);
		story->flushed++;
	} else if (raise_to(qp, CQS_KIND_ERROR)) {
		story->cause.status = wc->status;
		story->cause.vendor_err = wc->vendor_err;
		story->cause.chain = request ? request->chain : CQS_NO_CHAIN;
		story->cause.opcode = request ? cqs_opcode_names[request->opcode] : NULL;
	}
	unlock_changed(&qp->trouble, flags);
}

void cqs_trouble_event(struct cqs_qp *qp, enum ib_event_type event)
{
	struct cqs_story *story = &qp->trouble.story;
	const char *name = cqs_event_name(event);
	unsigned long flags;

	if (!name)
		return;
	raw_spin_lock_irqsave(&qp->trouble.lock, flags);
	raise_to(qp, CQS_KIND_EVENT);
	story->event = story->event ?: name;
	unlock_changed(&qp->trouble, flags);
}

/* Is @ib followed, and not known to be in the error state? */
bool cqs_trouble_is_untold(const struct ib_qp *ib)
{
	struct cqs_qp *qp;
	bool untold;

	rcu_read_lock();
	qp = cqs_qp_followed(ib);
	untold = qp && !READ_ONCE(qp->trouble.in_error);
	rcu_read_unlock();
	return untold;
}

/* Code at @origin is about to move @ib to the error state. It is not to blame if that has begun. */
void cqs_trouble_closing(const struct ib_qp *ib, bool was_in_error, struct cqs_origin origin)
{
	unsigned long flags;
	struct cqs_qp *qp;

	rcu_read_lock();
	qp = cqs_qp_followed(ib);
	if (qp && !READ_ONCE(qp->trouble.in_error)) {
		u32 tag = CQS_TAG(CQS_SOURCE_CLOSE, 0);
		u32 chain = was_in_error ? CQS_NO_CHAIN : cqs_capture(origin, tag);

		raw_spin_lock_irqsave(&qp->trouble.lock, flags);
		if (raise_to(qp, was_in_error ? CQS_KIND_UNKNOWN : CQS_KIND_TEARDOWN))
			qp->trouble.story.closed_by = chain;
		unlock_changed(&qp->trouble, flags);
	}
	rcu_read_unlock();
}

static void clear_story(struct cqs_trouble *trouble, bool in_error_no_more)
{
	raw_spin_lock_irq(&trouble->lock);
	memset(&trouble->story, 0, sizeof(trouble->story));
	trouble->changed = false;
	trouble->published_as = CQS_KIND_NONE;
	if (in_error_no_more)
		WRITE_ONCE(trouble->in_error, false);
	raw_spin_unlock_irq(&trouble->lock);
}

/* The QP has been reset: its queues are empty, and it can fail anew. */
void cqs_trouble_restart(const struct ib_qp *ib)
{
	struct cqs_qp *qp;

	mutex_lock(&cqs_registry_lock);
	qp = cqs_qp_followed(ib);
	if (qp) {
		cqs_ledger_abandon(&qp->send);
		cqs_ledger_abandon(&qp->recv);
		cqs_incident_publish(qp);
		clear_story(&qp->trouble, true);
	}
	mutex_unlock(&cqs_registry_lock);
}

/* Forgets the story. The flushes still to come do not begin another. */
void cqs_trouble_dismiss(struct cqs_qp *qp)
{
	clear_story(&qp->trouble, false);
}
