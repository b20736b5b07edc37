// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/incident.h"

static const struct cqs_type cqs_work_request_type =
	CQS_TYPE(cqs_work_request, CQS_VALUE(cqs_work_request, opcode, "opcode", CQS_A_OPCODE),
		 CQS_VALUE(cqs_work_request, signalled, "signalled", CQS_A_SIGNALLED),
		 CQS_VALUE(cqs_work_request, outcome, "outcome", CQS_A_OUTCOME),
		 CQS_VALUE(cqs_work_request, age_ns, "age_ns", CQS_A_AGE),
		 CQS_INLINE(cqs_work_request, poster, 0, cqs_caller),
		 CQS_INLINE(cqs_work_request, transfer, 0, cqs_transfer));

static const struct cqs_type cqs_candidate_type =
	CQS_TYPE(cqs_candidate, CQS_VALUE(cqs_candidate, opcode, "opcode", CQS_A_OPCODE),
		 CQS_VALUE(cqs_candidate, signalled, "signalled", CQS_A_SIGNALLED),
		 CQS_VALUE(cqs_candidate, age_ns, "age_ns", CQS_A_AGE),
		 CQS_INLINE(cqs_candidate, poster, 0, cqs_caller),
		 CQS_INLINE(cqs_candidate, transfer, 0, cqs_transfer));

const struct cqs_type cqs_cause_type =
	CQS_TYPE(cqs_cause, CQS_VALUE(cqs_cause, status, "status", CQS_A_STATUS),
		 CQS_VALUE(cqs_cause, opcode, "opcode", CQS_A_OPCODE, CQS_NULLABLE),
		 CQS_VALUE(cqs_cause, vendor_err, "vendor_err", CQS_A_VENDOR_ERR),
		 CQS_INLINE(cqs_cause, poster, 0, cqs_caller),
		 CQS_VALUE(cqs_cause, ambiguous, "ambiguous", 0, CQS_IF_TRUE),
		 CQS_VALUE(cqs_cause, nr_candidates, "candidate_count", CQS_A_COUNT),
		 CQS_LIST(cqs_cause, candidates, "candidates", CQS_A_CANDIDATES, cqs_candidate,
			  CQS_OPTIONAL),
		 CQS_VALUE(cqs_cause, nr_alike, "alike", CQS_A_ALIKE),
		 CQS_VALUE(cqs_cause, has_other_keys, "other_keys", CQS_A_OTHER_KEYS, CQS_IF_TRUE),
		 CQS_VALUE(cqs_cause, age_ns, "age_ns", CQS_A_AGE),
		 CQS_INLINE(cqs_cause, transfer, 0, cqs_transfer));

static const struct cqs_type cqs_backlog_type =
	CQS_TYPE(cqs_backlog, CQS_VALUE(cqs_backlog, sends, "sends", CQS_A_SENDS),
		 CQS_VALUE(cqs_backlog, receives, "receives", CQS_A_RECEIVES),
		 CQS_VALUE(cqs_backlog, age_ns, "age_ns", CQS_A_AGE));

static const struct cqs_type cqs_other_end_type =
	CQS_TYPE(cqs_other_end, CQS_VALUE(cqs_other_end, host, "host", 0),
		 CQS_INLINE(cqs_other_end, queue, 0, cqs_queue_id),
		 CQS_VALUE(cqs_other_end, state, "state", 0, CQS_OPTIONAL),
		 CQS_VALUE(cqs_other_end, incident, "incident", 0, CQS_NULLABLE),
		 CQS_VALUE(cqs_other_end, kind, "kind", 0, CQS_OPTIONAL),
		 CQS_VALUE(cqs_other_end, aligned_ns, "aligned_time", 0, CQS_DATE),
		 CQS_VALUE(cqs_other_end, order, "order", 0, CQS_OPTIONAL));

const struct cqs_type cqs_incident_type = CQS_TYPE(
	cqs_incident, CQS_VALUE(cqs_incident, id, "id", CQS_A_ID),
	CQS_INLINE(cqs_incident, queue, 0, cqs_queue_id),
	CQS_VALUE(cqs_incident, kind, "kind", CQS_A_KIND),
	CQS_VALUE(cqs_incident, flushed, "flushed", CQS_A_FLUSHED),
	CQS_VALUE(cqs_incident, event, "event", CQS_A_EVENT, CQS_OPTIONAL),
	CQS_VALUE(cqs_incident, peer_incident, "peer_incident", CQS_A_PEER_INCIDENT, CQS_NULLABLE),
	CQS_INLINE(cqs_incident, info, 0, cqs_qp_info),
	CQS_OBJECT(cqs_incident, outstanding, "outstanding", CQS_A_OUTSTANDING, cqs_backlog,
		   CQS_OPTIONAL),
	CQS_OBJECT(cqs_incident, cause, "cause", CQS_A_CAUSE, cqs_cause, CQS_NULLABLE),
	CQS_OBJECT(cqs_incident, closed_by, "closed_by", CQS_A_CLOSED_BY, cqs_caller, CQS_NULLABLE),
	CQS_LIST(cqs_incident, last_requests, "last_requests", CQS_A_RECENT, cqs_work_request),
	CQS_FIELD(cqs_incident, last_counts, "last_counts", CQS_A_LAST_COUNTS,
		  &cqs_last_counts_type, CQS_FORM_POINTER, CQS_OPTIONAL),
	CQS_VALUE(cqs_incident, time_ns, "time", CQS_A_TIME, CQS_DATE),
	CQS_VALUE(cqs_incident, explanation, "explanation", 0),
	CQS_LIST(cqs_incident, just_before, "just_before", 0, cqs_event, CQS_OPTIONAL),
	CQS_LIST(cqs_incident, port_counters, "port_counters", 0, cqs_moved_counter, CQS_OPTIONAL),
	CQS_VALUE(cqs_incident, host, "host", 0, CQS_OPTIONAL),
	CQS_VALUE(cqs_incident, aligned_ns, "aligned_time", 0, CQS_DATE),
	CQS_OBJECT(cqs_incident, other_end, "other_end", 0, cqs_other_end, CQS_OPTIONAL),
	CQS_VALUE(cqs_incident, sequence, NULL, CQS_A_SEQUENCE),
	CQS_OBJECT(cqs_incident, key, "key", CQS_A_KEY_TRACE, cqs_key_trace, CQS_OPTIONAL),
	CQS_OBJECT(cqs_incident, commands, "commands", CQS_A_DEAD_COMMANDS, cqs_dead_commands,
		   CQS_OPTIONAL));

const struct cqs_type cqs_incidents_type =
	CQS_TYPE(cqs_incidents, CQS_LIST(cqs_incidents, incidents, "incidents", 0, cqs_incident),
		 CQS_VALUE(cqs_incidents, lost, "lost", 0));

const char *const cqs_incident_kinds[CQS_NR_KINDS] = { "error", "event", "unknown", "teardown" };

void cqs_cause_settle(struct cqs_cause *cause)
{
	bool has_unlisted = cause->nr_candidates.value > cause->candidates.nr;

	cause->ambiguous = cause->candidates.nr > 1 || (cause->candidates.nr && has_unlisted);
	if (!cause->ambiguous)
		return;
	cause->opcode = cause->candidates.at->opcode;
	cause->poster = cause->candidates.at->poster;
	cqs_list_for_each(candidate, &cause->candidates) {
		if (has_unlisted || strcmp(candidate->opcode, cause->candidates.at->opcode) != 0)
			cause->opcode = NULL;
		if (has_unlisted || candidate->poster.chain != cause->candidates.at->poster.chain)
			cause->poster = (struct cqs_caller){};
	}
}

bool cqs_incident_is(const struct cqs_incident *incident, const char *kind)
{
	return !strcmp(incident->kind, kind);
}

bool cqs_incident_has_cause(const struct cqs_incident *incident)
{
	return cqs_incident_is(incident, "error") || cqs_incident_is(incident, "event");
}

bool cqs_incident_has_changed(const struct cqs_incident *now, const struct cqs_incident *before)
{
	return !cqs_incident_is(now, before->kind) || now->flushed != before->flushed ||
	       now->peer_incident.value != before->peer_incident.value ||
	       !now->event != !before->event || !now->info.connection != !before->info.connection;
}
