// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cmd/filter.h"
#include "util/grow.h"
#include "util/units.h"

void cqs_filter_add(struct cqs_filter *filter, const char *option, char *list)
{
	for (const char *name; (name = strsep(&list, ","));) {
		if (!*name)
			cqs_die_usage("--%s has an empty name\ngive NAME, or NAME,NAME", option);
		filter->at = cqs_grow(filter->at, filter->nr, sizeof(*filter->at));
		filter->at[filter->nr++] = name;
	}
}

/* As for modprobe, nvme-rdma is nvme_rdma. */
static bool is_same_name(const char *a, const char *b)
{
	for (; *a && *b; a++, b++) {
		if (*a != *b && !(strchr("-_", *a) && strchr("-_", *b)))
			return false;
	}
	return *a == *b;
}

bool cqs_filter_passes(const struct cqs_filter *filter, const char *name)
{
	cqs_list_for_each(wanted, filter) {
		if (name && is_same_name(*wanted, name))
			return true;
	}
	return !filter->nr;
}

bool cqs_filter_passes_owner(const struct cqs_filter *filter, const char *owner)
{
	bool passes = cqs_filter_passes(filter, owner);

	for (size_t i = 0; i < filter->nr && !passes; i++) {
		char *wanted = cqs_format("%s", filter->at[i]);

		for (char *dash; (dash = strchr(wanted, '-'));)
			*dash = '_';
		passes = cqs_is_same_consumer(wanted, owner);
		free(wanted);
	}
	return passes;
}

struct cqs_since cqs_since_parse(const char *text)
{
	struct cqs_since since = {};

	since.is_ago = cqs_units_parse(CQS_TIME, text, &since.ns);
	if (!since.is_ago && !cqs_date_parse(text, &since.ns))
		cqs_die_usage("--since cannot be '%s'\ngive how long ago, such as 10min, or a date "
			      "with its zone, such as 2026-12-26T04:25:00Z",
			      text);
	return since;
}

u64 cqs_since_time(const struct cqs_since *since, const struct cqs_recording *recording)
{
	struct timespec now;
	u64 now_ns;

	if (!since->is_ago)
		return since->ns;
	clock_gettime(CLOCK_REALTIME, &now);
	now_ns = now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
	if (!recording->is_live && !cqs_date_parse(recording->time, &now_ns))
		cqs_die("the capture's time, '%s', is not a date\ngive --since a date",
			recording->time);
	return now_ns - MIN(since->ns, now_ns);
}

u64 cqs_since_time_on(const struct cqs_since *since, const struct cqs_machine *machine)
{
	if (since->is_ago || !since->ns)
		return cqs_since_time(since, machine->recording);
	return MAX((s64)since->ns + machine->ahead_ns, 0);
}
