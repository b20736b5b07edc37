// SPDX-License-Identifier: GPL-2.0
#include "callchain/capture.h"
#include "callchain/names.h"
#include "control/chains.h"
#include "iser/stats.h"

/* Returns false if no chain has this id. */
static bool find_chain(u64 id, struct cqs_chain_row *row)
{
	u16 number;

	if (!id || id > cqs_chains.capacity || cqs_store_next(&cqs_chains, id - 1) != id)
		return false;
	*row = (struct cqs_chain_row){ .id = id, .chain = cqs_store_chain(&cqs_chains, id) };
	number = CQS_TAG_NUMBER(row->chain->tag);

	switch (CQS_TAG_SOURCE(row->chain->tag)) {
	case CQS_SOURCE_POST:
		row->source = "post";
		row->count = cqs_watch_chain(id, number, &row->who);
		break;
	case CQS_SOURCE_ERROR:
		row->source = "error";
		row->count = cqs_iser_chain(id, number, &row->side, &row->branch);
		break;
	default:
		row->source = "close";
	}
	return true;
}

static bool read_chain(struct cqs_cursor *cursor, void *what)
{
	struct cqs_chain_row *row = what;
	u32 id = clamp_t(unsigned long, cursor->index, 1, U32_MAX) - 1;

	while ((id = cqs_store_next(&cqs_chains, id))) {
		if (find_chain(id, row) && row->count) {
			cursor->index = id;
			return true;
		}
		cond_resched();
	}
	return false;
}

static void encode_chain(struct cqs_writer *w, const void *what)
{
	const struct cqs_chain_row *row = what;
	struct nlattr *frames;

	cqs_encode_number(w, CQS_A_ID, row->id);
	cqs_encode_string(w, CQS_A_SOURCE, row->source);
	cqs_encode_number(w, CQS_A_COUNT, row->count);
	cqs_encode_bool(w, CQS_A_TRUNCATED, row->chain->truncated);
	if (row->who.owner[0]) {
		cqs_encode_string(w, CQS_A_DEVICE, row->who.device);
		cqs_encode_string(w, CQS_A_OWNER, row->who.owner);
	}
	cqs_encode_string(w, CQS_A_SIDE, row->side);
	cqs_encode_string(w, CQS_A_BRANCH, row->branch);

	frames = cqs_encode_begin(w, CQS_A_FRAMES);
	for (unsigned int i = 0; i < row->chain->nr; i++) {
		const struct cqs_frame *frame = cqs_names_frame(row->chain, i);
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
}

void cqs_show_frames(struct seq_file *file, u32 id)
{
	struct cqs_chain *chain = id ? cqs_store_chain(&cqs_chains, id) : NULL;

	for (unsigned int i = 0; chain && i < chain->nr; i++) {
		const struct cqs_frame *frame = cqs_names_frame(chain, i);

		seq_putc(file, '\t');
		seq_escape_str(file, frame->function, CQS_ESCAPES, NULL);
		seq_printf(file, "+0x%x [", frame->offset);
		seq_escape_str(file, frame->module, CQS_ESCAPES, NULL);
		seq_puts(file, "]\n");
	}
	if (chain && chain->truncated)
		seq_puts(file, "\t(truncated)\n");
}

static void show_chain(struct seq_file *file, const void *what)
{
	const struct cqs_chain_row *row = what;

	seq_printf(file, "id %u source %s count %llu ", row->id, row->source, row->count);
	if (row->side)
		seq_printf(file, "side %s branch %s\n", row->side, row->branch);
	else
		seq_printf(file, "device %s owner %s\n", row->who.device, row->who.owner);
	cqs_show_frames(file, row->id);
}

const struct cqs_table cqs_table_chains = {
	.row_size = sizeof(struct cqs_chain_row),
	.read = read_chain,
	.encode = encode_chain,
	.show = show_chain,
};

int cqs_chains_get(struct sk_buff *skb, struct genl_info *info)
{
	const struct nlattr *id = info->attrs[CQS_A_ID];
	struct cqs_chain_row row;

	if (id && find_chain(nla_get_u64(id), &row))
		return cqs_reply(info, encode_chain, &row);
	GENL_SET_ERR_MSG(info, "no chain has this id");
	return -ENOENT;
}
