/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_INCIDENTS_H
#define CQS_INCIDENTS_H

#include "model/incident.h"

/* Whose QP it was and what happened, in one line. */
char *cqs_incident_headline(const struct cqs_incident *incident);
void cqs_incident_print(const struct cqs_incident *incident);
void cqs_incidents_print(const struct cqs_incidents *log);

#endif
