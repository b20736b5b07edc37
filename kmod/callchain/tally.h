/* SPDX-License-Identifier: GPL-2.0 */
/* A count for each slot of the module's store, kept per CPU so that counting shares no cache line. */
#ifndef CQS_TALLY_H
#define CQS_TALLY_H

#include <linux/percpu.h>
#include <asm/local64.h>

#include "callchain/store.h"

DECLARE_PER_CPU(local64_t *, cqs_tally);

/* The caller keeps these three apart. Until the first has succeeded, every count reads as 0. */
int cqs_tally_init(u32 capacity);
void cqs_tally_exit(void);
u64 cqs_tally_read(u32 slot);

static inline void cqs_tally_count(u32 id)
{
	lockdep_assert_preemption_disabled();
	local64_inc(__this_cpu_read(cqs_tally) + cqs_chain_slot(id));
}

#endif
