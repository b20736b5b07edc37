// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/command.h"
#include "cqscope.h"
#include "kernel/module.h"
#include "live/doctor.h"

static error_t parse(int key, char *text, struct argp_state *state)
{
	if (key != ARGP_KEY_ARG || state->arg_num)
		return ARGP_ERR_UNKNOWN;
	*(char **)state->input = text;
	return 0;
}

static const struct argp argp = {
	.parser = parse,
	.args_doc = "[FILE.ko]",
	.doc = "Check what cqscope needs of this machine, and give the way out for what is wrong. "
	       "If the module is not loaded, this loads the installed one, or FILE.ko. "
	       "Exits 1 if a check fails.\v"
	       "Examples:\n"
	       "  cqscope doctor\n"
	       "  cqscope doctor build/$(uname -r)/cqscope.ko",
};

/* Whatever else it is, it must not get loaded. */
static void insist_on_our_module(const char *file)
{
	struct stat status;
	char *name;

	if (stat(file, &status) || access(file, R_OK))
		cqs_die("%s cannot be read: %m", file);
	name = S_ISREG(status.st_mode) ? cqs_module_info(file, "name") : NULL;
	if (!name || strcmp(name, CQS_GENL_NAME) != 0)
		cqs_die("%s is not the cqscope module\n"
			"'make' leaves that in build/RELEASE/cqscope.ko",
			file);
	free(name);
}

static void print_checks(const json_t *model)
{
	const json_t *check, *line;

	cqs_for_each(check, json_object_get(model, "checks")) {
		printf("%-7s  %-9s  %s\n", cqs_string(check, "status"), cqs_string(check, "check"),
		       cqs_string(check, "finding"));
		cqs_for_each(line, json_object_get(check, "remedy"))
			printf("%-7s  %-9s  %s\n", "", "", json_string_value(line));
	}
}

int cqs_cmd_doctor(int argc, char **argv)
{
	char *file = NULL;
	bool is_healthy;
	json_t *model;

	cqs_command_parse(&argp, argc, argv, &file);
	if (file)
		insist_on_our_module(file);
	model = cqs_doctor_examine(file);
	is_healthy = cqs_flag(model, "healthy");
	cqs_command_show(model, print_checks);
	return is_healthy ? 0 : CQS_EXIT_FAILED;
}
