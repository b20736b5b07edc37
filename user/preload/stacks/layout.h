/* SPDX-License-Identifier: GPL-2.0 */
/* The part of a process's shared memory that holds its call chains. It has no pointers. */
#ifndef CQS_STACKS_LAYOUT_H
#define CQS_STACKS_LAYOUT_H

#include <linux/types.h>

#define CQS_STACKS_SIZE (4UL << 20)
#define CQS_STACKS_CAPACITY 4096
#define CQS_STACKS_DEPTH 64
#define CQS_STACKS_FILES 256

/*
 * A frame in the store is the number of its file, from 1, and its return address as that file has
 * it. So it means the same wherever the file is loaded. Code that is in no known file is 0.
 */
#define CQS_STACKS_FILE_SHIFT 48

struct cqs_stacks_file {
	/* These two tell a file that has no build id from its successor. 0: it was gone. */
	__u64 size;
	__u64 mtime_ns;
	__u8 build_id_len;
	__u8 build_id[47];
	char path[960];
};

/* There is a counter for each slot of the store, then this one. That of slot 0 counts drops. */
#define CQS_COUNTER_NO_POST (CQS_STACKS_CAPACITY + 1)

/* A thread takes a block of its own for each group of counters that it uses. */
#define CQS_COUNTERS_PER_GROUP 64
#define CQS_COUNTER_GROUPS (CQS_COUNTER_NO_POST / CQS_COUNTERS_PER_GROUP + 1)
#define CQS_COUNTER_BLOCKS 2048

/* Each number of entries comes before the entries, so a copy never holds fewer than it says. */
struct cqs_stacks_memory {
	__u64 walked;
	__u64 verified;
	__u64 disagreements;
	__u32 lacks_unwinder;
	__u32 nr_files;
	__u32 nr_blocks;
	__u8 group_of_block[CQS_COUNTER_BLOCKS];
	__u64 common_counters[CQS_COUNTER_NO_POST + 1]; /* for threads that got no block */

	struct cqs_stacks_file files[CQS_STACKS_FILES];
	__u64 blocks[CQS_COUNTER_BLOCKS][CQS_COUNTERS_PER_GROUP] __attribute__((aligned(128)));
	__u8 store[];
};

#endif
