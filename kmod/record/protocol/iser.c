// SPDX-License-Identifier: GPL-2.0
/* iSER: all that is not a SCSI command or its response. */
#include "record/protocol/iser.h"

enum {
	NOP_OUT = 0x00,
	MANAGEMENT = 0x02,
	LOGIN = 0x03,
	TEXT = 0x04,
	DATA_OUT = 0x05,
	LOGOUT = 0x06,
	NOP_IN = 0x20,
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

static enum cqs_message_kind decode_control(const void *pdu, struct cqs_message *message)
{
	message->id = cqs_be32(pdu + CQS_ISER_TASK_TAG);
	switch (cqs_u8(pdu + CQS_ISER_OPCODE) & CQS_ISER_OPCODE_MASK) {
	case MANAGEMENT:
		cqs_scsi_decode_management(pdu + CQS_ISER_LUN,
					   management_operation(cqs_u8(pdu + CQS_ISER_FLAGS) &
								0x7f),
					   cqs_be32(pdu + CQS_ISER_REFERENCED_TAG), message);
		return CQS_MESSAGE_COMMAND;
	case MANAGEMENT_RESPONSE:
		return cqs_u8(pdu + CQS_ISER_RESPONSE) <= NO_SUCH_TASK ? CQS_MESSAGE_ANSWER :
									 CQS_MESSAGE_REFUSAL;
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
		return cqs_u8(pdu + CQS_ISER_RESPONSE) ? CQS_MESSAGE_REFUSAL : CQS_MESSAGE_ANSWER;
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
	enum cqs_message_kind kind = cqs_iser_classify_io(pdu, len, &message->id);
	u8 type;

	if (kind == CQS_MESSAGE_COMMAND)
		cqs_iser_describe_io(pdu, message);
	if (kind != CQS_MESSAGE_OTHER)
		return kind;
	type = len >= CQS_ISER_OWN_LEN ? cqs_u8(pdu) & CQS_ISER_TYPE_MASK : 0;
	if (type == CQS_ISER_HELLO || type == CQS_ISER_HELLO_REPLY)
		return CQS_MESSAGE_OTHER;
	return type == CQS_ISER_CONTROL && len >= CQS_ISER_HEADER_LEN ?
		       decode_control(pdu, message) :
		       CQS_MESSAGE_INVALID;
}

const struct cqs_protocol cqs_iser_protocol = {
	.name = "iser",
	.owners = (const char *const[]){ "ib_iser", "ib_isert", "cqscope", NULL },
	.header_len = CQS_ISER_HEADER_LEN,
	.operation_name = cqs_scsi_operation_name,
};
