/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_OUTPUT_EVENTS_H
#define CQS_OUTPUT_EVENTS_H

#include "model/event.h"
#include "model/stat.h"

/* Whose it is, what happened and how often; to be freed. */
char *cqs_event_line(const struct cqs_event *event);

/* One line, and below it the frames of its caller. The host is left out if @host_width is 0. */
void cqs_event_print(const struct cqs_event *event, int host_width);

/* What the log has lost, and what it could not see. */
void cqs_events_print_gaps(const struct cqs_events *log, const struct cqs_status *status);

#endif
