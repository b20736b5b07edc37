/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_LOAD_H
#define CQS_LOAD_H

#include "iser/initiator.h"
#include "lib/budget.h"
#include "lib/text.h"

struct cqs_load;

struct cqs_load_result {
	bool done;
	char device[CQS_NAME_LEN];
	char message[CQS_MESSAGE_LEN]; /* empty unless it failed */
	u64 ios;
	u64 bytes;
	u64 duration_ns;
	u64 failures; /* I/Os that were begun and did not succeed */
	u64 miscompares;
	u64 unissued;
	u64 behind_ns;
	u64 cpu_ns; /* 0 if unknown */
	u64 reserved;
	u32 depth_reached;
	const char *depth_limit; /* NULL if the depth was reached */
	u32 unit_block_size;
	struct cqs_miscompare miscompare; /* the first */
	struct cqs_histogram latency;
	struct cqs_latency by_direction[2]; /* reads, then writes */
};

int cqs_load_start(const struct cqs_load_params *params, struct cqs_load **load,
		   char refusal[CQS_REFUSAL_LEN]);
void cqs_load_read(struct cqs_load *load, struct cqs_load_result *result);
void cqs_load_stop(struct cqs_load *load);
void cqs_load_free(struct cqs_load *load);

#endif
