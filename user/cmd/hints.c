// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cmd/command.h"
#include "kernel/family.h"
#include "output/table.h"

static error_t parse(int key, char *text, struct argp_state *state)
{
	static const char *const words[] = { "off", "on" };

	if (key != ARGP_KEY_ARG || state->arg_num)
		return ARGP_ERR_UNKNOWN;
	cqs_request_set(state->input, CQS_A_COUNTING,
			cqs_command_choice("the argument", text, words, ARRAY_SIZE(words)));
	return 0;
}

static const struct argp argp = {
	.parser = parse,
	.args_doc = "[on|off]",
	.doc = "Count how often each branch hint in the module's iSER handlers is right, or show "
	       "the counts, worst first. 'cqscope reset' clears them.\v"
	       "Example:\n"
	       "  cqscope hints on; cqscope load --address 192.0.2.1; cqscope hints",
};

static void print_state(const json_t *model)
{
	puts(cqs_flag(model, "counting") ? "Counting is on." :
					   "Counting is off: 'cqscope hints on' starts it.");
}

static void print_hints(const json_t *model)
{
	struct cqs_table table;
	const json_t *hint;

	cqs_table_begin(&table, (const char *[]){ "SITE", "FUNCTION", "HINT", ">RIGHT", ">WRONG",
						  ">WRONG%", NULL });
	cqs_for_each(hint, json_object_get(model, "hints")) {
		u64 right = cqs_number(hint, "right"), wrong = cqs_number(hint, "wrong");

		cqs_table_cell(&table, "%s:%llu", cqs_string(hint, "file"),
			       cqs_number(hint, "line"));
		cqs_table_cell(&table, "%s", cqs_string(hint, "function"));
		cqs_table_cell(&table, "%s", cqs_flag(hint, "expected") ? "likely" : "unlikely");
		cqs_table_cell(&table, "%llu", right);
		cqs_table_cell(&table, "%llu", wrong);
		if (right || wrong)
			cqs_table_cell(&table, "%.2f",
				       100.0 * (double)wrong / (double)(right + wrong));
		else
			cqs_table_cell(&table, "never reached");
	}
	cqs_table_end(&table);
	print_state(model);
}

int cqs_cmd_hints(int argc, char **argv)
{
	struct cqs_request request = {};
	json_t *status, *model;
	bool switches;

	cqs_command_parse(&argp, argc, argv, &request);
	switches = request.at[CQS_A_COUNTING].given;
	if (switches)
		cqs_kernel_call(CQS_CMD_HINTS, &request);
	status = cqs_kernel_call(CQS_CMD_STATUS, NULL);
	model = json_pack("{sb}", "counting", cqs_flag(status, "counting"));
	json_decref(status);
	if (!switches)
		json_object_set_new(model, "hints", cqs_kernel_dump(CQS_CMD_HINTS, NULL));
	cqs_command_show(model, switches ? print_state : print_hints);
	return 0;
}
