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

/* Nothing tells a QP that its peer has gone, unless it sends or uses the connection manager. */
static bool is_left_waiting(const struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	const struct cqs_end *peer = end->peer;

	return peer && peer->process && !peer->incident && peer->requests.nr &&
	       cqs_surely_before((struct cqs_moment){ end->machine,
						      end->now_ns + inquiry->options->stuck_ns },
				 (struct cqs_moment){ peer->machine, peer->now_ns });
}

void cqs_why_killed(struct cqs_inquiry *inquiry, const struct cqs_end *end)
{
	const struct cqs_incident *felt = end->peer ? end->peer->incident : NULL;
	u64 cut_off = felt && felt->outstanding ? felt->outstanding->sends : 0;
	const struct cqs_request_group *oldest = NULL;
	struct cqs_pool *pool = inquiry->pool;
	struct cqs_clue *clue;
	u64 nr;

	if (!has_died(end->process) || end->incident)
		return;
	nr = count_sends(end, &oldest);
	if (!nr && !cut_off && !is_left_waiting(inquiry, end))
		return;
	clue = cqs_clue_of_end(inquiry, CQS_FOUND_PROCESS_KILLED, end, end->now_ns);
	cqs_clue_sign(clue, "%s %llu", end->process->program, end->process->signal.value);
	cqs_clue_sum_up(clue, "%s %s while %s was at work", cqs_process_text(pool, end->process),
			cqs_process_fate(pool, end->process),
			cqs_clue_format(clue, "its QP %llu on %s", end->id->qpn.value,
					cqs_device_text(inquiry, end->machine, end->id->device)));
	if (nr) {
		cqs_clue_note(clue, "it had %s without a completion; the oldest, the %s, for %s",
			      cqs_counted(pool, nr, "request"),
			      cqs_request_text(pool, oldest->opcode, &oldest->oldest),
			      cqs_time_text(oldest->age_ns));
		cqs_clue_show(clue, end->machine, &oldest->poster,
			      "that request, which may be innocent, was posted by");
	}
	if (cut_off)
		cqs_clue_note(clue, "%s had %s outstanding when it was closed",
			      cqs_end_text(inquiry, end->peer), cqs_counted(pool, cut_off, "send"));
	else if (is_left_waiting(inquiry, end))
		cqs_clue_note(clue, "%s went on waiting for it", cqs_end_text(inquiry, end->peer));
	if (end->process->signal.value == SIGKILL)
		cqs_clue_advise(
			clue,
			"No request had failed here. Find out who killed it: the kernel's log names the victims of a lack of memory, and a launcher kills the rest of a job when one process fails.");
	else
		cqs_clue_advise(
			clue,
			"No request had failed here. Its core dump or its own output tells why it crashed.");
}
