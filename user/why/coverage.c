// SPDX-License-Identifier: GPL-2.0
#include "why/coverage.h"
#include "why/signs.h"

/* Sums over the fleet, so that a thousand machines give no more lines than one. */
struct tally {
	u64 qps, incidents, events, commands, partial, unseen_commands, user_qps, lone_ends;
	u64 lost_incidents, lost_events, missed, old_captures, clocks;
	u64 programs_qps;
	struct cqs_processes processes;
	struct cqs_texts only_programs;
	struct cqs_moment since; /* the latest start or reset */
	struct cqs_texts watched, unwatched, idle_machines, programs, blind_spots, counters;
};

static void tally_devices(const struct cqs_inquiry *inquiry, const struct cqs_machine *machine,
			  struct tally *tally)
{
	const struct cqs_recording *recording = machine->recording;

	cqs_list_for_each(device, &recording->devices) {
		struct cqs_texts *names = recording->stat.status.processes.nr ?
						  &tally->only_programs :
						  &tally->unwatched;

		*cqs_list_add(inquiry->pool, device->watched ? &tally->watched : names) =
			cqs_device_text(inquiry, machine, device->name);
	}
	cqs_list_for_each(port, &recording->ports) {
		struct cqs_moment since = { machine, port->since_ns.value };

		if (port->watched && since.ns && !recording->lacks_module &&
		    (!tally->since.ns || cqs_common_ns(since) > cqs_common_ns(tally->since)))
			tally->since = since;
	}
}

static void tally_glance(const struct cqs_inquiry *inquiry, const struct cqs_machine *machine,
			 struct cqs_verdict *verdict)
{
	const struct cqs_glance *glance = machine->recording->glance;
	struct cqs_pool *pool = inquiry->pool;

	cqs_texts_add(pool, &verdict->looked_at,
		      "the present states of %s, and the counters of %s over %s",
		      cqs_counted(pool, glance->qps.nr, "QP"),
		      cqs_counted(pool, glance->ports.nr, "port"), cqs_time_text(CQS_GLANCE_NS));
	cqs_list_for_each(port, &glance->ports) {
		struct cqs_texts risen = {};

		cqs_list_for_each(counter, &port->counters) {
			if (counter->value && cqs_counter_is_a_sign(counter->name))
				cqs_texts_add(pool, &risen, "%s %s%s", counter->name,
					      cqs_count_text(counter->value),
					      counter->moves.nr ? " and rising" : "");
		}
		cqs_texts_add(pool, &verdict->looked_at, "port %llu of %s, which is %s%s%s",
			      port->number, port->device, port->state,
			      risen.nr ? ", and has counted since it began: " : "",
			      cqs_texts_join(pool, &risen, ", ") ?: "");
	}
}

static void tally_machine(const struct cqs_inquiry *inquiry, const struct cqs_machine *machine,
			  struct tally *tally)
{
	const struct cqs_recording *recording = machine->recording;
	const struct cqs_status *status = &recording->stat.status;
	struct cqs_pool *pool = inquiry->pool;

	tally_devices(inquiry, machine, tally);
	cqs_list_for_each(qp, &recording->stat.traffic.qps)
		tally->qps += !qp->id.pid.is_known;
	cqs_list_for_each(process, &status->processes) {
		*cqs_list_add(pool, &tally->processes) = *process;
		tally->programs_qps += process->unrecorded ? 0 : process->qps;
	}
	tally->incidents += recording->incidents.incidents.nr;
	tally->commands +=
		cqs_command_counter(&recording->stat.traffic.totals.counters, CQS_COMMANDS_STARTED);
	tally->partial += recording->pending.partial.nr;
	tally->unseen_commands += recording->pending.unseen_commands.nr;
	tally->lost_incidents += recording->incidents.lost;
	tally->missed += status->missed;
	tally->old_captures += !recording->events && status->version;
	tally->clocks += machine->base == machine;
	cqs_list_for_each(event, cqs_machine_events(machine))
		tally->events += event->count;
	cqs_list_for_each(end, &machine->ends)
		tally->lone_ends +=
			(*end)->is_live && !(*end)->peer && cqs_text_is((*end)->state, "rts") &&
			!cqs_text_is((*end)->at.remote_address, (*end)->at.local_address) &&
			(*end)->at.remote_address;
	cqs_list_for_each(program, &status->user_qps_seen) {
		tally->user_qps += program->count;
		cqs_texts_add_once(pool, &tally->programs, program->name);
	}
	if (!recording->events)
		return;
	tally->lost_events += recording->events->lost;
	cqs_list_for_each(spot, &recording->events->unseen)
		cqs_texts_add_once(pool, &tally->blind_spots, spot->what);
}

static void tell_unseen(const struct cqs_inquiry *inquiry, const struct tally *tally,
			struct cqs_texts *unseen)
{
	struct cqs_pool *pool = inquiry->pool;
	struct cqs_texts of_processes = cqs_processes_unseen(pool, &tally->processes);
	const struct {
		u64 count;
		const char *format, *noun;
	} gaps[] = {
		{ tally->partial, "requests that %s may have had before watching began", "QP" },
		{ tally->unseen_commands,
		  "some or all of the commands of %s; 'cqscope pending' says why", "QP" },
		{ tally->lone_ends, "the other end of %s", "connection" },
		{ tally->lost_incidents, "%s, for which the log had no room", "incident" },
		{ tally->lost_events, "%s, for which the log had no room", "event" },
		{ tally->missed, "%s, for which there was no memory", "queue" },
		{ tally->old_captures,
		  "connections, ports, keys and commands in %s of an older cqscope", "recording" },
		{ inquiry->fleet->nr_superseded,
		  "what only %s held, since a later one of the same machine was read instead",
		  "capture" },
	};

	if (tally->unwatched.nr)
		cqs_texts_add(pool, unseen,
			      "what happens on %s, which 'cqscope watch' would record",
			      cqs_texts_sample(pool, &tally->unwatched));
	if (tally->only_programs.nr)
		cqs_texts_add(pool, unseen,
			      "the kernel's own QPs on %s, which 'cqscope watch' would record",
			      cqs_texts_sample(pool, &tally->only_programs));
	cqs_list_for_each(text, &of_processes)
		*cqs_list_add(pool, unseen) = *text;
	if (tally->user_qps)
		cqs_texts_add(
			pool, unseen,
			"the requests and completions of %s in user space, of %s, which 'cqscope run' would record",
			cqs_counted(pool, tally->user_qps, "QP"),
			cqs_texts_sample(pool, &tally->programs));
	for (size_t i = 0; i < ARRAY_SIZE(gaps); i++) {
		if (gaps[i].count)
			cqs_texts_add(pool, unseen, gaps[i].format,
				      cqs_counted(pool, gaps[i].count, gaps[i].noun));
	}
	cqs_list_for_each(spot, &tally->blind_spots)
		*cqs_list_add(pool, unseen) = *spot;
	if (tally->clocks > 1)
		cqs_texts_add(
			pool, unseen,
			"which came first among %llu sets of machines, whose clocks no shared connection compares",
			tally->clocks);
}

static const char *since_text(const struct cqs_inquiry *inquiry, struct cqs_moment since)
{
	bool are_several = inquiry->fleet->machines.nr > 1;

	if (!since.ns)
		return "";
	return cqs_pool_format(inquiry->pool, " without a reset since %s%s%s",
			       cqs_date_text(since.ns), are_several ? ", by the clock of " : "",
			       are_several ? since.machine->name : "");
}

static const char *qps_text(struct cqs_pool *pool, const struct tally *tally)
{
	const char *of_kernel = cqs_counted(pool, tally->qps, "kernel QP");
	const char *of_programs = cqs_counted(pool, tally->programs_qps, "user-space QP");

	if (!tally->processes.nr)
		return of_kernel;
	if (!tally->qps && !tally->watched.nr)
		return of_programs;
	return cqs_pool_format(pool, "%s, %s", of_kernel, of_programs);
}

/* Those that did not simply exit come first, since only a few are named. */
static void tell_processes(struct cqs_pool *pool, const struct cqs_processes *processes,
			   struct cqs_texts *looked_at)
{
	struct cqs_texts names = {};

	for (int is_plain = 0; is_plain < 2; is_plain++) {
		cqs_list_for_each(process, processes) {
			if (cqs_text_is(process->state, "exited") == is_plain)
				cqs_texts_add(pool, &names, "%s[%llu] (%s)", process->program,
					      process->pid, cqs_process_fate(pool, process));
		}
	}
	if (names.nr)
		cqs_texts_add(pool, looked_at, "under 'run': %s", cqs_texts_sample(pool, &names));
}

void cqs_tell_coverage(const struct cqs_inquiry *inquiry, struct cqs_verdict *verdict)
{
	const struct cqs_fleet *fleet = inquiry->fleet;
	struct cqs_pool *pool = inquiry->pool;
	struct tally tally = {};

	cqs_list_for_each(machine, &fleet->machines)
		tally_machine(inquiry, *machine, &tally);
	verdict->was_watching = tally.watched.nr || tally.qps || tally.incidents || tally.events ||
				tally.processes.nr;
	if (verdict->was_watching)
		cqs_texts_add(pool, &verdict->looked_at, "%s, %s, %s and %s%s",
			      qps_text(pool, &tally), cqs_counted(pool, tally.commands, "command"),
			      cqs_counted(pool, tally.incidents, "incident"),
			      cqs_counted(pool, tally.events, "event"),
			      fleet->machines.nr > 1 ? cqs_pool_format(pool, " of %zu machines",
								       fleet->machines.nr) :
						       "");
	tell_processes(pool, &tally.processes, &verdict->looked_at);
	if (tally.watched.nr)
		cqs_texts_add(pool, &verdict->looked_at, "%s, watched%s",
			      cqs_texts_sample(pool, &tally.watched),
			      since_text(inquiry, tally.since));
	if (fleet->machines.nr == 2 && fleet->machines.at[0]->base == fleet->machines.at[1]->base) {
		const struct cqs_machine *a = fleet->machines.at[0], *b = fleet->machines.at[1];
		s64 ahead_ns = b->ahead_ns - a->ahead_ns;

		cqs_texts_add(pool, &verdict->looked_at,
			      "two clocks, of which that of %s is ahead by %s, give or take %s",
			      ahead_ns < 0 ? a->name : b->name,
			      cqs_time_text(ahead_ns < 0 ? -ahead_ns : ahead_ns),
			      cqs_time_text(a->doubt_ns + b->doubt_ns));
	}
	cqs_list_for_each(machine, &fleet->machines) {
		if ((*machine)->recording->glance)
			tally_glance(inquiry, *machine, verdict);
	}
	tell_unseen(inquiry, &tally, &verdict->unseen);
}
