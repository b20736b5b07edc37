/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_OUTPUT_TRACE_H
#define CQS_OUTPUT_TRACE_H

#include "model/clocks.h"

/* In the Trace Event Format, which Perfetto and chrome://tracing open. Times are aligned. */
void cqs_trace_print(struct cqs_machine *const *machines, size_t nr);

#endif
