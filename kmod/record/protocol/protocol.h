/* SPDX-License-Identifier: GPL-2.0 */
/* What a message's first bytes say. They may come from a peer, so no decoder trusts them. */
#ifndef CQS_PROTOCOL_H
#define CQS_PROTOCOL_H

#include "record/transfer.h"

/* The most that any decoder reads. */
#define CQS_MAX_HEADER_LEN 512

enum cqs_protocol_id {
	CQS_PROTOCOL_NONE,
	CQS_PROTOCOL_NVME,
	CQS_PROTOCOL_ISER,
	CQS_PROTOCOL_SRP,
	CQS_PROTOCOL_RPC,
	CQS_NR_PROTOCOLS
};

enum cqs_message_kind {
	CQS_MESSAGE_INVALID, /* not of this protocol */
	CQS_MESSAGE_UNCLEAR, /* valid, and it may end a command, but the header does not say which */
	CQS_MESSAGE_OTHER, /* neither a command nor an answer */
	CQS_MESSAGE_COMMAND,
	CQS_MESSAGE_ANSWER,
	CQS_MESSAGE_REFUSAL, /* an answer which says that its command has aborted nothing */
};

/* Which earlier commands will never be answered, once this one has been. */
enum cqs_aborts {
	CQS_ABORTS_NONE,
	CQS_ABORTS_ONE,
	CQS_ABORTS_UNIT,
	CQS_ABORTS_ALL,
};

enum {
	CQS_HAS_BLOCK = 1 << 0,
	CQS_HAS_UNIT = 1 << 1,
	CQS_HAS_KEY = 1 << 2,
	CQS_IS_UPKEEP = 1 << 3, /* of the connection, as a ping is: followed, but not counted */
	CQS_IS_IDLE = 1 << 4, /* meant to wait */
};

/* All that is kept of a header. An answer has only its id. */
struct cqs_message {
	u64 id;
	union {
		u64 block;
		u64 aborted_id; /* for CQS_ABORTS_ONE */
	};
	u32 bytes;
	u32 unit; /* a LUN or a namespace */
	u32 rkey; /* of the initiator's buffer, as is the next */
	u32 place;
	u16 operation; /* in its protocol's own numbers */
	u8 flags;
	u8 aborts;
};

struct cqs_header {
	const u8 *bytes;
	u32 len; /* the lesser of the message's length and the protocol's header_len */
	u32 message_len;
};

struct cqs_protocol {
	const char *name;
	const char *const *owners; /* the kernel's modules that speak it; ends with NULL */
	u32 header_len;
	/* @message is zeroed. @state is the decoder's own, for one QP, and starts as 0. */
	enum cqs_message_kind (*decode)(const struct cqs_header *header, u8 *state,
					struct cqs_message *message);
	/* NULL if it has none. The low byte is then its code on the wire. */
	const char *(*operation_name)(u16 operation);
};

extern const struct cqs_protocol cqs_nvme_protocol, cqs_iser_protocol, cqs_srp_protocol,
	cqs_rpc_protocol;

struct cqs_operation {
	u16 code;
	const char *name;
};

static inline const char *cqs_operation_find(const struct cqs_operation *operations, size_t nr,
					     u16 code)
{
	for (size_t i = 0; i < nr; i++) {
		if (operations[i].code == code)
			return operations[i].name;
	}
	return NULL;
}

static inline u16 cqs_be16(const u8 *at)
{
	return at[0] << 8 | at[1];
}

static inline u32 cqs_be32(const u8 *at)
{
	return (u32)at[0] << 24 | at[1] << 16 | at[2] << 8 | at[3];
}

static inline u64 cqs_be64(const u8 *at)
{
	return (u64)cqs_be32(at) << 32 | cqs_be32(at + 4);
}

static inline u16 cqs_le16(const u8 *at)
{
	return at[1] << 8 | at[0];
}

static inline u32 cqs_le32(const u8 *at)
{
	return (u32)at[3] << 24 | at[2] << 16 | at[1] << 8 | at[0];
}

static inline u64 cqs_le64(const u8 *at)
{
	return (u64)cqs_le32(at + 4) << 32 | cqs_le32(at);
}

static inline void cqs_message_set_buffer(struct cqs_message *message, u32 rkey, u64 address)
{
	message->rkey = rkey;
	message->place = cqs_place(address);
	message->flags |= CQS_HAS_KEY;
}

#endif
