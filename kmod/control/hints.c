// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "control/hints.h"
#include "control/reply.h"
#include "lib/hint.h"
#include "lib/hint_row.h"
#include "lib/text.h"

static int start_hints(struct cqs_cursor *cursor)
{
	kvfree(cursor->snapshot);
	cursor->snapshot = cqs_hints_read();
	return cursor->snapshot ? 0 : -ENOMEM;
}

static bool read_hint(struct cqs_cursor *cursor, void *row)
{
	const struct cqs_hint_rows *rows = cursor->snapshot;

	if (!rows || cursor->index >= rows->nr)
		return false;
	*(struct cqs_hint_row *)row = rows->at[cursor->index];
	return true;
}

static void encode_hint(struct cqs_writer *w, const void *what)
{
	const struct cqs_hint_row *row = what;

	cqs_encode_escaped(w, CQS_A_MODULE, row->module);
	if (row->gone)
		cqs_encode_bool(w, CQS_A_GONE, true);
	cqs_encode_escaped(w, CQS_A_FILE, row->file);
	cqs_encode_number(w, CQS_A_LINE, row->line);
	cqs_encode_escaped(w, CQS_A_FUNCTION, row->function);
	if (row->condition[0])
		cqs_encode_escaped(w, CQS_A_CONDITION, row->condition);
	cqs_encode_bool(w, CQS_A_EXPECTED, row->expected);
	cqs_encode_number(w, CQS_A_RIGHT, row->right);
	cqs_encode_number(w, CQS_A_WRONG, row->wrong);
}

static void show_hint(struct seq_file *file, const void *what)
{
	const struct cqs_hint_row *row = what;

	seq_escape_str(file, row->file, CQS_ESCAPES, NULL);
	seq_printf(file, ":%u ", row->line);
	seq_escape_str(file, row->function, CQS_ESCAPES, NULL);
	seq_printf(file, " %s right %llu wrong %llu%s", row->expected ? "likely" : "unlikely",
		   row->right, row->wrong, row->right || row->wrong ? "" : " (never reached)");
	if (strcmp(row->module, KBUILD_MODNAME)) {
		seq_puts(file, " module ");
		seq_escape_str(file, row->module, CQS_ESCAPES, NULL);
	}
	seq_putc(file, '\n');
}

const struct cqs_table cqs_table_hints = {
	.row_size = sizeof(struct cqs_hint_row),
	.start = start_hints,
	.read = read_hint,
	.encode = encode_hint,
	.show = show_hint,
};

int cqs_hints_switch(struct sk_buff *skb, struct genl_info *info)
{
	cqs_hints_count(cqs_request_flag(info, CQS_A_COUNTING));
	return 0;
}
