/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_RAM_H
#define CQS_RAM_H

#include <linux/sizes.h>
#include <linux/minmax.h>

/* Contiguous, so that a piece of a transfer is one address and length. */
#define CQS_EXTENT_SIZE SZ_64K

/* Zeroed memory that a device can reach: a disk, or one I/O's buffer. */
struct cqs_ram {
	u64 size;
	void **extents;
};

int cqs_ram_init(struct cqs_ram *ram, u64 size);
void cqs_ram_destroy(struct cqs_ram *ram);
void cqs_ram_write(struct cqs_ram *ram, u64 offset, const void *data, u32 len);
u64 cqs_ram_footprint(u64 size);

/* The address of @offset. Cuts *@len down to what follows it in the same extent. */
static inline void *cqs_ram_at(const struct cqs_ram *ram, u64 offset, u32 *len)
{
	u32 within = offset % CQS_EXTENT_SIZE;

	*len = min_t(u32, *len, CQS_EXTENT_SIZE - within);
	return ram->extents[offset / CQS_EXTENT_SIZE] + within;
}

#endif
