// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <string.h>

#include "cmd/command.h"
#include "cmd/filter.h"
#include "cmd/incident_filter.h"
#include "util/grow.h"
#include "util/units.h"

enum {
	KIND = 0x400,
	OWNER,
	DEVICE,
	HOST,
	SINCE,
	ID
};

static struct cqs_filter kinds, owners, devices, hosts;
static struct cqs_since since;
static u64 since_ns;
static bool host_passes;

struct range {
	u64 first, last;
};

static CQS_LIST_OF(struct range) ids;

static void add_kinds(char *list)
{
	cqs_filter_add(&kinds, "kind", list);
	cqs_list_for_each(kind, &kinds)
		*kind = cqs_incident_kinds[cqs_command_choice("--kind", *kind, cqs_incident_kinds,
							      CQS_NR_KINDS)];
}

static void add_ids(char *list)
{
	for (char *last; (last = strsep(&list, ","));) {
		struct range range;

		range.first = cqs_units_argument(CQS_COUNT, "id", strsep(&last, "-"), 1, INT64_MAX);
		range.last =
			last ? cqs_units_argument(CQS_COUNT, "id", last, range.first, INT64_MAX) :
			       range.first;
		ids.at = cqs_grow(ids.at, ids.nr, sizeof(range));
		ids.at[ids.nr++] = range;
	}
}

static error_t parse(int key, char *text, struct argp_state *state)
{
	if (key == KIND)
		add_kinds(text);
	else if (key == OWNER)
		cqs_filter_add(&owners, "owner", text);
	else if (key == DEVICE)
		cqs_filter_add(&devices, "device", text);
	else if (key == HOST)
		cqs_filter_add(&hosts, "host", text);
	else if (key == SINCE)
		since = cqs_since_parse(text);
	else if (key == ID)
		add_ids(text);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

const struct argp cqs_incident_filter_argp = {
	.options =
		(const struct argp_option[]){
			{ "kind", KIND, "KIND,...", 0, "Only error, event, unknown or teardown" },
			{ "owner", OWNER, "OWNER,...", 0, "Only those of these owners" },
			{ "device", DEVICE, "DEVICE,...", 0, "Only those on these devices" },
			{ "host", HOST, "HOST,...", 0, "Only those of these machines" },
			{ "since", SINCE, "WHEN", 0, CQS_SINCE_HELP },
			{ "id", ID, "N,N-N,...", 0, "Only these, each in full" },
			{},
		},
	.parser = parse,
};

void cqs_incident_filter_start(const struct cqs_recording *recording)
{
	since_ns = cqs_since_time(&since, recording);
	host_passes = cqs_filter_passes(&hosts, recording->host);
}

void cqs_incident_filter_start_on(const struct cqs_machine *machine)
{
	since_ns = cqs_since_time_on(&since, machine);
	host_passes = cqs_filter_passes(&hosts, machine->name);
}

static bool id_passes(u64 id)
{
	cqs_list_for_each(range, &ids) {
		if (id >= range->first && id <= range->last)
			return true;
	}
	return !ids.nr;
}

bool cqs_incident_filter_passes(const struct cqs_incident *incident)
{
	return host_passes && cqs_filter_passes(&kinds, incident->kind) &&
	       cqs_filter_passes_owner(&owners, incident->queue.owner) &&
	       cqs_filter_passes(&devices, incident->queue.device) &&
	       incident->time_ns >= since_ns && id_passes(incident->id);
}

bool cqs_incident_filter_has_ids(void)
{
	return ids.nr;
}

bool cqs_incident_filter_has_since(void)
{
	return since.ns || since.is_ago;
}
