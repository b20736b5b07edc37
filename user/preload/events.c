// SPDX-License-Identifier: GPL-2.0
#include "preload/events.h"
#include "preload/shared.h"

struct cqs_event cqs_event_of(const struct cqs_device *device, enum cqs_event_type type,
			      const char *subject)
{
	struct cqs_event event = { .type = type };

	if (cqs_shared_is_open()) {
		cqs_event_set(event.owner, cqs_shared.header->program);
		event.pid = cqs_shared.header->pid;
	}
	if (device) {
		cqs_event_set(event.device, device->name);
		cqs_event_set(event.driver, device->driver);
	}
	cqs_event_set(event.subject, subject);
	return event;
}

struct cqs_event cqs_event_of_queue(const struct cqs_queue *queue, enum cqs_event_type type,
				    const char *subject)
{
	struct cqs_event event = cqs_event_of(queue->context->device, type, subject);

	event.qpn = queue->info.qpn;
	event.port = queue->info.port;
	event.ends = queue->info.ends;
	return event;
}

void cqs_events_log(struct cqs_event *event)
{
	if (cqs_shared_is_open())
		cqs_event_log_add(cqs_shared.events, event, cqs_wall_ns());
}

void cqs_events_log_queue(const struct cqs_queue *queue, enum cqs_event_type type,
			  const char *subject)
{
	struct cqs_event event = cqs_event_of_queue(queue, type, subject);

	cqs_events_log(&event);
}

struct cqs_address cqs_address_of_gid(const u8 *gid)
{
	struct cqs_address address = { .family = CQS_ADDRESS_IPV6 };
	struct in6_addr ipv6;

	memcpy(&ipv6, gid, sizeof(ipv6));
	if (IN6_IS_ADDR_V4MAPPED(&ipv6)) {
		address.family = CQS_ADDRESS_IPV4;
		memcpy(address.bytes, &ipv6.s6_addr32[3], sizeof(struct in_addr));
	} else {
		memcpy(address.bytes, &ipv6, sizeof(ipv6));
	}
	return address;
}
