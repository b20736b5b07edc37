/* SPDX-License-Identifier: GPL-2.0 */
/* The list of protocols whose commands can be followed. */
#ifndef CQS_PROTOCOLS_H
#define CQS_PROTOCOLS_H

#include "record/protocol/iser.h"
#include "record/protocol/nvme.h"

/* NULL for CQS_PROTOCOL_NONE. */
extern const struct cqs_protocol *const cqs_protocols[CQS_NR_PROTOCOLS];

/* By value, since one without a name is given as its code. */
struct cqs_operation_name {
	char text[24];
};

enum cqs_message_kind cqs_decode(u8 protocol, const struct cqs_header *header, u8 *state,
				 struct cqs_message *message);

/*
 * The part of decoding that is done inline: commands for I/O, which are counted and abort nothing,
 * and plain answers. For CQS_MESSAGE_OTHER, ask cqs_decode().
 */
static __always_inline enum cqs_message_kind cqs_classify_io(u8 protocol,
							     const struct cqs_header *header,
							     const u8 *state, u64 *id)
{
	if (protocol == CQS_PROTOCOL_ISER)
		return cqs_iser_classify_io(header->bytes, header->message_len, id);
	if (protocol == CQS_PROTOCOL_NVME)
		return cqs_nvme_classify_io(header->bytes, header->message_len, *state, id);
	return CQS_MESSAGE_OTHER;
}

/* For such a command. Sets all of @message but its id. */
static __always_inline void cqs_describe_io(u8 protocol, const struct cqs_header *header,
					    struct cqs_message *message)
{
	if (protocol == CQS_PROTOCOL_ISER)
		cqs_iser_describe_io(header->bytes, message);
	else
		cqs_nvme_describe_io(header->bytes, message);
}

enum cqs_protocol_id cqs_protocol_of_owner(const char *owner);
struct cqs_operation_name cqs_operation_name(enum cqs_protocol_id protocol, u16 operation);

#endif
