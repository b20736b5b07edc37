/* SPDX-License-Identifier: GPL-2.0 */
/* The chain store in a copy of a program's memory. Its header and the model's do not go together. */
#ifndef CQS_PROCESS_CHAINS_COPY_H
#define CQS_PROCESS_CHAINS_COPY_H

#include <stdbool.h>

#include "preload/stacks/layout.h"

struct cqs_copied_chain {
	const unsigned long *frames;
	__u32 id; /* 0: the slot holds no chain, or a damaged one */
	__u32 tag;
	__u16 nr;
	bool truncated;
};

struct cqs_copied_chain cqs_copied_chain(const struct cqs_stacks_memory *copy, __u32 slot);

#endif
