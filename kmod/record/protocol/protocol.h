/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a message's first bytes say. They may come from a peer, and are read where they lie, so a
 * decoder trusts none, and does not expect a second read to give what the first did.
 */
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
	const void *bytes; /* the lesser of the message's length and the protocol's header_len */
	u32 message_len;
};

/* @state is the decoder's own, for one QP, and starts as 0. @message is zeroed. */
typedef enum cqs_message_kind cqs_decoder(const void *bytes, u32 message_len, u8 *state,
					  struct cqs_message *message);

cqs_decoder cqs_nvme_decode, cqs_iser_decode, cqs_srp_decode, cqs_rpc_decode;

struct cqs_protocol {
	const char *name;
	const char *const *owners; /* the kernel's modules that speak it; ends with NULL */
	u32 header_len;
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

/* What cannot be read is 0. */
static __always_inline u8 cqs_u8(const void *at)
{
	return cqs_peek8(at);
}

static __always_inline u16 cqs_be16(const void *at)
{
	return be16_to_cpu((__force __be16)cqs_peek16(at));
}

static __always_inline u32 cqs_be32(const void *at)
{
	return be32_to_cpu((__force __be32)cqs_peek32(at));
}

static __always_inline u64 cqs_be64(const void *at)
{
	return be64_to_cpu((__force __be64)cqs_peek64(at));
}

static __always_inline u16 cqs_le16(const void *at)
{
	return le16_to_cpu((__force __le16)cqs_peek16(at));
}

static __always_inline u32 cqs_le32(const void *at)
{
	return le32_to_cpu((__force __le32)cqs_peek32(at));
}

static __always_inline u64 cqs_le64(const void *at)
{
	return le64_to_cpu((__force __le64)cqs_peek64(at));
}

static __always_inline void cqs_message_set_buffer(struct cqs_message *message, u32 rkey,
						   u64 address)
{
	message->rkey = rkey;
	message->place = cqs_place(address);
	message->flags |= CQS_HAS_KEY;
}

#endif
