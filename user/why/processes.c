// SPDX-License-Identifier: GPL-2.0
/* A process that died in the middle of its work. */
#include <signal.h>

#include "why/rules.h"

/* Whoever sends one of the others, as Ctrl-C and 'timeout' do, means to end it. */
static bool has_died(const struct cqs_process *process)
{
	static const int fatal[] = { SIGKILL, SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE };

	for (size_t i = 0; process && i < ARRAY_SIZE(fatal); i++) {
		if (process->signal.value == (u64)fatal[i])
			return true;
	}
	return false;
}

static u64 count_sends(const struct cqs_end *end, const struct cqs_request_group **oldest)
{
	u64 nr = 0;

	cqs_list_for_each(each, &end->requests) {
		const struct cqs_request_group *group = &(*each)->group;

		if (cqs_opcode_is_receive(group->opcode) || !group->signalled)
			continue;
		nr += group->count;
		if (!*oldest || group->age_ns > (*oldest)->age_ns)
			*oldest = group;
	}
	return nr;
}

/* Processes that are killed together, as a job or a test cleans up, go within this time. */
#define TOGETHER NSEC_PER_SEC

/*
 * Did the other end still need it? The kernel disconnects for a process as that dies, so its peer
 * can be closed before the death is noticed; but then the peer was not the one to begin.
 */
static bool has_bereft_peer(const struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	struct cqs_moment death = { end->machine, end->now_ns };
	const struct cqs_end *peer = end->peer;
	const struct cqs_event *told;

	if (!peer)
		return false;
	told = cqs_fleet_event_of_end(inquiry->fleet, peer, CQS_EVENT_DISCONNECTED);
	if (told)
		return !cqs_text_is(told->subject, "local") &&
		       !cqs_fleet_event_of_end(inquiry->fleet, end, CQS_EVENT_DISCONNECTED);
	death.ns += TOGETHER;
	return cqs_surely_before(death,
				 (struct cqs_moment){ peer->machine,
						      peer->incident ? peer->incident->time_ns :
								       peer->now_ns });
}

void cqs_why_killed(struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	const struct cqs_request_group *oldest = NULL;
	struct cqs_pool *pool = inquiry->pool;
	struct cqs_clue *clue;
	u64 nr;

	if (!has_died(end->process) || end->incident)
		return;
	nr = count_sends(end, &oldest);
	if (!nr && !has_bereft_peer(inquiry, end))
		return;
	clue = cqs_clue_of_end(inquiry, CQS_FOUND_PROCESS_KILLED, end, end->now_ns);
	cqs_clue_sign(clue, "%s %llu", end->process->program, end->process->signal.value);
	cqs_clue_sum_up(clue, "%s %s while its QP %llu on %s was in use",
			cqs_process_text(pool, end->process), cqs_process_fate(pool, end->process),
			end->id->qpn.value,
			cqs_device_text(inquiry, end->machine, end->id->device));
	if (nr) {
		cqs_clue_note(clue, "it had %s without a completion; the oldest, the %s, for %s",
			      cqs_counted(pool, nr, "request"),
			      cqs_request_text(pool, oldest->opcode, &oldest->oldest),
			      cqs_time_text(oldest->age_ns));
		cqs_clue_show(clue, end->machine, &oldest->poster,
			      "that request, which may be innocent, was posted by");
	}
	if (has_bereft_peer(inquiry, end))
		cqs_clue_note(
			clue, "the other end, %s, %s", cqs_end_text(inquiry, end->peer),
			end->peer->incident ?
				"was closed after that" :
				"stayed open: only a request or the connection manager could tell it");
	if (end->process->signal.value == SIGKILL)
		cqs_clue_advise(
			clue,
			"No request had failed here. Find out who killed it: the kernel's log names the victims of a lack of memory, and a launcher kills the rest of a job when one process fails.");
	else
		cqs_clue_advise(
			clue,
			"No request had failed here. Its core dump or its own output tells why it crashed.");
}
