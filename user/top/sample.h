/* SPDX-License-Identifier: GPL-2.0 */
/* What top shows, read from the module once for each interval. */
#ifndef CQS_SAMPLE_H
#define CQS_SAMPLE_H

#include "model/interval.h"
#include "top/logs.h"

struct cqs_top_sample {
	struct cqs_recording *recording; /* its rows have in_flight and oldest_ns */
	struct cqs_interval interval; /* the same rows, since the sample before */
	struct cqs_top_logs logs; /* lent to the recording */
	u64 time_ns;
	char finding[256]; /* the first of 'why', or "" */
	u64 finding_ns; /* when that was looked for */
	bool holds_watch;
};

/*
 * Replaces @sample, which starts as zeros, with the next. Watches if nobody else does. Returns the
 * recording that it had, for the caller to free.
 */
struct cqs_recording *cqs_top_sample_take(struct cqs_top_sample *sample);

/* Brings its finding up to date, unless that was done a moment ago. */
void cqs_top_sample_judge(struct cqs_top_sample *sample);

#endif
