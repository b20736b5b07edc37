/* SPDX-License-Identifier: GPL-2.0 */
/* Messages as the protocols' standards lay them out. */
#ifndef CQS_TEST_MESSAGES_H
#define CQS_TEST_MESSAGES_H

#include "record/protocol/protocols.h"

#define TEST_RKEY 0x1a02
#define TEST_ADDRESS 0xffff8881c2345000ULL
#define TEST_PLACE 0x02345000

struct wire {
	u8 bytes[1024];
	u32 len;
};

static inline void put_be(struct wire *wire, u32 at, u32 len, u64 value)
{
	for (u32 i = len; i--; value >>= 8)
		wire->bytes[at + i] = value;
}

static inline void put_le(struct wire *wire, u32 at, u32 len, u64 value)
{
	for (u32 i = 0; i < len; i++, value >>= 8)
		wire->bytes[at + i] = value;
}

static inline struct wire nvme_command(u16 id, u8 opcode, u32 nsid, u64 block, u32 bytes)
{
	struct wire wire = { { opcode, 0x40 }, 64 };

	put_le(&wire, 2, 2, id);
	put_le(&wire, 4, 4, nsid);
	put_le(&wire, 24, 8, TEST_ADDRESS);
	put_le(&wire, 32, 3, bytes);
	put_le(&wire, 35, 4, TEST_RKEY);
	wire.bytes[39] = 0x4f;
	put_le(&wire, 40, 8, block);
	put_le(&wire, 48, 2, bytes ? bytes / 512 - 1 : 0);
	return wire;
}

static inline struct wire nvme_answer(u16 id)
{
	struct wire wire = { .len = 16 };

	put_le(&wire, 12, 2, id);
	return wire;
}

static inline struct wire iser_pdu(u8 opcode, u8 flags, u32 tag, u16 lun)
{
	struct wire wire = { { 0x10, [28] = opcode, flags }, 76 };

	put_be(&wire, 36, 2, lun);
	put_be(&wire, 44, 4, tag);
	return wire;
}

static inline struct wire iser_read(u32 tag, u16 lun, u32 block, u32 bytes)
{
	struct wire wire = iser_pdu(0x01, 0xc1, tag, lun);

	wire.bytes[0] |= 0x04;
	put_be(&wire, 16, 4, TEST_RKEY);
	put_be(&wire, 20, 8, TEST_ADDRESS);
	put_be(&wire, 48, 4, bytes);
	wire.bytes[60] = 0x28;
	put_be(&wire, 62, 4, block);
	return wire;
}

static inline struct wire iser_answer(u32 tag)
{
	return iser_pdu(0x21, 0x80, tag, 0);
}

#endif
