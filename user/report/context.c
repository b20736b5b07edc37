// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "report/context.h"
#include "report/html.h"

/* Their addresses tell the uses of the pool's index apart. */
static const char by_host, by_anchor;

static void **slot_of(const struct cqs_report *report, const char *index, const char *name)
{
	return cqs_pool_slot(report->pool, index, name, strlen(name));
}

static void **host_slot(const struct cqs_report *report, const char *host)
{
	return slot_of(report, &by_host, host && cqs_fleet_is_several(report->fleet) ? host : "");
}

const char *cqs_report_anchor(const struct cqs_report *report, const char *host, u64 id)
{
	return cqs_html_anchor(report->pool, cqs_fleet_is_several(report->fleet) ? host : NULL, id);
}

static void list_once(struct cqs_report *report, const struct cqs_machine *machine)
{
	void **is_listed = cqs_pool_slot(report->pool, machine, NULL, 0);

	if (!*is_listed)
		*cqs_list_add(report->pool, &report->machines) = machine;
	*is_listed = is_listed;
}

static void list_machines(struct cqs_report *report)
{
	cqs_list_for_each(finding, &report->verdict->findings) {
		const struct cqs_machine *machine = cqs_report_machine(report, finding->host);

		if (machine)
			list_once(report, machine);
	}
	cqs_list_for_each(machine, &report->fleet->machines) {
		if ((*machine)->recording->incidents.incidents.nr)
			list_once(report, *machine);
	}
	cqs_list_for_each(machine, &report->fleet->machines)
		list_once(report, *machine);
}

void cqs_report_index(struct cqs_report *report)
{
	cqs_list_for_each(machine, &report->fleet->machines) {
		const char *host = (*machine)->name;

		*host_slot(report, host) = *machine;
		cqs_list_for_each(incident, &(*machine)->recording->incidents.incidents)
			*slot_of(report, &by_anchor,
				 cqs_report_anchor(report, host, incident->id)) = incident;
	}
	list_machines(report);
}

const struct cqs_machine *cqs_report_machine(const struct cqs_report *report, const char *host)
{
	return *host_slot(report, host);
}

const struct cqs_incident *cqs_report_incident(const struct cqs_report *report, const char *host,
					       u64 id)
{
	return *slot_of(report, &by_anchor, cqs_report_anchor(report, host, id));
}

void cqs_report_link(const struct cqs_report *report, const char *host, u64 id)
{
	if (cqs_report_incident(report, host, id))
		cqs_html(report->page, "<a href=\"#%s\">incident %llu</a>",
			 cqs_report_anchor(report, host, id), id);
	else
		cqs_html(report->page, "incident %llu, which is no longer in the log", id);
}
