// SPDX-License-Identifier: GPL-2.0
/*
 * Each followed device has a sampler, a work item that asks its ports once a second. It holds no
 * lock while it asks, and only the module's exit waits for it, so a dead adapter stalls nothing
 * else. What it sampled stays readable after it has stopped.
 */
#include <linux/slab.h>

#include "events/log.h"
#include "events/ports.h"

/* Devices that come and go must not fill the memory. */
#define MAX_STOPPED_SAMPLERS 32

struct port {
	struct cqs_port_query *query; /* only the work items use it */

	/* Protected by ports_lock */
	struct cqs_port_info info;
	bool link_known;
	bool active; /* by the log, or else by the first sample */
	u64 down_ns; /* the time of the event that said so, while it is down */
	bool must_ask;
	unsigned int nr_counters;
	struct cqs_port_counter *counters;
};

struct cqs_port_sampler {
	struct kref kref; /* one for the list, and one until it has let go of the device */
	struct delayed_work sample_work;
	struct work_struct finish_work;
	struct ib_device *ib;
	unsigned long first_row; /* of its first port; later samplers have higher ones */
	unsigned int nr_ports;

	/* Protected by ports_lock */
	struct list_head node;
	bool stopped;
	unsigned int changes; /* a sample that spans one is dropped */

	struct port ports[];
};

static DEFINE_MUTEX(ports_lock);
static LIST_HEAD(samplers);
static unsigned long next_row;
static struct workqueue_struct *workqueue;

static void set_link(struct cqs_port_sampler *sampler, struct port *port, bool active)
{
	struct cqs_event event = { .type = active ? CQS_EVENT_PORT_UP : CQS_EVENT_PORT_DOWN,
				   .port = port->info.number };

	lockdep_assert_held(&ports_lock);
	if (port->link_known && port->active == active)
		return;
	port->link_known = true;
	port->active = active;
	cqs_event_set(event.detail, port->info.netdev);
	cqs_events_log(sampler->ib, &event);
	port->down_ns = active ? 0 : event.time_ns;
}

static void log_mtu(struct cqs_port_sampler *sampler, const struct port *port, u32 mtu)
{
	struct cqs_event event = { .type = CQS_EVENT_PORT_MTU, .port = port->info.number };

	cqs_event_set(event.detail, port->info.netdev);
	cqs_event_add(&event, CQS_NUMBER_MTU, mtu, 0);
	cqs_event_add(&event, CQS_NUMBER_OLD_MTU, port->info.mtu, 0);
	cqs_events_log(sampler->ib, &event);
}

static void keep_link(struct cqs_port_sampler *sampler, struct port *port,
		      const struct cqs_port_info *info)
{
	bool active = info->state == IB_PORT_ACTIVE;

	lockdep_assert_held(&ports_lock);
	if (info->state == IB_PORT_NOP)
		return;
	if (!port->link_known) {
		port->link_known = true;
		port->active = active;
	}
	/* Not every driver raises an event. */
	set_link(sampler, port, active);
	if (port->info.mtu && info->mtu != port->info.mtu)
		log_mtu(sampler, port, info->mtu);
	port->info = *info;
	port->must_ask = false;
}

static void keep_counters(struct port *port, const struct cqs_port_reading *readings,
			  unsigned int nr, u64 now_ns)
{
	lockdep_assert_held(&ports_lock);
	if (!port->counters && nr) {
		port->counters = kvcalloc(nr, sizeof(*port->counters), GFP_KERNEL);
		if (!port->counters)
			return;
		port->nr_counters = nr;
	}
	for (unsigned int i = 0; i < nr; i++) {
		struct cqs_port_counter *counter = &port->counters[i];

		if (!readings[i].name)
			continue;
		if (!counter->name[0])
			strscpy(counter->name, readings[i].name, sizeof(counter->name));
		cqs_port_counter_sample(counter, readings[i].value, now_ns);
	}
	port->info.sampled_ns = now_ns;
	port->info.since_ns = port->info.since_ns ?: now_ns;
}

static void sample_port(struct cqs_port_sampler *sampler, struct port *port)
{
	const struct cqs_port_reading *readings;
	struct cqs_port_info info;
	unsigned int changes, nr;
	u64 now_ns;

	mutex_lock(&ports_lock);
	changes = sampler->changes;
	info = port->info;
	if (port->must_ask)
		info.state = IB_PORT_NOP;
	mutex_unlock(&ports_lock);

	port->query = port->query ?: cqs_port_query_create(sampler->ib, info.number);
	if (!port->query)
		return;
	readings = cqs_port_query_counters(port->query, &nr);
	now_ns = cqs_wall_ns();
	cqs_port_query_link(port->query, &info);
	strscpy(info.device, sampler->ib->name, sizeof(info.device));

	mutex_lock(&ports_lock);
	if (changes == sampler->changes) {
		keep_link(sampler, port, &info);
		keep_counters(port, readings, nr, now_ns);
	}
	mutex_unlock(&ports_lock);
}

static void sample(struct work_struct *work)
{
	struct cqs_port_sampler *sampler =
		container_of(work, struct cqs_port_sampler, sample_work.work);

	/* A device that moves to another network namespace is away only for a moment. */
	if (ib_device_try_get(sampler->ib)) {
		for (unsigned int i = 0; i < sampler->nr_ports && !READ_ONCE(sampler->stopped); i++)
			sample_port(sampler, &sampler->ports[i]);
		ib_device_put(sampler->ib);
	}
	mutex_lock(&ports_lock);
	if (!sampler->stopped)
		queue_delayed_work(workqueue, &sampler->sample_work, HZ);
	mutex_unlock(&ports_lock);
}

static void sample_anew(struct cqs_port_sampler *sampler)
{
	lockdep_assert_held(&ports_lock);
	sampler->changes++;
	mod_delayed_work(workqueue, &sampler->sample_work, 0);
}

static void release(struct kref *kref)
{
	struct cqs_port_sampler *sampler = container_of(kref, struct cqs_port_sampler, kref);

	for (unsigned int i = 0; i < sampler->nr_ports; i++)
		kvfree(sampler->ports[i].counters);
	kvfree(sampler);
}

static void finish(struct work_struct *work)
{
	struct cqs_port_sampler *sampler = container_of(work, struct cqs_port_sampler, finish_work);

	cancel_delayed_work_sync(&sampler->sample_work);
	for (unsigned int i = 0; i < sampler->nr_ports; i++)
		cqs_port_query_destroy(sampler->ports[i].query);
	put_device(&sampler->ib->dev);
	kref_put(&sampler->kref, release);
}

/* Keeps the newest @keep of the stopped samplers, and none that is called @name. */
static void forget_stopped(unsigned int keep, const char *name)
{
	struct cqs_port_sampler *sampler, *older;

	lockdep_assert_held(&ports_lock);
	list_for_each_entry_safe_reverse(sampler, older, &samplers, node) {
		if (!sampler->stopped)
			continue;
		if (keep && strcmp(sampler->ports[0].info.device, name)) {
			keep--;
			continue;
		}
		list_del(&sampler->node);
		kref_put(&sampler->kref, release);
	}
}

struct cqs_port_sampler *cqs_port_sampler_start(struct ib_device *ib)
{
	unsigned int nr_ports = rdma_end_port(ib) - rdma_start_port(ib) + 1;
	struct cqs_port_sampler *sampler;

	/* Only this function sets it, and its callers are serialised. */
	workqueue = workqueue ?: alloc_workqueue(KBUILD_MODNAME "_ports", WQ_UNBOUND, 0);
	sampler = workqueue && nr_ports ?
			  kvzalloc(struct_size(sampler, ports, nr_ports), GFP_KERNEL) :
			  NULL;
	if (!sampler)
		return NULL;
	kref_init(&sampler->kref);
	kref_get(&sampler->kref);
	INIT_DELAYED_WORK(&sampler->sample_work, sample);
	INIT_WORK(&sampler->finish_work, finish);
	get_device(&ib->dev);
	sampler->ib = ib;
	sampler->nr_ports = nr_ports;
	for (unsigned int i = 0; i < nr_ports; i++) {
		struct cqs_port_info *info = &sampler->ports[i].info;

		strscpy(info->device, ib->name, sizeof(info->device));
		info->number = rdma_start_port(ib) + i;
	}

	mutex_lock(&ports_lock);
	forget_stopped(MAX_STOPPED_SAMPLERS, ib->name);
	sampler->first_row = next_row;
	next_row += nr_ports;
	list_add_tail(&sampler->node, &samplers);
	sample_anew(sampler);
	mutex_unlock(&ports_lock);
	return sampler;
}

void cqs_port_sampler_changed(struct cqs_port_sampler *sampler, u32 number, bool active)
{
	u32 index = number - rdma_start_port(sampler->ib);

	if (index >= sampler->nr_ports)
		return;
	mutex_lock(&ports_lock);
	set_link(sampler, &sampler->ports[index], active);
	sampler->ports[index].info.state = active ? IB_PORT_ACTIVE : IB_PORT_DOWN;
	sampler->ports[index].must_ask = true;
	sample_anew(sampler);
	mutex_unlock(&ports_lock);
}

void cqs_port_sampler_stop(struct cqs_port_sampler *sampler)
{
	mutex_lock(&ports_lock);
	WRITE_ONCE(sampler->stopped, true);
	sampler->changes++;
	queue_work(workqueue, &sampler->finish_work);
	mutex_unlock(&ports_lock);
}

void cqs_ports_reset(void)
{
	struct cqs_port_sampler *sampler;

	mutex_lock(&ports_lock);
	forget_stopped(0, NULL);
	list_for_each_entry(sampler, &samplers, node) {
		for (struct port *port = sampler->ports; port < sampler->ports + sampler->nr_ports;
		     port++) {
			port->info.since_ns = 0;
			for (unsigned int i = 0; i < port->nr_counters; i++)
				cqs_port_counter_reset(&port->counters[i]);
		}
		sample_anew(sampler);
	}
	mutex_unlock(&ports_lock);
}

static bool is_still_down(const struct cqs_event *event)
{
	const struct cqs_port_sampler *sampler;

	lockdep_assert_held(&ports_lock);
	list_for_each_entry(sampler, &samplers, node) {
		for (unsigned int i = 0; i < sampler->nr_ports && !sampler->stopped; i++) {
			if (sampler->ports[i].down_ns == event->time_ns)
				return true;
		}
	}
	return false;
}

/* Marks those of @events whose port has been down ever since. */
void cqs_ports_mark_down(struct cqs_event *events, size_t nr)
{
	mutex_lock(&ports_lock);
	for (struct cqs_event *event = events; event < events + nr; event++) {
		if (event->type == CQS_EVENT_PORT_DOWN)
			event->ongoing = is_still_down(event);
	}
	mutex_unlock(&ports_lock);
}

/* The first port at or after *@row. */
static const struct port *find_port(unsigned long *row, bool *watched)
{
	const struct cqs_port_sampler *sampler;

	lockdep_assert_held(&ports_lock);
	list_for_each_entry(sampler, &samplers, node) {
		if (*row >= sampler->first_row + sampler->nr_ports)
			continue;
		*row = max(*row, sampler->first_row);
		*watched = !sampler->stopped;
		return &sampler->ports[*row - sampler->first_row];
	}
	return NULL;
}

bool cqs_ports_read(unsigned long *cursor, struct cqs_port_info *info)
{
	const struct port *port;
	bool watched;

	mutex_lock(&ports_lock);
	port = find_port(cursor, &watched);
	if (port) {
		*info = port->info;
		info->watched = watched;
	}
	mutex_unlock(&ports_lock);
	return port;
}

bool cqs_ports_read_counter(unsigned long *cursor, struct cqs_port_counter_row *row)
{
	unsigned long port_row = *cursor / CQS_MAX_PORT_COUNTERS;
	const struct port *port;
	bool watched;

	mutex_lock(&ports_lock);
	for (; (port = find_port(&port_row, &watched)); port_row++) {
		unsigned long first = port_row * CQS_MAX_PORT_COUNTERS;
		unsigned long index = max(*cursor, first) - first;

		while (index < port->nr_counters && !port->counters[index].name[0])
			index++;
		if (index < port->nr_counters) {
			strscpy(row->device, port->info.device, sizeof(row->device));
			row->port = port->info.number;
			row->counter = port->counters[index];
			*cursor = first + index;
			break;
		}
	}
	mutex_unlock(&ports_lock);
	return port;
}

void cqs_ports_exit(void)
{
	if (workqueue)
		destroy_workqueue(workqueue);
	workqueue = NULL;
	mutex_lock(&ports_lock);
	forget_stopped(0, NULL);
	mutex_unlock(&ports_lock);
}
