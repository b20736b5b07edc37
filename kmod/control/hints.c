// SPDX-License-Identifier: GPL-2.0
#include "control/hints.h"
#include "control/jobs.h"
#include "lib/hint.h"

static bool read_hint(struct cqs_cursor *cursor, void *row)
{
	return cqs_hints_read(cursor->index, row);
}

static void encode_hint(struct cqs_writer *w, const void *what)
{
	const struct cqs_hint_row *row = what;

	cqs_encode_string(w, CQS_A_FILE, row->site->file);
	cqs_encode_number(w, CQS_A_LINE, row->site->line);
	cqs_encode_string(w, CQS_A_FUNCTION, row->site->function);
	cqs_encode_bool(w, CQS_A_EXPECTED, row->site->expected);
	cqs_encode_number(w, CQS_A_RIGHT, row->right);
	cqs_encode_number(w, CQS_A_WRONG, row->wrong);
}

static void show_hint(struct seq_file *file, const void *what)
{
	const struct cqs_hint_row *row = what;
	const struct cqs_hint *site = row->site;

	seq_printf(file, "%s:%u %s %s right %llu wrong %llu%s\n", site->file, site->line,
		   site->function, site->expected ? "likely" : "unlikely", row->right, row->wrong,
		   row->right || row->wrong ? "" : " (never reached)");
}

const struct cqs_table cqs_table_hints = {
	.row_size = sizeof(struct cqs_hint_row),
	.read = read_hint,
	.encode = encode_hint,
	.show = show_hint,
};

int cqs_hints_switch(struct sk_buff *skb, struct genl_info *info)
{
	cqs_hints_count(cqs_request_flag(info, CQS_A_COUNTING));
	return 0;
}
