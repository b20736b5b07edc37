// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "cmd/command.h"
#include "compare/compare.h"
#include "compare/formats.h"
#include "compare/print.h"
#include "compare/read.h"

#define TWO_FILES "give two files, A and B, or one in which hyperfine timed two commands"

enum {
	KEY_COLUMN = CQS_LONG_ONLY,
	KEY_BETTER,
};

struct request {
	const char *paths[2];
	const char *column;
	struct cqs_compare_options compare;
};

/* 99, 99% or 0.99. */
static double parse_confidence(const char *text)
{
	char *end;
	double value = strtod(text, &end);
	bool has_sign = !strcmp(end + strspn(end, " "), "%");

	if (has_sign || value > 1)
		value /= 100;
	if ((*end && !has_sign) || !(value >= 0.5 && value < 0.99901))
		cqs_die_usage("--confidence cannot be '%s'\ngive 50 to 99.9", text);
	return value;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
	static const char *const ways[] = { "higher", "lower" };
	struct request *request = state->input;

	if (key == 'c')
		request->compare.confidence = parse_confidence(text);
	else if (key == 'p')
		request->compare.paired = true;
	else if (key == KEY_COLUMN)
		request->column = text;
	else if (key == KEY_BETTER)
		request->compare.better =
			CQS_BETTER_HIGHER +
			cqs_command_choice("--better", text, ways, ARRAY_SIZE(ways));
	else if (key == ARGP_KEY_ARG && state->arg_num < 2)
		request->paths[state->arg_num] = text;
	else if (key == ARGP_KEY_NO_ARGS)
		argp_error(state, TWO_FILES);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option options[] = {
	{ "confidence", 'c', "PERCENT", 0, "That all the intervals hold together (default 95)" },
	{ "paired", 'p', NULL, 0, "A and B took turns: judge the change within each round" },
	{ "column", KEY_COLUMN, "NAME", 0, "Take this column of a table; or its number" },
	{ "better", KEY_BETTER, "higher|lower", 0, "Which way plain numbers are better" },
	{},
};

static const struct argp argp = {
	options,
	parse,
	"FILE_A FILE_B\nHYPERFINE.json",
	"Give the change in speed from A to B, with confidence intervals.\v"
	"Each file holds two runs or more, and may be '-'. It is the JSON of 'cqscope load', fio or "
	"hyperfine, or perftest's output, from one start of the tool or from several, appended; or "
	"it is a column of numbers. Sweeps are compared point by point.\n\n"
	"Examples:\n"
	"  cqscope load --runs 10 --json >before.json\n"
	"  cqscope load --runs 10 --json | cqscope compare before.json -\n"
	"  for round in $(seq 10); do\n"
	"    for job in a b; do fio $job.fio --output-format=json >>$job.json; done\n"
	"  done\n"
	"  cqscope compare --paired a.json b.json",
};

int cqs_cmd_compare(int argc, char **argv)
{
	struct request request = { .compare.confidence = 0.95 };
	struct cqs_results sides[2];
	const json_t *warning;
	json_t *model;

	cqs_command_parse(&argp, argc, argv, &request);
	if (request.paths[1] && !strcmp(request.paths[0], "-") && !strcmp(request.paths[1], "-"))
		cqs_die_usage("only one of A and B can be '-'\nsave the other in a file");
	sides[0] = cqs_results_read(request.paths[0], request.column);
	if (request.paths[1])
		sides[1] = cqs_results_read(request.paths[1], request.column);
	else if (!cqs_split_hyperfine(&sides[0], &sides[1]))
		cqs_die_usage(TWO_FILES);
	model = cqs_compare(sides, &request.compare);
	cqs_for_each(warning, json_object_get(model, "warnings"))
		cqs_warn("warning: %s", json_string_value(warning));
	cqs_command_show(model, cqs_print_compare);
	cqs_results_free(&sides[0]);
	cqs_results_free(&sides[1]);
	return 0;
}
