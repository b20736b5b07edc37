/* SPDX-License-Identifier: GPL-2.0 */
/* A sampled counter, and when it moved. */
#ifndef CQS_EVENT_COUNTER_H
#define CQS_EVENT_COUNTER_H

#include <platform.h>

#define CQS_COUNTER_MOVES 8

/* The counter rose by @delta between two samples, and stood still just before and after. */
struct cqs_counter_move {
	u64 from_ns;
	u64 to_ns;
	u64 delta;
};

struct cqs_port_counter {
	char name[48];
	u64 value;
	u64 sampled_ns; /* 0: the next sample only sets the value */
	unsigned int nr_moves;
	struct cqs_counter_move moves[CQS_COUNTER_MOVES]; /* oldest first */
};

void cqs_port_counter_sample(struct cqs_port_counter *counter, u64 value, u64 now_ns);

static inline void cqs_port_counter_reset(struct cqs_port_counter *counter)
{
	counter->sampled_ns = 0;
	counter->nr_moves = 0;
}

#endif
