// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "model/explain.h"
#include "model/join.h"
#include "model/starvation.h"

/* The kernel keeps so much of a program's name. */
#define COMM_LEN 15
/* The module can see a process at work a moment before its first record, and after its last. */
#define LIFE_DOUBT (2 * NSEC_PER_SEC)
/* Each 'run' samples the ports for itself, so it notes one change up to this much later. */
#define SAMPLE_DOUBT (2 * NSEC_PER_SEC)

#define append(pool, list, more)                               \
	do {                                                   \
		typeof(list) into_ = (list);                   \
                                                               \
		cqs_list_for_each(item_, more)                 \
			*cqs_list_add(pool, into_) = *(item_); \
	} while (0)

/* Also makes the list present. */
#define append_optional(pool, list, more)                     \
	do {                                                  \
		if (!(list)->at && (more)->at)                \
			(list)->at = cqs_pool_alloc(pool, 0); \
		append(pool, list, more);                     \
	} while (0)

/* May its records stand for what the module saw of it? */
static bool speaks_for_itself(const struct cqs_process *process)
{
	return !process->unrecorded && !process->is_unverified;
}

static bool is_recorded(const struct cqs_recordings *programs, u64 pid, u64 time_ns)
{
	cqs_list_for_each(program, programs) {
		cqs_list_for_each(process, &(*program)->stat.status.processes) {
			if (process->pid == pid && speaks_for_itself(process) &&
			    time_ns + LIFE_DOUBT >= process->started_ns &&
			    (!cqs_process_has_ended(process) ||
			     time_ns <= process->read_ns + LIFE_DOUBT))
				return true;
		}
	}
	return false;
}

static void add_optional(struct cqs_optional_number *sum, struct cqs_optional_number more)
{
	if (more.is_known)
		*sum = cqs_known(sum->value + more.value);
}

static bool has_device(const struct cqs_devices *devices, const char *name)
{
	cqs_list_for_each(device, devices) {
		if (cqs_text_is(device->name, name))
			return true;
	}
	return false;
}

static void add_status(struct cqs_pool *pool, struct cqs_status *sum, const struct cqs_status *more)
{
	cqs_list_for_each(device, &more->devices) {
		if (!has_device(&sum->devices, device->name))
			*cqs_list_add(pool, &sum->devices) = *device;
	}
	sum->missed += more->missed;
	sum->strays += more->strays;
	sum->lost += more->lost;
	add_optional(&sum->errors_seen, more->errors_seen);
	sum->store.chains += more->store.chains;
	sum->store.capacity += more->store.capacity;
	sum->store.dropped += more->store.dropped;
	add_optional(&sum->store.remembered, more->store.remembered);
	add_optional(&sum->store.walked, more->store.walked);
	add_optional(&sum->store.verified, more->store.verified);
	add_optional(&sum->store.disagreements, more->store.disagreements);
	append_optional(pool, &sum->processes, &more->processes);
	cqs_list_for_each(process, &more->processes) {
		cqs_list_for_each(seen, &sum->user_qps_seen) {
			if (speaks_for_itself(process) &&
			    !strncmp(seen->name, process->program, COMM_LEN))
				seen->count -= MIN(seen->count, process->qps);
		}
	}
	cqs_list_keep(seen, &sum->user_qps_seen, seen->count);
}

static int by_start(const void *left, const void *right)
{
	const struct cqs_process *a = left, *b = right;

	return cqs_compare_numbers(a->started_ns, b->started_ns);
}

void cqs_join_status(struct cqs_recording *whole, const struct cqs_recordings *programs)
{
	cqs_list_for_each(program, programs)
		add_status(whole->pool, &whole->stat.status, &(*program)->stat.status);
	cqs_list_sort(&whole->stat.status.processes, by_start);
	if (programs->nr)
		whole->devices = whole->stat.status.devices;
}

static int by_account(const void *left, const void *right)
{
	const struct cqs_queue *a = left, *b = right;

	return strcmp(a->id.owner, b->id.owner) ?: strcmp(a->id.device, b->id.device);
}

/* Processes of one program share its accounts. */
static void merge_accounts(struct cqs_pool *pool, struct cqs_queues *accounts)
{
	struct cqs_queues merged = {};

	cqs_list_sort(accounts, by_account);
	cqs_list_for_each(account, accounts) {
		struct cqs_queue *last = merged.nr ? &merged.at[merged.nr - 1] : NULL;

		if (!last || by_account(last, account)) {
			*cqs_list_add(pool, &merged) = *account;
			continue;
		}
		cqs_counters_add(pool, &last->counters, &account->counters);
		last->incidents = cqs_counts_add(pool, &last->incidents, &account->incidents);
		last->retired = NULL;
	}
	*accounts = merged;
}

void cqs_join_queues(struct cqs_recording *whole, const struct cqs_recordings *programs)
{
	struct cqs_stat *stat = &whole->stat;
	struct cqs_pool *pool = whole->pool;
	u64 now_ns = cqs_recording_time(whole);

	if (!programs->nr)
		return;
	cqs_list_keep(qp, &stat->user_qps, !is_recorded(programs, qp->id.pid.value, now_ns));
	cqs_list_for_each(program, programs) {
		const struct cqs_stat *more = &(*program)->stat;

		append(pool, &stat->traffic.accounts, &more->traffic.accounts);
		append(pool, &stat->traffic.qps, &more->traffic.qps);
		append(pool, &stat->traffic.srqs, &more->traffic.srqs);
		append_optional(pool, &stat->cqs, &more->cqs);
	}
	merge_accounts(pool, &stat->traffic.accounts);
	cqs_traffic_add_up(pool, &stat->traffic);
}

void cqs_join_chains(struct cqs_recording *whole, const struct cqs_recordings *programs)
{
	cqs_list_for_each(program, programs) {
		append(whole->pool, &whole->chains.chains, &(*program)->chains.chains);
		whole->chains.dropped += (*program)->chains.dropped;
		whole->chains.dropped_advice = whole->chains.dropped_advice ?:
						       (*program)->chains.dropped_advice;
	}
	cqs_chains_sort(&whole->chains.chains);
}

static int by_incident_time(const void *left, const void *right)
{
	const struct cqs_incident *a = left, *b = right;

	return cqs_compare_numbers(a->time_ns, b->time_ns);
}

/* Under its two numbers and addresses; or under those that its peer would have. */
static void **pair_slot(struct cqs_pool *index, const struct cqs_incident *incident, bool of_peer)
{
	const struct cqs_connection *connection = incident->info.connection;
	const char *const addresses[] = { connection->local_address, connection->remote_address };
	const u64 qpns[] = { incident->queue.qpn.value, connection->peer_qpn.value };

	return cqs_pool_slot(index,
			     cqs_pool_format(index, "%s/%llu/%s/%llu", addresses[of_peer],
					     qpns[of_peer], addresses[!of_peer], qpns[!of_peer]),
			     NULL, 0);
}

static bool can_be_linked(const struct cqs_incident *incident)
{
	const struct cqs_connection *connection = incident->info.connection;

	return !incident->peer_incident.is_known && connection && connection->local_address &&
	       connection->remote_address && connection->peer_qpn.is_known;
}

static bool was_there_at(const struct cqs_incident *incident, u64 time_ns)
{
	return incident->time_ns <= time_ns + incident->info.age_ns.value;
}

static void link_to(struct cqs_pool *pool, struct cqs_incident *incident, u64 id)
{
	char *explanation;

	incident->peer_incident = cqs_known(id);
	explanation = cqs_explain(incident);
	incident->explanation = cqs_pool_text(pool, explanation);
	free(explanation);
}

/* The module links the two ends of its own connections; a process knows only its own end. */
static void link_ends(struct cqs_pool *pool, struct cqs_pool *index,
		      const struct cqs_incident_list *incidents)
{
	cqs_list_for_each(incident, incidents) {
		struct cqs_incident *other;

		if (!can_be_linked(incident))
			continue;
		other = *pair_slot(index, incident, true);
		*pair_slot(index, incident, false) = incident;
		if (other && can_be_linked(other) &&
		    (incident->queue.pid.is_known || other->queue.pid.is_known) &&
		    was_there_at(incident, other->time_ns) &&
		    was_there_at(other, incident->time_ns)) {
			link_to(pool, incident, other->id);
			link_to(pool, other, incident->id);
		}
	}
}

/* @keep may add to the log, and may count on getting each in order of time. */
void cqs_join_incidents(struct cqs_recording *whole, const struct cqs_recordings *programs,
			cqs_keep_fn *keep, void *context)
{
	struct cqs_incident_list all = {};
	struct cqs_pool *index;

	if (!programs->nr)
		return;
	cqs_list_for_each(program, programs) {
		append(whole->pool, &all, &(*program)->incidents.incidents);
		whole->incidents.lost += (*program)->incidents.lost;
	}
	cqs_list_sort(&all, by_incident_time);
	index = cqs_pool_new();
	link_ends(whole->pool, index, &whole->incidents.incidents);
	link_ends(whole->pool, index, &all);
	cqs_pool_free(index);
	cqs_list_for_each(incident, &all) {
		if (!keep || keep(incident, context))
			*cqs_list_add(whole->pool, &whole->incidents.incidents) = *incident;
	}
	cqs_list_sort(&whole->incidents.incidents, by_incident_time);
}

void cqs_join_pending(struct cqs_recording *whole, const struct cqs_recordings *programs)
{
	struct cqs_pending *pending = &whole->pending;
	struct cqs_pool *pool = whole->pool;

	cqs_list_for_each(program, programs) {
		const struct cqs_pending *more = &(*program)->pending;

		append(pool, &pending->pending, &more->pending);
		append_optional(pool, &pending->partial, &more->partial);
		append_optional(pool, &pending->commands, &more->commands);
		append_optional(pool, &pending->unseen_commands, &more->unseen_commands);
	}
	cqs_pending_sort(pending);
}

/* Those from before it was first sampled, so that none is counted twice. */
static void add_earlier_moves(struct cqs_pool *pool, struct cqs_port_counter *counter, u64 since_ns,
			      const struct cqs_port *earlier)
{
	typeof(counter->moves) moves = {};

	cqs_list_for_each(other, &earlier->counters) {
		if (!cqs_text_is(other->name, counter->name))
			continue;
		cqs_list_for_each(move, &other->moves) {
			if (move->time_ns < since_ns)
				*cqs_list_add(pool, &moves) =
					(struct cqs_move){ move->time_ns,
							   MIN(move->last_time_ns, since_ns),
							   move->count };
		}
	}
	append(pool, &moves, &counter->moves);
	counter->moves = moves;
}

static struct cqs_port join_port(struct cqs_pool *pool, struct cqs_port later,
				 struct cqs_port earlier)
{
	typeof(later.counters) counters = {};

	if (later.since_ns.value <= earlier.since_ns.value)
		return later;
	append(pool, &counters, &later.counters);
	cqs_list_for_each(counter, &counters)
		add_earlier_moves(pool, counter, later.since_ns.value, &earlier);
	later.counters = counters;
	later.since_ns = earlier.since_ns;
	return later;
}

void cqs_join_ports(struct cqs_recording *whole, const struct cqs_recordings *programs)
{
	cqs_list_for_each(program, programs) {
		cqs_list_for_each(port, &(*program)->ports) {
			struct cqs_port *known =
				cqs_port_find(&whole->ports, port->device, port->number);

			if (!known)
				*cqs_list_add(whole->pool, &whole->ports) = *port;
			else if (whole->is_live && !whole->lacks_module && known->watched)
				continue;
			else if (port->time_ns.value > known->time_ns.value)
				*known = join_port(whole->pool, *port, *known);
			else
				*known = join_port(whole->pool, *known, *port);
		}
	}
}

void cqs_join_event_status(struct cqs_recording *whole, const struct cqs_recordings *programs)
{
	if (programs->nr && !whole->events)
		whole->events = cqs_pool_alloc(whole->pool, sizeof(*whole->events));
	cqs_list_for_each(program, programs)
		whole->events->lost += (*program)->events ? (*program)->events->lost : 0;
}

bool cqs_join_replaces(const struct cqs_recordings *programs, const struct cqs_event *event)
{
	return event->pid.is_known && event->id < CQS_SERIAL_STRIDE &&
	       is_recorded(programs, event->pid.value, event->time_ns);
}

/* A change of a port is in the records of all that sampled it. The longest look knows most. */
static bool absorb(struct cqs_event_list *of_ports, const struct cqs_event *event)
{
	cqs_list_for_each(known, of_ports) {
		if (!cqs_text_is(known->type, event->type) ||
		    !cqs_text_is(known->device, event->device) ||
		    known->port.value != event->port.value ||
		    event->time_ns + SAMPLE_DOUBT < known->time_ns ||
		    event->time_ns > known->last_time_ns + SAMPLE_DOUBT)
			continue;
		if (known->ongoing &&
		    (!event->ongoing || event->ongoing_ns.value > known->ongoing_ns.value))
			*known = *event;
		return true;
	}
	return false;
}

static bool is_of_port(const struct cqs_event *event)
{
	switch (cqs_event_type_of(event)) {
	case CQS_EVENT_PORT_DOWN:
	case CQS_EVENT_PORT_UP:
	case CQS_EVENT_PORT_MTU:
	case CQS_EVENT_DEVICE_ADDED:
	case CQS_EVENT_DEVICE_REMOVED:
		return true;
	default:
		return false;
	}
}

static bool is_watched_now(const struct cqs_recording *whole, const char *name)
{
	cqs_list_for_each(device, &whole->devices) {
		if (cqs_text_is(device->name, name))
			return whole->is_live && device->watched;
	}
	return false;
}

static int by_event_time(const void *left, const void *right)
{
	const struct cqs_event *a = left, *b = right;

	return cqs_compare_numbers(a->time_ns, b->time_ns);
}

void cqs_join_events(struct cqs_recording *whole, const struct cqs_recordings *programs,
		     u64 since_ns)
{
	struct cqs_event_list of_ports = {}, rest = {};
	struct cqs_pool *pool = whole->pool;

	if (!programs->nr)
		return;
	cqs_list_for_each(event, &whole->events->events) {
		if (!cqs_join_replaces(programs, event))
			*cqs_list_add(pool, is_of_port(event) ? &of_ports : &rest) = *event;
	}
	cqs_list_for_each(program, programs) {
		for (size_t i = 0; (*program)->events && i < (*program)->events->events.nr; i++) {
			const struct cqs_event *event = &(*program)->events->events.at[i];

			if (event->last_time_ns < since_ns && !event->ongoing)
				continue;
			if (!is_of_port(event))
				*cqs_list_add(pool, &rest) = *event;
			else if (!is_watched_now(whole, event->device) && !absorb(&of_ports, event))
				*cqs_list_add(pool, &of_ports) = *event;
		}
	}
	append(pool, &rest, &of_ports);
	cqs_list_sort(&rest, by_event_time);
	whole->events->events = rest;
}

static void add_owner_regions(struct cqs_pool *pool, struct cqs_region_totals *totals,
			      const struct cqs_owner_regions *more)
{
	cqs_list_for_each(sum, &totals->owners) {
		if (cqs_text_is(sum->device, more->device) &&
		    cqs_text_is(sum->owner, more->owner)) {
			sum->live += more->live;
			sum->valid += more->valid;
			sum->bytes += more->bytes;
			return;
		}
	}
	*cqs_list_add(pool, &totals->owners) = *more;
}

static bool is_a_program(const struct cqs_recordings *programs, const char *owner)
{
	cqs_list_for_each(program, programs) {
		cqs_list_for_each(process, &(*program)->stat.status.processes) {
			if (speaks_for_itself(process) &&
			    !strncmp(owner, process->program, COMM_LEN))
				return true;
		}
	}
	return false;
}

/* .devices stays the module's: a program's regions say nothing of the device's other keys. */
void cqs_join_region_totals(struct cqs_recording *whole, const struct cqs_recordings *programs)
{
	struct cqs_region_totals *totals = whole->stat.regions;

	if (!programs->nr)
		return;
	if (!totals)
		whole->stat.regions = totals = cqs_pool_alloc(whole->pool, sizeof(*totals));
	if (!whole->lacks_module)
		cqs_list_keep(each, &totals->owners, !is_a_program(programs, each->owner));
	cqs_list_for_each(program, programs) {
		const struct cqs_region_totals *more = (*program)->stat.regions;

		for (size_t i = 0; more && i < more->owners.nr; i++)
			add_owner_regions(whole->pool, totals, &more->owners.at[i]);
		totals->dropped += more ? more->dropped : 0;
	}
	cqs_region_totals_sort(totals);
}

static void **key_slot(struct cqs_pool *index, const struct cqs_region *region)
{
	u64 key = region->keys.nr ? region->keys.at->key : 0;

	return cqs_pool_slot(index, cqs_pool_text(index, region->device), &key, sizeof(key));
}

void cqs_join_regions(struct cqs_recording *whole, const struct cqs_recordings *programs)
{
	struct cqs_pool *index = cqs_pool_new();

	cqs_list_for_each(program, programs) {
		const struct cqs_processes *own = &(*program)->stat.status.processes;

		if (own->nr && !speaks_for_itself(own->at))
			continue;
		cqs_list_for_each(region, &(*program)->regions)
			*key_slot(index, region) = region;
	}
	cqs_list_keep(region, &whole->regions,
		      region->process.is_known || !cqs_text_is(region->kind, "user") ||
			      !*key_slot(index, region));
	cqs_list_for_each(program, programs)
		append_optional(whole->pool, &whole->regions, &(*program)->regions);
	cqs_pool_free(index);
}

/* No port can be asked any more, so only what both ends bear out is listed. */
static void find_starved(struct cqs_recording *whole)
{
	struct cqs_work_queues queues = {};

	cqs_list_keep(each, &whole->pending.no_receives, !each->queue.pid.is_known);
	cqs_work_queues_of_programs(whole->pool, &whole->stat.traffic, &whole->pending, &queues);
	cqs_starvation_judge(&queues);
	cqs_list_for_each(queue, &queues) {
		if (queue->starvation == CQS_STARVED)
			*cqs_list_add(whole->pool, &whole->pending.no_receives) =
				(struct cqs_starved_queue){ queue->id, "ledger", "peer" };
	}
}

void cqs_join_everything(struct cqs_recording *whole, const struct cqs_recordings *programs)
{
	if (!programs->nr)
		return;
	cqs_join_status(whole, programs);
	cqs_join_queues(whole, programs);
	cqs_join_chains(whole, programs);
	cqs_join_incidents(whole, programs, NULL, NULL);
	cqs_join_pending(whole, programs);
	cqs_join_ports(whole, programs);
	cqs_join_event_status(whole, programs);
	cqs_join_events(whole, programs, 0);
	cqs_join_region_totals(whole, programs);
	cqs_join_regions(whole, programs);
	find_starved(whole);
}

static bool is_others(const struct cqs_queue_id *queue, u64 id)
{
	return !queue->pid.is_known || queue->serial.value / CQS_SERIAL_STRIDE != id;
}

void cqs_forget_process(struct cqs_recording *recording, u64 id)
{
	struct cqs_pending *pending = &recording->pending;
	struct cqs_stat *stat = &recording->stat;

	cqs_list_keep(each, &stat->status.processes, each->id != id);
	cqs_list_keep(each, &stat->traffic.qps, is_others(&each->id, id));
	cqs_list_keep(each, &stat->traffic.srqs, is_others(&each->id, id));
	cqs_list_keep(each, &stat->cqs, each->serial / CQS_SERIAL_STRIDE != id);
	cqs_list_keep(each, &recording->chains.chains,
		      !each->pid.is_known || each->id.value / CQS_SERIAL_STRIDE != id);
	cqs_list_keep(each, &recording->incidents.incidents, is_others(&each->queue, id));
	cqs_list_keep(each, &pending->pending, is_others(&each->queue, id));
	cqs_list_keep(each, &pending->no_receives, is_others(&each->queue, id));
	cqs_list_keep(each, &pending->commands, is_others(&each->queue, id));
	cqs_list_keep(each, &pending->unseen_commands, is_others(&each->queue, id));
	cqs_list_keep(each, &recording->regions, each->process.value != id);
	if (recording->events)
		cqs_list_keep(each, &recording->events->events,
			      !each->pid.is_known || each->id / CQS_SERIAL_STRIDE != id);
}

static bool is_own(const struct cqs_queue_id *queue, const struct cqs_process *process)
{
	return !is_others(queue, process->id) && queue->pid.value == process->pid &&
	       cqs_text_is(queue->owner, process->program);
}

static bool is_own_event(const struct cqs_event *event, const struct cqs_process *process)
{
	if (is_of_port(event))
		return cqs_is_event_of_program(event);
	return event->id / CQS_SERIAL_STRIDE == process->id && event->pid.value == process->pid;
}

void cqs_confine_to_process(struct cqs_recording *recording)
{
	static const struct cqs_process nobody = { .id = ~0ULL };
	struct cqs_pending *pending = &recording->pending;
	struct cqs_stat *stat = &recording->stat;
	struct cqs_processes *all = &stat->status.processes;
	const struct cqs_process *one;

	all->nr = all->nr == 1 && all->at->pid && all->at->id % CQS_PID_STRIDE == all->at->pid;
	one = all->nr ? all->at : &nobody;
	cqs_list_for_each(device, &stat->status.devices)
		device->watched = false;
	cqs_list_keep(each, &stat->traffic.accounts, cqs_text_is(each->id.owner, one->program));
	cqs_list_keep(each, &stat->traffic.qps, is_own(&each->id, one));
	cqs_list_keep(each, &stat->traffic.srqs, is_own(&each->id, one));
	cqs_list_keep(each, &stat->cqs, each->serial / CQS_SERIAL_STRIDE == one->id);
	cqs_list_keep(each, &recording->chains.chains, cqs_text_is(each->owner, one->program));
	cqs_list_keep(each, &recording->incidents.incidents, is_own(&each->queue, one));
	cqs_list_keep(each, &pending->pending, is_own(&each->queue, one));
	cqs_list_keep(each, &pending->partial, is_own(each, one));
	cqs_list_keep(each, &pending->commands, is_own(&each->queue, one));
	cqs_list_keep(each, &pending->unseen_commands, is_own(&each->queue, one));
	cqs_list_keep(each, &recording->regions, each->process.value == one->id);
	if (stat->regions)
		cqs_list_keep(each, &stat->regions->owners, cqs_text_is(each->owner, one->program));
	if (recording->events)
		cqs_list_keep(each, &recording->events->events, is_own_event(each, one));
}
