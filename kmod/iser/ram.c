// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "iser/ram.h"

/* A load that does not fit must fail, not wake the OOM killer. */
#define GFP_POLITE (GFP_KERNEL | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

static size_t extent_size(const struct cqs_ram *ram, u64 offset)
{
	return min_t(u64, ram->size - offset, CQS_EXTENT_SIZE);
}

/* What cqs_ram_init() takes. */
u64 cqs_ram_footprint(u64 size)
{
	return round_up(size, PAGE_SIZE) +
	       2 * DIV_ROUND_UP_ULL(size, CQS_EXTENT_SIZE) * sizeof(void *);
}

int cqs_ram_init(struct cqs_ram *ram, u64 size)
{
	ram->size = size;
	ram->extents =
		kvcalloc(DIV_ROUND_UP_ULL(size, CQS_EXTENT_SIZE), sizeof(void *), GFP_KERNEL);
	if (!ram->extents)
		return -ENOMEM;
	for (u64 offset = 0; offset < size; offset += CQS_EXTENT_SIZE) {
		void *extent = alloc_pages_exact(extent_size(ram, offset), GFP_POLITE);

		ram->extents[offset / CQS_EXTENT_SIZE] = extent;
		if (!extent || fatal_signal_pending(current)) {
			cqs_ram_destroy(ram);
			return -ENOMEM;
		}
		cond_resched();
	}
	return 0;
}

void cqs_ram_destroy(struct cqs_ram *ram)
{
	for (u64 offset = 0; ram->extents && offset < ram->size; offset += CQS_EXTENT_SIZE) {
		void *extent = ram->extents[offset / CQS_EXTENT_SIZE];

		if (extent)
			free_pages_exact(extent, extent_size(ram, offset));
		cond_resched();
	}
	kvfree(ram->extents);
	ram->extents = NULL;
}

void cqs_ram_write(struct cqs_ram *ram, u64 offset, const void *data, u32 len)
{
	for (u32 done = 0, piece; done < len; done += piece) {
		void *to;

		piece = len - done;
		to = cqs_ram_at(ram, offset + done, &piece);
		memcpy(to, data + done, piece);
	}
}
