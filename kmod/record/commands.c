// SPDX-License-Identifier: GPL-2.0
/*
 * A command that is sent makes this end its initiator, and one that arrives makes it the target.
 * Each waits in a table, under its role and id, for an answer that goes the other way. So one
 * QP can have both roles, as with the callbacks of NFS 4.1.
 *
 * A message that cannot be read may have been the answer to any command, or have aborted it. All
 * that wait are then given up as unfollowed, since to show one as stuck could be false.
 *
 * The low bits of an id give its home slot. Initiators count their ids up, or draw them from a
 * small range, so nearly every command finds its home free. One that does not is displaced: it
 * borrows any other slot, and its home lists it.
 *
 * A slot keeps what it holds until it is used again. So a target's command stays readable for a
 * while after its answer was posted, and a reader can tell from the ledger if that is on its way.
 */
#include "record/commands.h"

#define SLACK 64U
/* It bounds each walk over the slots, which holds the lock. */
#define MAX_SLOTS 4096U
#define MAX_BAD_IN_A_ROW 8

/* How many slots a QP needs on which @depth commands can wait. */
u32 cqs_commands_slots_for(u32 depth)
{
	return BIT(fls64(min(depth, MAX_SLOTS - SLACK) + SLACK - 1));
}

size_t cqs_commands_size(u32 nr_slots)
{
	return sizeof(struct cqs_commands) + nr_slots * sizeof(struct cqs_followed_command);
}

/* @commands is zeroed, and @nr_slots is a power of two. */
void cqs_commands_init(struct cqs_commands *commands, u32 nr_slots, enum cqs_protocol_id protocol,
		       bool is_partial)
{
	cqs_lock_init(&commands->lock);
	commands->nr_slots = nr_slots;
	commands->id_mask = nr_slots - 1;
	commands->protocol = protocol;
	commands->read_as = protocol;
	commands->header_len = cqs_protocols[protocol]->header_len;
	commands->is_partial = is_partial;
}

static void set_reading(struct cqs_commands *commands, enum cqs_reading reading)
{
	WRITE_ONCE(commands->reading, reading);
	commands->read_as = reading == CQS_READING ? commands->protocol : CQS_PROTOCOL_NONE;
}

static bool waits_as(const struct cqs_followed_command *command, enum cqs_role role, u64 id)
{
	return command->state == CQS_COMMAND_WAITS && command->role == role &&
	       command->message.id == id;
}

/* Returns the command that waits with this role and id, and takes it off any list; or NULL. */
static struct cqs_followed_command *unlist(struct cqs_commands *commands, enum cqs_role role,
					   u64 id)
{
	struct cqs_followed_command *command = cqs_commands_home(commands, id);

	cqs_assert_locked(&commands->lock);
	if (waits_as(command, role, id))
		return command;
	for (u16 *link = &command->first_displaced; *link; link = &command->next_displaced) {
		command = &commands->slots[*link - 1];
		if (waits_as(command, role, id)) {
			*link = command->next_displaced;
			return command;
		}
	}
	return NULL;
}

static void retire_slot(struct cqs_commands *commands, struct cqs_followed_command *command,
			enum cqs_command_counter outcome)
{
	unlist(commands, command->role, command->message.id);
	cqs_commands_retire(commands, command, command->is_counted, outcome);
}

static void retire_all(struct cqs_commands *commands, enum cqs_command_counter outcome)
{
	for (u32 i = 0; commands->nr_waiting; i++) {
		if (commands->slots[i].state == CQS_COMMAND_WAITS)
			retire_slot(commands, &commands->slots[i], outcome);
	}
}

/* Returns a slot for a new command, or NULL if there is no room. */
static struct cqs_followed_command *make_room(struct cqs_commands *commands, enum cqs_role role,
					      u64 id)
{
	struct cqs_followed_command *home = cqs_commands_home(commands, id);
	struct cqs_followed_command *command = unlist(commands, role, id);

	/* Its initiator has given up the earlier command with this id, or sends it again. */
	if (command)
		cqs_commands_retire(commands, command, command->is_counted, CQS_COMMANDS_ABORTED);
	if (home->state != CQS_COMMAND_WAITS)
		return home;
	if (commands->nr_waiting == commands->nr_slots) {
		commands->is_partial = true;
		return NULL;
	}
	do {
		command = &commands->slots[++commands->last_borrowed & commands->id_mask];
	} while (command->state == CQS_COMMAND_WAITS);
	command->next_displaced = home->first_displaced;
	home->first_displaced = command - commands->slots + 1;
	return command;
}

static void insert(struct cqs_commands *commands, const struct cqs_message *message,
		   const struct cqs_carrier *send, bool is_counted, u64 started_ns)
{
	struct cqs_followed_command *command =
		make_room(commands, send ? CQS_ROLE_INITIATOR : CQS_ROLE_TARGET, message->id);

	if (!command) {
		commands->totals.count[CQS_COMMANDS_UNFOLLOWED] += is_counted;
		return;
	}
	command->message = *message;
	cqs_commands_begin(commands, command, send, is_counted, started_ns);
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

static void abort_victims(struct cqs_commands *commands, const struct cqs_followed_command *by)
{
	for (u32 i = 0; commands->nr_waiting && i < commands->nr_slots; i++) {
		if (aborts(by, &commands->slots[i]))
			retire_slot(commands, &commands->slots[i], CQS_COMMANDS_ABORTED);
	}
}

static void lose_track(struct cqs_commands *commands)
{
	cqs_assert_locked(&commands->lock);
	commands->totals.count[CQS_COMMANDS_UNREAD]++;
	commands->is_partial = true;
	retire_all(commands, CQS_COMMANDS_UNFOLLOWED);
}

static void count_bad(struct cqs_commands *commands, enum cqs_reading cause)
{
	lose_track(commands);
	if (++commands->nr_bad_in_a_row == MAX_BAD_IN_A_ROW)
		set_reading(commands, cause);
}

/* An answer without a command is for one that began before watching, or was given up. */
static void answer(struct cqs_commands *commands, u64 id, bool agrees,
		   const struct cqs_carrier *send, u64 now_ns)
{
	struct cqs_followed_command *command =
		unlist(commands, send ? CQS_ROLE_TARGET : CQS_ROLE_INITIATOR, id);

	if (!command)
		return;
	cqs_commands_answer(commands, command, send, command->is_counted, now_ns);
	if (command->message.aborts && agrees)
		abort_victims(commands, command);
}

/* @send is NULL for a message that has arrived. */
static void take_message(struct cqs_commands *commands, const struct cqs_header *header,
			 const struct cqs_carrier *send, bool may_answer, u64 now_ns)
{
	struct cqs_message message = {};
	enum cqs_message_kind kind;

	cqs_assert_locked(&commands->lock);
	if (commands->reading != CQS_READING)
		return;
	if (!header->bytes)
		return count_bad(commands, CQS_READING_UNSAFE);
	kind = cqs_decode(commands->protocol, header, &commands->decoder_state, &message);
	if (kind == CQS_MESSAGE_INVALID)
		return count_bad(commands, CQS_READING_NONSENSE);
	commands->nr_bad_in_a_row = 0;
	if (kind == CQS_MESSAGE_COMMAND) {
		bool is_counted = !(message.flags & CQS_IS_UPKEEP);

		commands->totals.count[CQS_COMMANDS_STARTED] += is_counted;
		insert(commands, &message, send, is_counted, now_ns);
	} else if (kind == CQS_MESSAGE_UNCLEAR) {
		lose_track(commands);
	} else if (kind != CQS_MESSAGE_OTHER && may_answer) {
		answer(commands, message.id, kind == CQS_MESSAGE_ANSWER, send, now_ns);
	}
}

/* These two take no struct, so that their callers can keep theirs in registers. */
void cqs_commands_take_sent(struct cqs_commands *commands, const void *bytes, u32 message_len,
			    u64 number, u32 chain, bool signalled, bool may_answer, u64 now_ns)
{
	take_message(commands, &(struct cqs_header){ bytes, message_len },
		     &(struct cqs_carrier){ number, chain, signalled }, may_answer, now_ns);
}

void cqs_commands_take_received(struct cqs_commands *commands, const void *bytes, u32 message_len,
				u64 now_ns)
{
	take_message(commands, &(struct cqs_header){ bytes, message_len }, NULL, true, now_ns);
}

/* Or the latency is negative: the clock can step back a little while it is being adjusted. */
__cold void cqs_commands_time_slowest(struct cqs_commands *commands,
				      const struct cqs_followed_command *command, s64 ns)
{
	cqs_assert_locked(&commands->lock);
	if (command->is_counted)
		cqs_histogram_add(&commands->totals.latency, max_t(s64, ns, 0));
	if (ns > 0 && !(command->message.flags & CQS_IS_IDLE))
		commands->slowest = (struct cqs_slowest_command){ ns, *command };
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
	struct cqs_followed_command was = *answered;

	answered->state = CQS_COMMAND_FREE;
	commands->totals.count[CQS_COMMANDS_ANSWERED] -= was.is_counted;
	insert(commands, &was.message, NULL, was.is_counted, was.started_ns);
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
		set_reading(commands, reading);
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
	slowest->latency_ns = commands->slowest.latency_ns;
	if (slowest->latency_ns)
		slowest->command = commands->slowest.command;
	commands->slowest.latency_ns = 0;
	answered = commands->totals.count[CQS_COMMANDS_ANSWERED];
	cqs_unlock(&commands->lock, flags);
	return answered;
}
