// SPDX-License-Identifier: GPL-2.0
/* Commands of a storage protocol that got no answer in time. */
#include "why/rules.h"

struct waiting {
	const struct cqs_unanswered *oldest;
	u64 count;
	u64 since_ns;
};

static void consider(struct waiting *waiting, const struct cqs_unanswered *command, u64 stuck_ns)
{
	if (command->idle || command->age_ns < stuck_ns)
		return;
	waiting->count++;
	if (!waiting->oldest || command->age_ns > waiting->oldest->age_ns)
		waiting->oldest = command;
}

static struct waiting waiting_on(const struct cqs_end *end, u64 stuck_ns)
{
	const struct cqs_dead_commands *dead = end && end->incident ? end->incident->commands :
								      NULL;
	struct waiting waiting = {};

	for (size_t i = 0; dead && i < dead->oldest.nr; i++)
		consider(&waiting, &dead->oldest.at[i], stuck_ns);
	for (size_t i = 0; end && !end->incident && i < end->commands.nr; i++)
		consider(&waiting, end->commands.at[i], stuck_ns);
	if (waiting.oldest)
		waiting.since_ns = cqs_earlier_by(dead ? end->incident->time_ns : end->now_ns,
						  waiting.oldest->age_ns);
	return waiting;
}

bool cqs_has_unanswered(const struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	return waiting_on(end, inquiry->options->stuck_ns).count;
}

static bool is_same(const struct cqs_unanswered *a, const struct cqs_unanswered *b)
{
	return a->id == b->id && cqs_text_is(a->operation, b->operation) &&
	       !cqs_text_is(a->role, b->role);
}

static const struct cqs_unanswered *at_peer(const struct cqs_end *peer,
					    const struct cqs_unanswered *command)
{
	const struct cqs_dead_commands *dead = peer && peer->incident ? peer->incident->commands :
									NULL;

	for (size_t i = 0; dead && i < dead->oldest.nr; i++) {
		if (is_same(&dead->oldest.at[i], command))
			return &dead->oldest.at[i];
	}
	for (size_t i = 0; peer && i < peer->commands.nr; i++) {
		if (is_same(peer->commands.at[i], command))
			return peer->commands.at[i];
	}
	return NULL;
}

static const char *command_text(struct cqs_pool *pool, const char *operation, u64 bytes,
				struct cqs_optional_number block)
{
	const char *text =
		bytes ? cqs_pool_format(pool, "%s of %s", operation, cqs_bytes_text(pool, bytes)) :
			operation;

	return block.is_known ? cqs_pool_format(pool, "%s at block %llu", text, block.value) : text;
}

#define TARGET_ADVICE \
	"The fabric has delivered it, so look behind the target: at its disk, file system or threads."

static void tell_targets_part(struct cqs_clue *clue, const struct cqs_unanswered *command,
			      const char *target)
{
	bool is_over = !clue->finding.details.ongoing;

	if (cqs_text_is(command->progress, "answer_posted")) {
		cqs_clue_note(
			clue,
			"the target, %s, %s posted its answer, which %s not been seen to arrive",
			target, is_over ? "had" : "has", is_over ? "had" : "has");
		cqs_clue_advise(
			clue,
			"Look at the way back: the path to the initiator, its receives, and whether it polls for them.");
	} else if (cqs_text_is(command->progress, "data_moving")) {
		cqs_clue_note(clue,
			      "the target, %s, %s begun to move its data, and %s not answered",
			      target, is_over ? "had" : "has", is_over ? "had" : "has");
		cqs_clue_advise(
			clue,
			"If 'cqscope pending' on the target shows no transfer, the data has moved, and the wait is behind the target: at its disk, file system or threads.");
	} else {
		cqs_clue_note(clue, "the target, %s, %s it and %s not answered", target,
			      is_over ? "had" : "has", is_over ? "had" : "has");
		clue->finding.advice = TARGET_ADVICE;
	}
}

static void tell_initiators_part(struct cqs_clue *clue, const struct cqs_unanswered *command)
{
	const struct cqs_unanswered *there = at_peer(clue->end->peer, command);
	const char *target = cqs_peer_text(clue->inquiry, clue->end);

	if (there) {
		tell_targets_part(clue, there, target);
		return;
	}
	if (cqs_text_is(command->progress, "sent") ||
	    cqs_text_is(command->progress, "undelivered")) {
		cqs_clue_note(clue, "its send had no completion, so it may not have reached %s",
			      target);
		cqs_clue_advise(
			clue, "Check the path to the target, and that the target posts receives.");
	} else {
		cqs_clue_note(clue, "its send completed, so it reached %s", target);
		cqs_clue_advise(
			clue,
			"Look at the target: it has not answered, or its answer does not get back.");
	}
	cqs_clue_ask_peer(clue, "whether the target still has it, or has answered");
}

static void sign(struct cqs_clue *clue, bool is_target)
{
	const struct cqs_finding_details *details = &clue->finding.details;

	cqs_clue_sign(clue, "%s",
		      (is_target ? details->local_address : details->remote_address) ?:
			      clue->finding.owner				     ?:
										       "");
}

void cqs_why_commands(struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	u64 stuck_ns = inquiry->options->stuck_ns;
	struct waiting waiting = waiting_on(end, stuck_ns);
	const struct cqs_unanswered *command = waiting.oldest, *theirs;
	bool is_target = command && cqs_text_is(command->role, "target");
	struct cqs_clue *clue;
	const char *what;

	/* If the initiator is waiting too, it tells the story for both. */
	theirs = is_target ? waiting_on(end->peer, stuck_ns).oldest : NULL;
	if (!command || (theirs && !cqs_text_is(theirs->role, "target")))
		return;
	what = cqs_pool_format(inquiry->pool, "%s %s", command->protocol,
			       command_text(inquiry->pool, command->operation, command->bytes,
					    command->block));
	if (cqs_why_mtu(inquiry, end, waiting.since_ns,
			cqs_pool_format(inquiry->pool, "the %s had no answer for %s", what,
					cqs_time_text(command->age_ns))))
		return;
	clue = cqs_clue_of_end(inquiry, CQS_FOUND_COMMAND_UNANSWERED, end, waiting.since_ns);
	clue->finding.count = waiting.count;
	sign(clue, is_target);
	cqs_clue_sum_up(clue, "the %s %s %s %s no answer for %s", what,
			is_target ? "that came to" : "of", cqs_end_text(inquiry, end),
			end->incident ? "had" : "has had", cqs_time_text(command->age_ns));
	cqs_clue_note(clue, "it has the id 0x%llx%s%s", command->id,
		      command->lun.is_known ?
			      cqs_clue_format(clue, ", and is for %s %llu",
					      cqs_text_is(command->protocol, "nvme") ? "namespace" :
										       "LUN",
					      command->lun.value) :
			      "",
		      end->incident ? "; it died with its QP" : "");
	if (is_target)
		tell_targets_part(clue, command, end->id->owner);
	else
		tell_initiators_part(clue, command);
	cqs_clue_show(clue, end->machine, &command->poster,
		      cqs_clue_format(clue,
				      is_target ? "%s posted the answer" : "%s sent the command",
				      end->id->owner));
}

static struct cqs_optional_number number_of(const struct cqs_event *event,
					    enum cqs_event_number name)
{
	const struct cqs_amount *amount = cqs_event_amount(event, name);

	return amount ? cqs_known(amount->value) : (struct cqs_optional_number){};
}

/* The other end's event for the same command, if that was its slowest too. */
static const struct cqs_event *slow_at_peer(const struct cqs_end *peer,
					    const struct cqs_event *event)
{
	for (size_t i = 0; peer && i < cqs_machine_events(peer->machine)->nr; i++) {
		const struct cqs_event *other = &cqs_machine_events(peer->machine)->at[i];

		if (other->qpn.value == peer->id->qpn.value && other != event &&
		    cqs_event_type_of(other) == CQS_EVENT_SLOW_COMMAND &&
		    cqs_text_is(other->device, peer->id->device) &&
		    number_of(other, CQS_NUMBER_COMMAND_ID).value ==
			    number_of(event, CQS_NUMBER_COMMAND_ID).value &&
		    number_of(other, CQS_NUMBER_BLOCK).value ==
			    number_of(event, CQS_NUMBER_BLOCK).value)
			return other;
	}
	return NULL;
}

/* For a command that was answered in the end. */
void cqs_why_late_answer(struct cqs_inquiry *inquiry, struct cqs_machine *machine,
			 const struct cqs_event *event)
{
	u64 took_ns = number_of(event, CQS_NUMBER_LATENCY).value;
	bool is_target = cqs_text_is(event->detail, "target");
	const struct cqs_event *there;
	const struct cqs_end *end;
	struct cqs_clue *clue;

	if (took_ns < inquiry->options->stuck_ns)
		return;
	end = cqs_fleet_end_of_event(inquiry->fleet, machine, event);
	there = slow_at_peer(end ? end->peer : NULL, event);
	if (is_target && there)
		return;
	clue = cqs_clue_of_event(inquiry, CQS_FOUND_COMMAND_UNANSWERED, machine, event);
	clue->finding.time_ns = cqs_earlier_by(event->time_ns, took_ns);
	sign(clue, is_target);
	cqs_clue_sum_up(clue, "the %s %s %s was answered only after %s",
			command_text(inquiry->pool, event->subject ?: "command",
				     number_of(event, CQS_NUMBER_LENGTH).value,
				     number_of(event, CQS_NUMBER_BLOCK)),
			is_target ? "that came to" : "of", cqs_actor_text(inquiry, machine, event),
			cqs_time_text(took_ns));
	there = is_target ? event : there;
	if (there)
		cqs_clue_note(clue, "the target took %s from its arrival to the answer",
			      cqs_time_text(number_of(there, CQS_NUMBER_LATENCY).value));
	else
		cqs_clue_ask_peer(clue, "how much of that time the target took");
	if (there && number_of(there, CQS_NUMBER_LATENCY).value > took_ns / 2)
		clue->finding.advice = TARGET_ADVICE;
	else
		cqs_clue_advise(
			clue,
			"'cqscope stat --history' at both ends shows what else was slow then, and the ports' counters whether packets were lost.");
	cqs_clue_show(clue, machine, &event->caller,
		      cqs_clue_format(clue,
				      is_target ? "%s posted the answer" : "%s sent the command",
				      event->owner ?: "a consumer"));
}
