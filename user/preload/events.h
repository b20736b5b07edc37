/* SPDX-License-Identifier: GPL-2.0 */
/* Writes to the process's log of events, if it has a segment. */
#ifndef CQS_PRELOAD_EVENTS_H
#define CQS_PRELOAD_EVENTS_H

#include "preload/queue.h"

/* @device and @subject may be NULL. */
struct cqs_event cqs_event_of(const struct cqs_device *device, enum cqs_event_type type,
			      const char *subject);
struct cqs_event cqs_event_of_queue(const struct cqs_queue *queue, enum cqs_event_type type,
				    const char *subject);

void cqs_events_log(struct cqs_event *event);
void cqs_events_log_queue(const struct cqs_queue *queue, enum cqs_event_type type,
			  const char *subject);

/* Verbs give an errno, or its negative. */
static inline u16 cqs_errno_of(int err)
{
	return min_t(u64, llabs(err), U16_MAX);
}

static inline u16 cqs_mtu_bytes(enum ibv_mtu mtu)
{
	return mtu >= IBV_MTU_256 && mtu <= IBV_MTU_4096 ? 128 << mtu : 0;
}

/* One that holds an IPv4 address gives that. */
struct cqs_address cqs_address_of_gid(const u8 *gid);

#endif
