// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "cmd/command.h"
#include "compare/compare.h"
#include "compare/print.h"

struct request {
	const char *paths[2];
	double confidence;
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
	struct request *request = state->input;

	if (key == 'c')
		request->confidence = parse_confidence(text);
	else if (key == ARGP_KEY_ARG && state->arg_num < 2)
		request->paths[state->arg_num] = text;
	else if (key == ARGP_KEY_END && state->arg_num < 2)
		argp_error(state, "give two files, A.json and B.json");
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option options[] = {
	{ "confidence", 'c', "PERCENT", 0, "That all the intervals hold together (default 95)" },
	{},
};

static const struct argp argp = {
	options,
	parse,
	"A.json B.json",
	"Give the change in IOPS and tail latency from load A to load B, with confidence "
	"intervals.\v"
	"Each file holds two runs or more: from 'load --runs N --json', or from several loads, "
	"appended. Loads that take turns are not misled by a machine that drifts.\n\n"
	"Example:\n"
	"  cqscope load --address 192.0.2.1 --runs 10 --json >before.json\n"
	"  cqscope load --address 192.0.2.1 --runs 10 --json >after.json\n"
	"  cqscope compare before.json after.json",
};

int cqs_cmd_compare(int argc, char **argv)
{
	struct request request = { .confidence = 0.95 };
	const json_t *warning;
	json_t *a, *b, *model;

	cqs_command_parse(&argp, argc, argv, &request);
	a = cqs_compare_read(request.paths[0]);
	b = cqs_compare_read(request.paths[1]);
	model = cqs_compare(a, b, request.confidence);
	cqs_for_each(warning, json_object_get(model, "warnings"))
		cqs_warn("warning: %s", json_string_value(warning));
	cqs_command_show(model, cqs_print_compare);
	json_decref(a);
	json_decref(b);
	return 0;
}
