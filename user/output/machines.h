/* SPDX-License-Identifier: GPL-2.0 */
/* What must be said when the logs of several machines are shown as one. */
#ifndef CQS_OUTPUT_MACHINES_H
#define CQS_OUTPUT_MACHINES_H

#include "model/merge.h"

#define CQS_NO_INCIDENT_ANYWHERE "No incident is in the log of any of these machines."

/* Which clock its aligned times are by, and how its own differs. */
const char *cqs_clock_text(struct cqs_pool *pool, const struct cqs_machine *machine);

/* Paragraphs on how times were aligned, which could not be, and which captures were left out. */
struct cqs_texts cqs_clock_remarks(const struct cqs_fleet *fleet);

/* Each appends paragraphs on what the machines' logs lack. */
void cqs_remark_on_events(const struct cqs_fleet *fleet, struct cqs_texts *remarks);
void cqs_remark_on_incidents(const struct cqs_fleet *fleet, struct cqs_texts *remarks);

void cqs_remarks_print(const struct cqs_texts *remarks);

/* Of a column of their names. */
int cqs_host_width(const struct cqs_fleet *fleet);

#endif
