// SPDX-License-Identifier: GPL-2.0
/* NVMe over Fabrics: all that is not a command for I/O or an answer. */
#include "record/protocol/nvme.h"

#define ALL_NAMESPACES U32_MAX

enum {
	GET_LOG_PAGE = 0x02,
	IDENTIFY = 0x06,
	ABORT = 0x08,
	SET_FEATURES = 0x09,
	GET_FEATURES = 0x0a,
	ASYNC_EVENT_REQUEST = 0x0c,
	KEEP_ALIVE = 0x18,

	PROPERTY_SET = 0x00,
	CONNECT = 0x01,
	PROPERTY_GET = 0x04,
};

static const char *operation_name(u16 operation)
{
	static const struct cqs_operation operations[] = {
		{ CQS_NVME_OPERATION(CQS_NVME_IO, CQS_NVME_FLUSH), "flush" },
		{ CQS_NVME_OPERATION(CQS_NVME_IO, CQS_NVME_IO_WRITE), "write" },
		{ CQS_NVME_OPERATION(CQS_NVME_IO, CQS_NVME_IO_READ), "read" },
		{ CQS_NVME_OPERATION(CQS_NVME_IO, CQS_NVME_WRITE_UNCORRECTABLE),
		  "write_uncorrectable" },
		{ CQS_NVME_OPERATION(CQS_NVME_IO, CQS_NVME_COMPARE), "compare" },
		{ CQS_NVME_OPERATION(CQS_NVME_IO, CQS_NVME_WRITE_ZEROES), "write_zeroes" },
		{ CQS_NVME_OPERATION(CQS_NVME_IO, CQS_NVME_DATASET_MANAGEMENT),
		  "dataset_management" },
		{ CQS_NVME_OPERATION(CQS_NVME_IO, CQS_NVME_VERIFY), "verify" },
		{ CQS_NVME_OPERATION(CQS_NVME_IO, CQS_NVME_ZONE_APPEND), "zone_append" },
		{ CQS_NVME_OPERATION(CQS_NVME_ADMIN, GET_LOG_PAGE), "get_log_page" },
		{ CQS_NVME_OPERATION(CQS_NVME_ADMIN, IDENTIFY), "identify" },
		{ CQS_NVME_OPERATION(CQS_NVME_ADMIN, ABORT), "abort" },
		{ CQS_NVME_OPERATION(CQS_NVME_ADMIN, SET_FEATURES), "set_features" },
		{ CQS_NVME_OPERATION(CQS_NVME_ADMIN, GET_FEATURES), "get_features" },
		{ CQS_NVME_OPERATION(CQS_NVME_ADMIN, ASYNC_EVENT_REQUEST), "async_event_request" },
		{ CQS_NVME_OPERATION(CQS_NVME_ADMIN, KEEP_ALIVE), "keep_alive" },
		{ CQS_NVME_OPERATION(CQS_NVME_FABRICS, PROPERTY_SET), "property_set" },
		{ CQS_NVME_OPERATION(CQS_NVME_FABRICS, CONNECT), "connect" },
		{ CQS_NVME_OPERATION(CQS_NVME_FABRICS, PROPERTY_GET), "property_get" },
	};

	return cqs_operation_find(operations, ARRAY_SIZE(operations), operation);
}

/* For a QP whose Connect was not seen: the kind of queue on which alone this command makes sense. */
static enum cqs_nvme_queue queue_by_shape(const void *command, u32 bytes)
{
	u32 nsid = cqs_le32(command + CQS_NVME_NSID),
	    nr_blocks = cqs_le16(command + CQS_NVME_NR_BLOCKS) + 1;
	bool fits_log = ((u64)cqs_le32(command + CQS_NVME_LOG_DWORDS) + 1) * 4 == bytes;

	switch (cqs_u8(command + CQS_NVME_OPCODE)) {
	case CQS_NVME_FLUSH:
	case CQS_NVME_IO_WRITE:
		return CQS_NVME_IO;
	case IDENTIFY:
	case GET_FEATURES:
	case KEEP_ALIVE:
		return CQS_NVME_ADMIN;
	case CQS_NVME_IO_READ:
		if (!nsid || nsid == ALL_NAMESPACES)
			return CQS_NVME_ADMIN;
		if (!fits_log)
			return CQS_NVME_IO;
		return bytes % nr_blocks || bytes / nr_blocks < 512 ? CQS_NVME_ADMIN :
								      CQS_NVME_UNKNOWN;
	default:
		return nsid ? CQS_NVME_UNKNOWN : CQS_NVME_ADMIN;
	}
}

/* An aborted command is still answered, so no command ends another. */
enum cqs_message_kind cqs_nvme_decode(const void *command, u32 len, u8 *queue,
				      struct cqs_message *message)
{
	enum cqs_message_kind kind = cqs_nvme_classify_io(command, len, CQS_NVME_IO, &message->id);
	u8 opcode;

	if (kind == CQS_MESSAGE_ANSWER)
		return kind;
	if (!cqs_nvme_is_command(command, len))
		return CQS_MESSAGE_INVALID;

	message->id = cqs_le16(command + CQS_NVME_COMMAND_ID);
	cqs_nvme_describe_data(command, message);
	opcode = cqs_u8(command + CQS_NVME_OPCODE);
	if (opcode == CQS_NVME_FABRICS_COMMAND) {
		u8 type = cqs_u8(command + CQS_NVME_FABRICS_TYPE);

		if (type == CONNECT)
			*queue = cqs_le16(command + CQS_NVME_CONNECT_QID) ? CQS_NVME_IO :
									    CQS_NVME_ADMIN;
		message->operation = CQS_NVME_OPERATION(CQS_NVME_FABRICS, type);
		return CQS_MESSAGE_COMMAND;
	}

	if (*queue == CQS_NVME_UNKNOWN)
		*queue = queue_by_shape(command, message->bytes);
	message->operation = CQS_NVME_OPERATION(*queue, opcode);
	if (*queue == CQS_NVME_IO)
		cqs_nvme_describe_io(command, message);
	else if (message->operation == CQS_NVME_OPERATION(CQS_NVME_ADMIN, ASYNC_EVENT_REQUEST))
		message->flags |= CQS_IS_UPKEEP | CQS_IS_IDLE;
	else if (message->operation == CQS_NVME_OPERATION(CQS_NVME_ADMIN, KEEP_ALIVE))
		message->flags |= CQS_IS_UPKEEP;
	return CQS_MESSAGE_COMMAND;
}

const struct cqs_protocol cqs_nvme_protocol = {
	.name = "nvme",
	.owners = (const char *const[]){ "nvme_rdma", "nvmet_rdma", NULL },
	.header_len = CQS_NVME_COMMAND_LEN,
	.operation_name = operation_name,
};
