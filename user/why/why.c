// SPDX-License-Identifier: GPL-2.0
/* Puts each event and each QP to the rules, the most telling first. */
#include "model/meanings.h"
#include "why/coverage.h"
#include "why/failure.h"
#include "why/merge.h"

/* A QP that is in the error state this soon after it was adopted was so before watching began. */
#define AT_ADOPTION NSEC_PER_SEC

static void look_at_event(struct cqs_inquiry *inquiry, struct cqs_machine *machine,
			  const struct cqs_event *event)
{
	switch (cqs_event_type_of(event)) {
	case CQS_EVENT_VERB_FAILED:
		cqs_why_verb_failed(inquiry, machine, event);
		break;
	case CQS_EVENT_POST_REFUSED:
		cqs_why_post_refused(inquiry, machine, event);
		break;
	case CQS_EVENT_ASYNC_EVENT:
		if (cqs_text_is(event->subject, "device_fatal"))
			cqs_why_outage(inquiry, machine, event);
		break;
	case CQS_EVENT_PORT_DOWN:
	case CQS_EVENT_DEVICE_REMOVED:
		cqs_why_outage(inquiry, machine, event);
		break;
	case CQS_EVENT_SLOW_HANDLER:
		cqs_why_slow_handler(inquiry, machine, event);
		break;
	case CQS_EVENT_SLOW_COMMAND:
		cqs_why_late_answer(inquiry, machine, event);
		break;
	default:
		cqs_why_connection(inquiry, machine, event);
	}
}

static void request_failed(struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	const struct cqs_cause *cause = end->incident->cause;
	struct cqs_clue *clue = cqs_failure_clue(inquiry, CQS_FOUND_REQUEST_FAILED, end);

	cqs_clue_sign(clue, "%s %s", end->id->owner, cause->status);
	cqs_clue_sum_up(clue, "the %s of %s failed with %s", cause->opcode ?: "request",
			cqs_end_text(inquiry, end), cause->status);
	cqs_failure_show_poster(clue);
	if (cause->nr_alike.value)
		cqs_clue_note(
			clue,
			"on most drivers the completion would tell which, if each had a wr_id of its own");
	if (strstr(cause->status, "rem_"))
		cqs_clue_ask_peer(
			clue,
			end->incident->key ?
				"whether that key was registered, with which range and rights, and who ended it" :
				"why it refused the request");
	clue->finding.advice = cqs_status_meaning(end->info->driver, cause->status, cause->opcode);
}

static void note_last_request(struct cqs_clue *clue, const struct cqs_incident *incident)
{
	cqs_list_for_each(request, &incident->last_requests) {
		if (cqs_text_is(request->outcome, "completed") ||
		    cqs_text_is(request->outcome, "implied"))
			continue;
		cqs_clue_note(clue, "its oldest unfinished request was the %s, posted %s earlier",
			      cqs_request_text(clue->inquiry->pool, request->opcode,
					       &request->transfer),
			      cqs_time_text(request->age_ns));
		cqs_clue_show(clue, clue->machine, &request->poster,
			      "that request, which may be innocent, was posted by");
		return;
	}
}

static void qp_failed(struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	const struct cqs_incident *incident = end->incident;
	struct cqs_clue *clue =
		cqs_clue_of_end(inquiry, CQS_FOUND_QP_FAILED, end, incident->time_ns);

	cqs_clue_sign(clue, "%s %s", end->id->owner, incident->event ?: "");
	if (incident->event) {
		cqs_clue_sum_up(clue, "%s failed: its device reported %s",
				cqs_end_text(inquiry, end), incident->event);
		clue->finding.advice = cqs_event_meaning(end->info->driver, incident->event);
	} else {
		cqs_clue_sum_up(clue, "%s went to the error state, for a reason that was not seen",
				cqs_end_text(inquiry, end));
		if (incident->flushed)
			cqs_clue_note(
				clue,
				"no completion failed, and its consumer did not close it, but requests were flushed");
		else
			cqs_clue_note(
				clue,
				"the driver says so when asked; no completion has been polled since, so an error may lie in its CQ");
		cqs_clue_advise(
			clue,
			"A QP does this when it refuses a request of its peer, and on some drivers when one of its own is faulty. Look at the other end's records, and at the kernel's log.");
	}
	note_last_request(clue, incident);
	cqs_clue_ask_peer(clue, "whether one of its requests was refused here, and why");
}

/* A QP that has gone by now may have been in the middle of an orderly close. */
static bool was_closing_at_adoption(const struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	return end->info->adopted && !end->info->state && end->info->age_ns.value < AT_ADOPTION &&
	       (!end->is_live || end->now_ns < end->incident->time_ns + inquiry->options->stuck_ns);
}

static bool only_left(const struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	const struct cqs_incident *incident = end->incident;
	const struct cqs_cause *cause = incident->cause;

	if (cqs_incident_is(incident, "teardown"))
		return true;
	/* Soft-iWARP can fail a send that its own close overtakes. */
	if (cause && cqs_text_is(cause->status, "loc_qp_op_err") &&
	    cqs_text_is(end->info->driver, "siw"))
		return cqs_had_disconnected(inquiry, end, incident->time_ns);
	/* The kernel disconnects for a process that dies, but that is no orderly leave. */
	if (cause && end->peer && end->peer->process && !end->peer->incident &&
	    cqs_text_is(end->peer->process->state, "vanished"))
		return false;
	/* What is on its way to a QP that closes can fail in these ways. */
	if (cause)
		return (strstr(cause->status, "rem_") || strstr(cause->status, "retry")) &&
		       cqs_peer_had_left(inquiry, end, incident->time_ns);
	return !incident->event &&
	       (cqs_had_disconnected(inquiry, end, incident->time_ns) ||
		was_closing_at_adoption(inquiry, end) || cqs_qp_never_connected(end->info));
}

static void look_at_incident(struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	const struct cqs_incident *incident = end->incident;
	const struct cqs_cause *cause = incident->cause;

	if (only_left(inquiry, end)) {
		cqs_clue_of_end(inquiry, CQS_FOUND_NOTHING, end, incident->time_ns);
		return;
	}
	if (cqs_why_cq_error(inquiry, end) ||
	    (cause && (cqs_why_key(inquiry, end) || cqs_why_receive_failed(inquiry, end))))
		return;
	if (cqs_why_mtu(inquiry, end, cqs_failure_posted_ns(incident),
			cause ? cqs_pool_format(inquiry->pool, "its %s failed: %s",
						cqs_request_text(inquiry->pool, cause->opcode,
								 &cause->transfer),
						cause->status) :
				"the QP went to the error state"))
		return;
	if (!cause)
		qp_failed(inquiry, end);
	else if (!cqs_why_retries_ran_out(inquiry, end))
		request_failed(inquiry, end);
}

/* Its oldest signalled send, now or when it was closed. Returns false if that is not stuck. */
static bool find_stall(const struct cqs_inquiry *inquiry, const struct cqs_end *end,
		       struct cqs_stall *stall)
{
	const struct cqs_incident *incident = end->incident;
	u64 age_ns = 0;

	*stall = (struct cqs_stall){ end, .until_ns = incident ? incident->time_ns : end->now_ns };
	for (size_t i = 0; incident && !incident->cause && i < incident->last_requests.nr; i++) {
		const struct cqs_work_request *request = &incident->last_requests.at[i];

		if (request->signalled && cqs_text_is(request->outcome, "pending") &&
		    request->age_ns > age_ns) {
			age_ns = request->age_ns;
			stall->what = cqs_request_text(inquiry->pool, request->opcode,
						       &request->transfer);
			stall->poster = &request->poster;
		}
	}
	for (size_t i = 0; !incident && !cqs_state_is_error(end->state) && i < end->requests.nr;
	     i++) {
		const struct cqs_request_group *group = &end->requests.at[i]->group;

		if (group->signalled && !cqs_opcode_is_receive(group->opcode) &&
		    group->age_ns > age_ns) {
			age_ns = group->age_ns;
			stall->what =
				cqs_request_text(inquiry->pool, group->opcode, &group->oldest);
			stall->poster = &group->poster;
			stall->group = end->requests.at[i];
		}
	}
	stall->since_ns = cqs_earlier_by(stall->until_ns, age_ns);
	return age_ns && age_ns >= inquiry->options->stuck_ns;
}

static void look_at_stall(struct cqs_inquiry *inquiry, const struct cqs_stall *stall)
{
	bool is_due = stall->group && !stall->group->group.idle;

	if ((is_due && cqs_why_peer_not_ready(inquiry, stall)) ||
	    cqs_why_completion_held(inquiry, stall))
		return;
	if (is_due &&
	    cqs_why_mtu(inquiry, stall->end, stall->since_ns,
			cqs_pool_format(inquiry->pool, "its %s has had no completion for %s",
					stall->what,
					cqs_time_text(stall->until_ns - stall->since_ns))))
		return;
	/* A send that lies unpolled says nothing, unless a command waits on it too. */
	if (!is_due && !cqs_has_unanswered(inquiry, stall->end))
		return;
	if (is_due || !cqs_why_peer_not_ready(inquiry, stall))
		cqs_why_no_acknowledgement(inquiry, stall);
}

static void look_at_end(struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	struct cqs_stall stall;

	if (end->incident)
		look_at_incident(inquiry, end);
	if (find_stall(inquiry, end, &stall))
		look_at_stall(inquiry, &stall);
	cqs_why_commands(inquiry, end);
	cqs_why_starved(inquiry, end);
	cqs_why_unflushed(inquiry, end);
	cqs_why_killed(inquiry, end);
}

struct cqs_verdict cqs_why(const struct cqs_fleet *fleet, const struct cqs_why_options *options)
{
	struct cqs_inquiry *inquiry = cqs_pool_alloc(fleet->pool, sizeof(*inquiry));
	struct cqs_verdict verdict = {};

	*inquiry = (struct cqs_inquiry){ fleet->pool, fleet, options };
	cqs_list_for_each(machine, &fleet->machines) {
		cqs_list_for_each(event, cqs_machine_events(*machine))
			look_at_event(inquiry, *machine, event);
		cqs_list_for_each(end, &(*machine)->ends)
			look_at_end(inquiry, *end);
		cqs_why_packet_loss(inquiry, *machine);
		cqs_why_unwatched(inquiry, *machine);
	}
	cqs_list_keep(clue, &inquiry->clues,
		      MAX((*clue)->finding.details.last_time_ns, (*clue)->bears_until_ns) >=
			      options->since_ns);
	verdict.findings = cqs_merge_clues(inquiry);
	cqs_tell_coverage(inquiry, &verdict);
	return verdict;
}
