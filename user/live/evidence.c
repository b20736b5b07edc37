// SPDX-License-Identifier: GPL-2.0
#include "live/evidence.h"
#include "live/work.h"

#define MOST_PLAIN_TEARDOWNS 256
/* How long before a failure its connection's steps can lie. */
#define LEAD_UP (120 * NSEC_PER_SEC)

/* The module traces a key itself when a request fails, but not to or from a program. */
static void read_regions(struct cqs_recording *recording)
{
	if (!recording->programs.nr || recording->regions.at)
		return;
	cqs_live_region_totals(recording);
	cqs_live_regions(recording);
}

/* The requests come first: whatever ends one of them afterwards is then in the logs. */
void cqs_live_evidence(struct cqs_recording *recording)
{
	cqs_live_pending(recording, 0);
	cqs_live_stat(recording);
	cqs_live_incidents(recording);
	cqs_live_context(recording);
	read_regions(recording);
}

struct selection {
	u64 since_ns;
	size_t nr_plain;
};

static bool is_telling(const void *item, void *context)
{
	const struct cqs_incident *incident = item;
	struct selection *selection = context;

	if (incident->time_ns < selection->since_ns)
		return false;
	return !cqs_incident_is(incident, "teardown") ||
	       (incident->commands && incident->commands->oldest.nr &&
		incident->commands->oldest.at->age_ns >= CQS_DEFAULT_STUCK_NS) ||
	       selection->nr_plain++ < MOST_PLAIN_TEARDOWNS;
}

void cqs_live_telling_incidents(struct cqs_recording *recording, u64 since_ns)
{
	cqs_live_some_incidents(recording, 0, is_telling, &(struct selection){ since_ns });
}

struct cqs_verdict cqs_live_verdict(struct cqs_recording *recording, u64 since_ns)
{
	struct cqs_why_options options = { CQS_DEFAULT_STUCK_NS, since_ns, cqs_live_frames };

	cqs_live_ports(recording);
	read_regions(recording);
	if (!recording->events)
		cqs_live_events_since(recording, since_ns - MIN(since_ns, LEAD_UP));
	return cqs_why(cqs_fleet_of(recording), &options);
}
