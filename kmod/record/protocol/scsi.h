/* SPDX-License-Identifier: GPL-2.0 */
/* What iSER and SRP share. */
#ifndef CQS_PROTOCOL_SCSI_H
#define CQS_PROTOCOL_SCSI_H

#include "record/protocol/protocol.h"

/* Operations below these are the opcodes of CDBs. */
enum {
	CQS_SCSI_ABORT_TASK = 0x100,
	CQS_SCSI_ABORT_TASK_SET,
	CQS_SCSI_CLEAR_TASK_SET,
	CQS_SCSI_LUN_RESET,
	CQS_SCSI_TARGET_RESET,
	CQS_SCSI_TASK_MANAGEMENT, /* any other function */
	CQS_SCSI_PING,
	CQS_SCSI_LOGOUT,
};

/* By opcode: in how many bytes its CDB has the first block, or 0. */
extern const u8 cqs_scsi_block_lens[256];

static __always_inline u16 cqs_scsi_lun(const void *lun)
{
	return cqs_be16(lun) & 0x3fff;
}

/* Sets all of @message but its id. @lun has 8 bytes, and @cdb 16. */
static __always_inline void cqs_scsi_decode_command(const void *lun, const void *cdb,
						    struct cqs_message *message)
{
	u8 opcode = cqs_u8(cdb), len = cqs_scsi_block_lens[opcode];

	message->operation = opcode;
	message->unit = cqs_scsi_lun(lun);
	message->flags = CQS_HAS_UNIT | CQS_HAS_BLOCK;
	if (likely(len == 4)) {
		message->block = cqs_be32(cdb + 2);
	} else if (len == 8) {
		message->block = cqs_be64(cdb + 2);
	} else if (len) {
		message->block = cqs_be32(cdb) & 0x1fffff;
	} else {
		message->block = 0;
		message->flags = CQS_HAS_UNIT;
	}
	message->aborts = CQS_ABORTS_NONE;
	message->bytes = 0;
	message->rkey = 0;
	message->place = 0;
}

void cqs_scsi_decode_management(const void *lun, u16 operation, u64 task_id,
				struct cqs_message *message);
const char *cqs_scsi_operation_name(u16 operation);

#endif
