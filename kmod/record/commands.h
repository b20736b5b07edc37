/* SPDX-License-Identifier: GPL-2.0 */
/* One QP's commands, from start to answer. commands.c tells how it works. Any context. */
#ifndef CQS_COMMANDS_H
#define CQS_COMMANDS_H

#include "lib/histogram.h"
#include "record/protocol/protocols.h"

enum cqs_role {
	CQS_ROLE_INITIATOR,
	CQS_ROLE_TARGET,
};

enum cqs_command_state {
	CQS_COMMAND_FREE,
	CQS_COMMAND_WAITS,
	CQS_COMMAND_HAS_ANSWER, /* at a target: posted, which is not yet delivered */
};

/* Whether a QP's messages are read, and else why not. */
enum cqs_reading {
	CQS_READING,
	CQS_READING_OFF,
	CQS_READING_UNSAFE, /* its buffers cannot be reached safely */
	CQS_READING_NONSENSE, /* its messages are not of the protocol */
	CQS_NR_READINGS
};

/* The Send that carries a message, as the ledger has it. */
struct cqs_carrier {
	u64 number;
	u32 chain;
	u8 signalled;
};

struct cqs_followed_command {
	struct cqs_message message;
	u64 started_ns;
	struct cqs_carrier send; /* of the command at an initiator, and of the answer at a target */
	u16 first_displaced; /* of those whose home this slot is; as the next, an index plus 1, or 0 */
	u16 next_displaced;
	union {
		struct {
			u8 role;
			u8 state;
			u8 is_counted;
			u8 progress; /* only in a reader's copy */
		};
		u32 marks; /* all four */
	};
};

struct cqs_command_totals {
	u64 count[CQS_NR_COMMAND_COUNTERS];
	struct cqs_histogram latency;
};

struct cqs_slowest_command {
	u64 latency_ns; /* 0 if there is none */
	struct cqs_followed_command command;
};

/* One block of cqs_commands_size() bytes, with no pointer in it. */
struct cqs_commands {
	u32 nr_slots; /* a power of two */
	u32 id_mask; /* one less */
	u32 header_len; /* its protocol's */
	u8 protocol;

	cqs_lock_t lock; /* protects the rest */
	u8 reading; /* may be read without the lock */
	u8 read_as; /* its protocol while it is reading, and else none */
	u8 decoder_state;
	u8 nr_bad_in_a_row;
	u8 is_partial; /* there may be commands that are not here */
	u32 nr_waiting;
	u32 last_borrowed; /* the slot that a displaced command took last */
	u64 delivered; /* the last Send whose command has been answered */
	struct cqs_slowest_command slowest; /* since it was last taken */
	struct cqs_command_totals totals;
	struct cqs_followed_command slots[];
};

u32 cqs_commands_slots_for(u32 depth);
size_t cqs_commands_size(u32 nr_slots);
void cqs_commands_init(struct cqs_commands *commands, u32 nr_slots, enum cqs_protocol_id protocol,
		       bool is_partial);

static inline bool cqs_commands_are_read(const struct cqs_commands *commands)
{
	return READ_ONCE(commands->reading) == CQS_READING;
}

void cqs_commands_refused(struct cqs_commands *commands, u64 first_number, u64 nr);
void cqs_commands_missed(struct cqs_commands *commands);

void cqs_commands_end(struct cqs_commands *commands, enum cqs_command_counter outcome);
void cqs_commands_set_reading(struct cqs_commands *commands, enum cqs_reading reading);
void cqs_commands_reset(struct cqs_commands *commands);

void cqs_command_totals_add(struct cqs_command_totals *sum, const struct cqs_command_totals *more);
void cqs_commands_read(struct cqs_commands *commands, bool qp_is_in_error,
		       struct cqs_command_totals *sum);
u64 cqs_commands_sample(struct cqs_commands *commands, struct cqs_slowest_command *slowest);

/* What each message does to the table, under its lock. The rare cases are in commands.c. */
void cqs_commands_take_sent(struct cqs_commands *commands, const void *bytes, u32 message_len,
			    u64 number, u32 chain, bool signalled, bool may_answer, u64 now_ns);
void cqs_commands_take_received(struct cqs_commands *commands, const void *bytes, u32 message_len,
				u64 now_ns);
void cqs_commands_time_slowest(struct cqs_commands *commands,
			       const struct cqs_followed_command *command, s64 ns);

/* An id is opaque, so some initiators count in the byte order that the protocol does not use. */
static __always_inline struct cqs_followed_command *cqs_commands_home(struct cqs_commands *commands,
								      u32 id)
{
	return &commands->slots[(id ^ swab32(id)) & commands->id_mask];
}

static __always_inline u32 cqs_waiting_marks(enum cqs_role role, bool is_counted)
{
	struct cqs_followed_command like = { .role = role,
					     .state = CQS_COMMAND_WAITS,
					     .is_counted = is_counted };

	return like.marks;
}

static __always_inline void cqs_command_set_send(struct cqs_followed_command *command,
						 const struct cqs_carrier *send)
{
	command->send.number = send->number;
	command->send.chain = send->chain;
	command->send.signalled = send->signalled;
}

/* It is on no list. */
static __always_inline void cqs_commands_retire(struct cqs_commands *commands,
						struct cqs_followed_command *command,
						bool is_counted, enum cqs_command_counter outcome)
{
	command->state = CQS_COMMAND_FREE;
	commands->nr_waiting--;
	commands->totals.count[CQS_COMMANDS_PENDING] -= is_counted;
	commands->totals.count[outcome] += is_counted;
}

/* It has the slot, and its message is there. @send is NULL for a command that has arrived. */
static __always_inline void cqs_commands_begin(struct cqs_commands *commands,
					       struct cqs_followed_command *command,
					       const struct cqs_carrier *send, bool is_counted,
					       u64 started_ns)
{
	commands->nr_waiting++;
	commands->totals.count[CQS_COMMANDS_PENDING] += is_counted;
	command->started_ns = started_ns;
	cqs_command_set_send(command, send ?: &(struct cqs_carrier){});
	command->marks = cqs_waiting_marks(send ? CQS_ROLE_INITIATOR : CQS_ROLE_TARGET, is_counted);
}

/* It is on no list. @send is NULL for an answer that has arrived. */
static __always_inline void cqs_commands_answer(struct cqs_commands *commands,
						struct cqs_followed_command *command,
						const struct cqs_carrier *send, bool is_counted,
						u64 now_ns)
{
	u64 ns = now_ns - command->started_ns;

	cqs_commands_retire(commands, command, is_counted, CQS_COMMANDS_ANSWERED);
	if (send) {
		cqs_command_set_send(command, send);
		command->state = CQS_COMMAND_HAS_ANSWER;
	} else if (likely(command->send.number > commands->delivered)) {
		commands->delivered = command->send.number;
	}
	if (unlikely(ns > commands->slowest.latency_ns))
		cqs_commands_time_slowest(commands, command, ns);
	else if (is_counted)
		cqs_histogram_add(&commands->totals.latency, ns);
}

/* Returns false, and has changed nothing, unless the message is for I/O and its home will do. */
static __always_inline bool cqs_commands_take_io(struct cqs_commands *commands, u8 protocol,
						 const struct cqs_header *header,
						 const struct cqs_carrier *send, u64 now_ns)
{
	struct cqs_followed_command *command;
	enum cqs_message_kind kind;
	u64 id;

	kind = cqs_classify_io(protocol, header, &commands->decoder_state, &id);
	if (kind == CQS_MESSAGE_COMMAND) {
		command = cqs_commands_home(commands, id);
		if (unlikely(command->state == CQS_COMMAND_WAITS || command->first_displaced))
			return false;
		command->message.id = id;
		cqs_describe_io(protocol, header, &command->message);
		commands->totals.count[CQS_COMMANDS_STARTED]++;
		cqs_commands_begin(commands, command, send, true, now_ns);
	} else if (likely(kind == CQS_MESSAGE_ANSWER)) {
		u32 marks = cqs_waiting_marks(send ? CQS_ROLE_TARGET : CQS_ROLE_INITIATOR, true);

		command = cqs_commands_home(commands, id);
		if (unlikely(command->marks != marks || command->message.id != id ||
			     command->message.aborts))
			return false;
		cqs_commands_answer(commands, command, send, true, now_ns);
	} else {
		return false;
	}
	commands->nr_bad_in_a_row = 0;
	return true;
}

/* Each protocol gets its own copy, which need not ask again which it is. */
static __always_inline bool cqs_commands_try_io(struct cqs_commands *commands,
						const struct cqs_header *header,
						const struct cqs_carrier *send, u64 now_ns)
{
	cqs_assert_locked(&commands->lock);
	if (unlikely(!header->bytes))
		return false;
	if (commands->read_as == CQS_PROTOCOL_ISER)
		return cqs_commands_take_io(commands, CQS_PROTOCOL_ISER, header, send, now_ns);
	return commands->read_as == CQS_PROTOCOL_NVME &&
	       cqs_commands_take_io(commands, CQS_PROTOCOL_NVME, header, send, now_ns);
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
	if (unlikely(qp_is_in_error || !cqs_commands_try_io(commands, header, send, now_ns)))
		cqs_commands_take_sent(commands, header->bytes, header->message_len, send->number,
				       send->chain, send->signalled, !qp_is_in_error, now_ns);
	cqs_unlock_bare(&commands->lock);
}

static __always_inline void cqs_commands_received(struct cqs_commands *commands,
						  const struct cqs_header *header, u64 now_ns)
{
	cqs_lock_bare(&commands->lock);
	if (unlikely(!cqs_commands_try_io(commands, header, NULL, now_ns)))
		cqs_commands_take_received(commands, header->bytes, header->message_len, now_ns);
	cqs_unlock_bare(&commands->lock);
}

#endif
