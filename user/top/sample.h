/* SPDX-License-Identifier: GPL-2.0 */
/* What top shows, read from the module once for each interval. */
#ifndef CQS_SAMPLE_H
#define CQS_SAMPLE_H

#include "util/json.h"

struct cqs_sample {
	/* Each as its own command has it. A stat row also has "in_flight" and "oldest_ns". */
	json_t *stat;
	json_t *pending;
	json_t *incidents;
	json_t *interval; /* the stat rows since the sample before, in the same order; "seconds" */
	u64 time_ns;
	bool holds_watch;
};

/* Replaces @sample, which starts as zeros, with the next. Watches if nobody else does. */
void cqs_sample_take(struct cqs_sample *sample);
void cqs_sample_free(struct cqs_sample *sample);

/* Is @item, which has "owner" and "serial", of the owner or the queue that @row stands for? */
bool cqs_sample_belongs(const json_t *item, const json_t *row);

#endif
