// SPDX-License-Identifier: GPL-2.0
#include "encode/events.h"
#include "record/event_reason.h"

static void encode_name(struct cqs_writer *w, enum cqs_attribute type, const char *name)
{
	if (name[0])
		cqs_encode_escaped(w, type, name);
}

void cqs_encode_endpoints(struct cqs_writer *w, const struct cqs_endpoints *ends)
{
	struct nlattr *nest;

	if (!ends->local.family && !ends->remote.family && !ends->side)
		return;
	nest = cqs_encode_begin(w, CQS_A_ENDPOINTS);
	if (ends->local.family)
		cqs_encode_address(w, CQS_A_LOCAL, &ends->local);
	cqs_encode_nonzero(w, CQS_A_LOCAL_PORT, ends->local.port);
	if (ends->remote.family)
		cqs_encode_address(w, CQS_A_REMOTE, &ends->remote);
	cqs_encode_nonzero(w, CQS_A_REMOTE_PORT, ends->remote.port);
	cqs_encode_string(w, CQS_A_SIDE, cqs_cm_side_name(ends->side));
	cqs_encode_end(w, nest);
}

static void encode_numbers(struct cqs_writer *w, const struct cqs_event_numbers *numbers)
{
	struct nlattr *list = cqs_encode_begin(w, CQS_A_NUMBERS);

	for (unsigned int i = 0; i < numbers->nr; i++) {
		struct nlattr *item = cqs_encode_begin(w, CQS_A_ITEM);

		cqs_encode_string(w, CQS_A_NAME, cqs_event_number_names[numbers->name[i]]);
		cqs_encode_number(w, CQS_A_VALUE, numbers->value[i]);
		cqs_encode_nonzero(w, CQS_A_LIMIT, numbers->limit[i]);
		cqs_encode_end(w, item);
	}
	cqs_encode_end(w, list);
}

void cqs_encode_event(struct cqs_writer *w, const struct cqs_event *event)
{
	cqs_encode_number(w, CQS_A_ID, event->id);
	cqs_encode_number(w, CQS_A_SERIES, event->series);
	cqs_encode_number(w, CQS_A_TIME, event->time_ns);
	cqs_encode_number(w, CQS_A_LAST_TIME, event->last_ns);
	cqs_encode_number(w, CQS_A_COUNT, event->count);
	cqs_encode_string(w, CQS_A_TYPE, cqs_event_type_names[event->type]);
	encode_name(w, CQS_A_DEVICE, event->device);
	encode_name(w, CQS_A_DRIVER, event->driver);
	cqs_encode_nonzero(w, CQS_A_PORT, event->port);
	cqs_encode_nonzero(w, CQS_A_QPN, event->qpn);
	encode_name(w, CQS_A_OWNER, event->owner);
	cqs_encode_nonzero(w, CQS_A_PID, event->pid);
	cqs_encode_nonzero(w, CQS_A_CM_ID, event->cm_id);
	if (event->ongoing)
		cqs_encode_bool(w, CQS_A_ONGOING, true);
	encode_name(w, CQS_A_SUBJECT, event->subject);
	encode_name(w, CQS_A_DETAIL,
		    event->type == CQS_EVENT_DEVICE_RENAMED ? event->old_name : event->detail);
	cqs_encode_nonzero(w, CQS_A_ERRNO, event->error);
	cqs_encode_string(w, CQS_A_REASON, cqs_event_reason(event));
	cqs_encode_nonzero(w, CQS_A_CHAIN, event->chain);
	cqs_encode_endpoints(w, &event->ends);
	if (cqs_event_nr_numbers(event))
		encode_numbers(w, &event->numbers);
}
