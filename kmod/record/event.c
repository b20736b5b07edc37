// SPDX-License-Identifier: GPL-2.0
#include "record/event.h"

const char *const cqs_event_type_names[CQS_NR_EVENT_TYPES] = {
#define X(type, name, notable) name,
	CQS_EVENT_TYPES(X)
#undef X
};

const char *const cqs_event_number_names[CQS_NR_EVENT_NUMBERS] = {
#define X(number, name, varies) name,
	CQS_EVENT_NUMBERS(X)
#undef X
};

static const bool type_is_notable[CQS_NR_EVENT_TYPES] = {
#define X(type, name, notable) notable,
	CQS_EVENT_TYPES(X)
#undef X
};

static const bool number_varies[CQS_NR_EVENT_NUMBERS] = {
#define X(number, name, varies) varies,
	CQS_EVENT_NUMBERS(X)
#undef X
};

bool cqs_event_is_notable(const struct cqs_event *event)
{
	return type_is_notable[event->type];
}

static u64 mix(u64 hash, u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

static u64 word_at(const void *bytes)
{
	u64 word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

/* A name is padded with zeros to a whole number of words. */
static u64 mix_name(u64 hash, const char *name, size_t size)
{
	for (size_t at = 0; at < size && name[at]; at += sizeof(u64))
		hash = mix(hash, word_at(name + at));
	return mix(hash, 0);
}

static u64 mix_address(u64 hash, const struct cqs_address *address)
{
	return mix(mix(hash, word_at(address->bytes)), word_at(address->bytes + sizeof(u64)));
}

/* The port that stays the same from one attempt to the next. */
static u16 service_port(const struct cqs_endpoints *ends)
{
	if (ends->side == CQS_CM_SIDE_ACTIVE)
		return ends->remote.port;
	if (ends->side == CQS_CM_SIDE_PASSIVE || !ends->remote.port)
		return ends->local.port;
	return min(ends->local.port, ends->remote.port);
}

u64 cqs_event_series(const struct cqs_event *event)
{
	const struct cqs_event_numbers *numbers = &event->numbers;
	u64 hash = mix(event->type | event->port << 8 | (u64)event->error << 16 |
			       (u64)event->chain << 32,
		       1);

	hash = mix_name(hash, event->device, sizeof(event->device));
	hash = mix_name(hash, event->owner, sizeof(event->owner));
	hash = mix_name(hash, event->subject, sizeof(event->subject));
	hash = mix_name(hash, event->detail, sizeof(event->detail));
	if (event->ends.side || event->ends.local.family) {
		hash = mix_address(hash, &event->ends.local);
		hash = mix_address(hash, &event->ends.remote);
		hash = mix(hash, service_port(&event->ends) | (u64)event->ends.side << 16);
	}
	if (event->type == CQS_EVENT_DEVICE_RENAMED)
		hash = mix_name(hash, event->old_name, sizeof(event->old_name));
	for (unsigned int i = 0; i < cqs_event_nr_numbers(event); i++) {
		if (!number_varies[numbers->name[i]])
			hash = mix(mix(hash, numbers->name[i]), numbers->value[i]);
		/* So that a spike is not folded into the ordinary maxima around it. */
		else if (numbers->name[i] == CQS_NUMBER_LATENCY)
			hash = mix(hash, fls64(numbers->value[i]));
	}
	/* JSON keeps 53 bits of a number. */
	return hash >> 11;
}

/* NULL if it is not known. */
const char *cqs_cm_side_name(enum cqs_cm_side side)
{
	if (side == CQS_CM_SIDE_UNKNOWN)
		return NULL;
	return side == CQS_CM_SIDE_ACTIVE ? "active" : "passive";
}
