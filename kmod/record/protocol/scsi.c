// SPDX-License-Identifier: GPL-2.0
#include "record/protocol/scsi.h"

#define NO_BLOCK 0

/* Each opcode, its name, and in how many bytes its CDB has the first block. */
#define CDBS(X)                                \
	X(0x00, "test_unit_ready", NO_BLOCK)   \
	X(0x03, "request_sense", NO_BLOCK)     \
	X(0x08, "read", 3)                     \
	X(0x0a, "write", 3)                    \
	X(0x12, "inquiry", NO_BLOCK)           \
	X(0x1a, "mode_sense", NO_BLOCK)        \
	X(0x1b, "start_stop_unit", NO_BLOCK)   \
	X(0x25, "read_capacity", NO_BLOCK)     \
	X(0x28, "read", 4)                     \
	X(0x2a, "write", 4)                    \
	X(0x2f, "verify", 4)                   \
	X(0x35, "synchronize_cache", NO_BLOCK) \
	X(0x41, "write_same", 4)               \
	X(0x42, "unmap", NO_BLOCK)             \
	X(0x5a, "mode_sense", NO_BLOCK)        \
	X(0x5e, "reserve_in", NO_BLOCK)        \
	X(0x5f, "reserve_out", NO_BLOCK)       \
	X(0x83, "extended_copy", NO_BLOCK)     \
	X(0x88, "read", 8)                     \
	X(0x89, "compare_and_write", 8)        \
	X(0x8a, "write", 8)                    \
	X(0x8f, "verify", 8)                   \
	X(0x91, "synchronize_cache", NO_BLOCK) \
	X(0x93, "write_same", 8)               \
	X(0x9e, "service_action_in", NO_BLOCK) \
	X(0xa0, "report_luns", NO_BLOCK)       \
	X(0xa3, "maintenance_in", NO_BLOCK)    \
	X(0xa8, "read", 4)                     \
	X(0xaa, "write", 4)

const u8 cqs_scsi_block_lens[256] = {
#define X(opcode, name, block_len) [opcode] = (block_len),
	CDBS(X)
#undef X
};

const char *cqs_scsi_operation_name(u16 operation)
{
	static const struct cqs_operation operations[] = {
		{ CQS_SCSI_ABORT_TASK, "abort_task" },
		{ CQS_SCSI_ABORT_TASK_SET, "abort_task_set" },
		{ CQS_SCSI_CLEAR_TASK_SET, "clear_task_set" },
		{ CQS_SCSI_LUN_RESET, "lun_reset" },
		{ CQS_SCSI_TARGET_RESET, "target_reset" },
		{ CQS_SCSI_TASK_MANAGEMENT, "task_management" },
		{ CQS_SCSI_PING, "ping" },
		{ CQS_SCSI_LOGOUT, "logout" },
#define X(opcode, name, block_len) { opcode, name },
		CDBS(X)
#undef X
	};

	return cqs_operation_find(operations, ARRAY_SIZE(operations), operation);
}

void cqs_scsi_decode_management(const void *lun, u16 operation, u64 task_id,
				struct cqs_message *message)
{
	message->operation = operation;
	if (operation == CQS_SCSI_TARGET_RESET) {
		message->aborts = CQS_ABORTS_ALL;
		return;
	}
	message->unit = cqs_scsi_lun(lun);
	message->flags = CQS_HAS_UNIT;
	if (operation == CQS_SCSI_ABORT_TASK) {
		message->aborts = CQS_ABORTS_ONE;
		message->aborted_id = task_id;
	} else if (operation != CQS_SCSI_TASK_MANAGEMENT) {
		message->aborts = CQS_ABORTS_UNIT;
	}
}
