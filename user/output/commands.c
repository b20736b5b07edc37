// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "output/commands.h"
#include "output/frames.h"
#include "util/units.h"

static bool is_at_target(const struct cqs_unanswered *command)
{
	return !strcmp(command->role, "target");
}

static const char *progress_text(const struct cqs_unanswered *command)
{
	static const char *const texts[][2] = {
		{ "undelivered", "not yet delivered" },
		{ "data_moving", "data moving" },
		{ "answer_posted", "answer posted" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		if (!strcmp(command->progress, texts[i][0]))
			return texts[i][1];
	}
	return command->progress;
}

const char *cqs_unanswered_text(struct cqs_pool *pool, const struct cqs_unanswered *command)
{
	struct cqs_texts words = {};

	cqs_texts_add(pool, &words, "%s %s", command->protocol, command->operation);
	if (command->bytes)
		cqs_texts_add(pool, &words, "of %s", cqs_size_text(command->bytes));
	if (command->block.is_known)
		cqs_texts_add(pool, &words, "at block %llu", command->block.value);
	if (command->lun.is_known)
		cqs_texts_add(pool, &words, "on %s %llu",
			      strcmp(command->protocol, "nvme") ? "LUN" : "namespace",
			      command->lun.value);
	return cqs_pool_format(pool, "%s, id 0x%llx: %s, %s old", cqs_texts_join(pool, &words, " "),
			       command->id, progress_text(command), cqs_time_text(command->age_ns));
}

static void add_optional(struct cqs_pool *pool, struct cqs_texts *cells,
			 struct cqs_optional_number number)
{
	*cqs_list_add(pool, cells) = number.is_known ? cqs_pool_format(pool, "%llu", number.value) :
						       "-";
}

struct cqs_grid cqs_commands_grid(struct cqs_pool *pool, const struct cqs_pending *pending)
{
	static const char *const headings[] = { "DEVICE",   ">QP",    "OWNER",	"ROLE",	 "COMMAND",
						">ID",	    ">LUN",   ">BLOCK", ">SIZE", ">AGE",
						"PROGRESS", "POSTER", NULL };
	struct cqs_grid grid = { headings };
	struct cqs_texts *cells = &grid.cells;
	size_t nr = 0;

	cqs_list_for_each(each, &pending->commands) {
		const struct cqs_unanswered *command = &each->command;
		const struct cqs_stack *stack = &command->poster.stack;

		if (command->idle || nr++ >= CQS_COMMANDS_SHOWN)
			continue;
		cqs_texts_add(pool, cells, "%s", each->queue.device);
		add_optional(pool, cells, each->queue.qpn);
		cqs_texts_add(pool, cells, "%s", each->queue.owner);
		cqs_texts_add(pool, cells, "%s", command->role);
		cqs_texts_add(pool, cells, "%s", command->operation);
		cqs_texts_add(pool, cells, "0x%llx", command->id);
		add_optional(pool, cells, command->lun);
		add_optional(pool, cells, command->block);
		cqs_texts_add(pool, cells, "%s",
			      command->bytes ? cqs_size_text(command->bytes) : "-");
		cqs_texts_add(pool, cells, "%s", cqs_time_text(command->age_ns));
		cqs_texts_add(pool, cells, "%s", progress_text(command));
		cqs_texts_add(pool, cells, "%s",
			      cqs_stack_depth(stack) ? cqs_frames_poster(stack) : "-");
	}
	return grid;
}

static void remark_on_unseen(struct cqs_pool *pool, const struct cqs_pending *pending,
			     struct cqs_texts *remarks)
{
	/* Each takes the QPs. */
	static const char *const texts[][2] = {
		{ "partial",
		  "Not known: whether %s has commands that began before watching, or before a message that could not be read. A message cannot be read if its receive was posted before watching began." },
		{ "off",
		  "Commands are not followed on %s: the module parameter follow_commands is off, or 'run' was given --no-commands." },
		{ "unreadable",
		  "Commands are not followed on %s: there is no safe way to read the messages." },
		{ "not_understood",
		  "Commands are not followed on %s: the messages are not those of its owner's protocol." },
		{ "no_memory", "Commands are not followed on %s, for lack of memory." },
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		struct cqs_texts qps = {};

		cqs_list_for_each(each, &pending->unseen_commands) {
			if (!strcmp(each->reason, texts[i][0]))
				cqs_texts_add(pool, &qps, "%s on %s QP %llu", each->queue.owner,
					      each->queue.device, each->queue.qpn.value);
		}
		if (qps.nr)
			cqs_texts_add(pool, remarks, texts[i][1], cqs_texts_sample(pool, &qps));
	}
}

struct cqs_texts cqs_commands_remarks(struct cqs_pool *pool, const struct cqs_pending *pending)
{
	struct cqs_texts remarks = {};
	size_t nr_idle = 0, nr_due;

	cqs_list_for_each(each, &pending->commands)
		nr_idle += each->command.idle;
	nr_due = pending->commands.nr - nr_idle;
	if (nr_due > CQS_COMMANDS_SHOWN)
		cqs_texts_add(
			pool, &remarks,
			"Of %zu commands without an answer, the oldest %d are listed; 'cqscope pending --json' has all.",
			nr_due, CQS_COMMANDS_SHOWN);
	if (nr_idle)
		cqs_texts_add(pool, &remarks,
			      "Commands that are meant to wait, as NVMe's event request is: %zu.",
			      nr_idle);
	remark_on_unseen(pool, pending, &remarks);
	return remarks;
}

static void print_oldest_sender(const struct cqs_pending *pending)
{
	for (size_t i = 0; i < MIN(pending->commands.nr, CQS_COMMANDS_SHOWN); i++) {
		const struct cqs_pending_command *each = &pending->commands.at[i];

		if (each->command.idle || is_at_target(&each->command))
			continue;
		printf("\nThe oldest that was sent, 0x%llx, was posted by\n", each->command.id);
		cqs_frames_print(4, &each->command.poster.stack);
		return;
	}
}

bool cqs_commands_print(const struct cqs_pending *pending)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_grid grid = cqs_commands_grid(pool, pending);

	if (grid.cells.nr) {
		puts("Commands without an answer:");
		cqs_grid_print(&grid);
		print_oldest_sender(pending);
	}
	cqs_pool_free(pool);
	return grid.cells.nr;
}
