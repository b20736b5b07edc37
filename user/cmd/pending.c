// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/source.h"
#include "model/context.h"
#include "output/commands.h"
#include "output/pending.h"
#include "util/units.h"

enum {
	OLDER_THAN = CQS_LONG_ONLY
};

static error_t parse(int key, char *text, struct argp_state *state)
{
	if (key != OLDER_THAN)
		return ARGP_ERR_UNKNOWN;
	*(u64 *)state->input =
		cqs_units_argument(CQS_TIME, "older-than", text, 0, CQS_MAX_DURATION);
	return 0;
}

static const struct argp argp = {
	.options =
		(const struct argp_option[]){
			{ "older-than", OLDER_THAN, "TIME", 0,
			  "Leave out younger commands and requests" },
			{},
		},
	.parser = parse,
	.args_doc = "[FILE]",
	.doc = "Show commands without an answer and outstanding work requests, with their age and who posted them, and each QP "
	       "whose peer waits for a receive.\v"
	       "Examples:\n"
	       "  cqscope pending --older-than 1s\n"
	       "  cqscope pending --json | jq '.pending[] | select(.idle | not)'",
	.children = (const struct argp_child[]){ { &cqs_source_argp }, {} },
};

static void choose_commands(struct cqs_recording *recording, u64 min_age_ns)
{
	struct cqs_pending_commands *commands = &recording->pending.commands;

	cqs_list_keep(each, commands, each->command.age_ns >= min_age_ns);
	for (size_t i = 0; i < commands->nr && (cqs_wants_json || i < CQS_COMMANDS_SHOWN); i++)
		cqs_source_name_frames(recording, &cqs_pending_command_type, &commands->at[i]);
}

int cqs_cmd_pending(int argc, char **argv)
{
	struct cqs_recording *recording;
	u64 min_age_ns = 0;

	cqs_command_parse(&argp, argc, argv, &min_age_ns);
	recording = cqs_source_open(cqs_live_status);
	if (recording->is_live) {
		cqs_live_pending(recording, min_age_ns);
		cqs_live_ports(recording);
	}
	/* A capture has only the age of each group's oldest request, so a group stays or goes whole. */
	cqs_list_keep(each, &recording->pending.pending, each->group.age_ns >= min_age_ns);
	cqs_pending_add_context(recording);
	cqs_list_for_each(each, &recording->pending.pending) {
		if (cqs_wants_json || !each->group.idle)
			cqs_source_name_frames(recording, &cqs_outstanding_type, each);
	}
	choose_commands(recording, min_age_ns);
	if (cqs_wants_json)
		cqs_print_json(&cqs_pending_type, &recording->pending);
	else
		cqs_pending_print(recording);
	cqs_recording_free(recording);
	return 0;
}
