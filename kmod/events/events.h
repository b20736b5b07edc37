/* SPDX-License-Identifier: GPL-2.0 */
/* The module's event log, and all that feeds it apart from the hooks on verbs. */
#ifndef CQS_EVENTS_H
#define CQS_EVENTS_H

#include "events/client.h"
#include "events/log.h"

/* These may sleep. The caller serialises them, apart from the reset. */
void cqs_events_init(void);
int cqs_events_start(const struct cqs_events_client *client);
void cqs_events_stop(void);
int cqs_events_follow(struct ib_device *ib, const char *driver);
void cqs_events_unfollow(struct ib_device *ib);
void cqs_events_reset(void);
void cqs_events_exit(void);

/* For readers. These may sleep. */
void cqs_events_status(struct cqs_event_log_status *status);
size_t cqs_events_copy(struct cqs_event *events);

#endif
