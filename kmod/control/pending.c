// SPDX-License-Identifier: GPL-2.0
#include "control/pending.h"
#include "control/qp_info.h"
#include "encode/requests.h"
#include "watch/snapshot.h"

static bool read_pending(struct cqs_cursor *cursor, void *row)
{
	return cqs_snapshot_pending(&cursor->index, cqs_cursor_number(cursor, CQS_A_AGE), row);
}

static void encode_pending(struct cqs_writer *w, const void *what)
{
	const struct cqs_pending_row *row = what;

	cqs_encode_queue(w, &row->who, &row->info, cqs_clock_ns());
	cqs_encode_bool(w, CQS_A_PARTIAL, row->is_partial);
	cqs_encode_bool(w, CQS_A_NO_RECEIVES, row->no_receives);
	cqs_encode_groups(w, &row->groups);
}

const struct cqs_table cqs_table_pending = {
	.row_size = sizeof(struct cqs_pending_row),
	.start = cqs_refresh_states,
	.read = read_pending,
	.encode = encode_pending,
};
