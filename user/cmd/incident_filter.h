/* SPDX-License-Identifier: GPL-2.0 */
/* The options that select among incidents. */
#ifndef CQS_INCIDENT_FILTER_H
#define CQS_INCIDENT_FILTER_H

#include <argp.h>

#include "model/clocks.h"

extern const struct argp cqs_incident_filter_argp;

/* Call one of these before a machine's incidents are tried: --since depends on its clock. */
void cqs_incident_filter_start(const struct cqs_recording *recording);
void cqs_incident_filter_start_on(const struct cqs_machine *machine);
bool cqs_incident_filter_passes(const struct cqs_incident *incident);

/* Which options were given. */
bool cqs_incident_filter_has_ids(void);
bool cqs_incident_filter_has_since(void);

#endif
