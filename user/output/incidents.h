/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_INCIDENTS_H
#define CQS_INCIDENTS_H

#include "util/json.h"

/* Whose QP it was and what happened, in one line. */
char *cqs_incident_headline(const json_t *incident);
void cqs_incident_print(const json_t *incident);
void cqs_incidents_print(const json_t *model);
void cqs_pending_print(const json_t *model);

#endif
