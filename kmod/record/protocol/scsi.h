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

/* @lun has 8 bytes, and @cdb 16. */
void cqs_scsi_decode_command(const u8 *lun, const u8 *cdb, struct cqs_message *message);
void cqs_scsi_decode_management(const u8 *lun, u16 operation, u64 task_id,
				struct cqs_message *message);
const char *cqs_scsi_operation_name(u16 operation);

#endif
