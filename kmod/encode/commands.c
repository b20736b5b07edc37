// SPDX-License-Identifier: GPL-2.0
#include "encode/commands.h"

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
	cqs_encode_age(w, CQS_A_AGE, command->started_ns, now_ns);
	cqs_encode_number(w, CQS_A_CHAIN, command->send.chain);
	cqs_encode_end(w, item);
}

void cqs_encode_commands(struct cqs_writer *w, enum cqs_protocol_id protocol,
			 const struct cqs_followed_command *commands, u32 nr, u64 now_ns)
{
	struct nlattr *list = cqs_encode_begin(w, CQS_A_OLDEST);

	for (u32 i = 0; i < nr; i++)
		encode_command(w, protocol, &commands[i], now_ns);
	cqs_encode_end(w, list);
}

void cqs_encode_dead_commands(struct cqs_writer *w, enum cqs_protocol_id protocol, u32 nr_died,
			      const struct cqs_followed_command *oldest, u32 nr_oldest, u64 then_ns)
{
	struct nlattr *nest = cqs_encode_begin(w, CQS_A_DEAD_COMMANDS);

	cqs_encode_number(w, CQS_A_COUNT, nr_died);
	cqs_encode_commands(w, protocol, oldest, nr_oldest, then_ns);
	cqs_encode_end(w, nest);
}
