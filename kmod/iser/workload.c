// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/math64.h>
#include <linux/slab.h>

#include "iser/pattern.h"
#include "iser/workload.h"

/* In a block's version: an I/O is under way, so another would race with it. */
#define BUSY BIT(31)

/* From now on, no block has two I/Os at once. There must be a block for each I/O in flight. */
int cqs_workload_verify(struct cqs_workload *workload)
{
	workload->versions = kvcalloc(workload->nr_blocks, sizeof(u32), GFP_KERNEL | __GFP_NOWARN);
	return workload->versions ? 0 : -ENOMEM;
}

void cqs_workload_destroy(struct cqs_workload *workload)
{
	kvfree(workload->versions);
}

static u64 after(const struct cqs_workload *workload, u64 index)
{
	return index + 1 == workload->nr_blocks ? 0 : index + 1;
}

/* An I/O on @block, or on the first after it that is not busy. */
void cqs_workload_take(struct cqs_workload *workload, u64 block, bool is_write, struct cqs_io *io)
{
	u32 *versions = workload->versions;
	u64 index = block - workload->first;

	if (versions) {
		while (versions[index] & BUSY)
			index = after(workload, index);
		io->version = (versions[index] + is_write) & ~BUSY;
		versions[index] |= BUSY;
	}
	workload->cursor = after(workload, index);
	io->block = workload->first + index;
	io->is_write = is_write;
}

void cqs_workload_next(struct cqs_workload *workload, struct cqs_io *io)
{
	u64 random = cqs_scramble(workload->random += GOLDEN_RATIO_64);
	u64 index = workload->sequential ? workload->cursor :
					   mul_u64_u64_shr(random >> 1, workload->nr_blocks, 63);

	cqs_workload_take(workload, workload->first + index,
			  ((u16)random * 100 >> 16) >= workload->read_percent, io);
}

void cqs_workload_done(struct cqs_workload *workload, const struct cqs_io *io)
{
	if (workload->versions)
		workload->versions[io->block - workload->first] = io->version;
}
