// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/event.h"

const char *const cqs_event_type_names[CQS_NR_EVENT_TYPES] = {
#define X(type, name, notable) name,
	CQS_EVENT_TYPES(X)
#undef X
};

static const char *const number_names[CQS_NR_EVENT_NUMBERS] = {
#define X(number, name, varies) name,
	CQS_EVENT_NUMBERS(X)
#undef X
};

static const struct cqs_type cqs_amount_type =
	CQS_TYPE(cqs_amount, CQS_VALUE(cqs_amount, value, "value", CQS_A_VALUE),
		 CQS_VALUE(cqs_amount, limit, "limit", CQS_A_LIMIT));

static const struct cqs_type cqs_named_amount_type =
	CQS_TYPE(cqs_named_amount, CQS_VALUE(cqs_named_amount, name, "name", CQS_A_NAME),
		 CQS_INLINE(cqs_named_amount, amount, 0, cqs_amount));

const struct cqs_type cqs_event_type = CQS_TYPE(
	cqs_event, CQS_VALUE(cqs_event, id, "id", CQS_A_ID),
	CQS_VALUE(cqs_event, time_ns, "time", CQS_A_TIME, CQS_DATE),
	CQS_VALUE(cqs_event, type, "type", CQS_A_TYPE), CQS_VALUE(cqs_event, text, "text", 0),
	CQS_VALUE(cqs_event, count, "count", CQS_A_COUNT),
	CQS_VALUE(cqs_event, last_time_ns, "last_time", CQS_A_LAST_TIME, CQS_DATE),
	CQS_VALUE(cqs_event, aligned_ns, "aligned_time", 0, CQS_DATE),
	CQS_VALUE(cqs_event, series, "series", CQS_A_SERIES),
	CQS_VALUE(cqs_event, host, "host", 0, CQS_NULLABLE),
	CQS_VALUE(cqs_event, device, "device", CQS_A_DEVICE, CQS_NULLABLE),
	CQS_VALUE(cqs_event, driver, "driver", CQS_A_DRIVER, CQS_OPTIONAL),
	CQS_VALUE(cqs_event, port, "port", CQS_A_PORT),
	CQS_VALUE(cqs_event, qpn, "qpn", CQS_A_QPN, CQS_NULLABLE),
	CQS_VALUE(cqs_event, owner, "owner", CQS_A_OWNER, CQS_NULLABLE),
	CQS_VALUE(cqs_event, pid, "pid", CQS_A_PID),
	CQS_VALUE(cqs_event, cm_id, "cm_id", CQS_A_CM_ID),
	CQS_VALUE(cqs_event, subject, "subject", CQS_A_SUBJECT, CQS_OPTIONAL),
	CQS_VALUE(cqs_event, detail, "detail", CQS_A_DETAIL, CQS_OPTIONAL),
	CQS_VALUE(cqs_event, error_number, "errno", CQS_A_ERRNO),
	CQS_VALUE(cqs_event, error, "error", 0, CQS_OPTIONAL),
	CQS_VALUE(cqs_event, reason, "reason", CQS_A_REASON, CQS_OPTIONAL),
	CQS_OBJECT(cqs_event, endpoints, "endpoints", CQS_A_ENDPOINTS, cqs_endpoints, CQS_OPTIONAL),
	CQS_MAP(cqs_event, numbers, "numbers", CQS_A_NUMBERS, cqs_named_amount, CQS_OPTIONAL),
	CQS_VALUE(cqs_event, ongoing, "ongoing", CQS_A_ONGOING, CQS_IF_TRUE),
	CQS_VALUE(cqs_event, ongoing_ns, "ongoing_ns", 0),
	CQS_OBJECT(cqs_event, silence, "silence", 0, cqs_silence, CQS_OPTIONAL),
	CQS_INLINE(cqs_event, caller, 0, cqs_caller));

static const struct cqs_type cqs_blind_spot_type =
	CQS_TYPE(cqs_blind_spot, CQS_VALUE(cqs_blind_spot, what, "what", CQS_A_NAME),
		 CQS_VALUE(cqs_blind_spot, host, "host", 0, CQS_OPTIONAL));

const struct cqs_type cqs_events_type =
	CQS_TYPE(cqs_events, CQS_LIST(cqs_events, events, "events", 0, cqs_event),
		 CQS_VALUE(cqs_events, lost, "lost", CQS_A_LOST),
		 CQS_LIST(cqs_events, unseen, "unseen", CQS_A_UNSEEN, cqs_blind_spot),
		 CQS_VALUE(cqs_events, now_ns, NULL, CQS_A_TIME),
		 CQS_VALUE(cqs_events, first_id, NULL, CQS_A_FIRST_EVENT),
		 CQS_VALUE(cqs_events, last_id, NULL, CQS_A_LAST_EVENT));

enum cqs_event_type cqs_event_type_of(const struct cqs_event *event)
{
	enum cqs_event_type type = 0;

	while (type < CQS_NR_EVENT_TYPES && strcmp(event->type, cqs_event_type_names[type]) != 0)
		type++;
	return type;
}

bool cqs_event_is_notable(const struct cqs_event *event)
{
#define X(type, name, notable) notable,
	static const bool is_notable[] = { CQS_EVENT_TYPES(X) true };
#undef X

	return is_notable[cqs_event_type_of(event)];
}

const struct cqs_amount *cqs_event_amount(const struct cqs_event *event,
					  enum cqs_event_number number)
{
	cqs_list_for_each(each, &event->numbers) {
		if (!strcmp(each->name, number_names[number]))
			return &each->amount;
	}
	return NULL;
}
