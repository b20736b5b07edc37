/* SPDX-License-Identifier: GPL-2.0 */
/* What each owner did on each device, second by second. */
#ifndef CQS_MODEL_HISTORY_H
#define CQS_MODEL_HISTORY_H

#include "model/fields.h"

struct cqs_second {
	u64 time_ns; /* at which it began */
	const char *device;
	const char *owner;
	u64 requests; /* posted */
	u64 bytes;
	u64 commands; /* answered */
	u64 errors; /* failed completions and refused requests */
	u64 max_latency_ns; /* of those that ended in it, as is the next; 0 if none did */
	u64 max_command_latency_ns;
};

/* In order of time. A second in which an owner did nothing has no row. */
struct cqs_seconds {
	struct cqs_second *at;
	size_t nr;
};

extern const struct cqs_type cqs_second_type;

#endif
