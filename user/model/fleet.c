// SPDX-License-Identifier: GPL-2.0
/* Everything is found through an index, so the time grows with the number of QPs and no faster. */
#include <string.h>

#include "model/clocks.h"
#include "model/fleet.h"
#include "model/join.h"
#include "util/units.h"

/* A QP's age and the time of its reading are not of quite one moment. */
#define BIRTH_DOUBT (2 * NSEC_PER_SEC)
/* How long making a connection is taken to last, where its steps are no longer in the log. */
#define CONNECT_DOUBT (2 * NSEC_PER_SEC)
/* Of the ends that ever had the same numbers, so many are tried. */
#define MOST_NAMESAKES 1024

struct ends {
	struct cqs_end **at;
	size_t nr;
};

/* Their addresses tell the uses of the pool's index apart. */
static const char by_serial, by_incident, by_number, by_connection, by_step, by_host, by_watch,
	by_boot, by_process;

#define slot_at(fleet, index, ...)                                     \
	cqs_pool_slot((fleet)->pool, &(index), (u64[]){ __VA_ARGS__ }, \
		      sizeof((u64[]){ __VA_ARGS__ }))

static u64 word_of(const struct cqs_fleet *fleet, const char *text)
{
	return (unsigned long)cqs_pool_text(fleet->pool, text ?: "");
}

static struct ends *ends_at(const struct cqs_fleet *fleet, void **slot)
{
	if (!*slot)
		*slot = cqs_pool_alloc(fleet->pool, sizeof(struct ends));
	return *slot;
}

const struct cqs_event_list *cqs_machine_events(const struct cqs_machine *machine)
{
	static const struct cqs_event_list none;

	return machine->recording->events ? &machine->recording->events->events : &none;
}

/* Two captures continue each other if their first port has been sampled since the same moment. */
static struct cqs_machine *add_machine(struct cqs_fleet *fleet, struct cqs_recording *recording)
{
	u64 since_ns = recording->ports.nr && !recording->lacks_module ?
			       recording->ports.at->since_ns.value :
			       0;
	const char *host = recording->host ?: "unnamed";
	void **same = slot_at(fleet, by_watch, word_of(fleet, host), since_ns);
	struct cqs_machine *machine = since_ns ? *same : NULL;
	void **namesakes = slot_at(fleet, by_host, word_of(fleet, host));
	size_t *nr;

	if (machine) {
		fleet->nr_superseded++;
	} else {
		*namesakes = *namesakes ?: cqs_pool_alloc(fleet->pool, sizeof(*nr));
		nr = *namesakes;
		machine = cqs_pool_alloc(fleet->pool, sizeof(*machine));
		machine->name = ++*nr == 1 ? cqs_pool_text(fleet->pool, host) :
					     cqs_pool_format(fleet->pool, "%s#%zu", host, *nr);
		*cqs_list_add(fleet->pool, &fleet->machines) = machine;
		*same = machine;
	}
	if (!machine->recording || cqs_recording_time(recording) >= machine->now_ns) {
		machine->recording = recording;
		machine->now_ns = cqs_recording_time(recording);
	}
	return machine;
}

/* The recordings of programs that belong to one machine. */
struct boot {
	struct cqs_machine *machine;
	struct cqs_recordings programs;
};

static struct boot *boot_of(const struct cqs_fleet *fleet, const struct cqs_recording *recording)
{
	void **slot = slot_at(fleet, by_boot, word_of(fleet, recording->host),
			      word_of(fleet, recording->boot_id));

	*slot = *slot ?: cqs_pool_alloc(fleet->pool, sizeof(struct boot));
	return *slot;
}

/* Which recording has the latest reading of a process. */
struct claim {
	struct cqs_recording *recording;
	struct cqs_process process;
};

static struct claim **claim_at(const struct cqs_fleet *fleet, const struct boot *boot, u64 id)
{
	return (struct claim **)slot_at(fleet, by_process, (unsigned long)boot, id);
}

/* Two runs can give one id to different processes, whose records must then be kept apart. */
static bool fits(const struct cqs_fleet *fleet, const struct boot *boot,
		 const struct cqs_recording *recording)
{
	cqs_list_for_each(process, &recording->stat.status.processes) {
		const struct claim *claim = *claim_at(fleet, boot, process->id);

		if (claim && !cqs_process_is_same(&claim->process, process))
			return false;
	}
	return recording->boot_id;
}

/* A process can be in a capture that was made while it ran, and in its own. */
static void claim_processes(struct cqs_fleet *fleet, const struct boot *boot,
			    struct cqs_recording *recording)
{
	const struct cqs_processes *listed = &recording->stat.status.processes;
	struct cqs_processes all = {
		cqs_pool_copy(fleet->pool, listed->at, listed->nr * sizeof(*listed->at)), listed->nr
	};
	size_t nr_known = 0;

	cqs_list_for_each(process, &all) {
		struct claim **slot = claim_at(fleet, boot, process->id);
		struct claim own = { recording, *process };

		nr_known += !!*slot;
		if (*slot && (*slot)->process.read_ns >= process->read_ns) {
			cqs_forget_process(recording, process->id);
			continue;
		}
		if (*slot)
			cqs_forget_process((*slot)->recording, process->id);
		*slot = cqs_pool_copy(fleet->pool, &own, sizeof(own));
	}
	if (nr_known)
		recording->stat.traffic.accounts.nr = 0;
	fleet->nr_superseded += !!nr_known;
}

static int latest_first(const void *left, const void *right)
{
	return cqs_compare_numbers(cqs_recording_time(*(struct cqs_recording *const *)right),
				   cqs_recording_time(*(struct cqs_recording *const *)left));
}

static void add_machines(struct cqs_fleet *fleet, const struct cqs_recordings *recordings)
{
	struct cqs_recordings programs = {};
	CQS_LIST_OF(struct boot *) boots = {};

	cqs_list_for_each(each, recordings) {
		struct boot *boot = boot_of(fleet, *each);
		struct cqs_machine *machine;

		if ((*each)->lacks_module) {
			*cqs_list_add(fleet->pool, &programs) = *each;
			continue;
		}
		machine = add_machine(fleet, *each);
		if (!boot->machine || machine->now_ns > boot->machine->now_ns)
			boot->machine = machine;
	}
	cqs_list_sort(&programs, latest_first);
	cqs_list_for_each(each, &programs) {
		struct boot *boot = boot_of(fleet, *each);

		if (!boot->machine) {
			boot->machine = add_machine(fleet, *each);
			continue;
		}
		if (!boot->programs.at) {
			boot->programs.at = cqs_pool_alloc(fleet->pool, 0);
			*cqs_list_add(fleet->pool, &boots) = boot;
			claim_processes(fleet, boot, boot->machine->recording);
		}
		if (!fits(fleet, boot, *each)) {
			add_machine(fleet, *each);
			continue;
		}
		claim_processes(fleet, boot, *each);
		*cqs_list_add(fleet->pool, &boot->programs) = *each;
	}
	cqs_list_for_each(boot, &boots)
		cqs_join_everything((*boot)->machine->recording, &(*boot)->programs);
}

static void **number_slot(const struct cqs_fleet *fleet, const struct cqs_machine *machine,
			  const char *device, u64 qpn)
{
	return slot_at(fleet, by_number, (unsigned long)machine, word_of(fleet, device), qpn);
}

static void **serial_slot(const struct cqs_fleet *fleet, const struct cqs_machine *machine,
			  const struct cqs_queue_id *id)
{
	return slot_at(fleet, by_serial, (unsigned long)machine, id->serial.value);
}

static struct cqs_end *add_end(struct cqs_fleet *fleet, struct cqs_machine *machine,
			       const struct cqs_queue_id *id, const struct cqs_qp_info *info,
			       struct cqs_incident *incident)
{
	struct cqs_end *end = cqs_pool_alloc(fleet->pool, sizeof(*end));
	u64 as_of_ns;

	*end = (struct cqs_end){ machine, id, info, cqs_qp_endpoints(info), .incident = incident };
	end->process = cqs_process_of(&machine->recording->stat.status, id);
	end->now_ns = end->process ? end->process->read_ns : machine->now_ns;
	as_of_ns = incident ? incident->time_ns : end->now_ns;
	end->born_ns = info->age_ns.is_known ? as_of_ns - MIN(as_of_ns, info->age_ns.value) : 0;
	*cqs_list_add(fleet->pool, &fleet->ends) = end;
	*cqs_list_add(fleet->pool, &machine->ends) = end;
	*cqs_list_add(fleet->pool,
		      ends_at(fleet, number_slot(fleet, machine, id->device, id->qpn.value))) = end;
	return end;
}

static void add_ends(struct cqs_fleet *fleet, struct cqs_machine *machine)
{
	struct cqs_recording *recording = machine->recording;
	struct cqs_end *end;

	cqs_list_for_each(incident, &recording->incidents.incidents) {
		end = add_end(fleet, machine, &incident->queue, &incident->info, incident);
		*serial_slot(fleet, machine, &incident->queue) = end;
		*slot_at(fleet, by_incident, (unsigned long)incident) = end;
	}
	cqs_list_for_each(qp, &recording->stat.traffic.qps) {
		void **slot = serial_slot(fleet, machine, &qp->id);

		/* One that works again after its incident has been reset. */
		if (!*slot || (qp->info.state && !cqs_state_is_error(qp->info.state)))
			*slot = add_end(fleet, machine, &qp->id, &qp->info, NULL);
		end = *slot;
		end->is_live = true;
		end->state = qp->info.state;
		end->counters = &qp->counters;
	}
	cqs_list_for_each(qp, &recording->stat.user_qps) {
		end = add_end(fleet, machine, &qp->id, &qp->info, NULL);
		end->is_users = true;
		end->is_live = true;
		end->state = qp->info.state;
	}
}

static void add_pending(struct cqs_fleet *fleet, const struct cqs_machine *machine)
{
	struct cqs_pending *pending = &machine->recording->pending;
	struct cqs_end *end;

	cqs_list_for_each(each, &pending->pending) {
		end = *serial_slot(fleet, machine, &each->queue);
		if (end)
			*cqs_list_add(fleet->pool, &end->requests) = each;
	}
	cqs_list_for_each(each, &pending->commands) {
		end = *serial_slot(fleet, machine, &each->queue);
		if (end)
			*cqs_list_add(fleet->pool, &end->commands) = &each->command;
	}
	cqs_list_for_each(each, &pending->no_receives) {
		end = *serial_slot(fleet, machine, &each->queue);
		if (end)
			end->starved = each;
	}
}

/* The ends with one number are in order of time, so it is the last that was born by then. */
struct cqs_end *cqs_fleet_end_of_event(const struct cqs_fleet *fleet,
				       const struct cqs_machine *machine,
				       const struct cqs_event *event)
{
	const struct ends *ends = NULL;

	if (event->qpn.is_known)
		ends = *number_slot(fleet, machine, event->device, event->qpn.value);
	for (size_t i = ends ? ends->nr : 0; i--;) {
		struct cqs_end *end = ends->at[i];
		u64 doubt_ns = end->incident ? NSEC_PER_MSEC : BIRTH_DOUBT;

		if (end->process && event->pid.value != end->process->pid)
			continue;
		if (end->born_ns <= event->time_ns + doubt_ns)
			return end;
	}
	return NULL;
}

static void add_steps(struct cqs_fleet *fleet, const struct cqs_machine *machine)
{
	cqs_list_for_each(event, cqs_machine_events(machine)) {
		enum cqs_event_type type = cqs_event_type_of(event);
		const struct cqs_end *end = cqs_fleet_end_of_event(fleet, machine, event);
		void **first;

		if (!end || (type == CQS_EVENT_QP_STATE && !cqs_text_is(event->subject, "rtr")))
			continue;
		first = slot_at(fleet, by_step, (unsigned long)end, type);
		*first = *first ?: event;
	}
}

const struct cqs_event *cqs_fleet_event_of_end(const struct cqs_fleet *fleet,
					       const struct cqs_end *end, enum cqs_event_type type)
{
	return *slot_at(fleet, by_step, (unsigned long)end, type);
}

struct cqs_end *cqs_fleet_end_of_incident(const struct cqs_fleet *fleet,
					  const struct cqs_incident *incident)
{
	return *slot_at(fleet, by_incident, (unsigned long)incident);
}

static bool has_ports(const struct cqs_end *end)
{
	return end->at.local_port.is_known && end->at.remote_port.is_known;
}

static struct cqs_optional_number peer_qpn(const struct cqs_end *end)
{
	return end->info->connection ? end->info->connection->peer_qpn :
				       (struct cqs_optional_number){};
}

/* By the addresses with the ports, or with the QP numbers; as @end has them, or as its peer would. */
static void **connection_slot(const struct cqs_fleet *fleet, const struct cqs_end *end,
			      bool by_ports, bool of_peer)
{
	const u64 addresses[] = { word_of(fleet, end->at.local_address),
				  word_of(fleet, end->at.remote_address) };
	const u64 numbers[] = { by_ports ? end->at.local_port.value : end->id->qpn.value,
				by_ports ? end->at.remote_port.value : peer_qpn(end).value };

	return slot_at(fleet, by_connection, by_ports, addresses[of_peer], numbers[of_peer],
		       addresses[!of_peer], numbers[!of_peer]);
}

static bool can_be_keyed(const struct cqs_end *end, bool by_ports)
{
	if (!end->at.local_address || !end->at.remote_address)
		return false;
	return by_ports ? has_ports(end) : peer_qpn(end).is_known;
}

/* A QP is gone soon after its incident, and its number can then be another's. */
static bool ended_before(const struct cqs_end *end, const struct cqs_end *other)
{
	return end->incident && !end->is_live &&
	       cqs_surely_before((struct cqs_moment){ end->machine, end->incident->time_ns },
				 (struct cqs_moment){
					 other->machine,
					 other->born_ns - (other->incident ? 0 :
									     MIN(other->born_ns,
										 BIRTH_DOUBT)) }) &&
	       !other->info->adopted;
}

static bool can_be_peers(const struct cqs_end *a, const struct cqs_end *b)
{
	if (a == b || b->peer || (peer_qpn(a).is_known && peer_qpn(a).value != b->id->qpn.value))
		return false;
	if (has_ports(a) && has_ports(b) &&
	    (a->at.local_port.value != b->at.remote_port.value ||
	     a->at.remote_port.value != b->at.local_port.value))
		return false;
	return !ended_before(a, b) && !ended_before(b, a);
}

static u64 birth_gap(const struct cqs_end *a, const struct cqs_end *b)
{
	s64 gap = cqs_common_ns((struct cqs_moment){ a->machine, a->born_ns }) -
		  cqs_common_ns((struct cqs_moment){ b->machine, b->born_ns });

	return gap < 0 ? -gap : gap;
}

/* Where numbers were used again, only clocks that can be compared tell which belong together. */
static void match(const struct cqs_fleet *fleet, struct cqs_end *end, bool by_ports)
{
	const struct ends *others = *connection_slot(fleet, end, by_ports, true);
	const struct ends *own = *connection_slot(fleet, end, by_ports, false);
	struct cqs_end *best = NULL;

	for (size_t i = 0; others && i < MIN(others->nr, MOST_NAMESAKES); i++) {
		struct cqs_end *other = others->at[i];

		if ((own->nr > 1 || others->nr > 1) && other->machine->base != end->machine->base)
			continue;
		if (can_be_peers(end, other) &&
		    (!best || birth_gap(end, other) < birth_gap(end, best)))
			best = other;
	}
	end->peer = best;
	if (best)
		best->peer = end;
}

static void match_all(const struct cqs_fleet *fleet)
{
	for (int by_ports = 1; by_ports >= 0; by_ports--) {
		cqs_list_for_each(end, &fleet->ends) {
			if (!(*end)->peer && can_be_keyed(*end, by_ports))
				match(fleet, *end, by_ports);
		}
	}
}

/* The side that accepts does so after the other has asked, and before that has its answer. */
static bool sight_clocks(const struct cqs_fleet *fleet, struct cqs_end *active,
			 struct cqs_sighting *sighting)
{
	const struct cqs_event *asked = cqs_fleet_event_of_end(fleet, active, CQS_EVENT_CONNECTING);
	const struct cqs_event *done = cqs_fleet_event_of_end(fleet, active, CQS_EVENT_ESTABLISHED);
	const struct cqs_event *accepted =
		cqs_fleet_event_of_end(fleet, active->peer, CQS_EVENT_ACCEPTING);

	*sighting = (struct cqs_sighting){ active->machine, active->peer->machine };
	if (asked && done && accepted && done->time_ns >= asked->time_ns) {
		sighting->doubt_ns = (done->time_ns - asked->time_ns) / 2;
		sighting->own_ns = asked->time_ns + sighting->doubt_ns;
		sighting->other_ns = accepted->time_ns;
		return true;
	}
	sighting->doubt_ns = CONNECT_DOUBT;
	sighting->own_ns = active->born_ns;
	sighting->other_ns = active->peer->born_ns;
	return !active->info->adopted && !active->peer->info->adopted;
}

/* Without the connection manager: each QP gets ready to receive only after the other has its number. */
static bool sight_by_numbers(const struct cqs_fleet *fleet, struct cqs_end *end,
			     struct cqs_sighting *sighting)
{
	const struct cqs_event *own = cqs_fleet_event_of_end(fleet, end, CQS_EVENT_QP_STATE);
	const struct cqs_event *other =
		cqs_fleet_event_of_end(fleet, end->peer, CQS_EVENT_QP_STATE);
	u64 own_span_ns, other_span_ns;

	if (!own || !other || !end->process || !end->peer->process || own->time_ns < end->born_ns ||
	    other->time_ns < end->peer->born_ns)
		return false;
	own_span_ns = own->time_ns - end->born_ns;
	other_span_ns = other->time_ns - end->peer->born_ns;
	*sighting = (struct cqs_sighting){ end->machine, end->peer->machine,
					   own->time_ns - own_span_ns / 2,
					   other->time_ns - other_span_ns / 2,
					   own_span_ns / 2 + other_span_ns / 2 };
	return true;
}

static void compare_clocks(const struct cqs_fleet *fleet)
{
	struct cqs_sightings sightings = {};
	struct cqs_sighting sighting;

	cqs_list_for_each(each, &fleet->ends) {
		struct cqs_end *end = *each;

		if (!end->peer || end->peer->machine == end->machine)
			continue;
		if (end->at.side ?
			    !strcmp(end->at.side, "active") && sight_clocks(fleet, end, &sighting) :
			    sight_by_numbers(fleet, end, &sighting))
			*cqs_list_add(fleet->pool, &sightings) = sighting;
	}
	cqs_clocks_align(fleet->pool, &sightings);
}

static struct cqs_fleet *join(struct cqs_pool *pool, const struct cqs_recordings *recordings)
{
	struct cqs_fleet *fleet = cqs_pool_alloc(pool, sizeof(*fleet));

	fleet->pool = pool;
	add_machines(fleet, recordings);
	cqs_list_for_each(machine, &fleet->machines) {
		(*machine)->base = *machine;
		add_ends(fleet, *machine);
		add_pending(fleet, *machine);
		add_steps(fleet, *machine);
	}
	cqs_list_for_each(end, &fleet->ends) {
		for (int by_ports = 0; by_ports < 2; by_ports++) {
			if (can_be_keyed(*end, by_ports))
				*cqs_list_add(pool,
					      ends_at(fleet, connection_slot(fleet, *end, by_ports,
									     false))) = *end;
		}
	}
	match_all(fleet);
	compare_clocks(fleet);
	match_all(fleet);
	return fleet;
}

struct cqs_fleet *cqs_fleet_join(const struct cqs_recordings *recordings)
{
	return join(cqs_pool_new(), recordings);
}

struct cqs_fleet *cqs_fleet_of(struct cqs_recording *recording)
{
	return join(recording->pool, &(struct cqs_recordings){ &recording, 1 });
}

void cqs_fleet_free(struct cqs_fleet *fleet)
{
	cqs_pool_free(fleet->pool);
}
