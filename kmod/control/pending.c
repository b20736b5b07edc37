// SPDX-License-Identifier: GPL-2.0
#include "control/pending.h"
#include "control/queues.h"

static bool read_pending(struct cqs_cursor *cursor, void *row)
{
	return cqs_watch_pending(&cursor->index, cqs_cursor_number(cursor, CQS_A_AGE), row);
}

static void encode_pending(struct cqs_writer *w, const void *what)
{
	const struct cqs_pending *pending = what;
	struct nlattr *list;

	cqs_encode_identity(w, &pending->who);
	cqs_encode_connection(w, &pending->connection);
	cqs_encode_bool(w, CQS_A_NO_RECEIVES, pending->no_receives);
	list = cqs_encode_begin(w, CQS_A_GROUPS);
	for (unsigned int i = 0; i < pending->nr_groups; i++) {
		const struct cqs_group *group = &pending->groups[i];
		struct nlattr *item = cqs_encode_begin(w, CQS_A_ITEM);

		cqs_encode_string(w, CQS_A_OPCODE, cqs_opcode_names[group->opcode]);
		cqs_encode_bool(w, CQS_A_SIGNALLED, group->signalled);
		cqs_encode_bool(w, CQS_A_IDLE, group->idle);
		cqs_encode_number(w, CQS_A_COUNT, group->count);
		cqs_encode_number(w, CQS_A_AGE, group->age_ns);
		cqs_encode_number(w, CQS_A_CHAIN, group->chain);
		cqs_encode_end(w, item);
	}
	cqs_encode_end(w, list);
}

const struct cqs_table cqs_table_pending = {
	.row_size = sizeof(struct cqs_pending),
	.read = read_pending,
	.encode = encode_pending,
};
