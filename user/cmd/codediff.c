// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "objdiff/diff.h"
#include "objdiff/print.h"
#include "util/text.h"

/* As diff(1) exits. */
enum {
	EXIT_SAME,
	EXIT_DIFFERENT,
	EXIT_ERROR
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
	{ "all", 'a', NULL, 0, "Also list what is the same" },
	{ "disassemble", 'd', NULL, 0, "Show the functions that differ, side by side" },
	{ "function", 'f', "PATTERN", 0, "Compare only what has such a name; may be repeated" },
	{ "objdump", KEY_OBJDUMP, "PROGRAM", 0, "Disassemble with this objdump" },
	{},
};

static const struct argp argp = {
	options,
	parse,
	"OLD NEW",
	"Compare two objects or modules for x86-64, arm64 or BPF: each function, and all data.\v"
	"A changed instruction, callee, string, table, variable or section is a change, and so is a "
	"BPF map, type or CO-RE relocation. Moved code and renumbered symbols are not. Exits with 0 if "
	"all is the same, 1 if anything differs and 2 on an error.\n\n"
	"Examples:\n"
	"  cqscope codediff before/ib_isert.ko after/ib_isert.ko\n"
	"  cqscope codediff -d -f '*_recv_done' old.o new.o",
};

static bool all_are_same(const json_t *rows)
{
	const json_t *row;

	cqs_for_each(row, rows) {
		if (!cqs_diff_is_same(row))
			return false;
	}
	return true;
}

int cqs_cmd_codediff(int argc, char **argv)
{
	struct request request = { .only = json_array() };
	struct cqs_object *old, *new;
	json_t *functions, *data;
	int status;

	cqs_failure_status = EXIT_ERROR;
	cqs_command_parse(&argp, argc, argv, &request);
	request.diff.only = request.only;
	old = cqs_object_open(request.paths[0], request.paths[0]);
	new = cqs_object_open(request.paths[1], request.paths[1]);
	functions = cqs_diff(old, new, &request.diff);
	data = cqs_diff_data(old, new, &request.diff);
	if (json_array_size(request.only) && !json_array_size(functions) && !json_array_size(data))
		cqs_die("no function or data in either file matches --function\n--all lists their names");
	status = all_are_same(functions) && all_are_same(data) ? EXIT_SAME : EXIT_DIFFERENT;
	cqs_command_show(json_pack("{so so so}", "functions", functions, "data", data,
				   "not_compared", cqs_diff_left_out(old, new, &request.diff)),
			 request.all ? cqs_print_codediff_all : cqs_print_codediff);
	cqs_object_close(old);
	cqs_object_close(new);
	json_decref(request.only);
	return status;
}
