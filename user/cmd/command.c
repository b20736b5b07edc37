// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <strings.h>

#include "cmd/command.h"
#include "cqscope.h"
#include "util/units.h"

bool cqs_wants_json;

static error_t parse_shared(int key, char *text, struct argp_state *state)
{
	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = state->input;
	else if (key == 'j')
		cqs_wants_json = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

void cqs_command_parse(const struct argp *argp, int argc, char **argv, void *input)
{
	static const struct argp_option options[] = {
		{ "json", 'j', NULL, 0, "Print JSON, or JSON Lines for a stream", -1 },
		{},
	};
	const struct argp_child children[] = { { argp }, {} };
	const struct argp shared = { options, parse_shared, .children = children };

	argp_err_exit_status = CQS_EXIT_USAGE;
	argp_parse(&shared, argc, argv, 0, NULL, input);
}

size_t cqs_command_choice(const char *what, const char *text, const char *const *words, size_t nr)
{
	char *list = cqs_format("%s", words[0]);

	for (size_t i = 0; i < nr; i++) {
		if (!strcasecmp(text, words[i])) {
			free(list);
			return i;
		}
	}
	for (size_t i = 1; i < nr; i++) {
		char *longer = cqs_format("%s%s%s", list, i + 1 < nr ? ", " : " or ", words[i]);

		free(list);
		list = longer;
	}
	cqs_die_usage("%s cannot be '%s'\ngive %s", what, text, list);
}

u64 cqs_command_interval(const char *text)
{
	return cqs_units_argument(CQS_TIME, "interval", text, 10 * NSEC_PER_MSEC, CQS_MAX_DURATION);
}

void cqs_command_show(json_t *model, void (*print)(const json_t *model))
{
	if (cqs_wants_json)
		cqs_json_print(model);
	else
		print(model);
	json_decref(model);
}
