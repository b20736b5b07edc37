/* SPDX-License-Identifier: GPL-2.0 */
/* What the commands share. Each gets its own name as argv[0], and returns the exit status. */
#ifndef CQS_COMMAND_H
#define CQS_COMMAND_H

#include <argp.h>

#include "model/json.h"
#include "util/json.h"

typedef int cqs_command_fn(int argc, char **argv);

cqs_command_fn cqs_cmd_why, cqs_cmd_watch, cqs_cmd_unwatch, cqs_cmd_reset, cqs_cmd_stat,
	cqs_cmd_top, cqs_cmd_chains, cqs_cmd_events, cqs_cmd_incidents, cqs_cmd_pending,
	cqs_cmd_load, cqs_cmd_serve, cqs_cmd_profile, cqs_cmd_hints, cqs_cmd_audit,
	cqs_cmd_codediff, cqs_cmd_compare, cqs_cmd_save, cqs_cmd_report, cqs_cmd_doctor,
	cqs_cmd_run;

/* The first key for an option that has no letter. */
#define CQS_LONG_ONLY 0x100

/* Set by --json. */
extern bool cqs_wants_json;

/* Parses by @argp, whose parser gets @input, and adds --json. Exits on bad usage. */
void cqs_command_parse(const struct argp *argp, int argc, char **argv, void *input);

/* The index of @text in @words, in any case. Dies with the choices if it is none of them. */
size_t cqs_command_choice(const char *what, const char *text, const char *const *words, size_t nr);

/* The argument of --interval. */
u64 cqs_command_interval(const char *text);

/* Prints @object as JSON if that is wanted, or else by @print. */
#define cqs_command_print(type, object, print) \
	(cqs_wants_json ? cqs_print_json(type, object) : (print)(object))

/* For a command without a field table. Prints @model as JSON if that is wanted, or else by @print; and frees it. */
void cqs_command_show(json_t *model, void (*print)(const json_t *model));

#endif
