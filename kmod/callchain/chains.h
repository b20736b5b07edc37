/* SPDX-License-Identifier: GPL-2.0 */
/* The module's chains by id. These take any number for an id, and may sleep unless it says so. */
#ifndef CQS_CHAINS_H
#define CQS_CHAINS_H

#include "callchain/names.h"

struct cqs_chains_status {
	u64 chains; /* slots of the store that are taken */
	u64 capacity;
	u64 dropped; /* captures that found the store full */
	u64 archived;
	u64 forgotten; /* chains whose count was given up */
};

extern struct cqs_store cqs_chains;

int cqs_chains_init(u32 capacity, u16 depth);
void cqs_chains_exit(void);
int cqs_chains_prepare_posts(void);
void cqs_chains_read(struct cqs_chains_status *status);
void cqs_chains_reset(void);

/* Returns NULL for a chain that is no longer kept. Ends with cqs_chain_put(). */
struct cqs_named_chain *cqs_chain_get(u32 id);
u64 cqs_chain_count(u32 id);

/* For cqs_capture_counted(), in any context. */
void cqs_chain_count_call(u32 id);

/* A chain that is held is never forgotten. */
void cqs_chain_hold(u32 id);
void cqs_chain_release(u32 id);

/*
 * For a client that takes ids where it cannot sleep: @hold is called before any chain moves to the
 * archive, and can then hold those that it needs. NULL withdraws it.
 */
void cqs_chains_before_archiving(void (*hold)(void));

/* The first chain with a count at or after *@position, which starts at 0 and is moved to it. */
u32 cqs_chains_next(unsigned long *position);

/*
 * Both free slots of the store, and wait for grace periods if there are any to free. The chains of
 * a tag that is over keep their counts; those of a tag that is forgotten lose them.
 */
void cqs_chains_sweep(bool (*is_over)(u32 tag), bool (*is_forgotten)(u32 tag));
void cqs_chains_lose_code(const struct cqs_lost_code *code);

#endif
