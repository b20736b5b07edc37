/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CAPTURE_H
#define CQS_CAPTURE_H

#include <linux/jump_label.h>

#include "callchain/chains.h"
#include "callchain/memo.h"
#include "callchain/tally.h"

/* A tag is a source, and a number that means something to that source. */
enum cqs_source {
	CQS_SOURCE_POST,
	CQS_SOURCE_ERROR,
	CQS_SOURCE_CLOSE,
};

#define CQS_TAG_NUMBER_BITS 28
#define CQS_TAG(source, number) ((u32)(source) << CQS_TAG_NUMBER_BITS | (number))
#define CQS_TAG_SOURCE(tag) ((tag) >> CQS_TAG_NUMBER_BITS)
#define CQS_TAG_NUMBER(tag) ((tag) % (1U << CQS_TAG_NUMBER_BITS))

struct cqs_capture_stats {
	u64 remembered; /* captures that needed no walk */
	u64 walked;
	u64 verified; /* remembered, and walked as well */
	u64 disagreements;
};

int cqs_capture_init(void);
void cqs_capture_exit(void);

/*
 * Each returns the id of the chain from @origin outwards, or CQS_NO_CHAIN if the store is full, in
 * any context. The second also counts the call; so does cqs_capture_post(), faster, but only after
 * cqs_chains_prepare_posts() and with preemption off.
 */
u32 cqs_capture(struct cqs_origin origin, u32 tag);
u32 cqs_capture_counted(struct cqs_origin origin, u32 tag);

DECLARE_STATIC_KEY_FALSE(cqs_capture_verifies);
DECLARE_PER_CPU(struct cqs_capture_stats, cqs_capture_stats);

u32 cqs_capture_slowly(struct cqs_origin origin, u32 tag);

/* While preemption is off, no slot of the store changes hands. */
static __always_inline u32 __cqs_capture(struct cqs_origin origin, u32 tag)
{
	lockdep_assert_preemption_disabled();
	if (CQS_WALK_HAS_LAYOUT && !static_branch_unlikely(&cqs_capture_verifies)) {
		const struct cqs_step *last = cqs_memo_find(origin, tag);

		if (likely(last && last->id)) {
			this_cpu_inc(cqs_capture_stats.remembered);
			return last->id;
		}
	}
	return cqs_capture_slowly(origin, tag);
}

static __always_inline u32 cqs_capture_post(struct cqs_origin origin, u32 tag)
{
	u32 id = __cqs_capture(origin, tag);

	cqs_tally_count(id);
	return id;
}

void cqs_capture_read(struct cqs_capture_stats *stats);
void cqs_capture_reset(void);
void cqs_capture_verify(bool on);

#endif
