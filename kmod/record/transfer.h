/* SPDX-License-Identifier: GPL-2.0 */
/* The memory that a work request names. */
#ifndef CQS_TRANSFER_H
#define CQS_TRANSFER_H

#include <platform.h>

#include "uapi/cqscope.h"

struct cqs_sge {
	u64 address;
	u32 length;
	u32 lkey;
};

struct cqs_transfer {
	struct cqs_sge first; /* whole, so that a receive can be read: show only its place */
	u32 length; /* of all its entries, or of the range that it registers */
	u32 rkey; /* the key that it uses at the peer, registers or invalidates */
	u32 remote_place; /* or that of the range that it registers */
	u16 num_sge;
	u16 access; /* that it registers */
};

/*
 * What is kept of an address. On a software device that is a kernel address, whose low bits place
 * it in its region and do not tell where the kernel has mapped memory.
 */
static inline u32 cqs_place(u64 address)
{
	return address & (BIT_ULL(CQS_PLACE_BITS) - 1);
}

/* The low byte of a key changes with each registration, and the rest names the region. */
static inline u32 cqs_key_index(u32 key)
{
	return key >> 8;
}

#endif
