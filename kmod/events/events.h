/* SPDX-License-Identifier: GPL-2.0 */
/* The module's event log, and all that feeds it apart from the hooks on verbs. */
#ifndef CQS_EVENTS_H
#define CQS_EVENTS_H

#include <rdma/ib_verbs.h>

#include "record/event_log.h"

/* What this layer asks of the one above it. Either may be NULL. */
struct cqs_events_client {
	/* A QP's connection was requested, accepted or established. In atomic context. */
	void (*connection)(struct ib_device *ib, u32 qpn, const struct cqs_endpoints *ends);
	/* The last events are on the console, and the other CPUs have stopped. Take no lock. */
	void (*panic)(void);
};

/* These may sleep. The caller serialises them, apart from the reset. */
int cqs_events_start(const struct cqs_events_client *client);
void cqs_events_stop(void);
int cqs_events_follow(struct ib_device *ib, const char *driver);
void cqs_events_unfollow(struct ib_device *ib);
void cqs_events_reset(void);
void cqs_events_exit(void);

/* These run in any context. @ib may be NULL. */
void cqs_events_log(struct ib_device *ib, struct cqs_event *event);
void cqs_events_owner(struct cqs_event *event, const struct rdma_restrack_entry *res);
const char *cqs_async_event_name(enum ib_event_type type);

/* For readers. The log is NULL until watching first begins, and then lasts as long as the module. */
struct cqs_event_log *cqs_events_the_log(void);
void cqs_events_status(struct cqs_event_log_status *status);
size_t cqs_events_copy(struct cqs_event *events);

/* Within events/ */
bool cqs_events_describe_device(const struct ib_device *ib, struct cqs_event *event);
void cqs_events_count_lost(unsigned int nr);

#endif
