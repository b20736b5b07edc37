/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_OUTPUT_EVENTS_H
#define CQS_OUTPUT_EVENTS_H

#include "model/event.h"

/* One line, and below it the frames of its caller. */
void cqs_event_print(const struct cqs_event *event);

/* What the log has lost, and what it could not see. */
void cqs_events_print_gaps(const struct cqs_events *log);

#endif
