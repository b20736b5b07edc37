// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "output/machines.h"
#include "output/table.h"
#include "util/units.h"

#define MOST_GROUPS_TOLD 4
#define WIDEST_HOST 32

/* The machines whose times are aligned to the clock of one. */
struct group {
	const struct cqs_machine *base;
	struct cqs_texts offsets; /* of the others */
	u64 doubts_ns[2]; /* the two greatest */
};

struct groups {
	struct group **at;
	size_t nr;
};

static const char *offset_text(struct cqs_pool *pool, const struct cqs_machine *machine)
{
	return cqs_pool_format(pool, "%s %s", cqs_time_text(llabs(machine->ahead_ns)),
			       machine->ahead_ns < 0 ? "behind" : "ahead");
}

const char *cqs_clock_text(struct cqs_pool *pool, const struct cqs_machine *machine)
{
	if (machine->base == machine)
		return "by its own clock";
	return cqs_pool_format(pool, "by the clock of %s; its own is %s, give or take %s",
			       machine->base->name, offset_text(pool, machine),
			       cqs_time_text(machine->doubt_ns));
}

static struct groups groups_of(const struct cqs_fleet *fleet)
{
	struct cqs_pool *pool = fleet->pool;
	struct groups *groups = cqs_pool_alloc(pool, sizeof(*groups));

	cqs_list_for_each(each, &fleet->machines) {
		const struct cqs_machine *machine = *each;
		void **slot = cqs_pool_slot(pool, groups, &machine->base, sizeof(void *));
		struct group *group = *slot;

		if (!group) {
			group = *slot = cqs_pool_alloc(pool, sizeof(*group));
			group->base = machine->base;
			*cqs_list_add(pool, groups) = group;
		}
		if (machine != machine->base)
			cqs_texts_add(pool, &group->offsets, "%s is %s", machine->name,
				      offset_text(pool, machine));
		group->doubts_ns[1] =
			MAX(group->doubts_ns[1], MIN(group->doubts_ns[0], machine->doubt_ns));
		group->doubts_ns[0] = MAX(group->doubts_ns[0], machine->doubt_ns);
	}
	return *groups;
}

struct cqs_texts cqs_clock_remarks(const struct cqs_fleet *fleet)
{
	struct cqs_texts remarks = {}, bases = {};
	struct groups groups = groups_of(fleet);
	struct cqs_pool *pool = fleet->pool;

	cqs_list_for_each(each, &groups) {
		const struct group *group = *each;

		cqs_texts_add(pool, &bases, "%s%s", group->base->name,
			      group->offsets.nr ? " with those aligned to it" : "");
		if (group->offsets.nr && remarks.nr < MOST_GROUPS_TOLD)
			cqs_texts_add(
				pool, &remarks,
				"Times are aligned to the clock of %s, by the connections that the machines share: %s. What happened on two machines within %s may have been in either order.",
				group->base->name, cqs_texts_sample(pool, &group->offsets),
				cqs_time_text(group->doubts_ns[0] + group->doubts_ns[1]));
	}
	if (groups.nr > 1)
		cqs_texts_add(
			pool, &remarks,
			"These clocks cannot be compared, since the captures show no connection being made between their machines: %s. Each one's times are taken as they are, so the order between them proves nothing.",
			cqs_texts_sample(pool, &bases));
	if (fleet->nr_superseded)
		cqs_texts_add(pool, &remarks,
			      "Left out: %s, since a later one is of the same machine and watch.",
			      cqs_counted(pool, fleet->nr_superseded, "capture"));
	return remarks;
}

static void remark(struct cqs_pool *pool, struct cqs_texts *remarks, const char *before,
		   const struct cqs_texts *hosts, const char *after)
{
	if (hosts->nr)
		cqs_texts_add(pool, remarks, "%s %s%s", before, cqs_texts_sample(pool, hosts),
			      after);
}

static void remark_on_unwatched(const struct cqs_fleet *fleet, struct cqs_texts *remarks)
{
	struct cqs_texts hosts = {};

	cqs_list_for_each(machine, &fleet->machines) {
		if (!cqs_is_recording(&(*machine)->recording->stat.status))
			*cqs_list_add(fleet->pool, &hosts) = (*machine)->name;
	}
	remark(fleet->pool, remarks, "No device was being watched on", &hosts, ".");
}

static const char *room_advice(const struct cqs_fleet *fleet, const char *parameter)
{
	cqs_list_for_each(machine, &fleet->machines) {
		if (!(*machine)->recording->lacks_module)
			return cqs_pool_format(fleet->pool, ". Raise the module parameter %s.",
					       parameter);
	}
	return ". A process under 'run' keeps only so many.";
}

void cqs_remark_on_events(const struct cqs_fleet *fleet, struct cqs_texts *remarks)
{
	struct cqs_texts too_old = {}, lost = {}, blind = {};
	struct cqs_pool *pool = fleet->pool;

	cqs_list_for_each(machine, &fleet->machines) {
		const struct cqs_events *log = (*machine)->recording->events;

		if (!log) {
			*cqs_list_add(pool, &too_old) = (*machine)->name;
			continue;
		}
		if (log->lost)
			cqs_texts_add(pool, &lost, "%llu on %s", log->lost, (*machine)->name);
		cqs_list_for_each(spot, &log->unseen)
			cqs_texts_add(pool, &blind, "%s on %s", spot->what, (*machine)->name);
	}
	remark(pool, remarks, "There is no event log of", &too_old,
	       ": the cqscope that saved the capture kept none.");
	remark(pool, remarks, "More events were lost:", &lost,
	       room_advice(fleet, "event_capacity"));
	remark(pool, remarks, "The kernel did not let it see", &blind, ".");
	remark_on_unwatched(fleet, remarks);
}

void cqs_remark_on_incidents(const struct cqs_fleet *fleet, struct cqs_texts *remarks)
{
	struct cqs_texts lost = {};

	cqs_list_for_each(machine, &fleet->machines) {
		u64 count = (*machine)->recording->incidents.lost;

		if (count)
			cqs_texts_add(fleet->pool, &lost, "%llu on %s", count, (*machine)->name);
	}
	remark(fleet->pool, remarks, "More incidents were lost:", &lost,
	       room_advice(fleet, "incident_capacity"));
	remark_on_unwatched(fleet, remarks);
}

void cqs_remarks_print(const struct cqs_texts *remarks)
{
	cqs_list_for_each(text, remarks) {
		putchar('\n');
		cqs_paragraph(0, *text);
	}
}

int cqs_host_width(const struct cqs_fleet *fleet)
{
	size_t width = 0;

	cqs_list_for_each(machine, &fleet->machines)
		width = MAX(width, strlen((*machine)->name));
	return (int)MIN(width, WIDEST_HOST);
}
