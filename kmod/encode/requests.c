// SPDX-License-Identifier: GPL-2.0
#include "encode/requests.h"
#include "encode/transfers.h"
#include "lib/status.h"

static void put_group(struct cqs_writer *w, const struct cqs_group *group)
{
	struct nlattr *item = cqs_encode_begin(w, CQS_A_ITEM);

	cqs_encode_string(w, CQS_A_OPCODE, cqs_opcode_names[group->opcode]);
	cqs_encode_bool(w, CQS_A_SIGNALLED, group->signalled);
	cqs_encode_bool(w, CQS_A_IDLE, group->wait != CQS_DUE);
	if (group->wait == CQS_UNPOLLED)
		cqs_encode_bool(w, CQS_A_UNPOLLED, true);
	if (group->wait == CQS_UNCERTAIN)
		cqs_encode_bool(w, CQS_A_UNCERTAIN, true);
	cqs_encode_number(w, CQS_A_COUNT, group->count);
	cqs_encode_number(w, CQS_A_AGE, group->age_ns);
	cqs_encode_number(w, CQS_A_CHAIN, group->chain);
	cqs_encode_number(w, CQS_A_BYTES, group->bytes);
	cqs_encode_transfer(w, group->opcode, &group->oldest);
	cqs_encode_end(w, item);
}

void cqs_encode_groups(struct cqs_writer *w, const struct cqs_groups *groups)
{
	struct nlattr *list = cqs_encode_begin(w, CQS_A_GROUPS);

	for (unsigned int i = 0; i < groups->nr; i++)
		put_group(w, &groups->at[i]);
	cqs_encode_end(w, list);
}

static void put_requests(struct cqs_writer *w, enum cqs_attribute type,
			 const struct cqs_request *requests, u32 nr, u64 now_ns)
{
	struct nlattr *list = cqs_encode_begin(w, type);

	for (const struct cqs_request *request = requests; request < requests + nr; request++) {
		struct nlattr *item = cqs_encode_begin(w, CQS_A_ITEM);

		cqs_encode_string(w, CQS_A_OPCODE, cqs_opcode_names[request->opcode]);
		cqs_encode_bool(w, CQS_A_SIGNALLED, request->signalled);
		if (type == CQS_A_RECENT)
			cqs_encode_string(w, CQS_A_OUTCOME, cqs_counter_names[request->outcome]);
		cqs_encode_age(w, CQS_A_AGE, request->posted_ns, now_ns);
		cqs_encode_number(w, CQS_A_CHAIN, request->chain);
		cqs_encode_transfer(w, request->opcode, &request->transfer);
		cqs_encode_end(w, item);
	}
	cqs_encode_end(w, list);
}

/* What all candidates have in common, so that a reader who knows of no others blames none. */
const char *cqs_cause_shared_opcode(const struct cqs_cause *cause)
{
	for (u32 i = 1; i < cause->nr_candidates; i++) {
		if (cause->candidates[i].opcode != cause->candidates[0].opcode)
			return NULL;
	}
	if (!cause->nr_candidates || cause->nr_unlisted)
		return NULL;
	return cqs_opcode_names[cause->candidates[0].opcode];
}

static u32 shared_chain(const struct cqs_cause *cause)
{
	for (u32 i = 1; i < cause->nr_candidates; i++) {
		if (cause->candidates[i].chain != cause->candidates[0].chain)
			return 0;
	}
	return cause->nr_candidates && !cause->nr_unlisted ? cause->candidates[0].chain : 0;
}

static void put_cause(struct cqs_writer *w, const struct cqs_incident_record *record)
{
	struct nlattr *nest = cqs_encode_begin(w, CQS_A_CAUSE);
	const struct cqs_cause *cause = &record->cause;

	cqs_encode_string(w, CQS_A_STATUS, cqs_status_name(cause->status).text);
	cqs_encode_string(w, CQS_A_OPCODE, cqs_cause_shared_opcode(cause));
	cqs_encode_number(w, CQS_A_VENDOR_ERR, cause->vendor_err);
	cqs_encode_number(w, CQS_A_CHAIN, shared_chain(cause));
	if (cause->nr_candidates == 1) {
		cqs_encode_age(w, CQS_A_AGE, cause->candidates->posted_ns, record->recent_ns);
		cqs_encode_transfer(w, cause->candidates->opcode, &cause->candidates->transfer);
	}
	cqs_encode_nonzero(w, CQS_A_ALIKE, cause->nr_alike);
	if (cause->has_other_keys)
		cqs_encode_bool(w, CQS_A_OTHER_KEYS, true);
	if (cqs_cause_is_ambiguous(cause)) {
		cqs_encode_number(w, CQS_A_COUNT, cause->nr_candidates + cause->nr_unlisted);
		put_requests(w, CQS_A_CANDIDATES, cause->candidates, cause->nr_candidates,
			     record->recent_ns);
	}
	cqs_encode_end(w, nest);
}

static void put_outstanding(struct cqs_writer *w, const struct cqs_incident_record *record)
{
	struct nlattr *nest = cqs_encode_begin(w, CQS_A_OUTSTANDING);

	cqs_encode_number(w, CQS_A_SENDS, record->sends.nr);
	cqs_encode_number(w, CQS_A_RECEIVES, record->receives.nr);
	if (record->sends.nr)
		cqs_encode_age(w, CQS_A_AGE, record->sends.oldest_posted_ns, record->clock_ns);
	cqs_encode_end(w, nest);
}

void cqs_encode_incident_record(struct cqs_writer *w, const struct cqs_incident_record *record)
{
	cqs_encode_number(w, CQS_A_ID, record->id);
	cqs_encode_number(w, CQS_A_TIME, record->time_ns);
	cqs_encode_string(w, CQS_A_KIND, cqs_kind_names[record->kind]);
	cqs_encode_number(w, CQS_A_FLUSHED, record->flushed);
	if (record->has_event)
		cqs_encode_string(w, CQS_A_EVENT, cqs_async_event_name(record->event));
	if (record->kind == CQS_KIND_ERROR) {
		put_cause(w, record);
	} else if (record->kind == CQS_KIND_TEARDOWN) {
		struct nlattr *nest = cqs_encode_begin(w, CQS_A_CLOSED_BY);

		cqs_encode_number(w, CQS_A_CHAIN, record->closed_by);
		cqs_encode_end(w, nest);
	}
	put_outstanding(w, record);
	put_requests(w, CQS_A_RECENT, record->recent, record->nr_recent, record->recent_ns);
}
