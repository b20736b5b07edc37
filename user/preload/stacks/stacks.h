/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a program's current stack into an id in its chain store. */
#ifndef CQS_STACKS_H
#define CQS_STACKS_H

#include "callchain/store.h"
#include "stacks/layout.h"

#define CQS_STACKS_TAGS 256

/* Where a chain starts: the frame record of a hook, which holds its return address. */
struct cqs_origin {
	const unsigned long *record;
};

/* The caller of the function that uses this, which must not be inlined, nor end in the capture. */
#define CQS_CALLER ((struct cqs_origin){ __builtin_frame_address(0) })

/*
 * @shared is CQS_STACKS_SIZE zeroed bytes, no part of which is touched before @commit has agreed.
 * A forked child calls this again with memory of its own, before it captures anything.
 */
bool cqs_stacks_attach(void *shared, bool (*commit)(void *at, size_t size));

/* In a new child, before it unmaps its parent's memory. */
void cqs_stacks_detach(void);

/* Call it after dlclose(), with no lock held. */
void cqs_stacks_code_unloaded(void);

/*
 * Each returns the id of the chain from @origin outwards, or CQS_NO_CHAIN if there is no room. The
 * second also counts the call. Both keep errno.
 */
u32 cqs_capture(struct cqs_origin origin, u32 tag);
u32 cqs_capture_post(struct cqs_origin origin, u32 tag);

/* Set by a capture that took long, and cleared by whoever cares. */
extern __thread bool cqs_capture_was_slow;

#endif
