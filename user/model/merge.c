// SPDX-License-Identifier: GPL-2.0
#include "model/merge.h"

static const struct cqs_type cqs_clock_type =
	CQS_TYPE(cqs_clock, CQS_VALUE(cqs_clock, host, "host", 0),
		 CQS_VALUE(cqs_clock, aligned_to, "aligned_to", 0),
		 CQS_VALUE(cqs_clock, ahead_seconds, "ahead_seconds", 0),
		 CQS_VALUE(cqs_clock, doubt_ns, "doubt_ns", 0));

static const struct cqs_type cqs_merge_notes_type =
	CQS_TYPE(cqs_merge_notes, CQS_LIST(cqs_merge_notes, clocks, "clocks", 0, cqs_clock),
		 CQS_VALUE(cqs_merge_notes, remarks, "remarks", 0));

const struct cqs_type cqs_merged_events_type =
	CQS_TYPE(cqs_merged_events, CQS_INLINE(cqs_merged_events, log, 0, cqs_events),
		 CQS_INLINE(cqs_merged_events, notes, 0, cqs_merge_notes));

const struct cqs_type cqs_merged_incidents_type =
	CQS_TYPE(cqs_merged_incidents, CQS_INLINE(cqs_merged_incidents, log, 0, cqs_incidents),
		 CQS_INLINE(cqs_merged_incidents, notes, 0, cqs_merge_notes));

u64 cqs_aligned_ns(const struct cqs_machine *machine, u64 ns)
{
	return MAX(cqs_common_ns((struct cqs_moment){ machine, ns }), 0);
}

static const char *order_of(const struct cqs_end *end, const struct cqs_end *peer)
{
	struct cqs_moment own = { end->machine, end->incident->time_ns };
	struct cqs_moment other = { peer->machine, peer->incident->time_ns };

	if (cqs_surely_before(other, own))
		return "earlier";
	return cqs_surely_before(own, other) ? "later" : NULL;
}

static struct cqs_other_end *other_end_of(struct cqs_pool *pool, const struct cqs_end *end)
{
	const struct cqs_end *peer = end->peer;
	struct cqs_other_end other = { peer->machine->name, *peer->id, peer->state };

	if (peer->incident) {
		other.incident = cqs_known(peer->incident->id);
		other.kind = peer->incident->kind;
		other.aligned_ns =
			cqs_known(cqs_aligned_ns(peer->machine, peer->incident->time_ns));
		other.order = order_of(end, peer);
	}
	return cqs_pool_copy(pool, &other, sizeof(other));
}

void cqs_merge_label(const struct cqs_fleet *fleet)
{
	if (!cqs_fleet_is_several(fleet))
		return;
	cqs_list_for_each(each, &fleet->machines) {
		const struct cqs_machine *machine = *each;

		cqs_list_for_each(event, cqs_machine_events(machine)) {
			event->host = machine->name;
			event->aligned_ns = cqs_known(cqs_aligned_ns(machine, event->time_ns));
		}
		cqs_list_for_each(incident, &machine->recording->incidents.incidents) {
			const struct cqs_end *end = cqs_fleet_end_of_incident(fleet, incident);

			incident->host = machine->name;
			incident->aligned_ns =
				cqs_known(cqs_aligned_ns(machine, incident->time_ns));
			incident->other_end = end->peer ? other_end_of(fleet->pool, end) : NULL;
		}
	}
}

static struct cqs_merge_notes notes_of(const struct cqs_fleet *fleet)
{
	struct cqs_merge_notes notes = {};

	cqs_list_for_each(machine, &fleet->machines)
		*cqs_list_add(fleet->pool, &notes.clocks) =
			(struct cqs_clock){ (*machine)->name, (*machine)->base->name,
					    (double)(*machine)->ahead_ns / NSEC_PER_SEC,
					    (*machine)->doubt_ns };
	return notes;
}

static int by_event_time(const void *left, const void *right)
{
	const struct cqs_event *a = left, *b = right;

	return cqs_compare_numbers(a->aligned_ns.value, b->aligned_ns.value);
}

struct cqs_merged_events cqs_merge_events(const struct cqs_fleet *fleet)
{
	struct cqs_merged_events merged = { .notes = notes_of(fleet) };

	cqs_list_for_each(machine, &fleet->machines) {
		const struct cqs_events *log = (*machine)->recording->events;

		if (!log)
			continue;
		cqs_list_for_each(event, &log->events)
			*cqs_list_add(fleet->pool, &merged.log.events) = *event;
		cqs_list_for_each(spot, &log->unseen)
			*cqs_list_add(fleet->pool, &merged.log.unseen) =
				(struct cqs_blind_spot){ spot->what, (*machine)->name };
		merged.log.lost += log->lost;
	}
	cqs_list_sort(&merged.log.events, by_event_time);
	return merged;
}

static int by_incident_time(const void *left, const void *right)
{
	const struct cqs_incident *a = left, *b = right;

	return cqs_compare_numbers(a->aligned_ns.value, b->aligned_ns.value);
}

void cqs_incidents_sort_aligned(struct cqs_incident_list *incidents)
{
	cqs_list_sort(incidents, by_incident_time);
}

struct cqs_merged_incidents cqs_merge_incidents(const struct cqs_fleet *fleet)
{
	struct cqs_merged_incidents merged = { .notes = notes_of(fleet) };

	cqs_list_for_each(machine, &fleet->machines) {
		const struct cqs_incidents *log = &(*machine)->recording->incidents;

		cqs_list_for_each(incident, &log->incidents)
			*cqs_list_add(fleet->pool, &merged.log.incidents) = *incident;
		merged.log.lost += log->lost;
	}
	cqs_incidents_sort_aligned(&merged.log.incidents);
	return merged;
}
