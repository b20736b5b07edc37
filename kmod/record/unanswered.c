// SPDX-License-Identifier: GPL-2.0
#include "record/unanswered.h"

/* What is looked at in one hold of the lock that messages take. */
#define SLOTS_AT_ONCE 32U

const char *const cqs_progress_names[CQS_NR_PROGRESSES] = {
	[CQS_PROGRESS_SENT] = "sent",
	[CQS_PROGRESS_UNDELIVERED] = "undelivered",
	[CQS_PROGRESS_DELIVERED] = "delivered",
	[CQS_PROGRESS_DATA_MOVING] = "data_moving",
	[CQS_PROGRESS_ANSWER_POSTED] = "answer_posted",
};

const char *const cqs_role_names[2] = {
	[CQS_ROLE_INITIATOR] = "initiator", [CQS_ROLE_TARGET] = "target"
};

const char *const cqs_reading_names[CQS_NR_READINGS] = {
	[CQS_READING] = "followed",
	[CQS_READING_OFF] = "off",
	[CQS_READING_UNSAFE] = "unreadable",
	[CQS_READING_NONSENSE] = "not_understood",
};

/* Returns CQS_NR_PROGRESSES for a command that is over, as far as anyone can tell. */
static enum cqs_progress progress_of(const struct cqs_followed_command *command, u64 delivered,
				     const struct cqs_sends_view *sends)
{
	bool is_delivered = command->send.number <= max(delivered, sends->last_succeeded);
	bool is_overdue = !is_delivered && command->send.signalled && !sends->is_polled_on_demand;

	if (command->state == CQS_COMMAND_HAS_ANSWER && is_overdue)
		return CQS_PROGRESS_ANSWER_POSTED;
	if (command->state != CQS_COMMAND_WAITS)
		return CQS_NR_PROGRESSES;
	if (is_delivered)
		return CQS_PROGRESS_DELIVERED;
	return is_overdue ? CQS_PROGRESS_UNDELIVERED : CQS_PROGRESS_SENT;
}

/* Where one that began at @started_ns goes, or NULL if it is the youngest and there is no room. */
static struct cqs_followed_command *place_for(struct cqs_unanswered *list, u64 started_ns)
{
	struct cqs_followed_command *youngest = NULL;

	if (list->nr < list->room)
		return &list->at[list->nr++];
	for (u32 i = 0; i < list->nr; i++) {
		if (list->at[i].started_ns > (youngest ? youngest->started_ns : started_ns))
			youngest = &list->at[i];
	}
	return youngest;
}

/* A command that waits throughout is in the list. Give it either little room, or room for all. */
void cqs_unanswered_take(struct cqs_unanswered *list, struct cqs_commands *commands,
			 const struct cqs_sends_view *sends, bool with_idle)
{
	unsigned long flags;

	list->nr = 0;
	list->nr_in_all = 0;
	list->protocol = commands->protocol;
	for (u32 i = 0; i < commands->nr_slots;) {
		cqs_lock(&commands->lock, flags);
		for (u32 end = min(i + SLOTS_AT_ONCE, commands->nr_slots); i < end; i++) {
			struct cqs_followed_command *command = &commands->slots[i], *copy;
			enum cqs_progress progress =
				progress_of(command, commands->delivered, sends);

			if (progress == CQS_NR_PROGRESSES ||
			    (command->message.flags & CQS_IS_IDLE && !with_idle))
				continue;
			list->nr_in_all++;
			copy = place_for(list, command->started_ns);
			if (copy) {
				*copy = *command;
				copy->progress = progress;
			}
		}
		list->reading = commands->reading;
		list->is_partial = commands->is_partial;
		cqs_unlock(&commands->lock, flags);
	}
}

static int compare(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static u64 buffer_of(const struct cqs_followed_command *command)
{
	return (u64)command->message.rkey << 32 | command->message.place;
}

static int by_key(const void *a, const void *b)
{
	return compare(buffer_of(a), buffer_of(b));
}

static int by_age(const void *left, const void *right)
{
	const struct cqs_followed_command *a = left, *b = right;

	return compare(a->started_ns, b->started_ns) ?: compare(a->send.number, b->send.number);
}

void cqs_unanswered_sort_by_key(struct cqs_unanswered *list)
{
	cqs_sort(list->at, list->nr, sizeof(*list->at), by_key);
}

/* Commands can share a key, so the transfer is for the last whose buffer begins at or before it. */
void cqs_unanswered_note_transfer(struct cqs_unanswered *list, const struct cqs_transfer *transfer)
{
	u64 wanted = (u64)transfer->rkey << 32 | transfer->remote_place;
	struct cqs_followed_command *command;
	u32 low = 0, high = list->nr;

	while (low < high) {
		u32 middle = low + (high - low) / 2;

		if (buffer_of(&list->at[middle]) <= wanted)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return;
	command = &list->at[low - 1];
	if (command->role == CQS_ROLE_TARGET && command->progress == CQS_PROGRESS_DELIVERED &&
	    command->message.flags & CQS_HAS_KEY &&
	    wanted - buffer_of(command) < command->message.bytes)
		command->progress = CQS_PROGRESS_DATA_MOVING;
}

void cqs_unanswered_sort_by_age(struct cqs_unanswered *list)
{
	cqs_sort(list->at, list->nr, sizeof(*list->at), by_age);
}
