/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CAPTURE_H
#define CQS_CAPTURE_H

#include "callchain/store.h"
#include "callchain/walk.h"

/* A tag is a source, and a number that means something to that source. */
enum cqs_source {
	CQS_SOURCE_POST,
	CQS_SOURCE_ERROR,
	CQS_SOURCE_CLOSE,
};

#define CQS_TAG(source, number) ((source) << 16 | (number))
#define CQS_TAG_SOURCE(tag) ((tag) >> 16)
#define CQS_TAG_NUMBER(tag) ((tag) % (1 << 16))

struct cqs_capture_stats {
	u64 remembered; /* captures that needed no walk */
	u64 walked;
	u64 verified; /* remembered, and walked as well */
	u64 disagreements;
};

extern struct cqs_store cqs_chains;

int cqs_capture_init(void);
void cqs_capture_exit(void);
u32 cqs_capture(struct cqs_origin origin, u32 tag);
void cqs_capture_read(struct cqs_capture_stats *stats);
void cqs_capture_reset(void);
void cqs_capture_verify(bool on);

#endif
