// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "control/commands.h"
#include "control/qp_info.h"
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

static void encode_command(struct cqs_writer *w, enum cqs_protocol_id protocol,
			   const struct cqs_followed_command *command, u64 now_ns)
{
	const struct cqs_message *message = &command->message;
	struct nlattr *item = cqs_encode_begin(w, CQS_A_ITEM);

	cqs_encode_string(w, CQS_A_PROTOCOL, cqs_protocols[protocol]->name);
	cqs_encode_number(w, CQS_A_ID, message->id);
	cqs_encode_string(w, CQS_A_OPERATION,
			  cqs_operation_name(protocol, message->operation).text);
	if (message->flags & CQS_HAS_UNIT)
		cqs_encode_number(w, CQS_A_LUN, message->unit);
	if (message->flags & CQS_HAS_BLOCK)
		cqs_encode_number(w, CQS_A_BLOCK, message->block);
	cqs_encode_number(w, CQS_A_BYTES, message->bytes);
	if (message->flags & CQS_HAS_KEY)
		cqs_encode_number(w, CQS_A_RKEY, message->rkey);
	cqs_encode_string(w, CQS_A_SIDE, cqs_role_names[command->role]);
	cqs_encode_string(w, CQS_A_PROGRESS, cqs_progress_names[command->progress]);
	cqs_encode_bool(w, CQS_A_IDLE, message->flags & CQS_IS_IDLE);
	cqs_encode_number(w, CQS_A_AGE, max_t(s64, now_ns - command->started_ns, 0));
	cqs_encode_number(w, CQS_A_CHAIN, command->send.chain);
	cqs_encode_end(w, item);
}

static void encode_oldest(struct cqs_writer *w, enum cqs_protocol_id protocol,
			  const struct cqs_followed_command *commands, u32 nr, u64 now_ns)
{
	struct nlattr *list = cqs_encode_begin(w, CQS_A_OLDEST);

	for (u32 i = 0; i < nr; i++)
		encode_command(w, protocol, &commands[i], now_ns);
	cqs_encode_end(w, list);
}

void cqs_encode_dead_commands(struct cqs_writer *w, const struct cqs_incident_work *work,
			      u64 then_ns)
{
	struct nlattr *nest;

	if (!work->protocol)
		return;
	nest = cqs_encode_begin(w, CQS_A_DEAD_COMMANDS);
	cqs_encode_number(w, CQS_A_COUNT, work->nr_died);
	encode_oldest(w, work->protocol, work->oldest, work->nr_oldest, then_ns);
	cqs_encode_end(w, nest);
}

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
	encode_oldest(w, row->protocol, row->commands, row->nr, row->now_ns);
}

const struct cqs_table cqs_table_commands = {
	.row_size = sizeof(struct row),
	.read = read_commands,
	.encode = encode_row,
};
