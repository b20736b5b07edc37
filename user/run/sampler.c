// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "kernel/ports.h"
#include "live/programs.h"
#include "model/event_text.h"
#include "model/join.h"
#include "run/sampler.h"
#include "util/wait.h"

#define MOST_MOVES 32
/* A port that flaps must not push out what began it, so the earliest half stays. */
#define MOST_EVENTS 256

static const char *own(struct cqs_pool *pool, const char *text)
{
	return text ? cqs_pool_text(pool, text) : NULL;
}

static void copy_event(struct cqs_recording *into, const struct cqs_event *event)
{
	struct cqs_pool *pool = into->pool;
	struct cqs_event *copy = cqs_list_add(pool, &into->events->events);

	*copy = *event;
	copy->host = into->host;
	copy->device = own(pool, event->device);
	copy->detail = own(pool, event->detail);
	copy->text = own(pool, event->text);
	copy->numbers = (typeof(copy->numbers)){};
	cqs_list_for_each(number, &event->numbers)
		*cqs_list_add(pool, &copy->numbers) = *number;
}

static struct cqs_event *log_event(struct cqs_recording *now, enum cqs_event_type type,
				   const struct cqs_port *port)
{
	struct cqs_events *log = now->events;
	u64 id = getpid() * CQS_SERIAL_STRIDE + ++log->last_id, now_ns = cqs_wall_ns();
	struct cqs_event *event = cqs_list_add(now->pool, &log->events);

	*event = (struct cqs_event){ id, id, now_ns, now_ns, 1, cqs_event_type_names[type] };
	event->host = now->host;
	event->device = own(now->pool, port->device);
	event->ongoing = type == CQS_EVENT_PORT_DOWN;
	if (type != CQS_EVENT_DEVICE_ADDED && type != CQS_EVENT_DEVICE_REMOVED) {
		event->port = cqs_known(port->number);
		event->detail = own(now->pool, port->netdev);
	}
	return event;
}

static bool is_active(const struct cqs_port *port)
{
	return port && port->watched && cqs_text_is(port->state, "active");
}

static void log_changes(struct cqs_recording *now, const struct cqs_port *port,
			const struct cqs_port *old)
{
	if (is_active(port) != is_active(old))
		log_event(now, is_active(port) ? CQS_EVENT_PORT_UP : CQS_EVENT_PORT_DOWN, port);
	if (port->mtu.is_known && old->mtu.is_known && port->mtu.value != old->mtu.value) {
		struct cqs_event *event = log_event(now, CQS_EVENT_PORT_MTU, port);

		*cqs_list_add(now->pool, &event->numbers) =
			(struct cqs_named_amount){ "mtu", { port->mtu.value } };
		*cqs_list_add(now->pool, &event->numbers) =
			(struct cqs_named_amount){ "old_mtu", { old->mtu.value } };
	}
}

/* When there are too many, the oldest are joined. */
static void copy_moves(struct cqs_pool *pool, struct cqs_port_counter *counter,
		       const struct cqs_port_counter *old)
{
	cqs_list_for_each(move, &old->moves) {
		if (old->moves.nr >= MOST_MOVES && move == old->moves.at + 1) {
			counter->moves.at->last_time_ns = move->last_time_ns;
			counter->moves.at->count += move->count;
		} else {
			*cqs_list_add(pool, &counter->moves) = *move;
		}
	}
}

/* A value that falls is a gauge, or a counter that someone has cleared. That is no move. */
static void continue_counter(struct cqs_pool *pool, struct cqs_port_counter *counter,
			     const struct cqs_port_counter *old, u64 then_ns, u64 now_ns)
{
	struct cqs_move *last;

	copy_moves(pool, counter, old);
	if (counter->value <= old->value)
		return;
	last = counter->moves.nr ? &counter->moves.at[counter->moves.nr - 1] : NULL;
	if (!last || last->last_time_ns != then_ns) {
		last = cqs_list_add(pool, &counter->moves);
		last->time_ns = then_ns;
	}
	last->last_time_ns = now_ns;
	last->count += counter->value - old->value;
}

static void continue_port(struct cqs_recording *now, struct cqs_port *port,
			  const struct cqs_port *old)
{
	port->since_ns = old->since_ns;
	log_changes(now, port, old);
	cqs_list_for_each(counter, &port->counters) {
		cqs_list_for_each(earlier, &old->counters) {
			if (cqs_text_is(earlier->name, counter->name))
				continue_counter(now->pool, counter, earlier, old->time_ns.value,
						 port->time_ns.value);
		}
	}
}

static struct cqs_port *copy_port(struct cqs_recording *into, const struct cqs_port *port)
{
	struct cqs_pool *pool = into->pool;
	struct cqs_port *copy = cqs_list_add(pool, &into->ports);

	*copy = *port;
	copy->device = own(pool, port->device);
	copy->state = own(pool, port->state);
	copy->netdev = own(pool, port->netdev);
	copy->counters = (typeof(copy->counters)){};
	cqs_list_for_each(counter, &port->counters) {
		struct cqs_port_counter *same = cqs_list_add(pool, &copy->counters);

		*same = (struct cqs_port_counter){ own(pool, counter->name), counter->value };
		copy_moves(pool, same, counter);
	}
	return copy;
}

static bool is_first_of_device(const struct cqs_ports *ports, const struct cqs_port *port)
{
	return port == ports->at || !cqs_text_is(port[-1].device, port->device);
}

static void compare(struct cqs_recording *now, const struct cqs_recording *before)
{
	const struct cqs_event_list *log = &before->events->events;
	size_t excess = log->nr - MIN(log->nr, MOST_EVENTS);

	now->events->last_id = before->events->last_id;
	now->events->lost = before->events->lost + excess;
	for (size_t i = 0; i < log->nr; i++) {
		if (i < MOST_EVENTS / 2 || i >= MOST_EVENTS / 2 + excess)
			copy_event(now, &log->at[i]);
	}
	cqs_list_for_each(port, &now->ports) {
		const struct cqs_port *old =
			cqs_port_find(&before->ports, port->device, port->number);

		if (old && old->watched)
			continue_port(now, port, old);
		else if (is_first_of_device(&now->ports, port))
			log_event(now, CQS_EVENT_DEVICE_ADDED, port);
	}
	cqs_list_for_each(old, &before->ports) {
		if (cqs_port_find(&now->ports, old->device, old->number))
			continue;
		copy_port(now, old)->watched = false;
		if (old->watched && is_first_of_device(&before->ports, old))
			log_event(now, CQS_EVENT_DEVICE_REMOVED, old);
	}
}

struct cqs_recording *cqs_sample_ports(struct cqs_recording *before)
{
	struct cqs_recording *now = cqs_program_none(cqs_pool_new());
	struct cqs_texts devices = cqs_sysfs_devices(now->pool);

	cqs_list_for_each(device, &devices)
		cqs_sysfs_read_ports(now->pool, *device, &now->ports);
	cqs_list_for_each(port, &now->ports) {
		port->watched = true;
		port->since_ns = port->time_ns;
	}
	if (before)
		compare(now, before);
	cqs_list_for_each(event, &now->events->events) {
		const struct cqs_port *port =
			cqs_port_find(&now->ports, event->device, event->port.value);

		event->ongoing &= port && port->watched && !is_active(port);
		event->ongoing_ns = event->ongoing ? cqs_known(cqs_wall_ns() - event->time_ns) :
						     (struct cqs_optional_number){};
		cqs_event_describe(now->pool, event);
	}
	cqs_recording_free(before);
	return now;
}

static bool has_used(const struct cqs_recording *program, const char *name)
{
	cqs_list_for_each(device, &program->devices) {
		if (cqs_text_is(device->name, name))
			return true;
	}
	return false;
}

void cqs_sample_lend(const struct cqs_recording *sample, struct cqs_recording *program)
{
	struct cqs_recording *copy = cqs_program_none(program->pool);
	struct cqs_recordings one = { &copy, 1 };

	cqs_list_for_each(port, &sample->ports) {
		if (has_used(program, port->device))
			copy_port(copy, port);
	}
	cqs_list_for_each(event, &sample->events->events) {
		if (has_used(program, event->device))
			copy_event(copy, event);
	}
	cqs_join_ports(program, &one);
	cqs_join_events(program, &one, 0);
}
