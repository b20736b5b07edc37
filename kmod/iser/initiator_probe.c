// SPDX-License-Identifier: GPL-2.0
/* Asks the target for the logical unit's size and limits, one command at a time. */
#include <linux/log2.h>

#include "iser/initiator.h"

#define REPLY_LEN 64

enum {
	UNIT_READY, /* which also collects the unit attentions of a new session */
	CAPACITY_16,
	CAPACITY_10, /* for a target without the other */
	BLOCK_LIMITS, /* optional */
	FINISHED,
};

void cqs_initiator_probe(struct cqs_initiator *initiator)
{
	struct cqs_task *task = list_first_entry(&initiator->idle, struct cqs_task, node);
	u8 *cdb = task->cdb;

	if (initiator->probe == FINISHED)
		return;
	memset(task->cdb, 0, sizeof(task->cdb));
	task->is_probe = true;
	task->attentions = 0;
	switch (initiator->probe) {
	case UNIT_READY:
		cdb[0] = TEST_UNIT_READY;
		task->length = 0;
		break;
	case CAPACITY_16:
		cdb[0] = SERVICE_ACTION_IN_16;
		cdb[1] = SAI_READ_CAPACITY_16;
		task->length = 32;
		put_unaligned_be32(task->length, cdb + 10);
		break;
	case CAPACITY_10:
		cdb[0] = READ_CAPACITY;
		task->length = 8;
		break;
	default:
		cdb[0] = INQUIRY;
		cdb[1] = 1;
		cdb[2] = 0xb0;
		task->length = REPLY_LEN;
		put_unaligned_be16(task->length, cdb + 3);
	}
	cqs_initiator_sync(initiator, task, true);
	memset(task->data.extents[0], 0, REPLY_LEN);
	cqs_initiator_sync(initiator, task, false);
	cqs_initiator_send(initiator, task);
}

const char *cqs_initiator_probe_name(const struct cqs_initiator *initiator)
{
	static const char *const names[FINISHED] = {
		[UNIT_READY] = "TEST UNIT READY",
		[CAPACITY_16] = "READ CAPACITY (16)",
		[CAPACITY_10] = "READ CAPACITY (10)",
		[BLOCK_LIMITS] = "INQUIRY",
	};

	return names[initiator->probe];
}

static void go_to(struct cqs_initiator *initiator, u8 probe)
{
	const struct cqs_geometry *geometry = &initiator->geometry;

	initiator->probe = probe;
	if (probe != FINISHED)
		return;
	if (!is_power_of_2(geometry->block_size) || geometry->block_size < CQS_SECTOR_SIZE ||
	    !geometry->blocks || geometry->blocks > div_u64(U64_MAX, geometry->block_size))
		return cqs_conn_fail(
			&initiator->conn, CQS_ERR_BAD_LENGTH,
			"the unit claims %llu blocks of %u bytes, which cannot be used",
			geometry->blocks, geometry->block_size);
	cqs_initiator_enter(initiator, CQS_INITIATOR_READY);
}

void cqs_initiator_probed(struct cqs_initiator *initiator, struct cqs_task *task)
{
	struct cqs_geometry *geometry = &initiator->geometry;
	const u8 *reply = task->data.extents[0];

	cqs_initiator_sync(initiator, task, true);
	switch (initiator->probe) {
	case UNIT_READY:
		return go_to(initiator, CAPACITY_16);
	case CAPACITY_16:
		geometry->blocks = get_unaligned_be64(reply) + 1;
		geometry->block_size = get_unaligned_be32(reply + 8);
		return go_to(initiator, BLOCK_LIMITS);
	case CAPACITY_10:
		geometry->blocks = get_unaligned_be32(reply) + 1ULL;
		geometry->block_size = get_unaligned_be32(reply + 4);
		return go_to(initiator, BLOCK_LIMITS);
	default:
		geometry->max_blocks = reply[1] == 0xb0 ? get_unaligned_be32(reply + 8) : 0;
		return go_to(initiator, FINISHED);
	}
}

/* Returns true if the probe can do without the command that failed. */
bool cqs_initiator_probe_refused(struct cqs_initiator *initiator, struct cqs_sense sense)
{
	if (sense.key != ILLEGAL_REQUEST ||
	    (initiator->probe != CAPACITY_16 && initiator->probe != BLOCK_LIMITS))
		return false;
	go_to(initiator, initiator->probe + 1);
	return true;
}
