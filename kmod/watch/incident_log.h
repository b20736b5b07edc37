/* SPDX-License-Identifier: GPL-2.0 */
/* The log of incidents: copies of the QPs' records, which outlive QP and device. */
#ifndef CQS_INCIDENT_LOG_H
#define CQS_INCIDENT_LOG_H

#include "watch/qp.h"

struct cqs_incident {
	struct cqs_incident_record record;
	struct cqs_identity who;
	struct cqs_qp_info info; /* just before */
	struct cqs_incident_work work;
	bool has_last_counts; /* its QP failed, and has gone */
	struct cqs_last_counts last_counts;
	u64 peer; /* the id of the other end's incident, or 0 */
};

int cqs_incident_log_init(void);

/* Under the registry's lock. */
void cqs_incident_log_put(struct cqs_incident *incident, u32 account, enum cqs_kind was);
void cqs_incident_log_keep_counts(struct cqs_qp *qp);
void cqs_incident_log_clear(void);

/* These take it. */
bool cqs_incident_read(unsigned long *cursor, struct cqs_incident *incident);
u64 cqs_incident_lost(void);

#endif
