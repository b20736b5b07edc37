// SPDX-License-Identifier: GPL-2.0
#include "callchain/capture.h"
#include "control/chains.h"
#include "iser/stats.h"
#include "watch/snapshot.h"

struct chain_row {
	u32 id;
	u64 count;
	const char *source;
	struct cqs_identity who; /* of a post, unless its account is gone */
	const char *side; /* of an error branch, as is the next */
	const char *branch;
};

/* Returns false if no chain that is kept has this id. */
static bool find_chain(u64 id, struct chain_row *row)
{
	struct cqs_named_chain *chain = id <= U32_MAX ? cqs_chain_get(id) : NULL;
	u32 tag;

	if (!chain)
		return false;
	tag = chain->tag;
	cqs_chain_put(chain);
	*row = (struct chain_row){ .id = id, .count = cqs_chain_count(id) };

	switch (CQS_TAG_SOURCE(tag)) {
	case CQS_SOURCE_POST:
		row->source = "post";
		if (!cqs_snapshot_owner(CQS_TAG_NUMBER(tag), &row->who))
			row->count = 0;
		break;
	case CQS_SOURCE_ERROR:
		row->source = "error";
		cqs_iser_identify(CQS_TAG_NUMBER(tag), &row->side, &row->branch);
		break;
	default:
		row->source = "close";
	}
	return true;
}

static bool read_chain(struct cqs_cursor *cursor, void *what)
{
	struct chain_row *row = what;

	for (u32 id; (id = cqs_chains_next(&cursor->index)); cursor->index++) {
		if (find_chain(id, row) && row->count)
			return true;
	}
	return false;
}

void cqs_encode_frames(struct cqs_writer *w, struct cqs_named_chain *chain)
{
	struct nlattr *frames;

	cqs_encode_bool(w, CQS_A_TRUNCATED, !chain || chain->truncated);
	frames = cqs_encode_begin(w, CQS_A_FRAMES);
	for (unsigned int i = 0; chain && i < chain->nr; i++) {
		const struct cqs_frame *frame = chain->frames[i];
		struct nlattr *item = cqs_encode_begin(w, CQS_A_ITEM);

		cqs_encode_escaped(w, CQS_A_FUNCTION, frame->function);
		cqs_encode_escaped(w, CQS_A_MODULE, frame->module);
		cqs_encode_number(w, CQS_A_OFFSET, frame->offset);
		cqs_encode_number(w, CQS_A_SIZE, frame->size);
		if (READ_ONCE(frame->gone))
			cqs_encode_bool(w, CQS_A_GONE, true);
		cqs_encode_end(w, item);
	}
	cqs_encode_end(w, frames);
	cqs_chain_put(chain);
}

static void encode_chain(struct cqs_writer *w, const void *what)
{
	const struct chain_row *row = what;

	cqs_encode_number(w, CQS_A_ID, row->id);
	cqs_encode_string(w, CQS_A_SOURCE, row->source);
	cqs_encode_number(w, CQS_A_COUNT, row->count);
	if (row->who.owner[0]) {
		cqs_encode_string(w, CQS_A_DEVICE, row->who.device);
		cqs_encode_string(w, CQS_A_OWNER, row->who.owner);
	}
	cqs_encode_string(w, CQS_A_SIDE, row->side);
	cqs_encode_string(w, CQS_A_BRANCH, row->branch);
	cqs_encode_frames(w, cqs_chain_get(row->id));
}

void cqs_show_frames(struct seq_file *file, u32 id)
{
	struct cqs_named_chain *chain = cqs_chain_get(id);

	for (unsigned int i = 0; chain && i < chain->nr; i++) {
		const struct cqs_frame *frame = chain->frames[i];

		seq_putc(file, '\t');
		seq_escape_str(file, frame->function, CQS_ESCAPES, NULL);
		seq_printf(file, "+0x%x [", frame->offset);
		seq_escape_str(file, frame->module, CQS_ESCAPES, NULL);
		seq_puts(file, "]\n");
	}
	if (chain && chain->truncated)
		seq_puts(file, "\t(truncated)\n");
	if (id && !chain)
		seq_puts(file, "\t(no longer kept)\n");
	cqs_chain_put(chain);
}

static void show_chain(struct seq_file *file, const void *what)
{
	const struct chain_row *row = what;

	seq_printf(file, "id %u source %s count %llu ", row->id, row->source, row->count);
	if (row->side)
		seq_printf(file, "side %s branch %s\n", row->side, row->branch);
	else
		seq_printf(file, "device %s owner %s\n", row->who.device, row->who.owner);
	cqs_show_frames(file, row->id);
}

const struct cqs_table cqs_table_chains = {
	.row_size = sizeof(struct chain_row),
	.read = read_chain,
	.encode = encode_chain,
	.show = show_chain,
};

int cqs_chains_get(struct sk_buff *skb, struct genl_info *info)
{
	const struct nlattr *id = info->attrs[CQS_A_ID];
	struct chain_row row;

	if (id && find_chain(nla_get_u64(id), &row))
		return cqs_reply(info, encode_chain, &row);
	GENL_SET_ERR_MSG(info, "no chain has this id, or it is no longer kept");
	return -ENOENT;
}
