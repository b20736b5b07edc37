/* SPDX-License-Identifier: GPL-2.0 */
/* Notes each sign that a QP is in the error state, and brings its record to the log. */
#ifndef CQS_INCIDENT_H
#define CQS_INCIDENT_H

#include "watch/incident_log.h"

/* For a followed QP, in any context. */
void cqs_incident_completion(struct cqs_qp *qp, const struct cqs_cause *cause, bool is_fatal);
void cqs_incident_event(struct cqs_qp *qp, enum ib_event_type event);
void cqs_incident_found(struct cqs_qp *qp);
void cqs_incident_closing(struct cqs_qp *qp, u32 chain);

u64 cqs_incident_last_id(void);
u64 cqs_incident_errors_seen(void);

/* Under the registry's lock. */
void cqs_incident_publish(struct cqs_qp *qp);

/* The listener hears of each new incident, and of each that gains a cause. */
void cqs_incident_listen(void (*listener)(const struct cqs_incident *incident));
void cqs_incident_catch_up(void);
void cqs_incident_exit(void);

#endif
