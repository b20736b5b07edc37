// SPDX-License-Identifier: GPL-2.0
#include "kernel/ports.h"
#include "kernel/resources.h"
#include "live/evidence.h"
#include "util/wait.h"

/* Then 'run' samples its ports, which tells more than a glance. */
static bool is_used_by_program(const struct cqs_recording *recording, const char *name)
{
	cqs_list_for_each(program, &recording->programs) {
		cqs_list_for_each(device, &(*program)->devices) {
			if (cqs_text_is(device->name, name))
				return true;
		}
	}
	return false;
}

static struct cqs_glance look(const struct cqs_recording *recording)
{
	struct cqs_glance glance = {};

	cqs_list_for_each(device, &recording->devices) {
		if (device->watched || is_used_by_program(recording, device->name))
			continue;
		cqs_resources_read_qps(recording->pool, device->name, &glance);
		cqs_sysfs_read_ports(recording->pool, device->name, &glance.ports);
	}
	return glance;
}

static void note_moves(struct cqs_pool *pool, struct cqs_port *port, const struct cqs_port *before)
{
	for (size_t i = 0; before && i < MIN(port->counters.nr, before->counters.nr); i++) {
		struct cqs_port_counter *counter = &port->counters.at[i];
		const struct cqs_port_counter *earlier = &before->counters.at[i];

		if (counter->name == earlier->name && counter->value > earlier->value)
			*cqs_list_add(pool, &counter->moves) =
				(struct cqs_move){ before->time_ns.value, port->time_ns.value,
						   counter->value - earlier->value };
	}
}

static void **slot_of(struct cqs_pool *pool, const struct cqs_glanced_qp *qp)
{
	return cqs_pool_slot(pool, qp->id.device, &qp->id.qpn.value, sizeof(qp->id.qpn.value));
}

void cqs_live_devices_by_sysfs(struct cqs_recording *recording)
{
	struct cqs_texts names = cqs_sysfs_devices(recording->pool);

	cqs_list_for_each(name, &names)
		cqs_list_add(recording->pool, &recording->devices)->name = *name;
}

void cqs_live_glance(struct cqs_recording *recording)
{
	struct cqs_pool *pool = recording->pool;
	struct cqs_glance before = look(recording), now;

	if (!before.ports.nr)
		return;
	cqs_wait(-1, cqs_now_ns() + CQS_GLANCE_NS);
	now = look(recording);
	cqs_list_for_each(port, &now.ports)
		note_moves(pool, port, cqs_port_find(&before.ports, port->device, port->number));
	cqs_list_for_each(qp, &before.qps)
		*slot_of(pool, qp) = qp->is_in_error ? qp : NULL;
	cqs_list_for_each(qp, &now.qps)
		qp->is_in_error &= !!*slot_of(pool, qp);
	recording->glance = cqs_pool_copy(pool, &now, sizeof(now));
}
