// SPDX-License-Identifier: GPL-2.0
/* Completions that do not get through to their consumer. */
#include "why/failure.h"
#include "why/signs.h"

/* A poll this long after a post has missed its completion, and did not just come too soon. */
#define MISSED_AFTER (100 * NSEC_PER_MSEC)
/* A CQ's times are in ticks. */
#define TICK (10 * NSEC_PER_MSEC)

#define OVERRUN_ADVICE                                                                           \
	"Make the CQ as large as all the signalled requests that can be outstanding on its QPs " \
	"together, or post fewer between polls."

static const struct cqs_cq *send_cq_of(const struct cqs_end *end)
{
	cqs_list_for_each(cq, &end->machine->recording->stat.cqs) {
		if (end->info->send_cq.is_known && cq->serial == end->info->send_cq.value)
			return cq;
	}
	return NULL;
}

static bool was_polled_since(const struct cqs_cq *cq, u64 age_ns)
{
	return cq->polled_ago_ns.is_known && cq->polled_ago_ns.value + MISSED_AFTER <= age_ns;
}

static bool runs_handlers(const struct cqs_cq *cq)
{
	return cqs_text_is(cq->poll_context, "softirq") ||
	       cqs_text_is(cq->poll_context, "workqueue");
}

bool cqs_all_were_received(const struct cqs_end *end)
{
	const struct cqs_counters *theirs = end->peer ? end->peer->counters : NULL;
	u64 sent = 0, received, other;

	if (!theirs || !end->counters)
		return false;
	cqs_list_for_each(posted, &end->counters->posted)
		sent += cqs_opcode_takes_a_receive(posted->name) ? posted->count : 0;
	other = theirs->latency.count + cqs_counter(theirs, CQS_UNTIMED);
	received =
		cqs_counter(theirs, CQS_COMPLETED) - MIN(cqs_counter(theirs, CQS_COMPLETED), other);
	/* Another machine may have been counting for longer, and then a surplus proves nothing. */
	return sent && (end->peer->machine == end->machine ? received >= sent : received == sent);
}

/* The verbs give up after (retry_cnt + 1) tries of at most four times 4.096 us << timeout. */
static bool outlasts_retries(const struct cqs_end *end, u64 age_ns)
{
	const struct cqs_connection *connection = end->info->connection;
	u64 timeout = connection ? connection->timeout.value : 0;

	return timeout && timeout < 32 && connection->retry_cnt.is_known &&
	       age_ns / 4 / ((connection->retry_cnt.value & 7) + 1) > 4096ULL << timeout;
}

/* What shows that the request has left the wire, or NULL. */
static const char *proof_of_delivery(struct cqs_pool *pool, const struct cqs_stall *stall)
{
	const struct cqs_end *end = stall->end;
	const struct cqs_port *port = cqs_port_of(end);
	struct cqs_sign retries = cqs_sign_of(port, CQS_RETRIES, stall->since_ns, stall->until_ns);

	/* With retries on a port that hears nothing, it may be the acknowledgement that is lost. */
	if (retries.move.count && cqs_port_silence(pool, port, stall->since_ns))
		return NULL;
	if (cqs_opcode_takes_a_receive(stall->group->group.opcode) && cqs_all_were_received(end))
		return "it was delivered: the peer has received every message that was sent";
	if (retries.is_counted && !retries.move.count)
		return "it was most likely delivered: its port has counted no retry since";
	if (!retries.is_counted && outlasts_retries(end, stall->until_ns - stall->since_ns))
		return "it was most likely delivered: its retries would have run out by now";
	return NULL;
}

static u64 count_signalled(const struct cqs_end *end)
{
	u64 nr = 0;

	cqs_list_for_each(each, &end->requests) {
		if ((*each)->group.signalled && !cqs_opcode_is_receive((*each)->group.opcode))
			nr += (*each)->group.count;
	}
	return nr;
}

static struct cqs_clue *overrun(struct cqs_inquiry *inquiry, const struct cqs_stall *stall,
				const struct cqs_cq *cq)
{
	bool was_missed = was_polled_since(cq, stall->until_ns - stall->since_ns);
	u64 nr = count_signalled(stall->end);
	struct cqs_clue *clue;

	/* A CQ that is polled on demand can hold a few that came just after the last poll. */
	if (was_missed ? cq->demand <= (stall->group->group.idle ? 2 : 1) * cq->size :
			 nr <= cq->size || !stall->group->group.unpolled)
		return NULL;
	clue = cqs_stall_clue(inquiry, CQS_FOUND_CQ_OVERRUN, stall);
	cqs_clue_sum_up(clue,
			"the CQ of %s has overflowed: %llu signalled requests on a CQ of %llu",
			cqs_end_text(inquiry, stall->end), was_missed ? nr + cq->size : nr,
			cq->size);
	if (was_missed)
		cqs_clue_note(
			clue,
			"it was polled %s ago and did not have these %llu, which beside the %llu that fit makes at least that many",
			cqs_time_text(cq->polled_ago_ns.value), nr, cq->size);
	cqs_clue_note(clue, "the queues that complete on it hold %llu requests", cq->demand);
	clue->finding.advice = OVERRUN_ADVICE;
	return clue;
}

static void note_handlers(struct cqs_clue *clue, const struct cqs_cq *cq)
{
	struct cqs_texts names = {};

	if (!cq->slowest)
		return;
	cqs_list_for_each(handler, &cq->slowest->handlers)
		*cqs_list_add(clue->inquiry->pool, &names) = handler->function;
	cqs_clue_note(clue, "its slowest batch of handlers took %s, in %s",
		      cqs_time_text(cq->slowest->duration_ns),
		      cqs_texts_join(clue->inquiry->pool, &names, ", ") ?: "an unknown function");
}

/* The core polls again only when the handlers of the last batch have returned. */
static struct cqs_clue *backlog(struct cqs_inquiry *inquiry, const struct cqs_stall *stall,
				const struct cqs_cq *cq)
{
	struct cqs_clue *clue;

	if (!runs_handlers(cq) || !cq->slowest || cq->slowest->duration_ns < MISSED_AFTER ||
	    !cq->polled_ago_ns.is_known || cq->polled_ago_ns.value > 2 * cq->slowest->duration_ns ||
	    (cq->armed_ago_ns.is_known &&
	     cq->armed_ago_ns.value + MISSED_AFTER < stall->until_ns - stall->since_ns))
		return NULL;
	clue = cqs_stall_clue(inquiry, CQS_FOUND_SLOW_HANDLER, stall);
	clue->finding.severity = "failure";
	cqs_clue_sum_up(clue, "the completions of %s wait behind a slow handler",
			cqs_end_text(inquiry, stall->end));
	note_handlers(clue, cq);
	cqs_clue_advise(clue, "Move slow work out of the handler, to a work item of its own.");
	return clue;
}

static struct cqs_clue *unpolled(struct cqs_inquiry *inquiry, const struct cqs_stall *stall,
				 const struct cqs_cq *cq)
{
	u64 age_ns = stall->until_ns - stall->since_ns;
	bool was_armed =
		cq->armed_ago_ns.is_known && cq->armed_ago_ns.value < age_ns + TICK &&
		(!cq->polled_ago_ns.is_known || cq->armed_ago_ns.value <= cq->polled_ago_ns.value);
	struct cqs_clue *clue;

	if (stall->group->group.idle || was_polled_since(cq, age_ns))
		return NULL;
	clue = cqs_stall_clue(inquiry, CQS_FOUND_CQ_NOT_POLLED, stall);
	cqs_clue_sum_up(clue, "%s does not poll its CQ, in which a completion waits",
			cqs_end_text(inquiry, stall->end));
	if (cq->polled_ago_ns.is_known)
		cqs_clue_note(clue, "the CQ was last polled %s ago",
			      cqs_time_text(cq->polled_ago_ns.value));
	else
		cqs_clue_note(clue, "the CQ has %s",
			      stall->end->process ? "never been polled" :
						    "not been polled since watching began");
	/* A program takes its notifications when it likes, so it may only be late. */
	if (stall->end->process) {
		clue->finding.severity = was_armed ? "failure" : "warning";
		cqs_clue_note(
			clue,
			"if the program is busy or stopped, and not waiting, it is only late");
	}
	if (runs_handlers(cq)) {
		cqs_clue_advise(
			clue,
			"The core polls this CQ, so a handler has not returned, the %s that runs them is held up, or the interrupt was lost. Look for a blocked task with 'echo w >/proc/sysrq-trigger'.",
			cq->poll_context);
	} else if (was_armed) {
		cqs_clue_note(
			clue,
			"it was armed too late, %s after the post, and not polled after that: arming reports only later completions",
			cqs_time_text(cqs_earlier_by(age_ns, cq->armed_ago_ns.value)));
		cqs_clue_advise(
			clue, "Poll once more after arming%s.",
			stall->end->process ?
				", before waiting for an event" :
				", or arm with IB_CQ_REPORT_MISSED_EVENTS and poll if that says so");
	} else {
		cqs_clue_advise(
			clue,
			"Arm the CQ again after each notification, and then poll it until it is empty.");
	}
	return clue;
}

bool cqs_why_completion_held(struct cqs_inquiry *inquiry, const struct cqs_stall *stall)
{
	const struct cqs_cq *cq = stall->group ? send_cq_of(stall->end) : NULL;
	const char *proof = cq ? proof_of_delivery(inquiry->pool, stall) : NULL;
	struct cqs_clue *clue = NULL;

	if (proof)
		clue = backlog(inquiry, stall, cq)	   ?:
			       overrun(inquiry, stall, cq) ?:
							     unpolled(inquiry, stall, cq);
	if (!clue)
		return false;
	cqs_clue_note(clue, "%s", proof);
	cqs_clue_sign(clue, "%s", stall->end->id->owner);
	cqs_stall_show_poster(clue, stall);
	return true;
}

bool cqs_why_cq_error(struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	const struct cqs_incident *incident = end->incident;
	const struct cqs_cq *cq = send_cq_of(end);
	struct cqs_clue *clue;

	if (!cqs_text_is(incident->event, "cq_err"))
		return false;
	clue = cqs_clue_of_end(inquiry, CQS_FOUND_CQ_OVERRUN, end, incident->time_ns);
	cqs_clue_sign(clue, "%s", end->id->owner);
	cqs_clue_sum_up(clue, "a CQ of %s failed, which nearly always means that it overflowed",
			cqs_end_text(inquiry, end));
	cqs_clue_note(clue, "the device reported cq_err");
	if (incident->outstanding)
		cqs_clue_note(clue, "this QP had %llu sends and %llu receives outstanding",
			      incident->outstanding->sends, incident->outstanding->receives);
	if (cq)
		cqs_clue_note(
			clue,
			"the CQ of its sends holds %llu, and the queues that complete on it %llu",
			cq->size, cq->demand);
	clue->finding.advice = OVERRUN_ADVICE;
	return true;
}

void cqs_why_slow_handler(struct cqs_inquiry *inquiry, struct cqs_machine *machine,
			  const struct cqs_event *event)
{
	const struct cqs_amount *nr = cqs_event_amount(event, CQS_NUMBER_COMPLETIONS);
	const struct cqs_amount *total = cqs_event_amount(event, CQS_NUMBER_DURATION);
	struct cqs_clue *clue;

	if (!nr || !nr->value || !total || !event->subject)
		return;
	clue = cqs_clue_of_event(inquiry, CQS_FOUND_SLOW_HANDLER, machine, event);
	cqs_clue_sign(clue, "%s", event->owner ?: "");
	cqs_clue_sum_up(clue, "the completion handler %s of %s%s takes %s", event->subject,
			cqs_actor_text(inquiry, machine, event),
			event->detail ? ", or another on its CQ," : "",
			cqs_time_text(total->value / nr->value));
	cqs_clue_note(clue, "%s", event->text);
	cqs_clue_note(clue, "every other completion on that CQ waits meanwhile");
	cqs_clue_advise(clue, "Move slow work out of the handler, to a work item of its own.");
}

/*
 * A drain's marker counts whoever polls. Some drivers post theirs unseen, so a receive counts too
 * if the core polls its CQ. An unsignalled send that had succeeded is never flushed.
 */
static const struct cqs_outstanding *find_unflushed(const struct cqs_end *end, u64 stuck_ns)
{
	const struct cqs_outstanding *found = NULL;

	cqs_list_for_each(each, &end->requests) {
		const struct cqs_request_group *group = &(*each)->group;

		if (group->age_ns < stuck_ns || !group->signalled)
			continue;
		if (cqs_opcode_is_drain_marker(group->opcode))
			return *each;
		if (!found && cqs_opcode_is_receive(group->opcode) && (*each)->cq &&
		    runs_handlers((*each)->cq))
			found = *each;
	}
	return found;
}

void cqs_why_unflushed(struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	const struct cqs_outstanding *stuck = NULL;
	const struct cqs_request_group *group;
	struct cqs_clue *clue;

	if (cqs_state_is_error(end->state))
		stuck = find_unflushed(end, inquiry->options->stuck_ns);
	if (!stuck)
		return;
	group = &stuck->group;
	clue = cqs_clue_of_end(inquiry, CQS_FOUND_DRAIN_STUCK, end,
			       cqs_earlier_by(end->now_ns, group->age_ns));
	cqs_clue_goes_on(clue);
	cqs_clue_sign(clue, "%s", end->id->owner);
	cqs_clue_sum_up(clue, "%s is in the error state, and has a %s that was never flushed",
			cqs_end_text(inquiry, end),
			cqs_opcode_is_receive(group->opcode) ? "receive" : "send");
	if (cqs_opcode_is_drain_marker(group->opcode)) {
		cqs_clue_note(clue, "it is the marker of a drain, for which %s has waited %s",
			      cqs_function_of(inquiry, end->machine, &group->poster,
					      end->id->owner),
			      cqs_time_text(group->age_ns));
		cqs_clue_show(clue, end->machine, &group->poster, "the drain waits here");
	} else {
		cqs_clue_note(
			clue,
			"%s should have been flushed %s ago, and a drain of this QP cannot end before",
			cqs_counted(inquiry->pool, group->count, "receive"),
			cqs_time_text(group->age_ns));
		if (end->incident && end->incident->closed_by)
			cqs_clue_show(clue, end->machine, end->incident->closed_by,
				      "it was closed by");
	}
	if (stuck->cq && stuck->cq->polled_ago_ns.is_known)
		cqs_clue_note(clue, "its CQ, of %llu entries, was last polled %s ago",
			      stuck->cq->size, cqs_time_text(stuck->cq->polled_ago_ns.value));
	cqs_clue_advise(
		clue,
		"The driver must complete every request of a QP in the error state. Check that the CQ has room for the flushes and that its handlers are not themselves waiting for the drain; if so, report it to the driver's maintainers.");
}
