/* SPDX-License-Identifier: GPL-2.0 */
/* What the event log and the ports' counters add to an incident, or to a request that is late. */
#ifndef CQS_CONTEXT_H
#define CQS_CONTEXT_H

#include "model/recording.h"

/* Each does nothing if the recording lacks those parts. A capture stores only the parts. */
void cqs_incident_add_context(const struct cqs_recording *recording, struct cqs_incident *incident);
void cqs_pending_add_context(struct cqs_recording *recording);

#endif
