// SPDX-License-Identifier: GPL-2.0
/* The SCSI commands of a plain disk (SPC-4, SBC-3): enough for Linux's sd and a file system. */
#include "iser/scsi.h"

#define NO_DEVICE_HERE 0x7f
#define PROTECTION_FIELD 0xe0
#define HONOURS_FUA 0x10
#define CACHING_PAGE 0x08
#define CACHING_PAGE_LEN 20
#define ALL_PAGES 0x3f

/* The replies return their length, or a negated additional sense code. */
static int standard_inquiry(u8 *reply)
{
	static const u8 identity[28] __nonstring = "cqscope RAM disk        0001";

	reply[2] = 6; /* SPC-4 */
	reply[3] = 2; /* the format of this reply */
	reply[4] = 8 + sizeof(identity) - 5;
	reply[7] = 2; /* commands may be queued */
	memcpy(reply + 8, identity, sizeof(identity));
	return 8 + sizeof(identity);
}

static int vital_product_data(const struct cqs_unit *unit, u8 page, u8 *reply)
{
	static const u8 pages[] = { 0x00, 0x80, 0x83, 0xb0, 0xb1 };
	u8 *body = reply + 4, len = CQS_SCSI_REPLY_LEN - 4;

	switch (page) {
	case 0x00:
		len = sizeof(pages);
		memcpy(body, pages, len);
		break;
	case 0x80:
		len = snprintf((char *)body, len, "%016llx", unit->serial);
		break;
	case 0x83: /* one binary designator, of the locally assigned NAA type */
		put_unaligned_be32(0x01030008, body);
		put_unaligned_be64(3ULL << 60 | unit->serial >> 4, body + 4);
		len = 12;
		break;
	case 0xb0: /* block limits: there are none */
		break;
	case 0xb1:
		put_unaligned_be16(1, body); /* it does not rotate */
		break;
	default:
		return -CQS_ASC_BAD_FIELD;
	}
	reply[1] = page;
	reply[3] = len;
	return 4 + len;
}

static int inquiry(const struct cqs_unit *unit, const u8 *cdb, u8 *reply)
{
	if (cdb[1] & 1)
		return vital_product_data(unit, cdb[2], reply);
	return cdb[2] ? -CQS_ASC_BAD_FIELD : standard_inquiry(reply);
}

/* The only page is the caching page, which says that there is no cache. */
static int mode_sense(const u8 *cdb, u8 *reply)
{
	int header = cdb[0] == MODE_SENSE ? 4 : 8;
	u8 page = cdb[2] & ALL_PAGES;

	if (page != CACHING_PAGE && page != ALL_PAGES)
		return -CQS_ASC_BAD_FIELD;
	reply[header / 4 - 1] = header + CACHING_PAGE_LEN - header / 4;
	reply[header / 4 + 1] = HONOURS_FUA;
	reply[header] = CACHING_PAGE;
	reply[header + 1] = CACHING_PAGE_LEN - 2;
	return header + CACHING_PAGE_LEN;
}

static int write_sense(u8 *sense, u8 refusal)
{
	memset(sense, 0, CQS_SENSE_LEN);
	sense[0] = 0x70; /* current, in the fixed format */
	sense[2] = refusal ? ILLEGAL_REQUEST : NO_SENSE;
	sense[7] = CQS_SENSE_LEN - 8;
	sense[12] = refusal;
	return CQS_SENSE_LEN;
}

/* As above; also sets *@room to the CDB's allocation length. */
static int describe(const struct cqs_unit *unit, const u8 *cdb, u8 *reply, u32 *room)
{
	switch (cdb[0]) {
	case TEST_UNIT_READY:
	case START_STOP:
	case ALLOW_MEDIUM_REMOVAL:
	case SYNCHRONIZE_CACHE:
	case SYNCHRONIZE_CACHE_16:
		return 0;
	case INQUIRY:
		*room = get_unaligned_be16(cdb + 3);
		return inquiry(unit, cdb, reply);
	case REQUEST_SENSE:
		*room = cdb[4];
		return write_sense(reply, 0);
	case MODE_SENSE:
	case MODE_SENSE_10:
		*room = cdb[0] == MODE_SENSE ? cdb[4] : get_unaligned_be16(cdb + 7);
		return mode_sense(cdb, reply);
	case REPORT_LUNS:
		*room = get_unaligned_be32(cdb + 6);
		put_unaligned_be32(sizeof(struct scsi_lun), reply);
		return 8 + sizeof(struct scsi_lun);
	case READ_CAPACITY:
		*room = 8;
		put_unaligned_be32(min_t(u64, unit->sectors - 1, U32_MAX), reply);
		put_unaligned_be32(CQS_SECTOR_SIZE, reply + 4);
		return 8;
	case SERVICE_ACTION_IN_16:
		*room = get_unaligned_be32(cdb + 10);
		put_unaligned_be64(unit->sectors - 1, reply);
		put_unaligned_be32(CQS_SECTOR_SIZE, reply + 8);
		return (cdb[1] & 0x1f) == SAI_READ_CAPACITY_16 ? 32 : -CQS_ASC_BAD_FIELD;
	default:
		return -CQS_ASC_BAD_OPCODE;
	}
}

static bool is_read_or_write(const u8 *cdb, u64 *lba, u32 *blocks)
{
	switch (cdb[0]) {
	case READ_6:
	case WRITE_6:
		*lba = get_unaligned_be24(cdb + 1) & 0x1fffff;
		*blocks = cdb[4] ?: 256;
		return true;
	case READ_10:
	case WRITE_10:
		*lba = get_unaligned_be32(cdb + 2);
		*blocks = get_unaligned_be16(cdb + 7);
		return true;
	case READ_12:
	case WRITE_12:
		*lba = get_unaligned_be32(cdb + 2);
		*blocks = get_unaligned_be32(cdb + 6);
		return true;
	case READ_16:
	case WRITE_16:
		*lba = get_unaligned_be64(cdb + 2);
		*blocks = get_unaligned_be32(cdb + 10);
		return true;
	default:
		return false;
	}
}

static u32 room_for(const struct iscsi_scsi_req *command, bool is_write)
{
	u8 direction = command->flags & (ISCSI_FLAG_CMD_READ | ISCSI_FLAG_CMD_WRITE);

	if (direction != (is_write ? ISCSI_FLAG_CMD_WRITE : ISCSI_FLAG_CMD_READ))
		return 0;
	return be32_to_cpu(command->data_length);
}

static void plan_transfer(const struct cqs_unit *unit, const struct iscsi_scsi_req *command,
			  u64 lba, u32 blocks, struct cqs_scsi_plan *plan)
{
	/* In each size of CDB, this one bit tells WRITE from READ. */
	bool is_write = command->cdb[0] & (READ_10 ^ WRITE_10);
	u64 bytes = (u64)blocks * CQS_SECTOR_SIZE;

	if (lba > unit->sectors || blocks > unit->sectors - lba)
		plan->refusal = CQS_ASC_BAD_LBA;
	else if (bytes > room_for(command, is_write) || command->cdb[1] & PROTECTION_FIELD)
		plan->refusal = CQS_ASC_BAD_FIELD;
	else
		*plan = (struct cqs_scsi_plan){ .offset = lba * CQS_SECTOR_SIZE,
						.length = bytes,
						.wanted = bytes,
						.on_disk = true,
						.is_write = is_write };
}

void cqs_scsi_plan(const struct cqs_unit *unit, const struct iscsi_scsi_req *command,
		   u8 reply[CQS_SCSI_REPLY_LEN], struct cqs_scsi_plan *plan)
{
	bool exists = !get_unaligned_be64(command->lun.scsi_lun);
	const u8 *cdb = command->cdb;
	u32 blocks, room = 0;
	u64 lba;
	int len;

	*plan = (struct cqs_scsi_plan){};
	if (exists && is_read_or_write(cdb, &lba, &blocks))
		return plan_transfer(unit, command, lba, blocks, plan);

	memset(reply, 0, CQS_SCSI_REPLY_LEN);
	if (exists || cdb[0] == INQUIRY || cdb[0] == REPORT_LUNS)
		len = describe(unit, cdb, reply, &room);
	else
		len = -CQS_ASC_NO_LUN;
	if (len < 0) {
		plan->refusal = -len;
		return;
	}
	if (!exists && cdb[0] == INQUIRY)
		reply[0] = NO_DEVICE_HERE;
	plan->wanted = min_t(u32, len, room);
	plan->length = min(plan->wanted, room_for(command, false));
}

/* Fills in @response, all but its sequence numbers. */
void cqs_scsi_respond(const struct iscsi_scsi_req *command, const struct cqs_scsi_plan *plan,
		      struct cqs_pdu *response)
{
	u32 expected = be32_to_cpu(command->data_length);

	cqs_pdu_begin(response, ISCSI_OP_SCSI_CMD_RSP, command->itt);
	if (plan->length < expected) {
		response->response.flags |= ISCSI_FLAG_CMD_UNDERFLOW;
		response->response.residual_count = cpu_to_be32(expected - plan->length);
	} else if (plan->wanted > expected) {
		response->response.flags |= ISCSI_FLAG_CMD_OVERFLOW;
		response->response.residual_count = cpu_to_be32(plan->wanted - expected);
	}
	if (plan->refusal) {
		response->response.cmd_status = SAM_STAT_CHECK_CONDITION;
		put_unaligned_be16(CQS_SENSE_LEN, response->data);
		cqs_pdu_set_data_len(response, 2 + write_sense(response->data + 2, plan->refusal));
	}
}
