// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "process/chains.h"
#include "process/chains_copy.h"
#include "symbols/programs.h"
#include "symbols/stamp.h"
#include "util/hex.h"

struct cqs_process_chains {
	struct cqs_pool *pool;
	const struct cqs_stacks_memory *copy;
	u64 counters[CQS_COUNTER_GROUPS * CQS_COUNTERS_PER_GROUP];
};

struct cqs_process_chains *cqs_process_chains_open(struct cqs_pool *pool, const void *copy)
{
	struct cqs_process_chains *chains = cqs_pool_alloc(pool, sizeof(*chains));
	const struct cqs_stacks_memory *memory = copy;

	chains->pool = pool;
	chains->copy = memory;
	memcpy(chains->counters, memory->common_counters, sizeof(memory->common_counters));
	for (u32 block = 0; block < MIN(memory->nr_blocks, CQS_COUNTER_BLOCKS); block++) {
		u32 group = memory->group_of_block[block];

		for (u32 i = 0; group < CQS_COUNTER_GROUPS && i < CQS_COUNTERS_PER_GROUP; i++)
			chains->counters[group * CQS_COUNTERS_PER_GROUP + i] +=
				memory->blocks[block][i];
	}
	return chains;
}

/* Frees @text. */
static const char *keep(struct cqs_pool *pool, char *text)
{
	const char *kept = cqs_pool_text(pool, text);

	free(text);
	return kept;
}

static struct cqs_frame frame_in(struct cqs_pool *pool, const struct cqs_stacks_file *file,
				 u64 return_address)
{
	const char *path = cqs_pool_format(pool, "%.*s", (int)sizeof(file->path), file->path);
	size_t id_len = MIN(file->build_id_len, sizeof(file->build_id));
	struct cqs_frame frame = {
		.module = keep(pool, cqs_printable(*basename(path) ? basename(path) : "[unknown]")),
		.path = path,
		.address = cqs_known(return_address - 1),
	};

	frame.function = cqs_pool_format(pool, "%s+%#llx", frame.module, frame.address.value);
	if (id_len)
		frame.build_id = keep(pool, cqs_hex(file->build_id, id_len));
	else if (file->size)
		frame.stamp = keep(pool, cqs_program_stamp(file->size, file->mtime_ns));
	cqs_program_name(pool, &frame);
	return frame;
}

static struct cqs_frame *frame_of(const struct cqs_process_chains *chains, u64 stored)
{
	u64 file = stored >> CQS_STACKS_FILE_SHIFT;
	u64 address = stored - (file << CQS_STACKS_FILE_SHIFT);
	struct cqs_pool *pool = chains->pool;
	void **known = cqs_pool_slot(pool, chains, &stored, sizeof(stored));
	struct cqs_frame frame;

	if (*known)
		return *known;
	if (address && file && file <= MIN(chains->copy->nr_files, CQS_STACKS_FILES))
		frame = frame_in(pool, &chains->copy->files[file - 1], address);
	else
		frame = (struct cqs_frame){ cqs_pool_text(pool, "[unknown]"),
					    cqs_pool_text(pool, "") };
	*known = cqs_frame_share(pool, &frame);
	return *known;
}

struct cqs_caller cqs_process_caller(struct cqs_process_chains *chains, u32 id)
{
	struct cqs_copied_chain chain = cqs_copied_chain(chains->copy, id);
	struct cqs_frame *frames[CQS_STACKS_DEPTH];

	for (u16 i = 0; i < chain.nr; i++)
		frames[i] = frame_of(chains, chain.frames[i]);
	return (struct cqs_caller){
		.chain = chain.id,
		.stack = { chain.truncated, cqs_frames_share(chains->pool, frames, chain.nr) },
	};
}

struct cqs_process_chain_counts cqs_process_chains_counted(const struct cqs_process_chains *chains)
{
	struct cqs_process_chain_counts counts = {};

	for (u32 slot = 1; slot <= CQS_STACKS_CAPACITY; slot++) {
		struct cqs_copied_chain chain;

		if (!chains->counters[slot])
			continue;
		chain = cqs_copied_chain(chains->copy, slot);
		if (chain.id)
			*cqs_list_add(chains->pool, &counts) =
				(struct cqs_process_chain_count){ chain.id, chain.tag,
								  chains->counters[slot] };
	}
	return counts;
}

struct cqs_process_chains_status cqs_process_chains_status(const struct cqs_process_chains *chains)
{
	const struct cqs_stacks_memory *copy = chains->copy;
	struct cqs_process_chains_status status = {
		.capacity = CQS_STACKS_CAPACITY,
		.dropped = chains->counters[0],
		.walked = copy->walked,
		.verified = copy->verified,
		.disagreements = copy->disagreements,
		.lacks_unwinder = copy->lacks_unwinder,
	};
	u64 captures = 0;

	for (u32 slot = 1; slot <= CQS_STACKS_CAPACITY; slot++)
		status.chains += !!cqs_copied_chain(copy, slot).id;
	for (u32 counter = 0; counter <= CQS_COUNTER_NO_POST; counter++)
		captures += chains->counters[counter];
	status.remembered = captures - MIN(status.walked, captures);
	return status;
}
