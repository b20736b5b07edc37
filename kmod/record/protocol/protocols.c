// SPDX-License-Identifier: GPL-2.0
#include "record/protocol/protocols.h"

const struct cqs_protocol *const cqs_protocols[CQS_NR_PROTOCOLS] = {
	[CQS_PROTOCOL_NVME] = &cqs_nvme_protocol,
	[CQS_PROTOCOL_ISER] = &cqs_iser_protocol,
	[CQS_PROTOCOL_SRP] = &cqs_srp_protocol,
	[CQS_PROTOCOL_RPC] = &cqs_rpc_protocol,
};

/* Not through the table: where the kernel uses retpolines, an indirect call costs more than this. */
enum cqs_message_kind cqs_decode(u8 protocol, const struct cqs_header *header, u8 *state,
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

/* Only the owner decides, so the messages of any other consumer are never read. */
enum cqs_protocol_id cqs_protocol_of_owner(const char *owner)
{
	for (unsigned int id = CQS_PROTOCOL_NONE + 1; id < CQS_NR_PROTOCOLS; id++) {
		for (const char *const *name = cqs_protocols[id]->owners; *name; name++) {
			if (!strcmp(*name, owner))
				return id;
		}
	}
	return CQS_PROTOCOL_NONE;
}

struct cqs_operation_name cqs_operation_name(enum cqs_protocol_id protocol, u16 operation)
{
	const char *known = cqs_protocols[protocol]->operation_name(operation);
	static const char digits[] = "0123456789abcdef";
	struct cqs_operation_name name = {};

	if (!known)
		return (struct cqs_operation_name){ { '0', 'x', digits[operation >> 4 & 0xf],
						      digits[operation & 0xf] } };
	memcpy(name.text, known, strnlen(known, sizeof(name.text) - 1));
	return name;
}
