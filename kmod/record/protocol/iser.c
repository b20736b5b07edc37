// SPDX-License-Identifier: GPL-2.0
/* iSER (RFC 7145): its own header of 28 bytes, and then iSCSI's of 48. */
#include "record/protocol/scsi.h"

#define ISER_LEN 28
#define HEADER_LEN (ISER_LEN + 48)

/* Offsets */
enum {
	WRITE_KEY = 4,
	READ_KEY = 16, /* each is followed by its address */
	OPCODE = ISER_LEN,
	FLAGS = ISER_LEN + 1,
	RESPONSE = ISER_LEN + 2,
	LUN = ISER_LEN + 8,
	TASK_TAG = ISER_LEN + 16,
	DATA_LENGTH = ISER_LEN + 20,
	REFERENCED_TAG = ISER_LEN + 20,
	CDB = ISER_LEN + 32,
};

/* In the first byte */
enum {
	READ_KEY_IS_VALID = 0x04,
	WRITE_KEY_IS_VALID = 0x08,
	CONTROL = 0x10,
	HELLO = 0x20,
	HELLO_REPLY = 0x30,
	TYPE = 0xf0,
};

enum {
	NOP_OUT = 0x00,
	SCSI_COMMAND = 0x01,
	MANAGEMENT = 0x02,
	LOGIN = 0x03,
	TEXT = 0x04,
	DATA_OUT = 0x05,
	LOGOUT = 0x06,
	NOP_IN = 0x20,
	SCSI_RESPONSE = 0x21,
	MANAGEMENT_RESPONSE = 0x22,
	LOGIN_RESPONSE = 0x23,
	TEXT_RESPONSE = 0x24,
	LOGOUT_RESPONSE = 0x26,
	ASYNC_MESSAGE = 0x32,
	REJECT = 0x3f,
};

#define NO_TAG U32_MAX
#define NO_SUCH_TASK 1

static u16 management_operation(u8 function)
{
	switch (function) {
	case 1:
		return CQS_SCSI_ABORT_TASK;
	case 2:
		return CQS_SCSI_ABORT_TASK_SET;
	case 4:
		return CQS_SCSI_CLEAR_TASK_SET;
	case 5:
		return CQS_SCSI_LUN_RESET;
	case 6:
	case 7:
		return CQS_SCSI_TARGET_RESET;
	default:
		return CQS_SCSI_TASK_MANAGEMENT;
	}
}

static __always_inline void decode_command(const void *pdu, u8 first, struct cqs_message *message)
{
	cqs_scsi_decode_command(pdu + LUN, pdu + CDB, message);
	message->bytes = cqs_be32(pdu + DATA_LENGTH);
	if (first & READ_KEY_IS_VALID)
		cqs_message_set_buffer(message, cqs_be32(pdu + READ_KEY),
				       cqs_be64(pdu + READ_KEY + 4));
	else if (first & WRITE_KEY_IS_VALID)
		cqs_message_set_buffer(message, cqs_be32(pdu + WRITE_KEY),
				       cqs_be64(pdu + WRITE_KEY + 4));
}

static noinline enum cqs_message_kind decode_control(const void *pdu, u8 opcode,
						     struct cqs_message *message)
{
	*message = (struct cqs_message){ .id = message->id };
	switch (opcode) {
	case MANAGEMENT:
		cqs_scsi_decode_management(pdu + LUN, management_operation(cqs_u8(pdu + FLAGS) & 0x7f),
					   cqs_be32(pdu + REFERENCED_TAG), message);
		return CQS_MESSAGE_COMMAND;
	case MANAGEMENT_RESPONSE:
		return cqs_u8(pdu + RESPONSE) <= NO_SUCH_TASK ? CQS_MESSAGE_ANSWER : CQS_MESSAGE_REFUSAL;
	case NOP_OUT:
		message->operation = CQS_SCSI_PING;
		message->flags = CQS_IS_UPKEEP;
		return message->id == NO_TAG ? CQS_MESSAGE_OTHER : CQS_MESSAGE_COMMAND;
	case NOP_IN:
		return message->id == NO_TAG ? CQS_MESSAGE_OTHER : CQS_MESSAGE_ANSWER;
	case LOGOUT:
		message->operation = CQS_SCSI_LOGOUT;
		message->flags = CQS_IS_UPKEEP;
		message->aborts = CQS_ABORTS_ALL;
		return CQS_MESSAGE_COMMAND;
	case LOGOUT_RESPONSE:
		return cqs_u8(pdu + RESPONSE) ? CQS_MESSAGE_REFUSAL : CQS_MESSAGE_ANSWER;
	case REJECT: /* the tag is in its data */
		return CQS_MESSAGE_UNCLEAR;
	case LOGIN:
	case LOGIN_RESPONSE:
	case TEXT:
	case TEXT_RESPONSE:
	case DATA_OUT:
	case ASYNC_MESSAGE:
		return CQS_MESSAGE_OTHER;
	default:
		return CQS_MESSAGE_INVALID;
	}
}

enum cqs_message_kind cqs_iser_decode(const void *pdu, u32 len, u8 *state,
				      struct cqs_message *message)
{
	u8 first, opcode;

	if (unlikely(len < ISER_LEN))
		return CQS_MESSAGE_INVALID;
	first = cqs_u8(pdu);
	if (unlikely((first & TYPE) != CONTROL || len < HEADER_LEN))
		return (first & TYPE) == HELLO || (first & TYPE) == HELLO_REPLY ?
			       CQS_MESSAGE_OTHER :
			       CQS_MESSAGE_INVALID;

	message->id = cqs_be32(pdu + TASK_TAG);
	opcode = cqs_u8(pdu + OPCODE) & 0x3f;
	if (opcode == SCSI_RESPONSE)
		return CQS_MESSAGE_ANSWER;
	if (unlikely(opcode != SCSI_COMMAND))
		return decode_control(pdu, opcode, message);
	decode_command(pdu, first, message);
	return CQS_MESSAGE_COMMAND;
}

const struct cqs_protocol cqs_iser_protocol = {
	.name = "iser",
	.owners = (const char *const[]){ "ib_iser", "ib_isert", "cqscope", NULL },
	.header_len = HEADER_LEN,
	.operation_name = cqs_scsi_operation_name,
};
