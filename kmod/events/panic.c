// SPDX-License-Identifier: GPL-2.0
/* Writes the last events to the console of a machine that dies. */
#include "compat.h"
#include "events/line.h"
#include "events/log.h"
#include "events/panic.h"

/* Few enough for a slow serial line. */
#define LAST_EVENTS 24
#define EARLIER_NOTABLE_EVENTS 8

static const struct cqs_events_client *client;

/* Another CPU may have been stopped halfway through writing it. */
static bool is_whole(const struct cqs_event *event)
{
	if (event->type >= CQS_NR_EVENT_TYPES ||
	    cqs_event_nr_numbers(event) > CQS_EVENT_MAX_NUMBERS)
		return false;
	for (unsigned int i = 0; i < cqs_event_nr_numbers(event); i++) {
		if (event->numbers.name[i] >= CQS_NR_EVENT_NUMBERS)
			return false;
	}
	return cqs_event_series(event) == event->series;
}

/* One teardown has more routine events than are shown, so notable ones are sought further back. */
static bool is_shown(const struct cqs_event *event, u32 back)
{
	return is_whole(event) && (back < LAST_EVENTS || cqs_event_is_notable(event));
}

static int on_panic(struct notifier_block *block, unsigned long action, void *message)
{
	static char line[CQS_EVENT_LINE_LEN]; /* only one CPU gets here */
	const struct cqs_event_log *log = cqs_events_the_log();
	const struct cqs_event *event;
	u32 back = 0, nr = 0;

	while (nr < LAST_EVENTS + EARLIER_NOTABLE_EVENTS && (event = cqs_event_log_peek(log, back)))
		nr += is_shown(event, back++);
	pr_emerg("the last %u events, oldest first:\n", nr);
	while (back--) {
		event = cqs_event_log_peek(log, back);
		if (event && is_shown(event, back)) {
			cqs_event_line(event, line);
			pr_emerg("event %s\n", line);
		}
	}
	if (client->panic)
		client->panic();
	return NOTIFY_DONE;
}

/* Before the notifiers that tell a hypervisor, which may stop the machine. */
static struct notifier_block notifier = { .notifier_call = on_panic, .priority = INT_MAX };

void cqs_panic_attach(const struct cqs_events_client *new_client)
{
	client = new_client;
	atomic_notifier_chain_register(&panic_notifier_list, &notifier);
}

void cqs_panic_detach(void)
{
	atomic_notifier_chain_unregister(&panic_notifier_list, &notifier);
}
