// SPDX-License-Identifier: GPL-2.0
/* A module that is older than the event log leaves the events and the ports absent. */
#include "live/live.h"
#include "live/origin.h"
#include "model/event_text.h"
#include "model/join.h"

/* As the module sends it. */
struct counter_row {
	const char *device;
	u64 port;
	struct cqs_port_counter counter;
};

static const struct cqs_type counter_row_type =
	CQS_TYPE(counter_row, CQS_VALUE(counter_row, device, NULL, CQS_A_DEVICE),
		 CQS_VALUE(counter_row, port, NULL, CQS_A_PORT),
		 CQS_INLINE(counter_row, counter, 0, cqs_port_counter));

/* NULL if the module is older than the event log. */
static struct cqs_events *read_status(struct cqs_recording *recording)
{
	struct cqs_events *status = cqs_pool_alloc(recording->pool, sizeof(*status));

	return cqs_origin_get(recording, CQS_CMD_EVENT_STATUS, &cqs_events_type, status) ? status :
											   NULL;
}

void cqs_live_ports(struct cqs_recording *recording)
{
	struct cqs_ports *ports = &recording->ports;
	struct cqs_pool *pool = recording->pool;

	CQS_LIST_OF(struct counter_row) rows = {};

	if (ports->at || !read_status(recording))
		return;
	/* First, so that no move ends after its port's last sample. */
	cqs_origin_dump(recording, CQS_CMD_PORT_COUNTERS, NULL, &counter_row_type, &rows);
	ports->at = cqs_pool_alloc(pool, 0);
	cqs_origin_dump(recording, CQS_CMD_PORTS, NULL, &cqs_port_type, ports);
	cqs_list_for_each(row, &rows) {
		struct cqs_port *port = cqs_port_find(ports, row->device, row->port);

		if (port)
			*cqs_list_add(pool, &port->counters) = row->counter;
	}
	cqs_join_ports(recording, &recording->programs);
}

void cqs_live_event_status(struct cqs_recording *recording)
{
	recording->events = read_status(recording);
	cqs_join_event_status(recording, &recording->programs);
}

static void measure_ongoing(struct cqs_recording *recording, struct cqs_event *event)
{
	enum cqs_event_type type = cqs_event_type_of(event);
	u64 now_ns = recording->events->now_ns;
	const struct cqs_port *port;

	event->ongoing_ns = cqs_known(now_ns - MIN(event->time_ns, now_ns));
	if (type != CQS_EVENT_CONNECTING && type != CQS_EVENT_ACCEPTING)
		return;
	cqs_live_ports(recording);
	port = cqs_port_find(&recording->ports, event->device, event->port.value);
	if (port)
		event->silence = cqs_port_silence(recording->pool, port, event->time_ns);
}

static void read_events(struct cqs_recording *recording, enum cqs_attribute bound, u64 value)
{
	struct cqs_request request = {};
	struct cqs_events *log;

	cqs_live_event_status(recording);
	log = recording->events;
	if (!log)
		return;
	cqs_request_set(&request, bound, value);
	cqs_origin_dump(recording, CQS_CMD_EVENTS, &request, &cqs_event_type, &log->events);
	cqs_live_frames(recording, &cqs_events_type, log);
	cqs_list_for_each(event, &log->events) {
		event->host = recording->host;
		if (event->ongoing)
			measure_ongoing(recording, event);
		cqs_event_describe(recording->pool, event);
	}
}

static int by_time(const void *left, const void *right)
{
	const struct cqs_event *a = left, *b = right;

	return cqs_compare_numbers(a->time_ns, b->time_ns);
}

void cqs_live_events_since(struct cqs_recording *recording, u64 since_ns)
{
	read_events(recording, CQS_A_SINCE, since_ns);
	if (recording->events)
		cqs_list_sort(&recording->events->events, by_time);
	cqs_join_events(recording, &recording->programs, since_ns);
}

void cqs_live_events(struct cqs_recording *recording)
{
	cqs_live_events_since(recording, 0);
}

void cqs_live_events_from(struct cqs_recording *recording, u64 id)
{
	read_events(recording, CQS_A_ID, id);
}
