/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_OUTPUT_TRACE_H
#define CQS_OUTPUT_TRACE_H

#include "model/event.h"
#include "model/history.h"

/* In the Trace Event Format, which Perfetto and chrome://tracing open. */
void cqs_trace_print(const struct cqs_events *log, const struct cqs_seconds *history);

#endif
