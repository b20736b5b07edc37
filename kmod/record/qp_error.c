// SPDX-License-Identifier: GPL-2.0
#include "record/qp_error.h"

const char *const cqs_kind_names[CQS_NR_KINDS] = {
	[CQS_KIND_TEARDOWN] = "teardown",
	[CQS_KIND_UNKNOWN] = "unknown",
	[CQS_KIND_EVENT] = "event",
	[CQS_KIND_ERROR] = "error",
};

/* Begins the record, or moves it to a kind that explains more. Returns false if it has one. */
static bool raise_to(const struct cqs_error_scene *scene, enum cqs_kind kind,
		     struct cqs_error_news *news)
{
	struct cqs_incident_record *record = &scene->error->record;

	cqs_assert_locked(&scene->error->lock);
	if (record->kind >= kind)
		return false;
	record->recent_ns = cqs_clock_ns();
	record->nr_recent = cqs_ledger_recent(scene->sends, record->recent, CQS_RECENT_REQUESTS);
	if (!record->kind) {
		record->id = atomic64_inc_return(scene->last_id);
		record->time_ns = cqs_wall_ns();
		record->clock_ns = record->recent_ns;
		record->sends = cqs_ledger_fill(scene->sends);
		record->receives = cqs_ledger_fill(scene->receives);
	}
	record->kind = kind;
	news->kind = kind;
	news->id = record->id;
	return true;
}

static void note_change(struct cqs_qp_error *error, bool is_fatal, struct cqs_error_news *news)
{
	cqs_assert_locked(&error->lock);
	if (is_fatal && !error->since_ns)
		WRITE_ONCE(error->since_ns, cqs_clock_ns());
	news->is_first_change = error->record.kind && !error->changed;
	if (news->is_first_change)
		WRITE_ONCE(error->changed, true);
}

/* The ledger had to retire one request as failed, but that is no finding about that one. */
static void mark_candidates(struct cqs_incident_record *record)
{
	const struct cqs_cause *cause = &record->cause;

	for (u32 i = 0; i < record->nr_recent; i++) {
		struct cqs_request *request = &record->recent[i];

		if (request->outcome != CQS_FAILED && request->outcome != CQS_PENDING)
			continue;
		if (cqs_cause_lists(cause, request)) {
			if (!cqs_cause_is_exact(cause) && (cqs_opcode_is_receive(request->opcode) ||
							   request->number <= cause->last_send))
				request->outcome = CQS_CANDIDATE;
		} else if (request->outcome == CQS_FAILED) {
			if (cause->nr_unlisted)
				request->outcome = CQS_CANDIDATE;
			else if (cause->quirks & (CQS_BLAMES_OLDEST | CQS_BLAMES_UNSIGNALLED))
				request->outcome = CQS_IMPLIED;
		}
	}
}

static void clear_record(struct cqs_qp_error *error)
{
	cqs_assert_locked(&error->lock);
	memset(&error->record, 0, sizeof(error->record));
	WRITE_ONCE(error->changed, false);
	error->taken_as = CQS_KIND_NONE;
}

/* For an error or a flush. Not every error is fatal to the QP on every device. */
struct cqs_error_news cqs_qp_error_completion(const struct cqs_error_scene *scene,
					      const struct cqs_cause *cause, bool is_fatal)
{
	struct cqs_qp_error *error = scene->error;
	struct cqs_error_news news = {};
	unsigned long flags;

	cqs_lock(&error->lock, flags);
	if (cause->status == CQS_WC_WR_FLUSH_ERR) {
		if (!error->since_ns)
			raise_to(scene, CQS_KIND_UNKNOWN, &news);
		error->record.flushed += !!error->record.kind;
	} else {
		/* An error that the QP survived has been told, and is not the cause of this one. */
		if (is_fatal && !error->since_ns && !error->changed)
			clear_record(error);
		if (raise_to(scene, CQS_KIND_ERROR, &news)) {
			error->record.cause = *cause;
			mark_candidates(&error->record);
		}
	}
	note_change(error, is_fatal, &news);
	cqs_unlock(&error->lock, flags);
	return news;
}

/* For an asynchronous event that leaves the QP unusable. */
struct cqs_error_news cqs_qp_error_event(const struct cqs_error_scene *scene, u8 event)
{
	struct cqs_qp_error *error = scene->error;
	struct cqs_error_news news = {};
	unsigned long flags;

	cqs_lock(&error->lock, flags);
	raise_to(scene, CQS_KIND_EVENT, &news);
	if (!error->record.has_event)
		error->record.event = event;
	error->record.has_event = true;
	note_change(error, true, &news);
	cqs_unlock(&error->lock, flags);
	return news;
}

static struct cqs_error_news begin_as(const struct cqs_error_scene *scene, enum cqs_kind kind,
				      u32 chain)
{
	struct cqs_qp_error *error = scene->error;
	struct cqs_error_news news = {};
	unsigned long flags;

	cqs_lock(&error->lock, flags);
	if (!error->since_ns) {
		if (raise_to(scene, kind, &news))
			error->record.closed_by = chain;
		note_change(error, true, &news);
	}
	cqs_unlock(&error->lock, flags);
	return news;
}

/* The driver says that the QP is in the error state, or cannot say that it is not. */
struct cqs_error_news cqs_qp_error_found(const struct cqs_error_scene *scene)
{
	return begin_as(scene, CQS_KIND_UNKNOWN, 0);
}

/* The code of @chain is about to move the QP to the error state, where it is not yet. */
struct cqs_error_news cqs_qp_error_closing(const struct cqs_error_scene *scene, u32 chain)
{
	return begin_as(scene, CQS_KIND_TEARDOWN, chain);
}

/* Copies the record if it has changed, and says which kind it had when it was last taken. */
bool cqs_qp_error_take(struct cqs_qp_error *error, struct cqs_incident_record *record,
		       enum cqs_kind *was)
{
	unsigned long flags;
	bool changed;

	if (!READ_ONCE(error->changed))
		return false;
	cqs_lock(&error->lock, flags);
	changed = error->changed;
	*record = error->record;
	*was = error->taken_as;
	error->taken_as = record->kind;
	WRITE_ONCE(error->changed, false);
	cqs_unlock(&error->lock, flags);
	return changed;
}

/* Unless the QP has recovered, the flushes that are still to come begin no other record. */
void cqs_qp_error_forget(struct cqs_qp_error *error, bool has_recovered)
{
	unsigned long flags;

	cqs_lock(&error->lock, flags);
	clear_record(error);
	if (has_recovered)
		WRITE_ONCE(error->since_ns, 0);
	cqs_unlock(&error->lock, flags);
}
