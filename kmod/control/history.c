// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "control/history.h"
#include "watch/seconds.h"

/* A reader has a copy of one account's history at a time. */
struct reader {
	unsigned long next_account;
	unsigned long first_row; /* of the copy */
	struct cqs_history_copy copy;
};

struct row {
	struct cqs_identity who;
	struct cqs_second second;
};

static int start_history(struct cqs_cursor *cursor)
{
	cursor->snapshot = kvzalloc(sizeof(struct reader), GFP_KERNEL);
	cqs_seconds_catch_up();
	return cursor->snapshot ? 0 : -ENOMEM;
}

static bool read_second(struct cqs_cursor *cursor, void *what)
{
	struct reader *reader = cursor->snapshot;
	struct row *row = what;

	if (!reader)
		return false;
	while (cursor->index - reader->first_row >= reader->copy.nr) {
		reader->first_row = cursor->index;
		if (!cqs_seconds_copy(&reader->next_account, &reader->copy))
			return false;
		reader->next_account++;
	}
	row->who = reader->copy.who;
	row->second = reader->copy.seconds[cursor->index - reader->first_row];
	return true;
}

static void encode_second(struct cqs_writer *w, const void *what)
{
	const struct row *row = what;
	const struct cqs_second *second = &row->second;

	cqs_encode_string(w, CQS_A_DEVICE, row->who.device);
	cqs_encode_string(w, CQS_A_OWNER, row->who.owner);
	cqs_encode_number(w, CQS_A_TIME, second->time * NSEC_PER_SEC);
	cqs_encode_number(w, CQS_A_COUNT, second->sum[CQS_MEASURE_REQUESTS]);
	cqs_encode_number(w, CQS_A_BYTES, second->sum[CQS_MEASURE_BYTES]);
	cqs_encode_number(w, CQS_A_COMMANDS, second->sum[CQS_MEASURE_COMMANDS]);
	cqs_encode_number(w, CQS_A_FAILURES, second->sum[CQS_MEASURE_ERRORS]);
	cqs_encode_number(w, CQS_A_MAX, second->longest_ns[CQS_TIMED_REQUESTS]);
	cqs_encode_number(w, CQS_A_COMMAND_MAX, second->longest_ns[CQS_TIMED_COMMANDS]);
}

const struct cqs_table cqs_table_history = {
	.row_size = sizeof(struct row),
	.start = start_history,
	.read = read_second,
	.encode = encode_second,
};
