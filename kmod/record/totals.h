/* SPDX-License-Identifier: GPL-2.0 */
/* The counts and latencies of one queue, or of many. */
#ifndef CQS_TOTALS_H
#define CQS_TOTALS_H

#include "record/commands.h"
#include "record/request.h"

struct cqs_totals {
	struct cqs_counters counters;
	struct cqs_histogram latency;
	struct cqs_command_totals commands;
};

/* What is kept of a QP's totals without its histogram, which is 9 KiB. */
struct cqs_last_counts {
	struct cqs_counters counters;
	u64 nr_timed, p50, p99, p999, max;
};

#endif
