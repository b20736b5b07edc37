// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/context.h"
#include "util/texts.h"
#include "util/units.h"

#define MOST_EVENTS 6
/* For how long what happened to its device or its owner may bear on a QP. */
#define BEARS_FOR (120 * NSEC_PER_SEC)
/*
 * The log can learn of a cause after the QP has felt it: ports are sampled, and the connection
 * manager closes a QP before it tells of a reject.
 */
#define LOG_LAG (2 * NSEC_PER_SEC)
#define COUNTERS_FOR (5 * NSEC_PER_SEC)
#define LATE_AFTER NSEC_PER_SEC

/* A capture keeps no more, and must show what the module did. */
static u64 to_microsecond(u64 ns)
{
	return ns - ns % 1000;
}

struct scope {
	const struct cqs_incident *incident;
	u64 time_ns;
	u64 created_ns; /* or when the QP was first seen */
};

static bool is_of_device(const struct cqs_event *event)
{
	switch (cqs_event_type_of(event)) {
	case CQS_EVENT_PORT_DOWN:
	case CQS_EVENT_PORT_UP:
	case CQS_EVENT_PORT_MTU:
	case CQS_EVENT_DEVICE_REMOVED:
		return true;
	case CQS_EVENT_ASYNC_EVENT:
		return !event->qpn.is_known;
	default:
		return false;
	}
}

/* The incident itself says all that these do, and healthy QPs have a slowest request too. */
static bool is_routine(const struct cqs_event *event)
{
	enum cqs_event_type type = cqs_event_type_of(event);

	return type == CQS_EVENT_QP_CREATED || type == CQS_EVENT_QP_STATE ||
	       type == CQS_EVENT_QP_DESTROYED || type == CQS_EVENT_INCIDENT ||
	       type == CQS_EVENT_SLOW_REQUEST || type == CQS_EVENT_SLOW_COMMAND;
}

static bool has_same_peer(const struct cqs_event *event, const struct cqs_incident *incident)
{
	const char *peer = cqs_qp_endpoints(&incident->info).remote_address;

	return !peer || !event->endpoints || !event->endpoints->remote_address ||
	       cqs_text_is(event->endpoints->remote_address, peer);
}

static bool is_on_qp(const struct cqs_event *event, const struct cqs_incident *incident)
{
	return event->qpn.is_known && event->qpn.value == incident->queue.qpn.value;
}

/* A driver may give the QP's number to the very next attempt to connect. */
static bool is_of_attempt(const struct cqs_event *event, const struct cqs_incident *incident)
{
	struct cqs_optional_number port = cqs_qp_endpoints(&incident->info).local_port;

	return is_on_qp(event, incident) &&
	       (!port.is_known || !event->endpoints || !event->endpoints->local_port.is_known ||
		event->endpoints->local_port.value == port.value);
}

/* An event that counts repeats has only the first one's QP, and a failed verb may have none. */
static bool is_of_qp(const struct cqs_event *event, const struct scope *scope)
{
	const struct cqs_queue_id *qp = &scope->incident->queue;

	if (event->last_time_ns < scope->created_ns || is_routine(event))
		return false;
	if (is_on_qp(event, scope->incident))
		return true;
	if (!cqs_is_same_consumer(event->owner, qp->owner) ||
	    event->last_time_ns < cqs_earlier_by(scope->time_ns, BEARS_FOR))
		return false;
	if (!event->qpn.is_known)
		return cqs_event_type_of(event) == CQS_EVENT_VERB_FAILED;
	return event->count > 1 && has_same_peer(event, scope->incident);
}

static bool bears_on(const struct cqs_event *event, const struct scope *scope)
{
	const struct cqs_incident *incident = scope->incident;
	struct cqs_optional_number port = incident->info.port;
	u64 time_ns = to_microsecond(event->time_ns);

	if (time_ns > scope->time_ns + LOG_LAG ||
	    !cqs_text_is(event->device, incident->queue.device))
		return false;
	if (!is_of_device(event) && time_ns > scope->time_ns)
		return cqs_qp_never_connected(&incident->info) && is_of_attempt(event, incident) &&
		       !is_routine(event);
	if (!is_of_device(event))
		return is_of_qp(event, scope);
	return event->last_time_ns >= cqs_earlier_by(scope->time_ns, BEARS_FOR) &&
	       (!port.is_known || !event->port.is_known || event->port.value == port.value);
}

/* The latest few, back to the event that says that the QP's connection came up. */
static struct cqs_event_list events_before(struct cqs_pool *pool, const struct cqs_event_list *log,
					   const struct cqs_incident *incident)
{
	struct cqs_optional_number age = incident->info.age_ns;
	struct scope scope = { incident, to_microsecond(incident->time_ns) };
	struct cqs_event latest[MOST_EVENTS], *first = latest + MOST_EVENTS;
	size_t nr = 0;

	scope.created_ns = cqs_earlier_by(scope.time_ns, age.is_known ? age.value : BEARS_FOR);
	for (size_t i = log->nr; i-- && nr < MOST_EVENTS;) {
		if (!bears_on(&log->at[i], &scope))
			continue;
		*--first = log->at[i];
		nr++;
		if (cqs_event_type_of(first) == CQS_EVENT_ESTABLISHED && first->count == 1)
			break;
	}
	return (struct cqs_event_list){ cqs_pool_copy(pool, first, nr * sizeof(*first)), nr };
}

void cqs_incident_add_context(const struct cqs_recording *recording, struct cqs_incident *incident)
{
	if (recording->events)
		incident->just_before =
			events_before(recording->pool, &recording->events->events, incident);
	/* Packets flow until any teardown, so then the counters would only be noise. */
	if (!cqs_incident_is(incident, "teardown") || cqs_qp_never_connected(&incident->info))
		incident->port_counters = cqs_ports_moved(
			recording->pool, &recording->ports, incident->queue.device,
			cqs_earlier_by(incident->time_ns, COUNTERS_FOR), incident->time_ns);
}

static u64 oldest_due(const struct cqs_pending *pending, const char *device)
{
	u64 age_ns = 0;

	cqs_list_for_each(each, &pending->pending) {
		if (!each->group.idle && !strcmp(each->queue.device, device))
			age_ns = MAX(age_ns, each->group.age_ns);
	}
	return age_ns;
}

void cqs_pending_add_context(struct cqs_recording *recording)
{
	struct cqs_pending *pending = &recording->pending;

	pending->port_counters = (struct cqs_moved_counters){};
	cqs_list_for_each(port, &recording->ports) {
		u64 age_ns = oldest_due(pending, port->device), now_ns = port->time_ns.value;
		struct cqs_moved_counters moved;

		if (age_ns < LATE_AFTER || !port->watched)
			continue;
		moved = cqs_ports_moved(recording->pool, &(struct cqs_ports){ port, 1 }, NULL,
					cqs_earlier_by(now_ns, age_ns), now_ns);
		cqs_list_for_each(counter, &moved)
			*cqs_list_add(recording->pool, &pending->port_counters) = *counter;
	}
}
