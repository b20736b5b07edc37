// SPDX-License-Identifier: GPL-2.0
/*
 * Events are logged in atomic context, where a chain cannot be held. But the archive forgets chains
 * only to make room for others, so it is enough to hold them whenever others are about to arrive.
 */
#include <linux/mutex.h>
#include <linux/slab.h>

#include "callchain/chains.h"
#include "events/held_chains.h"
#include "events/log.h"

static DEFINE_MUTEX(held_lock);
static u32 *held;
static size_t nr_held;

static void replace_held(u32 *ids, size_t nr)
{
	lockdep_assert_held(&held_lock);
	for (size_t i = 0; i < nr; i++)
		cqs_chain_hold(ids[i]);
	for (size_t i = 0; i < nr_held; i++)
		cqs_chain_release(held[i]);
	kvfree(held);
	held = ids;
	nr_held = nr;
}

/* Without memory, what was held stays held. */
void cqs_events_hold_chains(void)
{
	struct cqs_event_log *log = cqs_events_the_log();
	size_t nr_events, nr = 0;
	struct cqs_event *events;
	u32 *ids;

	if (!log)
		return;
	events =
		kvmalloc_array(cqs_event_log_most(log), sizeof(*events), GFP_KERNEL | __GFP_NOWARN);
	ids = kvmalloc_array(cqs_event_log_most(log), sizeof(*ids), GFP_KERNEL | __GFP_NOWARN);
	if (events && ids) {
		mutex_lock(&held_lock);
		nr_events = cqs_event_log_copy(log, events);
		for (size_t i = 0; i < nr_events; i++) {
			if (events[i].chain)
				ids[nr++] = events[i].chain;
		}
		replace_held(ids, nr);
		mutex_unlock(&held_lock);
	} else {
		kvfree(ids);
	}
	kvfree(events);
}

void cqs_events_release_chains(void)
{
	mutex_lock(&held_lock);
	replace_held(NULL, 0);
	mutex_unlock(&held_lock);
}
