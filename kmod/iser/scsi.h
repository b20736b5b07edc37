/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_SCSI_H
#define CQS_SCSI_H

#include "iser/pdu.h"
#include "uapi/cqscope.h"

#define CQS_SCSI_REPLY_LEN 64
#define CQS_SENSE_LEN 18

/* Additional sense codes */
enum {
	CQS_ASC_BAD_OPCODE = 0x20,
	CQS_ASC_BAD_LBA = 0x21,
	CQS_ASC_BAD_FIELD = 0x24,
	CQS_ASC_NO_LUN = 0x25,
	CQS_ASC_WRITE_PROTECTED = 0x27,
};

/* The one logical unit, LUN 0. */
struct cqs_unit {
	u64 sectors;
	u64 serial;
};

/* What a command asks of the target. The bytes to move always lie within the disk or the reply. */
struct cqs_scsi_plan {
	u64 offset;
	u32 length;
	u32 wanted; /* by the CDB, which may be more than the initiator has room for */
	bool on_disk; /* else the data is the reply */
	bool is_write;
	u8 refusal; /* an additional sense code for ILLEGAL REQUEST, or 0 */
};

struct cqs_sense {
	u8 key;
	u8 code;
	u8 qualifier;
};

/* scsi_target.c */
void cqs_scsi_plan(const struct cqs_unit *unit, const struct iscsi_scsi_req *command,
		   u8 reply[CQS_SCSI_REPLY_LEN], struct cqs_scsi_plan *plan);
void cqs_scsi_respond(const struct iscsi_scsi_req *command, const struct cqs_scsi_plan *plan,
		      struct cqs_pdu *response);

/* scsi_initiator.c */
void cqs_scsi_read_write(u8 cdb[ISCSI_CDB_SIZE], bool is_write, u64 lba, u32 blocks);
struct cqs_sense cqs_scsi_sense(const struct cqs_pdu *response);
const char *cqs_scsi_explain(u8 status, struct cqs_sense sense);

#endif
