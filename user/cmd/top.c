// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <unistd.h>

#include "cmd/command.h"
#include "model/source.h"
#include "model/stat.h"
#include "top/pages.h"
#include "top/terminal.h"
#include "top/view.h"
#include "util/wait.h"

/* So that the first rates do not take a whole interval to come. */
#define FIRST_INTERVAL (250 * NSEC_PER_MSEC)

struct options {
	u64 interval_ns;
	u64 count;
	enum cqs_column column;
};

static enum cqs_column parse_column(const char *text)
{
	const char *names[CQS_NR_COLUMNS];

	for (int i = 0; i < CQS_NR_COLUMNS; i++)
		names[i] = cqs_columns[i].name;
	return cqs_command_choice("--sort", text, names, CQS_NR_COLUMNS);
}

static error_t parse(int key, char *text, struct argp_state *state)
{
	struct options *options = state->input;

	if (key == 'i')
		options->interval_ns = cqs_command_interval(text);
	else if (key == 'n')
		options->count = cqs_units_argument(CQS_COUNT, "count", text, 1, UINT32_MAX);
	else if (key == 's')
		options->column = parse_column(text);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option option_list[] = {
	{ "interval", 'i', "TIME", 0, "Update this often (default 1s)" },
	{ "count", 'n', "N", 0, "Stop after so many intervals" },
	{ "sort", 's', "COLUMN", 0,
	  "name, posted (default), completed, failed, flushed, pending, oldest, p50, p99, p999 or max" },
	{},
};

static const struct argp argp = {
	.options = option_list,
	.parser = parse,
	.doc = "Show rates, latency, pending requests and the latest incidents, by owner and by QP, "
	       "on the full screen. If no device is being watched, all are until top ends.\v" CQS_TOP_HELP
	       "\n\nExamples:\n"
	       "  cqscope top --sort p99\n"
	       "  cqscope top --json | jq -c '.interval.owners[] | [.owner, .completed]'",
	.children = (const struct argp_child[]){ { &cqs_source_lines_argp }, {} },
};

/* Those that are new or have changed since the last call, which left them in @told. */
static json_t *news(const struct cqs_sample *sample, json_t **told)
{
	json_t *incidents = json_array(), *known = json_object(), *incident;

	cqs_for_each(incident, json_object_get(sample->incidents, "incidents")) {
		struct cqs_text id = cqs_units_show(CQS_COUNT, cqs_number(incident, "id"));

		if (!json_equal(incident, json_object_get(*told, id.text)))
			json_array_append_new(incidents, json_deep_copy(incident));
		json_object_set(known, id.text, incident);
	}
	json_decref(*told);
	*told = known;
	return incidents;
}

static void print_line(const struct cqs_sample *sample, json_t **told)
{
	json_t *line = json_deep_copy(sample->stat), *incidents = news(sample, told);

	cqs_stat_drop_histograms(line);
	cqs_source_name_frames(incidents);
	json_object_set(line, "interval", sample->interval);
	json_object_set(line, "no_receives", json_object_get(sample->pending, "no_receives"));
	json_object_set_new(line, "incidents", incidents);
	cqs_json_print_line(line);
	json_decref(line);
}

static void stream(const struct options *options, struct cqs_sample *sample)
{
	json_t *told = NULL;

	for (u64 left = options->count;
	     left && cqs_wait(-1, sample->time_ns + options->interval_ns); left--) {
		cqs_sample_take(sample);
		print_line(sample, &told);
	}
	json_decref(told);
}

/* Obeys keys until @deadline_ns, or for as long as the view is paused. False: quit. */
static bool interact(struct cqs_view *view, u64 deadline_ns)
{
	for (;;) {
		int key;

		cqs_view_draw(view);
		key = cqs_terminal_key();
		if (key != ERR && !cqs_view_press(view, key))
			return false;
		if (key == ERR &&
		    !cqs_wait(STDIN_FILENO, view->paused ? CQS_FOR_EVER : deadline_ns))
			return false;
		if (key == ERR && !view->paused && cqs_now_ns() >= deadline_ns)
			return true;
	}
}

static void show(const struct options *options, struct cqs_sample *sample)
{
	struct cqs_view view = { sample, options->interval_ns, .order.column = options->column };
	u64 wait_ns = MIN(options->interval_ns, FIRST_INTERVAL);

	cqs_terminal_open();
	cqs_view_update(&view);
	for (u64 left = options->count; interact(&view, sample->time_ns + wait_ns) && left;
	     left--) {
		cqs_sample_take(sample);
		cqs_view_update(&view);
		wait_ns = options->interval_ns;
	}
	cqs_view_free(&view);
}

int cqs_cmd_top(int argc, char **argv)
{
	struct options options = { NSEC_PER_SEC, UINT64_MAX, CQS_COLUMN_POSTED };
	struct cqs_sample sample = {};

	cqs_command_parse(&argp, argc, argv, &options);
	if (!cqs_wants_json)
		cqs_terminal_check();
	cqs_wait_catch_signals();
	cqs_sample_take(&sample);
	if (cqs_wants_json)
		stream(&options, &sample);
	else
		show(&options, &sample);
	cqs_sample_free(&sample);
	return 0;
}
