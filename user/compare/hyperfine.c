// SPDX-License-Identifier: GPL-2.0
/* What 'hyperfine --export-json' writes. */
#include <string.h>

#include "compare/formats.h"

static const struct cqs_tool tool = { "hyperfine", "run hyperfine with --runs 10", "command" };

static void warn_of_failures(struct cqs_results *results, const json_t *result)
{
	const json_t *status;
	size_t nr = 0;

	/* A run that a signal ended has null. */
	cqs_for_each(status, json_object_get(result, "exit_codes"))
		nr += json_is_null(status) || json_number_value(status);
	if (nr)
		cqs_add_warning(results->warnings, "'%s' in %s failed in %zu of its runs",
				cqs_string(result, "command"), results->name, nr);
}

static void add_command(struct cqs_results *results, const json_t *result)
{
	const json_t *times = json_object_get(result, "times"), *time;
	const char *command = cqs_string(result, "command");
	json_t *settings = json_object();

	if (!json_array_size(times))
		cqs_die("a result in %s has no \"times\": it is not hyperfine's\n" CQS_KNOWN_FORMATS,
			results->name);
	json_object_update(settings, json_object_get(result, "parameters"));
	json_object_set(settings, tool.label, json_object_get(result, "command"));
	cqs_for_each(time, times) {
		if (!json_is_number(time))
			cqs_die("time %zu of '%s' in %s is not a number\nsave the tool's output again",
				time_at + 1, command, results->name);
		if (json_number_value(time) <= 0)
			cqs_die("'%s' in %s took no more time than hyperfine allows for its shell\n"
				"run hyperfine with --shell=none",
				command, results->name);
		cqs_results_add_run(results, settings)->figures[CQS_FIGURE_TIME].value =
			json_number_value(time) * NSEC_PER_SEC;
	}
	warn_of_failures(results, result);
	json_decref(settings);
}

void cqs_read_hyperfine(struct cqs_results *results, json_t *document)
{
	const json_t *all = json_object_get(document, "results"), *result;
	size_t first = results->runs.nr;

	cqs_results_begin_invocation(results, &tool);
	cqs_for_each(result, all)
		add_command(results, result);
	cqs_results_find_axes(results, first, NULL);
	/* A scan of one command is known by its parameters, so that another program's matches it. */
	if (json_object_size(results->axes) < 2)
		return;
	for (size_t i = 0; i < json_array_size(all); i++) {
		for (size_t j = 0; j < i; j++) {
			if (json_equal(json_object_get(json_array_get(all, i), "parameters"),
				       json_object_get(json_array_get(all, j), "parameters")))
				return;
		}
	}
	json_object_del(results->axes, tool.label);
}

static const char *command_of(const struct cqs_run *run)
{
	return cqs_string(run->settings, tool.label);
}

bool cqs_split_hyperfine(struct cqs_results *first, struct cqs_results *second)
{
	const char *commands[2] = { command_of(first->runs.at) };
	struct cqs_results halves[2];
	json_t *none;

	cqs_each(run, first->runs) {
		if (!strcmp(command_of(run), commands[0]))
			continue;
		if (commands[1] && strcmp(command_of(run), commands[1]) != 0)
			return false;
		commands[1] = command_of(run);
	}
	if (first->tool != &tool || !commands[1])
		return false;
	none = json_object();
	for (size_t i = 0; i < ARRAY_SIZE(halves); i++) {
		halves[i] = cqs_results_new(commands[i]);
		halves[i].tool = &tool;
	}
	cqs_each(run, first->runs) {
		struct cqs_run *copy = cqs_results_add_run(
			&halves[strcmp(command_of(run), commands[0]) != 0], none);

		copy->invocation = run->invocation;
		copy->figures[CQS_FIGURE_TIME] = run->figures[CQS_FIGURE_TIME];
	}
	json_array_extend(halves[0].warnings, first->warnings);
	json_decref(none);
	cqs_results_free(first);
	*first = halves[0];
	*second = halves[1];
	return true;
}
