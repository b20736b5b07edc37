// SPDX-License-Identifier: GPL-2.0
/* NVMe over Fabrics: a command is 64 bytes, which data may follow, and its answer is 16. */
#include "record/protocol/protocol.h"

#define COMMAND_LEN 64
#define ANSWER_LEN 16

/* Offsets */
enum {
	OPCODE = 0,
	FLAGS = 1,
	COMMAND_ID = 2,
	NSID = 4,
	FABRICS_TYPE = 4,
	SGL_ADDRESS = 24,
	SGL_LENGTH = 32,
	SGL_KEY = 35,
	SGL_TYPE = 39,
	START_BLOCK = 40,
	CONNECT_QID = 42,
	LOG_DWORDS = 42,
	NR_BLOCKS = 48,
	ANSWER_COMMAND_ID = 12,
};

#define USES_SGL 0xc0
#define KEYED_SGL 4
#define ALL_NAMESPACES U32_MAX

/* One opcode means different things on the two kinds of queue. This is the decoder's state. */
enum queue {
	UNKNOWN,
	IO,
	ADMIN,
	FABRICS, /* either kind takes these */
};

#define OPERATION(queue, opcode) ((queue) << 8 | (opcode))

enum {
	FLUSH = 0x00,
	IO_WRITE = 0x01,
	IO_READ = 0x02,
	WRITE_UNCORRECTABLE = 0x04,
	COMPARE = 0x05,
	WRITE_ZEROES = 0x08,
	DATASET_MANAGEMENT = 0x09,
	VERIFY = 0x0c,
	ZONE_APPEND = 0x7d,

	GET_LOG_PAGE = 0x02,
	IDENTIFY = 0x06,
	ABORT = 0x08,
	SET_FEATURES = 0x09,
	GET_FEATURES = 0x0a,
	ASYNC_EVENT_REQUEST = 0x0c,
	KEEP_ALIVE = 0x18,

	FABRICS_COMMAND = 0x7f,
	PROPERTY_SET = 0x00,
	CONNECT = 0x01,
	PROPERTY_GET = 0x04,
};

static const char *operation_name(u16 operation)
{
	static const struct cqs_operation operations[] = {
		{ OPERATION(IO, FLUSH), "flush" },
		{ OPERATION(IO, IO_WRITE), "write" },
		{ OPERATION(IO, IO_READ), "read" },
		{ OPERATION(IO, WRITE_UNCORRECTABLE), "write_uncorrectable" },
		{ OPERATION(IO, COMPARE), "compare" },
		{ OPERATION(IO, WRITE_ZEROES), "write_zeroes" },
		{ OPERATION(IO, DATASET_MANAGEMENT), "dataset_management" },
		{ OPERATION(IO, VERIFY), "verify" },
		{ OPERATION(IO, ZONE_APPEND), "zone_append" },
		{ OPERATION(ADMIN, GET_LOG_PAGE), "get_log_page" },
		{ OPERATION(ADMIN, IDENTIFY), "identify" },
		{ OPERATION(ADMIN, ABORT), "abort" },
		{ OPERATION(ADMIN, SET_FEATURES), "set_features" },
		{ OPERATION(ADMIN, GET_FEATURES), "get_features" },
		{ OPERATION(ADMIN, ASYNC_EVENT_REQUEST), "async_event_request" },
		{ OPERATION(ADMIN, KEEP_ALIVE), "keep_alive" },
		{ OPERATION(FABRICS, PROPERTY_SET), "property_set" },
		{ OPERATION(FABRICS, CONNECT), "connect" },
		{ OPERATION(FABRICS, PROPERTY_GET), "property_get" },
	};

	return cqs_operation_find(operations, ARRAY_SIZE(operations), operation);
}

/* For a QP whose Connect was not seen: the kind of queue on which alone this command makes sense. */
static noinline enum queue queue_by_shape(const void *command, u32 bytes)
{
	u32 nsid = cqs_le32(command + NSID), nr_blocks = cqs_le16(command + NR_BLOCKS) + 1;
	bool fits_log = ((u64)cqs_le32(command + LOG_DWORDS) + 1) * 4 == bytes;

	switch (cqs_u8(command + OPCODE)) {
	case FLUSH:
	case IO_WRITE:
		return IO;
	case IDENTIFY:
	case GET_FEATURES:
	case KEEP_ALIVE:
		return ADMIN;
	case IO_READ:
		if (!nsid || nsid == ALL_NAMESPACES)
			return ADMIN;
		if (!fits_log)
			return IO;
		return bytes % nr_blocks || bytes / nr_blocks < 512 ? ADMIN : UNKNOWN;
	default:
		return nsid ? UNKNOWN : ADMIN;
	}
}

static void decode_io(const void *command, u8 opcode, struct cqs_message *message)
{
	message->unit = cqs_le32(command + NSID);
	message->flags |= CQS_HAS_UNIT;
	switch (opcode) {
	case IO_WRITE:
	case IO_READ:
	case WRITE_UNCORRECTABLE:
	case COMPARE:
	case WRITE_ZEROES:
	case VERIFY:
	case ZONE_APPEND:
		message->block = cqs_le64(command + START_BLOCK);
		message->flags |= CQS_HAS_BLOCK;
	}
}

/* An aborted command is still answered, so no command ends another. */
enum cqs_message_kind cqs_nvme_decode(const void *command, u32 len, u8 *queue,
				      struct cqs_message *message)
{
	u8 opcode;

	if (len == ANSWER_LEN) {
		message->id = cqs_le16(command + ANSWER_COMMAND_ID);
		return CQS_MESSAGE_ANSWER;
	}
	if (unlikely(len < COMMAND_LEN || !(cqs_u8(command + FLAGS) & USES_SGL)))
		return CQS_MESSAGE_INVALID;

	*message = (struct cqs_message){ .id = cqs_le16(command + COMMAND_ID) };
	message->bytes = cqs_le32(command + SGL_LENGTH);
	if (cqs_u8(command + SGL_TYPE) >> 4 == KEYED_SGL) {
		message->bytes &= 0xffffff;
		if (message->bytes)
			cqs_message_set_buffer(message, cqs_le32(command + SGL_KEY),
					       cqs_le64(command + SGL_ADDRESS));
	}
	opcode = cqs_u8(command + OPCODE);
	if (unlikely(opcode == FABRICS_COMMAND)) {
		u8 type = cqs_u8(command + FABRICS_TYPE);

		if (type == CONNECT)
			*queue = cqs_le16(command + CONNECT_QID) ? IO : ADMIN;
		message->operation = OPERATION(FABRICS, type);
		return CQS_MESSAGE_COMMAND;
	}

	if (unlikely(*queue == UNKNOWN))
		*queue = queue_by_shape(command, message->bytes);
	message->operation = OPERATION(*queue, opcode);
	if (likely(*queue == IO))
		decode_io(command, opcode, message);
	else if (message->operation == OPERATION(ADMIN, ASYNC_EVENT_REQUEST))
		message->flags |= CQS_IS_UPKEEP | CQS_IS_IDLE;
	else if (message->operation == OPERATION(ADMIN, KEEP_ALIVE))
		message->flags |= CQS_IS_UPKEEP;
	return CQS_MESSAGE_COMMAND;
}

const struct cqs_protocol cqs_nvme_protocol = {
	.name = "nvme",
	.owners = (const char *const[]){ "nvme_rdma", "nvmet_rdma", NULL },
	.header_len = COMMAND_LEN,
	.operation_name = operation_name,
};
