/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CAPTURE_H
#define CQS_CAPTURE_H

#include "callchain/chains.h"
#include "callchain/walk.h"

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
 * any context. The second also counts the call; so does the third, faster, but only after
 * cqs_chains_prepare_posts().
 */
u32 cqs_capture(struct cqs_origin origin, u32 tag);
u32 cqs_capture_counted(struct cqs_origin origin, u32 tag);
u32 cqs_capture_post(struct cqs_origin origin, u32 tag);

void cqs_capture_read(struct cqs_capture_stats *stats);
void cqs_capture_reset(void);
void cqs_capture_verify(bool on);

#endif
