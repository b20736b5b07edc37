/* SPDX-License-Identifier: GPL-2.0 */
/* Notes each sign that a QP is in the error state, and keeps its record when the QP goes. */
#ifndef CQS_PRELOAD_INCIDENT_H
#define CQS_PRELOAD_INCIDENT_H

#include "preload/queue.h"

/* @shared is the queue's, as it was when the caller found it followed. */
void cqs_incident_completion(struct cqs_queue *queue, struct cqs_shared_queue *shared,
			     const struct cqs_cause *cause);
void cqs_incident_event(struct cqs_queue *queue, struct cqs_shared_queue *shared,
			enum ibv_event_type type);
void cqs_incident_found(struct cqs_queue *queue, struct cqs_shared_queue *shared);
void cqs_incident_closing(struct cqs_queue *queue, struct cqs_shared_queue *shared, u32 chain);

/* These need the control lock. */
void cqs_incident_keep(struct cqs_queue *queue, bool is_going);
void cqs_incidents_after_fork(void);

#endif
