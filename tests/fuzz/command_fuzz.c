// SPDX-License-Identifier: GPL-2.0
/* Any SCSI command, for a disk of any size: the target never plans to move what it must not. */
#include "fuzz.h"
#include "iser/scsi.h"

static void check_plan(const struct cqs_unit *unit, const struct iscsi_scsi_req *command,
		       const struct cqs_scsi_plan *plan)
{
	u64 size = plan->on_disk ? unit->sectors * CQS_SECTOR_SIZE : CQS_SCSI_REPLY_LEN;
	u8 direction = plan->is_write ? ISCSI_FLAG_CMD_WRITE : ISCSI_FLAG_CMD_READ;

	require(plan->offset <= size && plan->length <= size - plan->offset);
	require(plan->length <= be32_to_cpu(command->data_length) && plan->length <= plan->wanted);
	require(!plan->length || (command->flags & direction));
	require(!plan->refusal || !plan->length);
	require(plan->on_disk || !plan->is_write);
	require(!plan->on_disk || !get_unaligned_be64(&command->lun));
}

/* The initiator's parser must read in the response what the plan says. */
static void check_response(const struct iscsi_scsi_req *command, const struct cqs_scsi_plan *plan)
{
	struct cqs_pdu *response = new_pdu(2 + CQS_SENSE_LEN);
	u32 moved = be32_to_cpu(command->data_length);

	cqs_scsi_respond(command, plan, response);
	require(cqs_pdu_fits(response, CQS_HEADERS_LEN + 2 + CQS_SENSE_LEN));
	require(response->response.itt == command->itt);
	require(!response->response.cmd_status == !plan->refusal);
	require(cqs_scsi_sense(response).code == plan->refusal);
	if (response->response.flags & ISCSI_FLAG_CMD_UNDERFLOW)
		moved -= be32_to_cpu(response->response.residual_count);
	require(moved == plan->length);
	free(response);
}

/* And the target's parser must read in the load's CDB what the load meant. */
static void check_round_trip(const struct cqs_unit *unit, u64 lba, u32 blocks, bool is_write)
{
	struct iscsi_scsi_req command = {
		.flags = is_write ? ISCSI_FLAG_CMD_WRITE : ISCSI_FLAG_CMD_READ,
		.data_length = cpu_to_be32(blocks * CQS_SECTOR_SIZE),
	};
	u8 reply[CQS_SCSI_REPLY_LEN];
	struct cqs_scsi_plan plan;

	cqs_scsi_read_write(command.cdb, is_write, lba, blocks);
	cqs_scsi_plan(unit, &command, reply, &plan);
	if ((__uint128_t)lba + blocks > unit->sectors)
		require(plan.refusal == CQS_ASC_BAD_LBA);
	else
		require(plan.on_disk && plan.is_write == is_write &&
			plan.offset == lba * CQS_SECTOR_SIZE &&
			plan.length == blocks * CQS_SECTOR_SIZE);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	struct input input = { bytes, size };
	struct iscsi_scsi_req command;
	u8 reply[CQS_SCSI_REPLY_LEN];
	struct cqs_scsi_plan plan;
	struct cqs_unit unit;

	take(&input, &command, sizeof(command));
	take(&input, &unit, sizeof(unit));
	unit.sectors = unit.sectors % (CQS_MAX_SIZE / CQS_SECTOR_SIZE) + 1;

	cqs_scsi_plan(&unit, &command, reply, &plan);
	check_plan(&unit, &command, &plan);
	check_response(&command, &plan);
	check_round_trip(&unit, get_unaligned_be64(command.cdb + 2),
			 command.cmdsn % (CQS_MAX_BLOCK_SIZE / CQS_SECTOR_SIZE) + 1,
			 command.flags & ISCSI_FLAG_CMD_WRITE);
	return 0;
}
