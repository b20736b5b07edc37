// SPDX-License-Identifier: GPL-2.0
#include "segment/checks.h"
#include "segment/writer.h"

#define end_name(name) ((name)[sizeof(name) - 1] = '\0')

/* So that it is the same wherever it is shown. */
#define escape_name(name)                            \
	do {                                         \
		char raw[sizeof(name)];              \
                                                     \
		end_name(name);                      \
		memcpy(raw, name, sizeof(raw));      \
		cqs_escape(name, sizeof(name), raw); \
	} while (0)

static bool is_device(const struct cqs_segment *segment, u32 number)
{
	return cqs_segment_device_name(segment, number);
}

bool cqs_check_device(struct cqs_shared_device *device)
{
	escape_name(device->name);
	escape_name(device->driver);
	return device->number < CQS_MAX_DEVICES && device->name[0];
}

static bool check_ends(const struct cqs_endpoints *ends)
{
	return ends->local.family <= CQS_ADDRESS_IPV6 && ends->remote.family <= CQS_ADDRESS_IPV6 &&
	       ends->side <= CQS_CM_SIDE_PASSIVE;
}

bool cqs_check_event(struct cqs_event *event)
{
	memset(&event->ongoing, 0, sizeof(event->ongoing));
	end_name(event->device);
	end_name(event->driver);
	end_name(event->owner);
	end_name(event->subject);
	end_name(event->detail);
	if (event->type >= CQS_NR_EVENT_TYPES || event->type == CQS_EVENT_DEVICE_RENAMED ||
	    event->numbers.nr > CQS_EVENT_MAX_NUMBERS || !event->count)
		return false;
	for (unsigned int i = 0; i < event->numbers.nr; i++) {
		if (event->numbers.name[i] >= CQS_NR_EVENT_NUMBERS ||
		    memchr(event->numbers.name, event->numbers.name[i], i))
			return false;
	}
	return check_ends(&event->ends);
}

static bool is_protocol(u8 protocol)
{
	return protocol != CQS_PROTOCOL_NONE && protocol < CQS_NR_PROTOCOLS;
}

bool cqs_check_commands(struct cqs_commands *commands, size_t size)
{
	if (size < sizeof(*commands) || cqs_commands_size(commands->nr_slots) > size ||
	    commands->nr_slots > cqs_commands_slots_for(U32_MAX))
		return false;
	cqs_lock_init(&commands->lock);
	for (u32 i = 0; i < commands->nr_slots; i++) {
		if (commands->slots[i].role > CQS_ROLE_TARGET)
			return false;
	}
	return is_protocol(commands->protocol) && commands->reading < CQS_NR_READINGS;
}

bool cqs_check_region(const struct cqs_segment *segment, struct cqs_region_info *info)
{
	end_name(info->owner);
	return is_device(segment, info->device) && info->state != CQS_REGION_FREE &&
	       info->state < CQS_NR_REGION_STATES && info->kind < CQS_NR_REGION_KINDS &&
	       info->nr_keys <= CQS_KEYS_KEPT && info->latest < CQS_KEYS_KEPT;
}

static bool check_info(const struct cqs_segment *segment, struct cqs_queue_info *info)
{
	end_name(info->connection.local);
	end_name(info->connection.remote);
	return is_device(segment, info->device) && info->serial && check_ends(&info->ends);
}

bool cqs_check_queue(const struct cqs_segment *segment, struct cqs_shared_queue *queue)
{
	cqs_lock_init(&queue->send.lock);
	cqs_lock_init(&queue->recv.lock);
	cqs_lock_init(&queue->error.lock);
	queue->send.nr_uncounted = 0;
	queue->recv.nr_uncounted = 0;
	return check_info(segment, &queue->info);
}

static bool check_requests(const struct cqs_request *requests, u32 nr, u32 max)
{
	if (nr > max)
		return false;
	for (u32 i = 0; i < nr; i++) {
		if (requests[i].opcode >= CQS_NR_OPCODES || requests[i].outcome > CQS_CANDIDATE)
			return false;
	}
	return true;
}

static bool check_dead_commands(const struct cqs_shared_incident *incident)
{
	if (incident->protocol == CQS_PROTOCOL_NONE)
		return true;
	if (!is_protocol(incident->protocol) || incident->nr_oldest > CQS_DEAD_COMMANDS_KEPT)
		return false;
	for (u32 i = 0; i < incident->nr_oldest; i++) {
		if (incident->oldest[i].role > CQS_ROLE_TARGET ||
		    incident->oldest[i].progress >= CQS_NR_PROGRESSES)
			return false;
	}
	return true;
}

bool cqs_check_incident(const struct cqs_segment *segment, struct cqs_shared_incident *incident)
{
	const struct cqs_incident_record *record = &incident->record;
	const struct cqs_cause *cause = &record->cause;

	return record->kind != CQS_KIND_NONE && record->kind < CQS_NR_KINDS &&
	       check_requests(record->recent, record->nr_recent, CQS_RECENT_REQUESTS) &&
	       check_requests(cause->candidates, cause->nr_candidates, CQS_MAX_CANDIDATES) &&
	       check_info(segment, &incident->info) && !incident->info.is_srq &&
	       check_dead_commands(incident) &&
	       (!incident->key.has_region || cqs_check_region(segment, &incident->key.region));
}
