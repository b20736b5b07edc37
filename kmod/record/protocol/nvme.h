/* SPDX-License-Identifier: GPL-2.0 */
/* NVMe over Fabrics: a command is 64 bytes, which data may follow, and its answer is 16. */
#ifndef CQS_PROTOCOL_NVME_H
#define CQS_PROTOCOL_NVME_H

#include "record/protocol/protocol.h"

#define CQS_NVME_COMMAND_LEN 64
#define CQS_NVME_ANSWER_LEN 16

/* Offsets */
enum {
	CQS_NVME_OPCODE = 0,
	CQS_NVME_FLAGS = 1,
	CQS_NVME_COMMAND_ID = 2,
	CQS_NVME_NSID = 4,
	CQS_NVME_FABRICS_TYPE = 4,
	CQS_NVME_SGL_ADDRESS = 24,
	CQS_NVME_SGL_LENGTH = 32,
	CQS_NVME_SGL_KEY = 35,
	CQS_NVME_SGL_TYPE = 39,
	CQS_NVME_START_BLOCK = 40,
	CQS_NVME_CONNECT_QID = 42,
	CQS_NVME_LOG_DWORDS = 42,
	CQS_NVME_NR_BLOCKS = 48,
	CQS_NVME_ANSWER_COMMAND_ID = 12,
};

#define CQS_NVME_USES_SGL 0xc0
#define CQS_NVME_KEYED_SGL 4

/* One opcode means different things on the two kinds of queue. This is the decoder's state. */
enum cqs_nvme_queue {
	CQS_NVME_UNKNOWN,
	CQS_NVME_IO,
	CQS_NVME_ADMIN,
	CQS_NVME_FABRICS, /* either kind takes these */
};

#define CQS_NVME_OPERATION(queue, opcode) ((queue) << 8 | (opcode))

enum {
	CQS_NVME_FLUSH = 0x00,
	CQS_NVME_IO_WRITE = 0x01,
	CQS_NVME_IO_READ = 0x02,
	CQS_NVME_WRITE_UNCORRECTABLE = 0x04,
	CQS_NVME_COMPARE = 0x05,
	CQS_NVME_WRITE_ZEROES = 0x08,
	CQS_NVME_DATASET_MANAGEMENT = 0x09,
	CQS_NVME_VERIFY = 0x0c,
	CQS_NVME_ZONE_APPEND = 0x7d,

	CQS_NVME_FABRICS_COMMAND = 0x7f,
};

#define CQS_NVME_OPCODES_WITH_BLOCK                                                           \
	(BIT(CQS_NVME_IO_WRITE) | BIT(CQS_NVME_IO_READ) | BIT(CQS_NVME_WRITE_UNCORRECTABLE) | \
	 BIT(CQS_NVME_COMPARE) | BIT(CQS_NVME_WRITE_ZEROES) | BIT(CQS_NVME_VERIFY))

static __always_inline bool cqs_nvme_is_command(const void *capsule, u32 len)
{
	return len >= CQS_NVME_COMMAND_LEN && cqs_u8(capsule + CQS_NVME_FLAGS) & CQS_NVME_USES_SGL;
}

static __always_inline enum cqs_message_kind cqs_nvme_classify_io(const void *capsule, u32 len,
								  u8 queue, u64 *id)
{
	if (len == CQS_NVME_ANSWER_LEN) {
		*id = cqs_le16(capsule + CQS_NVME_ANSWER_COMMAND_ID);
		return CQS_MESSAGE_ANSWER;
	}
	if (unlikely(queue != CQS_NVME_IO || !cqs_nvme_is_command(capsule, len) ||
		     cqs_u8(capsule + CQS_NVME_OPCODE) == CQS_NVME_FABRICS_COMMAND))
		return CQS_MESSAGE_OTHER;
	*id = cqs_le16(capsule + CQS_NVME_COMMAND_ID);
	return CQS_MESSAGE_COMMAND;
}

static __always_inline void cqs_nvme_describe_data(const void *command, struct cqs_message *message)
{
	message->bytes = cqs_le32(command + CQS_NVME_SGL_LENGTH);
	if (cqs_u8(command + CQS_NVME_SGL_TYPE) >> 4 != CQS_NVME_KEYED_SGL)
		return;
	message->bytes &= 0xffffff;
	if (message->bytes)
		cqs_message_set_buffer(message, cqs_le32(command + CQS_NVME_SGL_KEY),
				       cqs_le64(command + CQS_NVME_SGL_ADDRESS));
}

static __always_inline void cqs_nvme_describe_io(const void *command, struct cqs_message *message)
{
	u8 opcode = cqs_u8(command + CQS_NVME_OPCODE);

	*message = (struct cqs_message){
		.id = message->id,
		.unit = cqs_le32(command + CQS_NVME_NSID),
		.operation = CQS_NVME_OPERATION(CQS_NVME_IO, opcode),
		.flags = CQS_HAS_UNIT,
	};
	if (opcode <= CQS_NVME_VERIFY ? CQS_NVME_OPCODES_WITH_BLOCK >> opcode & 1 :
					opcode == CQS_NVME_ZONE_APPEND) {
		message->block = cqs_le64(command + CQS_NVME_START_BLOCK);
		message->flags |= CQS_HAS_BLOCK;
	}
	cqs_nvme_describe_data(command, message);
}

#endif
