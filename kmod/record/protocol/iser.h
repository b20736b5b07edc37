/* SPDX-License-Identifier: GPL-2.0 */
/* iSER (RFC 7145): its own header of 28 bytes, and then iSCSI's of 48. */
#ifndef CQS_PROTOCOL_ISER_H
#define CQS_PROTOCOL_ISER_H

#include "record/protocol/scsi.h"

#define CQS_ISER_OWN_LEN 28
#define CQS_ISER_HEADER_LEN (CQS_ISER_OWN_LEN + 48)

/* Offsets */
enum {
	CQS_ISER_WRITE_KEY = 4,
	CQS_ISER_READ_KEY = 16, /* each is followed by its address */
	CQS_ISER_OPCODE = CQS_ISER_OWN_LEN,
	CQS_ISER_FLAGS = CQS_ISER_OWN_LEN + 1,
	CQS_ISER_RESPONSE = CQS_ISER_OWN_LEN + 2,
	CQS_ISER_LUN = CQS_ISER_OWN_LEN + 8,
	CQS_ISER_TASK_TAG = CQS_ISER_OWN_LEN + 16,
	CQS_ISER_DATA_LENGTH = CQS_ISER_OWN_LEN + 20,
	CQS_ISER_REFERENCED_TAG = CQS_ISER_OWN_LEN + 20,
	CQS_ISER_CDB = CQS_ISER_OWN_LEN + 32,
};

/* In the first byte */
enum {
	CQS_ISER_READ_KEY_IS_VALID = 0x04,
	CQS_ISER_WRITE_KEY_IS_VALID = 0x08,
	CQS_ISER_CONTROL = 0x10,
	CQS_ISER_HELLO = 0x20,
	CQS_ISER_HELLO_REPLY = 0x30,
	CQS_ISER_TYPE_MASK = 0xf0,
};

enum {
	CQS_ISER_SCSI_COMMAND = 0x01,
	CQS_ISER_SCSI_RESPONSE = 0x21,
	CQS_ISER_OPCODE_MASK = 0x3f,
};

static __always_inline enum cqs_message_kind cqs_iser_classify_io(const void *pdu, u32 len, u64 *id)
{
	u8 opcode;

	if (unlikely(len < CQS_ISER_HEADER_LEN ||
		     (cqs_u8(pdu) & CQS_ISER_TYPE_MASK) != CQS_ISER_CONTROL))
		return CQS_MESSAGE_OTHER;
	*id = cqs_be32(pdu + CQS_ISER_TASK_TAG);
	opcode = cqs_u8(pdu + CQS_ISER_OPCODE) & CQS_ISER_OPCODE_MASK;
	if (opcode == CQS_ISER_SCSI_COMMAND)
		return CQS_MESSAGE_COMMAND;
	return likely(opcode == CQS_ISER_SCSI_RESPONSE) ? CQS_MESSAGE_ANSWER : CQS_MESSAGE_OTHER;
}

static __always_inline void cqs_iser_describe_io(const void *pdu, struct cqs_message *message)
{
	u8 first = cqs_u8(pdu);

	cqs_scsi_decode_command(pdu + CQS_ISER_LUN, pdu + CQS_ISER_CDB, message);
	message->bytes = cqs_be32(pdu + CQS_ISER_DATA_LENGTH);
	if (first & CQS_ISER_READ_KEY_IS_VALID)
		cqs_message_set_buffer(message, cqs_be32(pdu + CQS_ISER_READ_KEY),
				       cqs_be64(pdu + CQS_ISER_READ_KEY + 4));
	else if (first & CQS_ISER_WRITE_KEY_IS_VALID)
		cqs_message_set_buffer(message, cqs_be32(pdu + CQS_ISER_WRITE_KEY),
				       cqs_be64(pdu + CQS_ISER_WRITE_KEY + 4));
}

#endif
