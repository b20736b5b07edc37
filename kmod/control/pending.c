// SPDX-License-Identifier: GPL-2.0
#include "control/pending.h"
#include "control/qp_info.h"
#include "control/transfers.h"
#include "watch/snapshot.h"

static bool read_pending(struct cqs_cursor *cursor, void *row)
{
	return cqs_snapshot_pending(&cursor->index, cqs_cursor_number(cursor, CQS_A_AGE), row);
}

static void put_group(struct cqs_writer *w, const struct cqs_group *group)
{
	struct nlattr *item = cqs_encode_begin(w, CQS_A_ITEM);

	cqs_encode_string(w, CQS_A_OPCODE, cqs_opcode_names[group->opcode]);
	cqs_encode_bool(w, CQS_A_SIGNALLED, group->signalled);
	cqs_encode_bool(w, CQS_A_IDLE, group->wait != CQS_DUE);
	if (group->wait == CQS_UNPOLLED)
		cqs_encode_bool(w, CQS_A_UNPOLLED, true);
	cqs_encode_number(w, CQS_A_COUNT, group->count);
	cqs_encode_number(w, CQS_A_AGE, group->age_ns);
	cqs_encode_number(w, CQS_A_CHAIN, group->chain);
	cqs_encode_number(w, CQS_A_BYTES, group->bytes);
	cqs_encode_transfer(w, group->opcode, &group->oldest);
	cqs_encode_end(w, item);
}

static void encode_pending(struct cqs_writer *w, const void *what)
{
	const struct cqs_pending_row *row = what;
	struct nlattr *list;

	cqs_encode_queue(w, &row->who, &row->info, cqs_clock_ns());
	cqs_encode_bool(w, CQS_A_PARTIAL, row->is_partial);
	cqs_encode_bool(w, CQS_A_NO_RECEIVES, row->no_receives);
	list = cqs_encode_begin(w, CQS_A_GROUPS);
	for (unsigned int i = 0; i < row->groups.nr; i++)
		put_group(w, &row->groups.at[i]);
	cqs_encode_end(w, list);
}

const struct cqs_table cqs_table_pending = {
	.row_size = sizeof(struct cqs_pending_row),
	.start = cqs_refresh_states,
	.read = read_pending,
	.encode = encode_pending,
};
