// SPDX-License-Identifier: GPL-2.0
#include "events/events.h"
#include "lib/status.h"
#include "readings.h"
#include "watch/survey.h"

/* The rig numbers its QPs from 16. Candidates are joined by "or". It ends with the flushes. */
void describe_incident(char *text, const struct cqs_incident *incident)
{
	const struct cqs_incident_record *record = &incident->record;
	const struct cqs_cause *cause = &record->cause;
	char what[128] = "";
	int len = 0;

	if (record->kind == CQS_KIND_ERROR)
		len = scnprintf(what, sizeof(what), " %s on%s", cqs_status_name(cause->status).text,
				cause->nr_candidates ? "" : " ?");
	for (u32 i = 0; i < cause->nr_candidates; i++)
		len += scnprintf(what + len, sizeof(what) - len, "%s %s", i ? " or" : "",
				 cqs_opcode_names[cause->candidates[i].opcode]);
	if (record->kind == CQS_KIND_EVENT)
		snprintf(what, sizeof(what), " %s", cqs_async_event_name(record->event));
	add_item(text, "qp %u %s%s +%llu", incident->who.qpn, cqs_kind_names[record->kind], what,
		 record->flushed);
}

const char *incidents(struct kunit *test)
{
	struct cqs_incident *incident = zeroed(test, sizeof(*incident));
	char *text = new_text(test);

	cqs_incident_catch_up();
	for (unsigned long id = 0; cqs_incident_read(&id, incident); id++)
		describe_incident(text, incident);
	add_count(text, "lost", cqs_incident_lost());
	return text;
}

const struct cqs_incident *incident_at(struct kunit *test, unsigned int index)
{
	struct cqs_incident *incident = zeroed(test, sizeof(*incident));
	unsigned long id = 0;

	cqs_incident_catch_up();
	for (unsigned int i = 0; i <= index; i++, id++)
		KUNIT_ASSERT_TRUE(test, cqs_incident_read(&id, incident));
	return incident;
}

const struct cqs_pending_row *pending_of(struct kunit *test, const void *queue, u64 min_age_ns)
{
	struct cqs_pending_row *pending = zeroed(test, sizeof(*pending));
	unsigned long serial = serial_of(test, queue);

	KUNIT_ASSERT_EQ(test, cqs_survey_refresh(), 0);
	KUNIT_ASSERT_TRUE(test, cqs_snapshot_pending(&serial, min_age_ns, pending));
	return pending;
}

const struct cqs_qp_info *info_of(struct kunit *test, const struct ib_qp *qp)
{
	return &pending_of(test, qp, 0)->info;
}

/* Newest first; a star marks the signalled. */
const char *groups(struct kunit *test, const void *queue, u64 min_age_ns)
{
	static const char *const waits[] = {
		[CQS_DUE] = "",
		[CQS_IDLE] = " idle",
		[CQS_UNPOLLED] = " unpolled",
		[CQS_UNCERTAIN] = " uncertain",
	};
	const struct cqs_groups *all = &pending_of(test, queue, min_age_ns)->groups;
	char *text = new_text(test);

	for (const struct cqs_group *group = all->at; group < all->at + all->nr; group++)
		add_item(text, "%llu %s%s%s", group->count, cqs_opcode_names[group->opcode],
			 group->signalled ? "*" : "", waits[group->wait]);
	return text;
}

/* Each ends with the number of requests that were posted. */
const char *accounts(struct kunit *test)
{
	struct cqs_account_row *row = zeroed(test, sizeof(*row));
	char *text = new_text(test);

	for (unsigned long cursor = 0; cqs_snapshot_account(&cursor, row); cursor++)
		add_item(text, "%s on %s %llu", row->who.owner, row->who.device,
			 cqs_counters_posted(&row->totals.counters));
	return text;
}

static void describe_event(char *text, const struct cqs_event *event)
{
	const struct cqs_event_numbers *numbers = &event->numbers;

	add_item(text, "%s by %s", event->subject, event->owner);
	if (event->detail[0])
		add_item(text, "%s", event->detail);
	add_count(text, "errno", event->error);
	for (unsigned int i = 0; i < cqs_event_nr_numbers(event); i++)
		add_item(text, numbers->limit[i] ? "%s %llu/%llu" : "%s %llu",
			 cqs_event_number_names[numbers->name[i]], numbers->value[i],
			 numbers->limit[i]);
}

/* The events of one type, each with its numbers and, after a slash, their limits. */
const char *logged(struct kunit *test, enum cqs_event_type type)
{
	struct cqs_event *event = zeroed(test, sizeof(*event));
	char *text = new_text(test);

	for (u64 id = 1; cqs_event_log_follow(cqs_events_the_log(), id, event);
	     id = event->id + 1) {
		if (event->type == type)
			describe_event(text, event);
	}
	return text;
}
