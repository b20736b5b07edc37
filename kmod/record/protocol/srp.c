// SPDX-License-Identifier: GPL-2.0
/* The SCSI RDMA Protocol. A tag has no byte order, and is read as most initiators write it. */
#include "record/protocol/scsi.h"

#define SHORTEST_LEN 16
#define RESPONSE_LEN 36
#define COMMAND_LEN 48
#define DESCRIPTOR_LEN 16
/* With 16 more bytes of CDB, and an indirect descriptor and the first that it lists. */
#define HEADER_LEN (COMMAND_LEN + 16 + DESCRIPTOR_LEN + 4 + DESCRIPTOR_LEN)

/* Offsets */
enum {
	FORMATS = 5,
	TAG = 8,
	RESPONSE_FLAGS = 18,
	LUN = 20,
	FUNCTION = 30,
	MORE_CDB_LEN = 31,
	CDB = 32,
	TASK_TAG = 32,
	RESPONSE_CODE = RESPONSE_LEN + 3,
	DESCRIPTOR_KEY = 8,
	DESCRIPTOR_BYTES = 12,
};

enum {
	MANAGEMENT = 0x01,
	COMMAND = 0x02,
	INITIATOR_LOGOUT = 0x03,
	CREDIT_RESPONSE = 0x41,
	EVENT_RESPONSE = 0x42,
	TARGET_LOGOUT = 0x80,
	CREDIT_REQUEST = 0x81,
	EVENT_REQUEST = 0x82,
	RESPONSE = 0xc1,
};

enum {
	DIRECT = 1,
	INDIRECT = 2,
	IMMEDIATE = 3,
};

#define HAS_RESPONSE_CODE 0x01

static u16 management_operation(u8 function)
{
	switch (function) {
	case 1:
		return CQS_SCSI_ABORT_TASK;
	case 2:
		return CQS_SCSI_ABORT_TASK_SET;
	case 4:
		return CQS_SCSI_CLEAR_TASK_SET;
	case 8:
		return CQS_SCSI_LUN_RESET;
	default:
		return CQS_SCSI_TASK_MANAGEMENT;
	}
}

/* Of a command that has data both ways, the first descriptor is that of the outgoing. */
static void decode_buffer(const void *iu, u32 len, struct cqs_message *message)
{
	u32 at = COMMAND_LEN + (cqs_u8(iu + MORE_CDB_LEN) & ~3);
	u8 formats = cqs_u8(iu + FORMATS), format = formats >> 4 ?: formats;

	if (format == INDIRECT)
		at += DESCRIPTOR_LEN;
	if ((format == INDIRECT || format == IMMEDIATE) && at + 4 <= len) {
		message->bytes = cqs_be32(iu + at);
		at += 4;
	}
	if ((format == INDIRECT || format == DIRECT) && at + DESCRIPTOR_LEN <= len) {
		cqs_message_set_buffer(message, cqs_be32(iu + at + DESCRIPTOR_KEY),
				       cqs_be64(iu + at));
		if (format == DIRECT)
			message->bytes = cqs_be32(iu + at + DESCRIPTOR_BYTES);
	}
}

enum cqs_message_kind cqs_srp_decode(const void *iu, u32 message_len, u8 *state,
				     struct cqs_message *message)
{
	u32 len = min_t(u32, message_len, HEADER_LEN);

	if (len < SHORTEST_LEN)
		return CQS_MESSAGE_INVALID;
	message->id = cqs_le64(iu + TAG);
	switch (cqs_u8(iu)) {
	case COMMAND:
		if (len < COMMAND_LEN)
			return CQS_MESSAGE_INVALID;
		cqs_scsi_decode_command(iu + LUN, iu + CDB, message);
		decode_buffer(iu, len, message);
		return CQS_MESSAGE_COMMAND;
	case MANAGEMENT:
		if (len < COMMAND_LEN)
			return CQS_MESSAGE_INVALID;
		cqs_scsi_decode_management(iu + LUN, management_operation(cqs_u8(iu + FUNCTION)),
					   cqs_le64(iu + TASK_TAG), message);
		return CQS_MESSAGE_COMMAND;
	case RESPONSE:
		if (len < RESPONSE_LEN)
			return CQS_MESSAGE_INVALID;
		if (cqs_u8(iu + RESPONSE_FLAGS) & HAS_RESPONSE_CODE && len > RESPONSE_CODE &&
		    cqs_u8(iu + RESPONSE_CODE))
			return CQS_MESSAGE_REFUSAL;
		return CQS_MESSAGE_ANSWER;
	case INITIATOR_LOGOUT:
	case TARGET_LOGOUT:
	case CREDIT_REQUEST:
	case CREDIT_RESPONSE:
	case EVENT_REQUEST:
	case EVENT_RESPONSE:
		return CQS_MESSAGE_OTHER;
	default:
		return CQS_MESSAGE_INVALID;
	}
}

const struct cqs_protocol cqs_srp_protocol = {
	.name = "srp",
	.owners = (const char *const[]){ "ib_srp", "ib_srpt", NULL },
	.header_len = HEADER_LEN,
	.operation_name = cqs_scsi_operation_name,
};
