/* SPDX-License-Identifier: GPL-2.0 */
/* The event log. cqscope_events.h says what each type's subject and detail are. */
#ifndef CQS_EVENT_H
#define CQS_EVENT_H

#include "cqscope_events.h"
#include "model/chain.h"
#include "model/port.h"
#include "model/queue.h"

/* What was asked for or seen, beside what the device or the queue allows. */
struct cqs_amount {
	u64 value;
	struct cqs_optional_number limit;
};

struct cqs_named_amount {
	const char *name;
	struct cqs_amount amount;
};

struct cqs_event {
	u64 id;
	u64 series; /* the same for its repeats */
	u64 time_ns;
	u64 last_time_ns; /* of the last repeat that it counts */
	u64 count;
	const char *type;
	const char *text; /* one sentence, without the time, the count, the owner and the device */
	bool ongoing; /* that step still waits, or that port is still down */
	struct cqs_caller caller;

	/* Each of the rest may be absent. */
	const char *host, *device, *driver, *owner;
	struct cqs_optional_number port, qpn, pid;
	struct cqs_optional_number cm_id; /* the same for all steps of one end of a connection */
	const char *subject, *detail;
	struct cqs_optional_number error_number;
	const char *error; /* such as "EINVAL" */
	const char *reason; /* of a reject, in words */
	struct cqs_endpoints *endpoints;

	CQS_LIST_OF(struct cqs_named_amount) numbers;
	struct cqs_optional_number ongoing_ns; /* for how long, when it was read */
	struct cqs_silence *silence; /* of the port, while a step waits */
	struct cqs_optional_number aligned_ns; /* only among several machines: see merge.h */
};

struct cqs_event_list {
	struct cqs_event *at;
	size_t nr;
};

struct cqs_blind_spot {
	const char *what;
	const char *host; /* only among several machines */
};

struct cqs_events {
	struct cqs_event_list events; /* in order of time */
	u64 lost;

	CQS_LIST_OF(struct cqs_blind_spot) unseen; /* what that kernel did not let the module see */

	/* Only from the module: */
	u64 now_ns;
	u64 first_id; /* since the reset */
	u64 last_id;
};

extern const struct cqs_type cqs_event_type, cqs_events_type;
extern const char *const cqs_event_type_names[CQS_NR_EVENT_TYPES];

/* CQS_NR_EVENT_TYPES if the type is newer than this build. */
enum cqs_event_type cqs_event_type_of(const struct cqs_event *event);

/* Can it start or explain a failure? So can a type that is newer than this build. */
bool cqs_event_is_notable(const struct cqs_event *event);

/* NULL if @event does not have it. */
const struct cqs_amount *cqs_event_amount(const struct cqs_event *event,
					  enum cqs_event_number number);

#endif
