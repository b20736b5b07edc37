// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "control/commands.h"
#include "control/qp_info.h"
#include "encode/commands.h"
#include "watch/commands.h"

/* A QP can have more commands than a nest has room for, so it may take several rows. */
#define COMMANDS_IN_A_ROW 32U

struct row {
	struct cqs_identity who;
	const char *unseen;
	enum cqs_protocol_id protocol;
	u64 now_ns;
	u32 nr;
	struct cqs_followed_command commands[COMMANDS_IN_A_ROW];
};

/* Each QP is copied once, however many datagrams its rows take. */
static bool read_commands(struct cqs_cursor *cursor, void *what)
{
	struct cqs_commands_copy *copy = cursor->snapshot;
	struct row *row = what;
	u32 first;

	/* Every QP has a row, even if it has no commands. */
	while (!copy || (cursor->index > copy->first_row &&
			 (cursor->index - copy->first_row) * COMMANDS_IN_A_ROW >= copy->list.nr)) {
		copy = cqs_commands_copy(copy ? copy->who.serial + 1 : 0);
		if (!copy)
			return false;
		kvfree(cursor->snapshot);
		cursor->snapshot = copy;
		copy->first_row = cursor->index;
	}
	first = (cursor->index - copy->first_row) * COMMANDS_IN_A_ROW;
	row->who = copy->who;
	row->unseen = first ? NULL : copy->unseen;
	row->protocol = copy->list.protocol;
	row->now_ns = copy->now_ns;
	row->nr = min(copy->list.nr - first, COMMANDS_IN_A_ROW);
	memcpy(row->commands, copy->commands + first, row->nr * sizeof(*row->commands));
	return true;
}

static void encode_row(struct cqs_writer *w, const void *what)
{
	const struct row *row = what;

	cqs_encode_owner(w, row->who.device, row->who.owner);
	cqs_encode_number(w, CQS_A_SERIAL, row->who.serial);
	cqs_encode_number(w, CQS_A_QPN, row->who.qpn);
	cqs_encode_string(w, CQS_A_PROTOCOL, cqs_protocols[row->protocol]->name);
	cqs_encode_string(w, CQS_A_REASON, row->unseen);
	cqs_encode_commands(w, row->protocol, row->commands, row->nr, row->now_ns);
}

const struct cqs_table cqs_table_commands = {
	.row_size = sizeof(struct row),
	.read = read_commands,
	.encode = encode_row,
};
