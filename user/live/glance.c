// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <glob.h>
#include <stdlib.h>

#include "kernel/machine.h"
#include "kernel/resources.h"
#include "live/evidence.h"
#include "util/text.h"
#include "util/wait.h"

#define CLASS "/sys/class/infiniband"

static const char *read_line(struct cqs_pool *pool, const char *path)
{
	char *line = cqs_machine_line(path);
	const char *kept;

	for (char *letter = line; letter && *letter; letter++)
		*letter = (char)tolower(*letter);
	kept = cqs_pool_text(pool, line ?: "");
	free(line);
	return kept;
}

/* The last parts of the paths in @folder. */
static struct cqs_texts list_folder(struct cqs_pool *pool, const char *folder)
{
	struct cqs_texts names = {};
	glob_t found = {};

	glob(cqs_pool_format(pool, "%s/*", folder), 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		cqs_texts_add(pool, &names, "%s", basename(found.gl_pathv[i]));
	globfree(&found);
	return names;
}

static void read_port(struct cqs_pool *pool, const char *folder, struct cqs_port *port)
{
	const char *state = read_line(pool, cqs_pool_format(pool, "%s/state", folder));
	struct cqs_texts names = list_folder(pool, cqs_pool_format(pool, "%s/hw_counters", folder));

	/* Such as "4: ACTIVE". */
	port->state = strchr(state, ' ') ? strchr(state, ' ') + 1 : "unknown";
	port->time_ns = cqs_known(cqs_wall_ns());
	cqs_list_for_each(name, &names)
		*cqs_list_add(pool, &port->counters) = (struct cqs_port_counter){
			*name, strtoull(read_line(pool, cqs_pool_format(pool, "%s/hw_counters/%s",
									folder, *name)),
					NULL, 10)
		};
}

static struct cqs_glance look(struct cqs_pool *pool, const struct cqs_devices *devices)
{
	struct cqs_glance glance = {};

	cqs_list_for_each(device, devices) {
		const char *folder = cqs_pool_format(pool, CLASS "/%s/ports", device->name);
		struct cqs_texts numbers = list_folder(pool, folder);

		if (device->watched)
			continue;
		cqs_resources_read_qps(pool, device->name, &glance);
		cqs_list_for_each(number, &numbers) {
			struct cqs_port *port = cqs_list_add(pool, &glance.ports);

			*port = (struct cqs_port){ device->name, strtoull(*number, NULL, 10) };
			read_port(pool, cqs_pool_format(pool, "%s/%s", folder, *number), port);
		}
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
	struct cqs_texts names = list_folder(recording->pool, CLASS);

	cqs_list_for_each(name, &names) {
		if (cqs_text_is_plain(*name))
			cqs_list_add(recording->pool, &recording->devices)->name = *name;
	}
}

void cqs_live_glance(struct cqs_recording *recording)
{
	struct cqs_pool *pool = recording->pool;
	struct cqs_glance before = look(pool, &recording->devices), now;

	if (!before.ports.nr)
		return;
	cqs_wait(-1, cqs_now_ns() + CQS_GLANCE_NS);
	now = look(pool, &recording->devices);
	cqs_list_for_each(port, &now.ports)
		note_moves(pool, port, cqs_port_find(&before.ports, port->device, port->number));
	cqs_list_for_each(qp, &before.qps)
		*slot_of(pool, qp) = qp->is_in_error ? qp : NULL;
	cqs_list_for_each(qp, &now.qps)
		qp->is_in_error &= !!*slot_of(pool, qp);
	recording->glance = cqs_pool_copy(pool, &now, sizeof(now));
}
