/* SPDX-License-Identifier: GPL-2.0 */
/* A program's call chains, from a copy of its shared memory that may hold anything. */
#ifndef CQS_PROCESS_CHAINS_H
#define CQS_PROCESS_CHAINS_H

#include "model/chain.h"

struct cqs_process_chains;

struct cqs_process_chain_count {
	u32 id;
	u32 tag; /* not checked */
	u64 count;
};

struct cqs_process_chain_counts {
	struct cqs_process_chain_count *at;
	size_t nr;
};

struct cqs_process_chains_status {
	u64 chains, capacity;
	u64 dropped; /* captures that found no room */
	u64 remembered; /* captures that needed no walk */
	u64 walked;
	u64 verified, disagreements; /* with CQSCOPE_CHAIN_VERIFY=1 */
	bool lacks_unwinder; /* libunwind could not be loaded, so each chain is only its caller */
};

/* @copy has CQS_STACKS_SIZE bytes, is aligned to 64, and outlives the result, which is @pool's. */
struct cqs_process_chains *cqs_process_chains_open(struct cqs_pool *pool, const void *copy);

/*
 * Its frames are @pool's, and are named from the symbols of their files; cqs_symbols_expand() adds
 * lines. An id that is not in the store gives no chain.
 */
struct cqs_caller cqs_process_caller(struct cqs_process_chains *chains, u32 id);

/* The chains that have posted. */
struct cqs_process_chain_counts cqs_process_chains_counted(const struct cqs_process_chains *chains);
struct cqs_process_chains_status cqs_process_chains_status(const struct cqs_process_chains *chains);

#endif
