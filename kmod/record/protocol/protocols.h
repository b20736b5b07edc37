/* SPDX-License-Identifier: GPL-2.0 */
/* The list of protocols whose commands can be followed. */
#ifndef CQS_PROTOCOLS_H
#define CQS_PROTOCOLS_H

#include "record/protocol/protocol.h"

/* NULL for CQS_PROTOCOL_NONE. */
extern const struct cqs_protocol *const cqs_protocols[CQS_NR_PROTOCOLS];

/* By value, since one without a name is given as its code. */
struct cqs_operation_name {
	char text[24];
};

/* Not through the table: where the kernel uses retpolines, an indirect call costs more than this. */
static __always_inline enum cqs_message_kind cqs_decode(u8 protocol,
							const struct cqs_header *header, u8 *state,
							struct cqs_message *message)
{
	if (protocol == CQS_PROTOCOL_NVME)
		return cqs_nvme_decode(header->bytes, header->message_len, state, message);
	if (protocol == CQS_PROTOCOL_ISER)
		return cqs_iser_decode(header->bytes, header->message_len, state, message);
	if (protocol == CQS_PROTOCOL_SRP)
		return cqs_srp_decode(header->bytes, header->message_len, state, message);
	return cqs_rpc_decode(header->bytes, header->message_len, state, message);
}

enum cqs_protocol_id cqs_protocol_of_owner(const char *owner);
struct cqs_operation_name cqs_operation_name(enum cqs_protocol_id protocol, u16 operation);

#endif
