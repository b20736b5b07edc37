// SPDX-License-Identifier: GPL-2.0
/* Starts and stops what feeds the log. */
#include <linux/slab.h>

#include "callchain/chains.h"
#include "events/cm.h"
#include "events/cm_id.h"
#include "events/events.h"
#include "events/held_chains.h"
#include "events/panic.h"
#include "events/ports.h"

static bool started;

void cqs_events_status(struct cqs_event_log_status *status)
{
	struct cqs_event_log *log = cqs_events_the_log();

	*status = (struct cqs_event_log_status){ .first_id = 1 };
	if (log)
		cqs_event_log_status(log, status);
	cqs_cm_count_missed();
	status->lost += cqs_events_never_logged();
}

/* As cqs_event_log_copy(), and marks what is ongoing. The log must exist. May sleep. */
size_t cqs_events_copy(struct cqs_event *events)
{
	size_t nr = cqs_event_log_copy(cqs_events_the_log(), events);

	cqs_cm_mark_waiting(events, nr);
	cqs_ports_mark_down(events, nr);
	return nr;
}

void cqs_events_init(void)
{
	cqs_chains_before_archiving(cqs_events_hold_chains);
}

int cqs_events_start(const struct cqs_events_client *client)
{
	int err;

	if (started)
		return 0;
	err = cqs_events_create_log();
	if (err)
		return err;
	cqs_cm_attach(client);
	cqs_panic_attach(client);
	started = true;
	return 0;
}

/* What has been logged stays readable. */
void cqs_events_stop(void)
{
	if (!started)
		return;
	cqs_panic_detach();
	cqs_cm_detach();
	started = false;
}

static void clear_all_but_ongoing(struct cqs_event_log *log)
{
	struct cqs_event *events =
		kvmalloc_array(cqs_event_log_most(log), sizeof(*events), GFP_KERNEL);
	size_t nr = events ? cqs_events_copy(events) : 0;

	cqs_events_clear_log();
	/* What was ongoing, if anything, had to go with the rest. */
	if (!events)
		cqs_events_count_lost(1);
	for (size_t i = 0; i < nr; i++) {
		if (!events[i].ongoing)
			continue;
		events[i].ongoing = false;
		cqs_event_log_add(log, &events[i], events[i].time_ns);
	}
	kvfree(events);
}

void cqs_events_reset(void)
{
	struct cqs_event_log *log = cqs_events_the_log();

	cqs_cm_count_missed();
	if (log)
		clear_all_but_ongoing(log);
	cqs_events_release_chains(); /* no ongoing event has one */
	cqs_ports_reset();
}

/* Call when no device is followed, and no hook can run. */
void cqs_events_exit(void)
{
	cqs_events_stop();
	cqs_ports_exit();
	cqs_chains_before_archiving(NULL);
	cqs_events_release_chains();
	cqs_events_destroy_log();
}
