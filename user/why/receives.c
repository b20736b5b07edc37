// SPDX-License-Identifier: GPL-2.0
/* A receive queue that was empty, or whose buffer was too short. */
#include "why/failure.h"
#include "why/signs.h"

#define NO_RECEIVES_ADVICE                                                                      \
	"Post receives before the peer can send, and again after each completion. If the peer " \
	"may send more than are posted, the protocol needs credits, or a larger rnr_retry."

static bool is_send(const char *opcode)
{
	return opcode && !strncmp(opcode, "send", strlen("send"));
}

/* The message that @sender had on its way when a receive of @room bytes failed. */
static const struct cqs_transfer *message_of(const struct cqs_end *sender, u64 room,
					     const struct cqs_caller **poster)
{
	const struct cqs_incident *incident = sender ? sender->incident : NULL;

	if (incident && incident->cause && is_send(incident->cause->opcode)) {
		const struct cqs_cause *cause = incident->cause;
		bool is_one_of_many = cause->ambiguous || cause->nr_alike.value;

		*poster = &cause->poster;
		return is_one_of_many && cause->transfer.length.value <= room ? NULL :
										&cause->transfer;
	}
	for (size_t i = 0; incident && i < incident->last_requests.nr; i++) {
		const struct cqs_work_request *request = &incident->last_requests.at[i];

		if (is_send(request->opcode) && !cqs_text_is(request->outcome, "completed") &&
		    !cqs_text_is(request->outcome, "implied")) {
			*poster = &request->poster;
			return &request->transfer;
		}
	}
	for (size_t i = 0; sender && i < sender->requests.nr; i++) {
		const struct cqs_request_group *group = &sender->requests.at[i]->group;

		if (is_send(group->opcode)) {
			*poster = &group->poster;
			return &group->oldest;
		}
	}
	return NULL;
}

static bool receive_was_short(struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	const struct cqs_cause *cause = end->incident->cause;
	const struct cqs_caller *poster = NULL;
	struct cqs_optional_number room = cause->transfer.length;
	const struct cqs_transfer *message = message_of(end->peer, room.value, &poster);
	bool is_longer = message && room.is_known && message->length.value > room.value;
	struct cqs_clue *clue;

	/* Soft-RoCE has this status for it, and for other faults too. */
	if (!cqs_text_is(cause->status, "loc_len_err") &&
	    !(cqs_text_is(cause->status, "loc_qp_op_err") &&
	      (is_longer || (!message && cqs_text_is(end->info->driver, "rxe")))))
		return false;
	clue = cqs_failure_clue(inquiry, CQS_FOUND_RECEIVE_TOO_SMALL, end);
	cqs_clue_sign(clue, "%s %llu", end->id->owner, room.value);
	cqs_clue_sum_up(clue, "%s got a message%s that was longer than its receive%s",
			cqs_end_text(inquiry, end),
			is_longer ? cqs_clue_format(clue, " of %llu bytes", message->length.value) :
				    "",
			room.is_known ? cqs_clue_format(clue, " of %llu bytes", room.value) : "");
	cqs_failure_show_poster(clue);
	if (is_longer)
		cqs_clue_show(clue, end->peer->machine, poster,
			      cqs_clue_format(clue, "%s sent the message",
					      cqs_peer_text(inquiry, end)));
	cqs_clue_ask_peer(clue, "how long the message was, and who sent it");
	cqs_clue_advise(
		clue,
		"Make every receive as long as the longest message that the peer may send, or agree on that length when connecting.");
	return true;
}

/* A program learns of an error only when it polls, which it may never do. */
static bool tells_its_own(const struct cqs_end *end)
{
	return end && !end->is_users && (!end->process || (end->incident && end->incident->cause));
}

/* With the receiver in a recording, its own incident says more. */
static bool send_was_too_long(struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	const struct cqs_cause *cause = end->incident->cause;
	struct cqs_clue *clue;

	if (!cqs_text_is(cause->status, "rem_inv_req_err") || !is_send(cause->opcode) ||
	    cause->transfer.rkey.is_known || tells_its_own(end->peer))
		return false;
	clue = cqs_failure_clue(inquiry, CQS_FOUND_RECEIVE_TOO_SMALL, end);
	cqs_clue_sign(clue, "%s", end->id->owner);
	cqs_clue_sum_up(clue, "%s refused a message of %s, most likely as longer than its receive",
			cqs_peer_text(inquiry, end), cqs_end_text(inquiry, end));
	cqs_failure_show_poster(clue);
	cqs_clue_ask_peer(clue, "how long its receive was");
	cqs_clue_advise(clue,
			"Send no more than the peer's receives hold, or have it post longer ones.");
	return true;
}

static void sum_up_no_receives(struct cqs_clue *clue, const char *tense)
{
	const struct cqs_end *end = clue->end;

	cqs_clue_sign(clue, "%s", end->peer ? end->peer->id->owner : end->at.remote_address ?: "");
	cqs_clue_sum_up(clue, "%s %s no receive for a message of %s",
			cqs_peer_text(clue->inquiry, end), tense, cqs_end_text(clue->inquiry, end));
	cqs_clue_ask_peer(clue, "who posts its receives, and whether it has stopped");
	clue->finding.advice = NO_RECEIVES_ADVICE;
}

static bool patience_ran_out(struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	const struct cqs_connection *connection = end->info->connection;
	struct cqs_clue *clue;

	if (!cqs_text_is(end->incident->cause->status, "rnr_retry_exc_err"))
		return false;
	clue = cqs_failure_clue(inquiry, CQS_FOUND_NO_RECEIVES, end);
	if (connection && connection->rnr_retry.is_known)
		cqs_clue_note(
			clue,
			"the peer answered \"receiver not ready\", and this QP's rnr_retry is %llu",
			connection->rnr_retry.value);
	cqs_failure_show_poster(clue);
	sum_up_no_receives(clue, "had");
	return true;
}

bool cqs_why_receive_failed(struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	const char *opcode = end->incident->cause->opcode;

	if (opcode && cqs_opcode_is_receive(opcode))
		return receive_was_short(inquiry, end);
	return patience_ran_out(inquiry, end) || send_was_too_long(inquiry, end);
}

static bool has_receives(const struct cqs_end *end)
{
	cqs_list_for_each(each, &end->requests) {
		if (cqs_opcode_is_receive((*each)->group.opcode))
			return true;
	}
	return false;
}

/* A capture of the first release does not say which QPs are each other's peers. */
static const struct cqs_end *starved_stranger(const struct cqs_end *end)
{
	for (size_t i = 0; !end->machine->recording->events && i < end->machine->ends.nr; i++) {
		if (end->machine->ends.at[i]->starved && end->machine->ends.at[i] != end)
			return end->machine->ends.at[i];
	}
	return NULL;
}

bool cqs_why_peer_not_ready(struct cqs_inquiry *inquiry, const struct cqs_stall *stall)
{
	const struct cqs_end *end = stall->end, *peer = end->peer ?: starved_stranger(end);
	const struct cqs_port *port = cqs_port_of(end);
	/* Only lately, since the refusals of a moment explain no wait that goes on. */
	u64 lately_ns = MAX(stall->since_ns, cqs_earlier_by(stall->until_ns, 2 * CQS_SAMPLE_LAG));
	struct cqs_sign refusals =
		cqs_sign_of(port, CQS_PEER_NOT_READY, lately_ns, stall->until_ns);
	const struct cqs_starved_queue *starved = peer ? peer->starved : NULL;
	struct cqs_clue *clue;

	/* A QP whose process has gone refuses nothing. */
	if (peer && cqs_process_has_ended(peer->process) &&
	    cqs_surely_before((struct cqs_moment){ peer->machine, peer->now_ns },
			      (struct cqs_moment){ end->machine,
						   stall->since_ns + CQS_SAMPLE_LAG }))
		return false;
	/* Its last message may have taken the last receive, and only the completion be missing. */
	if (!refusals.move.count && cqs_all_were_received(end))
		return false;
	/* The port's refusals can be another QP's. */
	if (!starved && (!refusals.move.count || (peer && peer->is_live && has_receives(peer))))
		return false;
	clue = cqs_stall_clue(inquiry, CQS_FOUND_NO_RECEIVES, stall);
	if (starved && cqs_text_is(starved->evidence, "device"))
		cqs_clue_note(
			clue,
			"%s has posted receives, but its device refuses messages as if it had none: the driver may have lost them",
			peer->id->owner);
	else if (starved)
		cqs_clue_note(clue, "every receive that %s posted has been used", peer->id->owner);
	if (peer != end->peer)
		cqs_clue_note(clue, "%s is taken to be the peer, which this capture does not say",
			      cqs_end_text(inquiry, peer));
	cqs_sign_note(clue, end->machine, port,
		      cqs_sign_of(port, CQS_PEER_NOT_READY, stall->since_ns, stall->until_ns));
	cqs_stall_show_poster(clue, stall);
	sum_up_no_receives(clue, stall->group ? "has" : "had");
	return true;
}

/* For a receiver whose sender's requests are not seen. */
void cqs_why_starved(struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	const struct cqs_port *port = cqs_port_of(end);
	u64 now_ns = end->now_ns;
	struct cqs_sign refusals;
	struct cqs_clue *clue;

	if (!end->starved || (end->peer && !end->peer->is_users))
		return;
	refusals = cqs_sign_of(port, CQS_NOT_READY, cqs_earlier_by(now_ns, CQS_SAMPLE_LAG), now_ns);
	if (!refusals.move.count || now_ns - refusals.move.time_ns < inquiry->options->stuck_ns)
		return;
	clue = cqs_clue_of_end(inquiry, CQS_FOUND_NO_RECEIVES, end, refusals.move.time_ns);
	cqs_clue_sign(clue, "%s", end->id->owner);
	cqs_clue_sum_up(clue, "%s has no receive left, while its port turns messages away",
			cqs_end_text(inquiry, end));
	cqs_sign_note(clue, end->machine, port, refusals);
	cqs_clue_ask_peer(clue, "whether it is this connection's message that waits");
	clue->finding.advice = NO_RECEIVES_ADVICE;
}
