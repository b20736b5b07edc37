// SPDX-License-Identifier: GPL-2.0
/* Fills the buffers of a verified load, checks what was read, and says what was wrong with it. */
#include "iser/initiator.h"
#include "lib/hint.h"

struct cqs_pattern cqs_initiator_pattern(const struct cqs_initiator *initiator,
					 const struct cqs_task *task)
{
	const struct cqs_load_params *params = initiator->params;

	return (struct cqs_pattern){ params->seed, task->io.block * params->block_size,
				     task->io.version };
}

void cqs_initiator_fill(struct cqs_initiator *initiator, struct cqs_task *task)
{
	struct cqs_pattern pattern = cqs_initiator_pattern(initiator, task);

	cqs_initiator_sync(initiator, task, true);
	cqs_pattern_fill(&task->data, task->io.is_write ? pattern : cqs_pattern_poison(pattern));
	cqs_initiator_sync(initiator, task, false);
}

static void describe(char *text, size_t size, const struct cqs_miscompare *miscompare, u32 version,
		     u32 block_size)
{
	switch (miscompare->kind) {
	case CQS_DATA_MISSING:
		strscpy(text, "no data came, and the buffer is as it was before the read", size);
		break;
	case CQS_DATA_ZEROS:
		strscpy(text, "zeros came", size);
		break;
	case CQS_DATA_STALE:
		snprintf(text, size, "it is stale data of this block, version %u in place of %u",
			 miscompare->found_version, version);
		break;
	case CQS_DATA_MISPLACED:
		snprintf(text, size, "it is the data of block %llu, from byte %llu of the disk",
			 div_u64(miscompare->found_offset, block_size), miscompare->found_offset);
		break;
	case CQS_DATA_OTHER_LOAD:
		strscpy(text, "it was written by a load with another seed, earlier or meanwhile",
			size);
		break;
	default:
		strscpy(text, "it is corrupt, and neither stale nor another block's", size);
	}
}

/* Only a connection's first is looked into, which can take milliseconds. */
static __cold void report(struct cqs_initiator *initiator, struct cqs_task *task)
{
	const struct cqs_load_params *params = initiator->params;
	struct cqs_miscompare *first = &initiator->miscompare;
	u32 block_size = initiator->geometry.block_size;
	char what[96];

	if (initiator->miscompares) {
		WRITE_ONCE(initiator->miscompares, initiator->miscompares + 1);
		return cqs_conn_fail(&initiator->conn, CQS_ERR_MISCOMPARE,
				     "more was read back wrong");
	}
	cqs_pattern_diagnose(
		&task->data, cqs_initiator_pattern(initiator, task),
		initiator->workload.nr_blocks * params->connections * params->block_size, first);
	initiator->miscompare_ns = initiator->conn.now_ns;
	smp_store_release(&initiator->miscompares, 1); /* pairs with cqs_load_read() */

	describe(what, sizeof(what), first, task->io.version, block_size);
	cqs_conn_fail(
		&initiator->conn, CQS_ERR_MISCOMPARE,
		"byte %llu of the disk, in block %llu, was read back wrong: %s (expected %8phN, found %8phN; %u of the read's %u bytes differ)",
		first->offset, div_u64(first->offset, block_size), what, &first->expected,
		&first->found, first->wrong_bytes, params->block_size);
}

void cqs_initiator_verify(struct cqs_initiator *initiator, struct cqs_task *task)
{
	cqs_initiator_sync(initiator, task, true);
	if (cqs_unlikely(!cqs_pattern_matches(&task->data, cqs_initiator_pattern(initiator, task))))
		report(initiator, task);
}
