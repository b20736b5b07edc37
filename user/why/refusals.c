// SPDX-License-Identifier: GPL-2.0
/* Control verbs and work requests that the driver refused. */
#include <errno.h>

#include "model/join.h"
#include "why/failure.h"

/* How soon a consumer tries again with less, or acts on the failure. */
#define AT_ONCE (2 * NSEC_PER_SEC)

static bool is_by_the_same(const struct cqs_event *a, const struct cqs_event *b)
{
	return cqs_text_is(a->owner, b->owner) && cqs_text_is(a->device, b->device) &&
	       a->pid.value == b->pid.value;
}

static bool exceeds(const struct cqs_amount *amount)
{
	return amount && amount->limit.is_known && amount->value > amount->limit.value;
}

static u64 amount_of(const struct cqs_event *event, enum cqs_event_number number)
{
	const struct cqs_amount *amount = cqs_event_amount(event, number);

	return amount ? amount->value : 0;
}

/*
 * A kernel consumer may ask again for a smaller queue, and a program may try out what works. But a
 * QP that could not be connected is not made up for by another.
 */
static bool was_worked_around(const struct cqs_machine *machine, const struct cqs_event *event)
{
	const struct cqs_event_list *log = cqs_machine_events(machine);

	if (cqs_text_is(event->subject, "modify_qp") && event->pid.is_known)
		return false;
	for (const struct cqs_event *next = event + 1;
	     next < log->at + log->nr && next->time_ns < event->last_time_ns + AT_ONCE; next++) {
		if (cqs_event_type_of(next) != CQS_EVENT_QP_CREATED || !is_by_the_same(next, event))
			continue;
		return event->pid.is_known || amount_of(next, CQS_NUMBER_MAX_SEND_WR) <
						      amount_of(event, CQS_NUMBER_MAX_SEND_WR);
	}
	return false;
}

/* A verb names no peer, but the step of the connection manager that led to it does. */
static void place_by_last_step(struct cqs_clue *clue, const struct cqs_event *event)
{
	const struct cqs_event_list *log = cqs_machine_events(clue->machine);

	for (const struct cqs_event *step = event;
	     step-- > log->at && step->time_ns + 5 * AT_ONCE > event->time_ns;) {
		if (is_by_the_same(step, event) && step->endpoints &&
		    step->endpoints->remote_address) {
			clue->finding.details.local_address = step->endpoints->local_address;
			clue->finding.details.remote_address = step->endpoints->remote_address;
			return;
		}
	}
}

/* On RoCE the kernel looks up the route and the neighbour when a QP is given its peer's GID. */
static bool is_of_gid(const struct cqs_event *event)
{
	u64 err = event->error_number.value;

	return event->pid.is_known &&
	       (cqs_text_is(event->subject, "modify_qp") ||
		cqs_text_is(event->subject, "create_ah")) &&
	       (err == ENETUNREACH || err == EHOSTUNREACH || err == ETIMEDOUT || err == ENODATA ||
		err == ENODEV || err == ENXIO);
}

static void advise_on_verb(struct cqs_clue *clue, const struct cqs_event *event)
{
	const struct cqs_amount *live = cqs_event_amount(event, CQS_NUMBER_LIVE);
	const struct cqs_amount *memlock = cqs_event_amount(event, CQS_NUMBER_MEMLOCK);

	cqs_list_for_each(each, &event->numbers) {
		if (exceeds(&each->amount)) {
			cqs_clue_advise(clue,
					"Ask for less: %s is %llu, and the device allows %llu.",
					each->name, each->amount.value, each->amount.limit.value);
			return;
		}
	}
	if (live && live->limit.is_known && live->value >= live->limit.value)
		cqs_clue_advise(
			clue,
			"The device has no more of these. Use fewer or smaller queues, or find who holds them with 'rdma resource show'.");
	else if (is_of_gid(event))
		cqs_clue_advise(
			clue,
			"The peer's GID cannot be reached from the GID at this end's index, or there is none at that index. 'ibv_devinfo -v' lists them: choose two of one type whose addresses can ping each other.");
	else if (event->pid.is_known && cqs_text_is(event->subject, "modify_qp") &&
		 event->error_number.value == EINVAL)
		cqs_clue_advise(
			clue,
			"A QP goes from RESET through INIT and RTR to RTS, and the mask must have exactly the attributes which that step takes. For RTR on RoCE, is_global must be set, and the GID at the index and the peer's must both be IPv4 or both IPv6.");
	else if (memlock)
		cqs_clue_advise(
			clue,
			"That process may lock only %s of memory. Raise the limit with 'ulimit -l', in limits.conf or in its service's LimitMEMLOCK.",
			cqs_size_text(memlock->value));
	else if (event->pid.is_known && event->error_number.value == ENOMEM &&
		 !cqs_is_event_of_program(event))
		cqs_clue_advise(clue,
				"Check the limit on locked memory of that process: ulimit -l.");
	else if (amount_of(event, CQS_NUMBER_WORKED))
		cqs_clue_advise(
			clue,
			"Nothing asked for is above a limit that the device states, and others like it worked, so the driver may have run out of them. Try fewer or smaller queues, and look at the kernel's log.");
	else
		cqs_clue_advise(
			clue,
			"Nothing asked for is above a limit that the device states. The kernel's log may have the driver's reason.");
}

static bool is_of_closing(const struct cqs_end *end, const struct cqs_event *event)
{
	/* Programs such as fio free in the wrong order, which harms no work: their exit frees all. */
	if (event->pid.is_known && event->error_number.value == EBUSY && event->subject &&
	    !strncmp(event->subject, "de", strlen("de")))
		return true;
	if (!cqs_text_is(event->subject, "modify_qp"))
		return false;
	return cqs_state_is_error(event->detail) || cqs_text_is(event->detail, "sqd") ||
	       (end && end->incident && end->incident->time_ns <= event->time_ns);
}

void cqs_why_verb_failed(struct cqs_inquiry *inquiry, struct cqs_machine *machine,
			 const struct cqs_event *event)
{
	const char *verb = event->subject ?: "a verb";
	struct cqs_clue *clue;

	if (is_of_closing(cqs_fleet_end_of_event(inquiry->fleet, machine, event), event) ||
	    was_worked_around(machine, event))
		return;
	/* That is the kernel's name for it. */
	if (event->pid.is_known && cqs_text_is(verb, "reg_user_mr"))
		verb = "reg_mr";
	clue = cqs_clue_of_event(inquiry, CQS_FOUND_VERB_FAILED, machine, event);
	if (!clue->finding.details.remote_address)
		place_by_last_step(clue, event);
	cqs_clue_sign(clue, "%s %s %s", event->owner ?: "", verb, event->error ?: "");
	cqs_clue_sum_up(clue, "the driver refused %s for %s: %s", verb,
			cqs_actor_text(inquiry, machine, event), event->error ?: "no reason given");
	cqs_clue_note(clue, "%s", event->text);
	cqs_clue_show(clue, machine, &event->caller,
		      cqs_clue_format(clue, "%s was called by", verb));
	advise_on_verb(clue, event);
}

static void note_what_fills(struct cqs_clue *clue, bool of_receives)
{
	const struct cqs_outstanding *most = NULL;

	for (size_t i = 0; clue->end && i < clue->end->requests.nr; i++) {
		const struct cqs_outstanding *each = clue->end->requests.at[i];

		if (cqs_opcode_is_receive(each->group.opcode) == of_receives &&
		    (!most || each->group.count > most->group.count))
			most = each;
	}
	if (most)
		cqs_clue_note(
			clue,
			"most of what it holds now is %s %s %s requests from %s, the oldest for %s",
			cqs_count_text(most->group.count),
			most->group.signalled ? "signalled" : "unsignalled", most->group.opcode,
			cqs_function_of(clue->inquiry, clue->machine, &most->group.poster,
					"one place"),
			cqs_time_text(most->group.age_ns));
}

void cqs_why_post_refused(struct cqs_inquiry *inquiry, struct cqs_machine *machine,
			  const struct cqs_event *event)
{
	const struct cqs_end *end = cqs_fleet_end_of_event(inquiry->fleet, machine, event);
	const struct cqs_amount *entries = cqs_event_amount(event, CQS_NUMBER_NUM_SGE);
	const struct cqs_amount *queued = cqs_event_amount(event, CQS_NUMBER_QUEUED);
	bool is_full =
		(event->error_number.value == ENOMEM || event->error_number.value == ENOSPC) &&
		!exceeds(entries);
	const char *poster =
		cqs_function_of(inquiry, machine, &event->caller, event->owner ?: "a consumer");
	const char *why = event->error ?: "no reason given";
	struct cqs_clue *clue;

	/* Some drivers refuse what others flush. */
	if (end &&
	    ((end->incident && end->incident->time_ns <= event->time_ns) ||
	     (!is_full && !exceeds(entries) && cqs_had_disconnected(inquiry, end, event->time_ns))))
		return;
	clue = cqs_clue_of_event(inquiry, CQS_FOUND_POST_REFUSED, machine, event);
	cqs_clue_sign(clue, "%s %s %s", event->owner ?: "", why, is_full ? "" : poster);
	cqs_clue_note(clue, "%s", event->text);
	if (exceeds(entries)) {
		why = cqs_clue_format(
			clue, "%s, as it has %llu scatter entries and the queue allows %llu", why,
			entries->value, entries->limit.value);
		cqs_clue_advise(
			clue,
			"Post fewer entries, or create the QP with more. A driver can grant fewer than were asked for, so use the number that it gives back.");
	} else if (is_full) {
		why = cqs_clue_format(clue, "%s, as the queue is full", why);
		note_what_fills(clue, event->subject && strstr(event->subject, "recv"));
		if (queued && queued->value &&
		    amount_of(event, CQS_NUMBER_UNSIGNALLED) == queued->value)
			cqs_clue_advise(
				clue,
				"Signal a request now and then: unsignalled ones leave the queue only with a later completion.");
		else
			cqs_clue_advise(
				clue,
				"Wait for completions before posting more, or create the QP with a larger queue.");
	} else {
		cqs_clue_advise(
			clue,
			"Check the request's opcode, flags and length against what the device supports, and that the QP is connected by then. The kernel's log may have the driver's reason.");
	}
	cqs_clue_sum_up(clue, "the driver refused the %s of %s: %s", event->detail ?: "request",
			end ? cqs_end_text(inquiry, end) : cqs_actor_text(inquiry, machine, event),
			why);
	cqs_clue_show(clue, machine, &event->caller,
		      cqs_clue_format(clue, "%s posted it", event->owner ?: "a consumer"));
}
