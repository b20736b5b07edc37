// SPDX-License-Identifier: GPL-2.0
/* Writes the load's CDBs, and reads what a target says when one fails. */
#include "iser/scsi.h"

void cqs_scsi_read_write(u8 cdb[ISCSI_CDB_SIZE], bool is_write, u64 lba, u32 blocks)
{
	memset(cdb, 0, ISCSI_CDB_SIZE);
	if (lba <= U32_MAX) {
		cdb[0] = is_write ? WRITE_10 : READ_10;
		put_unaligned_be32(lba, cdb + 2);
		put_unaligned_be16(blocks, cdb + 7);
	} else {
		cdb[0] = is_write ? WRITE_16 : READ_16;
		put_unaligned_be64(lba, cdb + 2);
		put_unaligned_be32(blocks, cdb + 10);
	}
}

/* Zeros, where the response has no sense data or too little. */
struct cqs_sense cqs_scsi_sense(const struct cqs_pdu *response)
{
	u32 len = cqs_pdu_data_len(response);
	u8 sense[14] = {};

	if (len > 2) {
		len = min_t(u32, len - 2, get_unaligned_be16(response->data));
		memcpy(sense, response->data + 2, min_t(u32, len, sizeof(sense)));
	}
	if ((sense[0] & 0x7e) == 0x72) /* the descriptor format */
		return (struct cqs_sense){ sense[1] & 0xf, sense[2], sense[3] };
	return (struct cqs_sense){ sense[2] & 0xf, sense[12], sense[13] };
}

const char *cqs_scsi_explain(u8 status, struct cqs_sense sense)
{
	static const char *const keys[16] = {
		[NOT_READY] = "the unit is not ready",
		[MEDIUM_ERROR] = "a medium error",
		[HARDWARE_ERROR] = "a hardware error",
		[ILLEGAL_REQUEST] = "the target takes the command as illegal",
		[UNIT_ATTENTION] = "unit attentions without end",
		[DATA_PROTECT] = "the data is protected",
		[ABORTED_COMMAND] = "the target aborted the command",
	};

	if (status == SAM_STAT_RESERVATION_CONFLICT)
		return "another initiator has reserved the unit";
	if (status != SAM_STAT_CHECK_CONDITION)
		return "the target did not carry it out";
	switch (sense.code) {
	case CQS_ASC_NO_LUN:
		return "the target has no such LUN";
	case CQS_ASC_BAD_LBA:
		return "the block lies past the unit's end";
	case CQS_ASC_WRITE_PROTECTED:
		return "the unit is write-protected";
	default:
		return keys[sense.key] ?: "a check condition";
	}
}
