/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_LOAD_H
#define CQS_LOAD_H

#include "iser/initiator.h"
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
	struct cqs_histogram latency;
};

int cqs_load_start(const struct cqs_load_params *params, struct cqs_load **load);
void cqs_load_read(struct cqs_load *load, struct cqs_load_result *result);
void cqs_load_stop(struct cqs_load *load);
void cqs_load_free(struct cqs_load *load);

#endif
