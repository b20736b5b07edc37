// SPDX-License-Identifier: GPL-2.0
/*
 * A command that is sent makes this end its initiator, and one that arrives makes it the target.
 * Each waits in a hash table, under its role and id, for an answer that goes the other way. So one
 * QP can have both roles, as with the callbacks of NFS 4.1.
 *
 * A message that cannot be read may have been the answer to any command, or have aborted it. All
 * that wait are then given up as unfollowed, since to show one as stuck could be false.
 *
 * The slot that came free first is used first. So a target's command stays readable for a while
 * after its answer was posted, and a reader can tell from the ledger if that is still on its way.
 */
#include "record/commands.h"

#define SLACK 64U
/* It bounds each walk over the slots, which holds the lock. */
#define MAX_DEPTH 4096U
#define MAX_BAD_IN_A_ROW 8

#define NONE U32_MAX

/* How many slots a QP needs on which @depth commands can wait. */
u32 cqs_commands_slots_for(u32 depth)
{
	return min(depth, MAX_DEPTH) + SLACK;
}

size_t cqs_commands_size(u32 nr_slots)
{
	return sizeof(struct cqs_commands) + nr_slots * sizeof(struct cqs_followed_command) +
	       BIT(fls64(nr_slots)) * sizeof(u32);
}

static u32 *buckets_of(struct cqs_commands *commands)
{
	return (u32 *)(commands->slots + commands->nr_slots);
}

/* @commands is zeroed. */
void cqs_commands_init(struct cqs_commands *commands, u32 nr_slots, enum cqs_protocol_id protocol,
		       bool is_partial)
{
	cqs_lock_init(&commands->lock);
	commands->nr_slots = nr_slots;
	commands->hash_bits = fls64(nr_slots);
	commands->protocol = protocol;
	commands->header_len = cqs_protocols[protocol]->header_len;
	commands->is_partial = is_partial;
	commands->last_free = nr_slots - 1;
	for (u32 i = 0; i < nr_slots; i++)
		commands->slots[i].next = i + 1 < nr_slots ? i + 1 : NONE;
	for (u32 i = 0; i < BIT(commands->hash_bits); i++)
		buckets_of(commands)[i] = NONE;
}

/* The link that leads to that command, or else the one at the end of its bucket. */
static __always_inline u32 *find(struct cqs_commands *commands, enum cqs_role role, u64 id)
{
	u32 *link = &buckets_of(commands)[id * 0x9e3779b97f4a7c15ULL >> (64 - commands->hash_bits)];

	cqs_assert_locked(&commands->lock);
	while (*link != NONE &&
	       (commands->slots[*link].message.id != id || commands->slots[*link].role != role))
		link = &commands->slots[*link].next;
	return link;
}

/* Its slot keeps what it holds until it is used again. */
static __always_inline void retire(struct cqs_commands *commands, u32 *link,
				   enum cqs_command_counter outcome)
{
	u32 index = *link;
	struct cqs_followed_command *command = &commands->slots[index];

	*link = command->next;
	command->next = NONE;
	command->state = CQS_COMMAND_FREE;
	if (commands->first_free == NONE)
		commands->first_free = index;
	else
		commands->slots[commands->last_free].next = index;
	commands->last_free = index;
	commands->nr_waiting--;
	commands->totals.count[CQS_COMMANDS_PENDING] -= command->is_counted;
	commands->totals.count[outcome] += command->is_counted;
}

static void retire_slot(struct cqs_commands *commands, const struct cqs_followed_command *command,
			enum cqs_command_counter outcome)
{
	retire(commands, find(commands, command->role, command->message.id), outcome);
}

static void retire_all(struct cqs_commands *commands, enum cqs_command_counter outcome)
{
	for (u32 i = 0; commands->nr_waiting; i++) {
		if (commands->slots[i].state == CQS_COMMAND_WAITS)
			retire_slot(commands, &commands->slots[i], outcome);
	}
}

/* Returns its slot, of which the caller fills in the rest; or NULL if there is no room. */
static __always_inline struct cqs_followed_command *insert(struct cqs_commands *commands,
							   enum cqs_role role,
							   const struct cqs_message *message,
							   bool is_counted)
{
	u32 *link = find(commands, role, message->id);
	struct cqs_followed_command *command;

	/* Its initiator has given up the earlier command with this id, or sends it again. */
	if (unlikely(*link != NONE)) {
		retire(commands, link, CQS_COMMANDS_ABORTED);
		link = find(commands, role, message->id);
	}
	if (unlikely(commands->first_free == NONE)) {
		commands->totals.count[CQS_COMMANDS_UNFOLLOWED] += is_counted;
		commands->is_partial = true;
		return NULL;
	}
	*link = commands->first_free;
	command = &commands->slots[*link];
	commands->first_free = command->next;
	commands->nr_waiting++;
	commands->totals.count[CQS_COMMANDS_PENDING] += is_counted;
	command->message = *message;
	command->next = NONE;
	command->role = role;
	command->state = CQS_COMMAND_WAITS;
	command->is_counted = is_counted;
	return command;
}

static __always_inline void start(struct cqs_commands *commands, const struct cqs_message *message,
				  const struct cqs_carrier *send, u64 now_ns)
{
	bool is_counted = !(message->flags & CQS_IS_UPKEEP);
	struct cqs_followed_command *command;

	commands->totals.count[CQS_COMMANDS_STARTED] += is_counted;
	command =
		insert(commands, send ? CQS_ROLE_INITIATOR : CQS_ROLE_TARGET, message, is_counted);
	if (unlikely(!command))
		return;
	command->started_ns = now_ns;
	command->send = send ? *send : (struct cqs_carrier){};
}

static bool aborts(const struct cqs_followed_command *by, const struct cqs_followed_command *victim)
{
	if (victim->state != CQS_COMMAND_WAITS || victim->role != by->role ||
	    victim->started_ns > by->started_ns)
		return false;
	if (by->message.aborts == CQS_ABORTS_ONE)
		return victim->message.id == by->message.aborted_id;
	return by->message.aborts == CQS_ABORTS_ALL ||
	       (victim->message.flags & CQS_HAS_UNIT && victim->message.unit == by->message.unit);
}

static __cold noinline void abort_victims(struct cqs_commands *commands,
					  const struct cqs_followed_command *by)
{
	for (u32 i = 0; commands->nr_waiting && i < commands->nr_slots; i++) {
		if (aborts(by, &commands->slots[i]))
			retire_slot(commands, &commands->slots[i], CQS_COMMANDS_ABORTED);
	}
}

/* An answer without a command is for one that began before watching, or was given up. */
static __always_inline void answer(struct cqs_commands *commands, u64 id, bool agrees,
				   const struct cqs_carrier *send, u64 now_ns)
{
	u32 *link = find(commands, send ? CQS_ROLE_TARGET : CQS_ROLE_INITIATOR, id);
	struct cqs_followed_command *command;
	u64 ns;

	if (unlikely(*link == NONE))
		return;
	command = &commands->slots[*link];
	retire(commands, link, CQS_COMMANDS_ANSWERED);
	if (send) {
		command->send = *send;
		command->state = CQS_COMMAND_HAS_ANSWER;
	} else {
		commands->delivered = max(commands->delivered, command->send.number);
	}

	/* The clock can step back a little while it is being adjusted. */
	ns = max_t(s64, now_ns - command->started_ns, 0);
	if (command->is_counted)
		cqs_histogram_add(&commands->totals.latency, ns);
	if (unlikely(ns > commands->slowest.latency_ns) && !(command->message.flags & CQS_IS_IDLE))
		commands->slowest = (struct cqs_slowest_command){ ns, *command };
	if (unlikely(command->message.aborts) && agrees)
		abort_victims(commands, command);
}

static __cold noinline void lose_track(struct cqs_commands *commands)
{
	cqs_assert_locked(&commands->lock);
	commands->totals.count[CQS_COMMANDS_UNREAD]++;
	commands->is_partial = true;
	retire_all(commands, CQS_COMMANDS_UNFOLLOWED);
}

static __cold noinline void count_bad(struct cqs_commands *commands, enum cqs_reading cause)
{
	lose_track(commands);
	if (++commands->nr_bad_in_a_row == MAX_BAD_IN_A_ROW)
		WRITE_ONCE(commands->reading, cause);
}

/* @send is NULL for a message that has arrived. */
static __always_inline void take_message(struct cqs_commands *commands,
					 const struct cqs_header *header,
					 const struct cqs_carrier *send, bool may_answer,
					 u64 now_ns)
{
	struct cqs_message message = {};
	enum cqs_message_kind kind;

	cqs_assert_locked(&commands->lock);
	if (unlikely(commands->reading != CQS_READING))
		return;
	if (unlikely(!header->bytes))
		return count_bad(commands, CQS_READING_UNSAFE);
	kind = cqs_protocols[commands->protocol]->decode(header, &commands->decoder_state,
							 &message);
	if (unlikely(kind == CQS_MESSAGE_INVALID))
		return count_bad(commands, CQS_READING_NONSENSE);
	commands->nr_bad_in_a_row = 0;
	if (kind == CQS_MESSAGE_COMMAND)
		start(commands, &message, send, now_ns);
	else if (unlikely(kind == CQS_MESSAGE_UNCLEAR))
		lose_track(commands);
	else if (kind != CQS_MESSAGE_OTHER && may_answer)
		answer(commands, message.id, kind == CQS_MESSAGE_ANSWER, send, now_ns);
}

/* What is posted in the error state is flushed, and so answers nothing. */
void cqs_commands_sent(struct cqs_commands *commands, const struct cqs_header *header,
		       const struct cqs_carrier *send, bool qp_is_in_error, u64 now_ns)
{
	unsigned long flags;

	cqs_lock(&commands->lock, flags);
	take_message(commands, header, send, !qp_is_in_error, now_ns);
	cqs_unlock(&commands->lock, flags);
}

void cqs_commands_received(struct cqs_commands *commands, const struct cqs_header *header,
			   u64 now_ns)
{
	unsigned long flags;

	cqs_lock(&commands->lock, flags);
	take_message(commands, header, NULL, true, now_ns);
	cqs_unlock(&commands->lock, flags);
}

/* A message has arrived in a receive whose post was not seen. */
void cqs_commands_missed(struct cqs_commands *commands)
{
	unsigned long flags;

	cqs_lock(&commands->lock, flags);
	if (commands->reading == CQS_READING)
		lose_track(commands);
	cqs_unlock(&commands->lock, flags);
}

/* Its latency stays in the histogram, which cannot give back a sample. */
static void wait_again(struct cqs_commands *commands, struct cqs_followed_command *answered)
{
	struct cqs_followed_command was = *answered, *command;

	answered->state = CQS_COMMAND_FREE;
	commands->totals.count[CQS_COMMANDS_ANSWERED] -= was.is_counted;
	command = insert(commands, CQS_ROLE_TARGET, &was.message, was.is_counted);
	if (command) {
		command->started_ns = was.started_ns;
		command->send = (struct cqs_carrier){};
	}
}

/* The driver refused these requests. A command among them never began, and an answer is still owed. */
void cqs_commands_refused(struct cqs_commands *commands, u64 first_number, u64 nr)
{
	unsigned long flags;

	cqs_lock(&commands->lock, flags);
	for (u32 i = 0; i < commands->nr_slots; i++) {
		struct cqs_followed_command *command = &commands->slots[i];

		if (command->state == CQS_COMMAND_FREE || command->send.number - first_number >= nr)
			continue;
		if (command->state == CQS_COMMAND_HAS_ANSWER) {
			wait_again(commands, command);
			continue;
		}
		commands->totals.count[CQS_COMMANDS_STARTED] -= command->is_counted;
		commands->totals.count[CQS_COMMANDS_PENDING] -= command->is_counted;
		command->is_counted = false;
		retire_slot(commands, command, CQS_COMMANDS_ABORTED);
	}
	cqs_unlock(&commands->lock, flags);
}

static void end_all(struct cqs_commands *commands, enum cqs_command_counter outcome)
{
	retire_all(commands, outcome);
	for (u32 i = 0; i < commands->nr_slots; i++)
		commands->slots[i].state = CQS_COMMAND_FREE;
}

/* The QP has been destroyed or reset, or is no longer watched. */
void cqs_commands_end(struct cqs_commands *commands, enum cqs_command_counter outcome)
{
	unsigned long flags;

	cqs_lock(&commands->lock, flags);
	end_all(commands, outcome);
	commands->decoder_state = 0;
	cqs_unlock(&commands->lock, flags);
}

void cqs_commands_set_reading(struct cqs_commands *commands, enum cqs_reading reading)
{
	unsigned long flags;

	cqs_lock(&commands->lock, flags);
	if (reading != commands->reading) {
		end_all(commands, CQS_COMMANDS_UNFOLLOWED);
		commands->is_partial = true;
		commands->nr_bad_in_a_row = 0;
		WRITE_ONCE(commands->reading, reading);
	}
	cqs_unlock(&commands->lock, flags);
}

/* Commands that wait are still followed, but are in no count. */
void cqs_commands_reset(struct cqs_commands *commands)
{
	unsigned long flags;

	cqs_lock(&commands->lock, flags);
	for (u32 i = 0; i < commands->nr_slots; i++)
		commands->slots[i].is_counted = false;
	memset(&commands->totals, 0, sizeof(commands->totals));
	commands->slowest.latency_ns = 0;
	cqs_unlock(&commands->lock, flags);
}

void cqs_command_totals_add(struct cqs_command_totals *sum, const struct cqs_command_totals *more)
{
	for (unsigned int i = 0; i < CQS_NR_COMMAND_COUNTERS; i++)
		sum->count[i] += more->count[i];
	cqs_histogram_merge(&sum->latency, &more->latency);
}

/* Adds the counters, as they stand at one moment, to @sum. */
void cqs_commands_read(struct cqs_commands *commands, bool qp_is_in_error,
		       struct cqs_command_totals *sum)
{
	unsigned long flags;

	cqs_lock(&commands->lock, flags);
	for (unsigned int i = 0; i < CQS_NR_COMMAND_COUNTERS; i++)
		sum->count[i == CQS_COMMANDS_PENDING && qp_is_in_error ? CQS_COMMANDS_DIED : i] +=
			commands->totals.count[i];
	cqs_unlock(&commands->lock, flags);
	cqs_histogram_merge(&sum->latency, &commands->totals.latency);
}

/* Takes the slowest command since the last call, and returns how many have ever been answered. */
u64 cqs_commands_sample(struct cqs_commands *commands, struct cqs_slowest_command *slowest)
{
	unsigned long flags;
	u64 answered;

	cqs_lock(&commands->lock, flags);
	*slowest = commands->slowest;
	commands->slowest.latency_ns = 0;
	answered = commands->totals.count[CQS_COMMANDS_ANSWERED];
	cqs_unlock(&commands->lock, flags);
	return answered;
}
