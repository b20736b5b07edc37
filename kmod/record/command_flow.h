/* SPDX-License-Identifier: GPL-2.0 */
/* What each message does to the table of commands. The rare cases are in commands.c. */
#ifndef CQS_COMMAND_FLOW_H
#define CQS_COMMAND_FLOW_H

#include "record/commands.h"

/* All under the table's lock. */
struct cqs_followed_command *cqs_commands_unlist(struct cqs_commands *commands, enum cqs_role role,
						 u64 id);
struct cqs_followed_command *cqs_commands_make_room(struct cqs_commands *commands,
						    enum cqs_role role, u64 id);
void cqs_commands_abort_victims(struct cqs_commands *commands,
				const struct cqs_followed_command *by);
void cqs_commands_keep_slowest(struct cqs_commands *commands,
			       const struct cqs_followed_command *command, u64 ns);
void cqs_commands_count_bad(struct cqs_commands *commands, enum cqs_reading cause);
void cqs_commands_take_other(struct cqs_commands *commands, enum cqs_message_kind kind);

static __always_inline struct cqs_followed_command *cqs_commands_home(struct cqs_commands *commands,
								      u64 id)
{
	return &commands->slots[id & (commands->nr_slots - 1)];
}

static __always_inline bool cqs_command_waits_as(const struct cqs_followed_command *command,
						 enum cqs_role role, u64 id)
{
	return command->role == role && command->state == CQS_COMMAND_WAITS &&
	       command->message.id == id;
}

/* @send is NULL for a command that has arrived. */
static __always_inline void cqs_commands_insert(struct cqs_commands *commands,
						const struct cqs_message *message,
						const struct cqs_carrier *send, bool is_counted,
						u64 started_ns)
{
	struct cqs_followed_command *command = cqs_commands_home(commands, message->id);
	enum cqs_role role = send ? CQS_ROLE_INITIATOR : CQS_ROLE_TARGET;

	if (unlikely(command->state == CQS_COMMAND_WAITS || command->first_displaced)) {
		command = cqs_commands_make_room(commands, role, message->id);
		if (!command) {
			commands->totals.count[CQS_COMMANDS_UNFOLLOWED] += is_counted;
			return;
		}
	}
	commands->nr_waiting++;
	commands->totals.count[CQS_COMMANDS_PENDING] += is_counted;
	command->message = *message;
	command->started_ns = started_ns;
	command->send = send ? *send : (struct cqs_carrier){};
	command->role = role;
	command->state = CQS_COMMAND_WAITS;
	command->is_counted = is_counted;
}

/* It is on no list. */
static __always_inline void cqs_commands_retire(struct cqs_commands *commands,
						struct cqs_followed_command *command,
						enum cqs_command_counter outcome)
{
	u64 is_counted = command->is_counted;

	command->state = CQS_COMMAND_FREE;
	commands->nr_waiting--;
	commands->totals.count[CQS_COMMANDS_PENDING] -= is_counted;
	commands->totals.count[outcome] += is_counted;
}

/* An answer without a command is for one that began before watching, or was given up. */
static __always_inline void cqs_commands_answer(struct cqs_commands *commands, u64 id, bool agrees,
						const struct cqs_carrier *send, u64 now_ns)
{
	enum cqs_role role = send ? CQS_ROLE_TARGET : CQS_ROLE_INITIATOR;
	struct cqs_followed_command *command = cqs_commands_home(commands, id);
	u64 ns;

	if (unlikely(!cqs_command_waits_as(command, role, id))) {
		command = cqs_commands_unlist(commands, role, id);
		if (!command)
			return;
	}
	cqs_commands_retire(commands, command, CQS_COMMANDS_ANSWERED);
	if (send) {
		command->send = *send;
		command->state = CQS_COMMAND_HAS_ANSWER;
	} else {
		commands->delivered = max(commands->delivered, command->send.number);
	}

	/* The clock can step back a little while it is being adjusted. */
	ns = max_t(s64, now_ns - command->started_ns, 0);
	if (likely(command->is_counted))
		cqs_histogram_add(&commands->totals.latency, ns);
	if (unlikely(ns > commands->slowest.latency_ns))
		cqs_commands_keep_slowest(commands, command, ns);
	if (unlikely(command->message.aborts) && agrees)
		cqs_commands_abort_victims(commands, command);
}

/* @send is NULL for a message that has arrived. */
static __always_inline void cqs_commands_take(struct cqs_commands *commands,
					      const struct cqs_header *header,
					      const struct cqs_carrier *send, bool may_answer,
					      u64 now_ns)
{
	struct cqs_message message __uninitialized;
	enum cqs_message_kind kind;

	cqs_assert_locked(&commands->lock);
	if (unlikely(commands->reading != CQS_READING))
		return;
	if (unlikely(!header->bytes))
		return cqs_commands_count_bad(commands, CQS_READING_UNSAFE);
	kind = cqs_decode(commands->protocol, header, &commands->decoder_state, &message);
	if (kind == CQS_MESSAGE_COMMAND) {
		bool is_counted = !(message.flags & CQS_IS_UPKEEP);

		commands->totals.count[CQS_COMMANDS_STARTED] += is_counted;
		cqs_commands_insert(commands, &message, send, is_counted, now_ns);
	} else if (unlikely(kind != CQS_MESSAGE_ANSWER && kind != CQS_MESSAGE_REFUSAL)) {
		return cqs_commands_take_other(commands, kind);
	} else if (likely(may_answer)) {
		cqs_commands_answer(commands, message.id, kind == CQS_MESSAGE_ANSWER, send, now_ns);
	}
	commands->nr_bad_in_a_row = 0;
}

/*
 * These two take the lock bare. header->bytes is NULL if the message could not be read. Call for a
 * Send before the driver sees it. What is posted in the error state is flushed, and answers nothing.
 */
static __always_inline void cqs_commands_sent(struct cqs_commands *commands,
					      const struct cqs_header *header,
					      const struct cqs_carrier *send, bool qp_is_in_error,
					      u64 now_ns)
{
	cqs_lock_bare(&commands->lock);
	cqs_commands_take(commands, header, send, !qp_is_in_error, now_ns);
	cqs_unlock_bare(&commands->lock);
}

static __always_inline void cqs_commands_received(struct cqs_commands *commands,
						  const struct cqs_header *header, u64 now_ns)
{
	cqs_lock_bare(&commands->lock);
	cqs_commands_take(commands, header, NULL, true, now_ns);
	cqs_unlock_bare(&commands->lock);
}

#endif
