// SPDX-License-Identifier: GPL-2.0
#include "why/failure.h"

/* On iWARP the flushes of an orderly close come before the connection manager's word of it. */
#define IWARP_NOTICE (2 * NSEC_PER_SEC)

u64 cqs_failure_posted_ns(const struct cqs_incident *incident)
{
	const struct cqs_cause *cause = incident->cause;

	/* A receive can lie for hours before anything goes wrong. */
	if (!cause || (cause->opcode && cqs_opcode_is_receive(cause->opcode)))
		return incident->time_ns;
	return cqs_earlier_by(incident->time_ns, cause->age_ns.value);
}

struct cqs_clue *cqs_failure_clue(struct cqs_inquiry *inquiry, enum cqs_finding_code code,
				  const struct cqs_end *end)
{
	const struct cqs_cause *cause = end->incident->cause;
	struct cqs_clue *clue =
		cqs_clue_of_end(inquiry, code, end, cqs_failure_posted_ns(end->incident));
	const char *what = cqs_request_text(inquiry->pool, cause->opcode, &cause->transfer);

	if (cause->ambiguous)
		what = cqs_clue_format(clue, "one of %llu requests",
				       cause->nr_candidates.value + cause->nr_alike.value);
	else if (!cause->opcode)
		what = end->process ? "a request whose post was not followed" :
				      "a request from before watching began";
	if (cause->transfer.rkey.is_known)
		what = cqs_clue_format(clue, "%s with rkey 0x%llx", what,
				       cause->transfer.rkey.value);
	if (!cause->ambiguous && cause->nr_alike.value)
		what = cqs_clue_format(
			clue, "%s, or one of %llu more from the same code, not all with that %s,",
			what, cause->nr_alike.value, cause->has_other_keys ? "key" : "buffer");
	cqs_clue_note(clue, "%s failed: %s%s", what, cause->status,
		      cause->vendor_err ?
			      cqs_clue_format(clue, ", vendor error 0x%llx", cause->vendor_err) :
			      "");
	return clue;
}

void cqs_failure_show_poster(struct cqs_clue *clue)
{
	const struct cqs_cause *cause = clue->end->incident->cause;

	if (!cause->ambiguous)
		cqs_clue_show(clue, clue->machine, &cause->poster,
			      cqs_clue_format(clue, "%s posted the %s", clue->finding.owner,
					      cause->opcode ?: "request"));
	cqs_list_for_each(candidate, &cause->candidates)
		cqs_clue_show(clue, clue->machine, &candidate->poster,
			      cqs_clue_format(clue, "it may be the %s that was posted here",
					      candidate->opcode));
}

struct cqs_clue *cqs_stall_clue(struct cqs_inquiry *inquiry, enum cqs_finding_code code,
				const struct cqs_stall *stall)
{
	struct cqs_clue *clue = cqs_clue_of_end(inquiry, code, stall->end, stall->since_ns);
	const char *age =
		cqs_clue_format(clue, "%s", cqs_time_text(stall->until_ns - stall->since_ns));
	u64 count = stall->group ? stall->group->group.count : 1;

	if (!stall->group)
		cqs_clue_note(clue, "its %s had waited %s for a completion when its QP was closed",
			      stall->what, age);
	else if (count == 1)
		cqs_clue_note(clue, "its %s has had no completion for %s", stall->what, age);
	else
		cqs_clue_note(clue,
			      "its %s has had no completion for %s, and %s more wait behind it",
			      stall->what, age, cqs_count_text(count - 1));
	if (stall->group && cqs_process_has_ended(stall->end->process))
		cqs_clue_note(clue, "that was as of when its process %s",
			      cqs_process_fate(inquiry->pool, stall->end->process));
	if (stall->group)
		cqs_clue_goes_on(clue);
	return clue;
}

void cqs_stall_show_poster(struct cqs_clue *clue, const struct cqs_stall *stall)
{
	cqs_clue_show(clue, stall->end->machine, stall->poster,
		      cqs_clue_format(clue, "%s posted it", stall->end->id->owner));
}

/* Of a long series, the log keeps only a count, with the first and the last time. */
static const struct cqs_event *disconnect_of(const struct cqs_inquiry *inquiry,
					     const struct cqs_end *end, u64 time_ns)
{
	const struct cqs_event *own =
		cqs_fleet_event_of_end(inquiry->fleet, end, CQS_EVENT_DISCONNECTED);

	if (own)
		return own;
	cqs_list_for_each(event, cqs_machine_events(end->machine)) {
		if (event->count > 1 && event->time_ns <= time_ns &&
		    time_ns <= event->last_time_ns + IWARP_NOTICE &&
		    cqs_event_type_of(event) == CQS_EVENT_DISCONNECTED &&
		    cqs_is_same_consumer(event->owner, end->id->owner) &&
		    cqs_text_is(event->device, end->id->device))
			return event;
	}
	return NULL;
}

bool cqs_peer_had_left(const struct cqs_inquiry *inquiry, const struct cqs_end *end, u64 time_ns)
{
	const struct cqs_event *own = disconnect_of(inquiry, end, time_ns), *theirs;
	const struct cqs_end *peer = end->peer;

	if (own && !cqs_text_is(own->subject, "local") &&
	    own->time_ns <= time_ns + (end->info->connection ? 0 : IWARP_NOTICE))
		return true;
	if (!peer || !peer->incident || !cqs_incident_is(peer->incident, "teardown"))
		return false;
	theirs = disconnect_of(inquiry, peer, peer->incident->time_ns);
	return theirs && cqs_text_is(theirs->subject, "local") &&
	       !cqs_surely_before((struct cqs_moment){ end->machine, time_ns },
				  (struct cqs_moment){ peer->machine, peer->incident->time_ns });
}

bool cqs_had_disconnected(const struct cqs_inquiry *inquiry, const struct cqs_end *end, u64 time_ns)
{
	const struct cqs_event *own = disconnect_of(inquiry, end, time_ns);

	return (own && own->time_ns <= time_ns) || cqs_peer_had_left(inquiry, end, time_ns);
}
