// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cqscope.h"
#include "model/source.h"
#include "output/incidents.h"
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
			{ "older-than", OLDER_THAN, "TIME", 0, "Leave out younger requests" },
			{},
		},
	.parser = parse,
	.doc = "Show outstanding work requests, with their age and who posted them, and each QP "
	       "that has no receives left.\v"
	       "Examples:\n"
	       "  cqscope pending --older-than 1s\n"
	       "  cqscope pending --json | jq '.pending[] | select(.idle | not)'",
	.children = (const struct argp_child[]){ { &cqs_source_argp }, {} },
};

int cqs_cmd_pending(int argc, char **argv)
{
	u64 min_age_ns = 0;

	cqs_command_parse(&argp, argc, argv, &min_age_ns);
	cqs_command_show(cqs_source_pending(min_age_ns), cqs_pending_print);
	return 0;
}
