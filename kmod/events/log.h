/* SPDX-License-Identifier: GPL-2.0 */
/* The module's one event log. */
#ifndef CQS_EVENTS_LOG_H
#define CQS_EVENTS_LOG_H

#include <rdma/ib_verbs.h>

#include "record/event_log.h"

/* These run in any context. @ib may be NULL. */
void cqs_events_log(struct ib_device *ib, struct cqs_event *event);
void cqs_events_log_at(struct ib_device *ib, struct cqs_event *event, u64 time_ns);
void cqs_events_owner(struct cqs_event *event, const struct rdma_restrack_entry *res);

/* It is NULL until watching first begins, and then lasts as long as the module. */
struct cqs_event_log *cqs_events_the_log(void);
int cqs_events_create_log(void);
void cqs_events_clear_log(void);
void cqs_events_destroy_log(void);

/* Of events that never reached the log. */
void cqs_events_count_lost(unsigned int nr);
u64 cqs_events_never_logged(void);

#endif
