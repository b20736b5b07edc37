/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Prints a document {"chains": [CHAIN], "dropped"}. A CHAIN has "source", "count", "truncated" and
 * "frames", and by its source:
 *
 *	post	"owner", "device"
 *	error	"side", "branch"
 *	cpu	"comm"
 *	offwake	"comm", "time_ns", "waker": {"comm", "truncated", "frames"}
 *
 * A profile's document may also have "duration_ns" and "period_ns" (between samples), which go into
 * pprof, and "dropped_advice", which says how to drop less.
 */
#ifndef CQS_CHAINS_H
#define CQS_CHAINS_H

#include <argp.h>

#include "util/json.h"

/* Child parsers: --format and --min-share; and those with --owner, --device and --source. */
extern const struct argp cqs_chains_format_argp;
extern const struct argp cqs_chains_argp;

/* Filters @model, prints it as the options say, and frees it. Name its frames first. */
void cqs_chains_show(json_t *model, bool as_json);

#endif
