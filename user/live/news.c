// SPDX-License-Identifier: GPL-2.0
#include "live/news.h"
#include "live/programs.h"
#include "model/join.h"

/* A process's ids only rise, and here they come in order. */
static bool is_news(struct cqs_pool *told, u64 id, u64 stride)
{
	u64 process = id / stride;
	void **slot = cqs_pool_slot(told, NULL, &process, sizeof(process));
	u64 *last = *slot = *slot ?: cqs_pool_alloc(told, sizeof(*last));
	bool is_new = id > *last;

	*last = MAX(*last, id);
	return is_new;
}

static int by_id(const void *left, const void *right)
{
	const struct cqs_event *a = left, *b = right;

	return cqs_compare_numbers(a->id, b->id);
}

static int by_time(const void *left, const void *right)
{
	const struct cqs_event *a = left, *b = right;

	return cqs_compare_numbers(a->time_ns, b->time_ns);
}

/* The module tells of the ports itself. */
struct cqs_event_list cqs_program_news_events(struct cqs_recording *recording,
					      struct cqs_pool *told)
{
	struct cqs_recording *all = cqs_program_none(recording->pool);
	struct cqs_event_list *events = &all->events->events;

	cqs_join_events(all, &recording->programs, 0);
	cqs_list_sort(events, by_id);
	cqs_list_keep(event, events,
		      is_news(told, event->id, CQS_SERIAL_STRIDE) &&
			      (event->pid.is_known || recording->lacks_module));
	cqs_list_sort(events, by_time);
	return *events;
}

static int by_incident_id(const void *left, const void *right)
{
	const struct cqs_incident *a = left, *b = right;

	return cqs_compare_numbers(a->id, b->id);
}

struct cqs_incident_list cqs_program_news_incidents(struct cqs_recording *recording,
						    struct cqs_pool *told)
{
	struct cqs_recording *all = cqs_program_none(recording->pool);
	struct cqs_incident_list *incidents = &all->incidents.incidents;

	cqs_join_incidents(all, &recording->programs, NULL, NULL);
	cqs_list_sort(incidents, by_incident_id);
	cqs_list_keep(incident, incidents, is_news(told, incident->id, CQS_INCIDENT_STRIDE));
	return *incidents;
}
