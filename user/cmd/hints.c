// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cmd/command.h"
#include "kernel/family.h"
#include "output/table.h"

struct hint {
	const char *file;
	u64 line;
	const char *function;
	bool expected;
	u64 right, wrong;
};

struct hints {
	bool counting;
	CQS_LIST_OF(struct hint) sites;
};

static const struct cqs_type hint_type = CQS_TYPE(
	hint, CQS_VALUE(hint, file, "file", CQS_A_FILE), CQS_VALUE(hint, line, "line", CQS_A_LINE),
	CQS_VALUE(hint, function, "function", CQS_A_FUNCTION),
	CQS_VALUE(hint, expected, "expected", CQS_A_EXPECTED),
	CQS_VALUE(hint, right, "right", CQS_A_RIGHT), CQS_VALUE(hint, wrong, "wrong", CQS_A_WRONG));

static const struct cqs_type hints_type =
	CQS_TYPE(hints, CQS_VALUE(hints, counting, "counting", CQS_A_COUNTING),
		 CQS_LIST(hints, sites, "hints", 0, hint, CQS_OPTIONAL));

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

static void print_state(const struct hints *hints)
{
	puts(hints->counting ? "Counting is on." :
			       "Counting is off: 'cqscope hints on' starts it.");
}

static void print_hints(const struct hints *hints)
{
	struct cqs_table table;

	cqs_table_begin(&table, (const char *[]){ "SITE", "FUNCTION", "HINT", ">RIGHT", ">WRONG",
						  ">WRONG%", NULL });
	cqs_list_for_each(hint, &hints->sites) {
		u64 right = hint->right, wrong = hint->wrong;

		cqs_table_cell(&table, "%s:%llu", hint->file, hint->line);
		cqs_table_cell(&table, "%s", hint->function);
		cqs_table_cell(&table, "%s", hint->expected ? "likely" : "unlikely");
		cqs_table_cell(&table, "%llu", right);
		cqs_table_cell(&table, "%llu", wrong);
		if (right || wrong)
			cqs_table_cell(&table, "%.2f",
				       100.0 * (double)wrong / (double)(right + wrong));
		else
			cqs_table_cell(&table, "never reached");
	}
	cqs_table_end(&table);
	print_state(hints);
}

int cqs_cmd_hints(int argc, char **argv)
{
	struct cqs_request request = {};
	struct cqs_pool *pool = cqs_pool_new();
	struct hints hints;
	bool switches;

	cqs_command_parse(&argp, argc, argv, &request);
	switches = request.at[CQS_A_COUNTING].given;
	if (switches)
		cqs_kernel_do(CQS_CMD_HINTS, &request);
	cqs_kernel_get(CQS_CMD_STATUS, NULL, pool, &hints_type, &hints);
	if (!switches)
		cqs_kernel_dump(CQS_CMD_HINTS, NULL, pool, &hint_type, &hints.sites);
	cqs_command_print(&hints_type, &hints, switches ? print_state : print_hints);
	cqs_pool_free(pool);
	return 0;
}
