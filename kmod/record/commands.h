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

#endif
