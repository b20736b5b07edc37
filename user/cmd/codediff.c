// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "objdiff/diff.h"
#include "objdiff/print.h"
#include "util/text.h"

/* As diff(1) exits. */
enum {
	EXIT_SAME,
	EXIT_DIFFERENT,
	EXIT_TROUBLE
};

enum {
	KEY_OBJDUMP = CQS_LONG_ONLY
};

struct request {
	const char *paths[2];
	json_t *only;
	struct cqs_diff_options diff;
	bool all;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
	struct request *request = state->input;

	if (key == 'a')
		request->all = true;
	else if (key == 'd')
		request->diff.disassemble = true;
	else if (key == 'f')
		json_array_append_new(request->only, cqs_text_to_json(text));
	else if (key == KEY_OBJDUMP)
		request->diff.disassembler = text;
	else if (key == ARGP_KEY_ARG && state->arg_num < 2)
		request->paths[state->arg_num] = text;
	else if (key == ARGP_KEY_END && state->arg_num < 2)
		argp_error(state, "give two files, OLD and NEW");
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option options[] = {
	{ "all", 'a', NULL, 0, "Also list the functions that are the same" },
	{ "disassemble", 'd', NULL, 0, "Show the functions that differ, side by side" },
	{ "function", 'f', "PATTERN", 0, "Compare only these functions; may be repeated" },
	{ "objdump", KEY_OBJDUMP, "PROGRAM", 0, "Disassemble with this objdump" },
	{},
};

static const struct argp argp = {
	options,
	parse,
	"OLD NEW",
	"Compare two objects or modules for x86-64, arm64 or BPF, function by function.\v"
	"A changed instruction, callee, string or constant table is a change. Moved code and "
	"renumbered symbols are not. Exits with 0 if the code is the same, 1 if it differs and 2 "
	"on trouble.\n\n"
	"Examples:\n"
	"  cqscope codediff before/ib_isert.ko after/ib_isert.ko\n"
	"  cqscope codediff -d -f '*_recv_done' old.o new.o",
};

int cqs_cmd_codediff(int argc, char **argv)
{
	struct request request = { .only = json_array() };
	const json_t *function;
	struct cqs_object *old, *new;
	int status = EXIT_SAME;
	json_t *functions;

	cqs_failure_status = EXIT_TROUBLE;
	cqs_command_parse(&argp, argc, argv, &request);
	request.diff.only = request.only;
	old = cqs_object_open(request.paths[0], request.paths[0]);
	new = cqs_object_open(request.paths[1], request.paths[1]);
	functions = cqs_diff(old, new, &request.diff);
	if (json_array_size(request.only) && !json_array_size(functions))
		cqs_die("no function in either file matches --function\n--all lists their names");
	cqs_for_each(function, functions) {
		if (!cqs_diff_is_same(function))
			status = EXIT_DIFFERENT;
	}
	cqs_command_show(json_pack("{so}", "functions", functions),
			 request.all ? cqs_print_codediff_all : cqs_print_codediff);
	cqs_object_close(old);
	cqs_object_close(new);
	json_decref(request.only);
	return status;
}
