/* SPDX-License-Identifier: GPL-2.0 */
/* One entry of the event log. It holds no pointer, so another process can read it. */
#ifndef CQS_EVENT_H
#define CQS_EVENT_H

#include <platform.h>

#include "uapi/cqscope_events.h"

enum cqs_address_family {
	CQS_ADDRESS_NONE,
	CQS_ADDRESS_IPV4,
	CQS_ADDRESS_IPV6, /* or a GID */
};

struct cqs_address {
	u8 bytes[16];
	u16 port; /* 0 if it is not known */
	u16 family;
};

enum cqs_cm_side {
	CQS_CM_SIDE_UNKNOWN,
	CQS_CM_SIDE_ACTIVE, /* this end connected */
	CQS_CM_SIDE_PASSIVE, /* this end accepted */
};

struct cqs_endpoints {
	struct cqs_address local;
	struct cqs_address remote;
	u32 side;
	u32 established; /* at some time, not necessarily now */
};

#define CQS_EVENT_MAX_NUMBERS 7
#define CQS_EVENT_DEVICE_LEN 64

struct cqs_event_numbers {
	u8 nr;
	u8 name[CQS_EVENT_MAX_NUMBERS];
	u64 value[CQS_EVENT_MAX_NUMBERS];
	u64 limit[CQS_EVENT_MAX_NUMBERS]; /* 0 if there is none */
};

/* Start from zeros, which stand for what is not known. Names are raw: a reader escapes them. */
struct cqs_event {
	/* The log fills these in. */
	u64 id;
	u64 series; /* a hash that an event shares with its repeats */
	u64 time_ns; /* since 1970 */
	u64 last_ns; /* of the last repeat that it counts */
	u64 count;

	/* Repeats may differ in these, and in the port of the end that connected. */
	u32 qpn;
	u32 pid; /* only of a user-space owner */
	u32 cm_id; /* a serial number that the steps of one rdma_cm_id share */

	bool ongoing; /* only in a reader's copy: that step still waits, or that port is still down */

	u8 type;
	u8 port;
	u16 error; /* a positive errno */
	u32 chain;
	char device[CQS_EVENT_DEVICE_LEN];
	char driver[16];
	char owner[32];
	char subject[48];
	char detail[24];
	struct cqs_endpoints ends;
	union {
		struct cqs_event_numbers numbers;
		char old_name[CQS_EVENT_DEVICE_LEN]; /* of a device that was renamed */
	};
};

/* Sets one of an event's names, once. @text may be NULL. */
#define cqs_event_set(field, text) cqs_event_copy_name(field, sizeof(field), text)

static inline void cqs_event_copy_name(char *field, size_t size, const char *text)
{
	for (size_t i = 0; text && i < size - 1 && text[i]; i++)
		field[i] = text[i];
}

/* Adds what was asked for or seen, beside its @limit. */
static inline void cqs_event_add(struct cqs_event *event, enum cqs_event_number name, u64 value,
				 u64 limit)
{
	struct cqs_event_numbers *numbers = &event->numbers;

	if (numbers->nr == CQS_EVENT_MAX_NUMBERS)
		return;
	numbers->name[numbers->nr] = name;
	numbers->value[numbers->nr] = value;
	numbers->limit[numbers->nr++] = limit;
}

static inline unsigned int cqs_event_nr_numbers(const struct cqs_event *event)
{
	return event->type == CQS_EVENT_DEVICE_RENAMED ? 0 : event->numbers.nr;
}

extern const char *const cqs_event_type_names[CQS_NR_EVENT_TYPES];
extern const char *const cqs_event_number_names[CQS_NR_EVENT_NUMBERS];

const char *cqs_cm_side_name(enum cqs_cm_side side);
bool cqs_event_is_notable(const struct cqs_event *event);
u64 cqs_event_series(const struct cqs_event *event);

#endif
