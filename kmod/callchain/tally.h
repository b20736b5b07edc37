/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_TALLY_H
#define CQS_TALLY_H

#include <linux/percpu.h>

/* A count for each chain id, kept per CPU so that counting shares no cache line. */
struct cqs_tally {
	u64 *__percpu *counts;
	u64 *at_reset;
	u32 nr;
};

int cqs_tally_init(struct cqs_tally *tally, u32 capacity);
void cqs_tally_destroy(struct cqs_tally *tally);

/* Reading and resetting must not overlap. */
u64 cqs_tally_read(const struct cqs_tally *tally, u32 id);
void cqs_tally_reset(struct cqs_tally *tally);

/* Call with interrupts off. */
static inline void cqs_tally_count(struct cqs_tally *tally, u32 id)
{
	u64 *count = __this_cpu_read(*tally->counts) + id;

	WRITE_ONCE(*count, *count + 1);
}

#endif
