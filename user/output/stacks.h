/* SPDX-License-Identifier: GPL-2.0 */
/* Chains as flame graphs take them. */
#ifndef CQS_STACKS_H
#define CQS_STACKS_H

#include "util/json.h"

struct cqs_chain_source {
	const char *name;
	const char *title;
	const char *counted; /* what "count" counts */
	bool is_profile;
	bool is_timed; /* its chains weigh their "time_ns" */
};

/* A name that this build does not know gives one with that title, and no name. */
struct cqs_chain_source cqs_chain_source(const char *name);

/* A new object that has an array of chains for each source that occurs, known or not. */
json_t *cqs_chains_by_source(const json_t *chains);

u64 cqs_chain_weight(const json_t *chain);

/* A new string that says whose chain it is: an owner, an error branch or a task. */
json_t *cqs_chain_origin(const json_t *chain);

/* A new array of names: the origin, the frames from the outermost, then "--" and the waker's. */
json_t *cqs_chain_stack(const json_t *chain);

void cqs_stacks_print_folded(const json_t *chains);

#endif
