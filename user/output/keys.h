/* SPDX-License-Identifier: GPL-2.0 */
/* A request's memory, and the history of its key, for people. */
#ifndef CQS_OUTPUT_KEYS_H
#define CQS_OUTPUT_KEYS_H

#include "model/incident.h"
#include "output/table.h"

/* Something that was done to the key of an incident. */
struct cqs_key_step {
	const char *title; /* such as "Key invalidated 2 ms earlier by" */
	const struct cqs_caller *caller;
};

struct cqs_key_story {
	struct cqs_texts lines;
	CQS_LIST_OF(struct cqs_key_step) steps; /* those with a chain; the rest are lines */
};

/* Such as "8 KiB in 2 entries, rkey 0x1a02 at 0x2345000". NULL if nothing is known. */
const char *cqs_transfer_text(struct cqs_pool *pool, const struct cqs_transfer *transfer);

/* Empty unless the failure can have to do with a key. */
struct cqs_key_story cqs_key_story(struct cqs_pool *pool, const struct cqs_incident *incident);

struct cqs_grid cqs_regions_grid(struct cqs_pool *pool, const struct cqs_region_totals *totals);

/* What those counts leave out. */
struct cqs_texts cqs_regions_remarks(struct cqs_pool *pool, const struct cqs_region_totals *totals);

#endif
