// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/source.h"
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
	  "name, posted (default), completed, failed, flushed, pending, oldest, p50, p99, p999, max, bytes, commands, command-p99 or command-age" },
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

struct line {
	struct cqs_stat stat;
	struct cqs_interval interval;
	struct cqs_starved_queues no_receives;
	struct cqs_incident_list incidents; /* those that are new, or have changed */
};

static const struct cqs_type line_type =
	CQS_TYPE(line, CQS_INLINE(line, stat, 0, cqs_stat),
		 CQS_OBJECT(line, interval, "interval", 0, cqs_interval),
		 CQS_LIST(line, no_receives, "no_receives", 0, cqs_starved_queue),
		 CQS_LIST(line, incidents, "incidents", 0, cqs_incident));

static void print_line(const struct cqs_top_sample *sample, const struct cqs_incident_list *told)
{
	struct cqs_recording *now = sample->recording;
	struct line line = { now->stat, sample->interval, now->pending.no_receives };
	struct cqs_pool *index = cqs_pool_new();

	cqs_list_for_each(old, told)
		*cqs_pool_slot(index, told, &old->id, sizeof(old->id)) = old;
	cqs_list_for_each(incident, &now->incidents.incidents) {
		const struct cqs_incident *old =
			*cqs_pool_slot(index, told, &incident->id, sizeof(incident->id));

		if (!old || cqs_incident_has_changed(incident, old))
			*cqs_list_add(index, &line.incidents) = *incident;
	}
	/* Only a log that was just read has any, and its frames are not looked at again. */
	cqs_list_for_each(incident, &line.incidents)
		cqs_source_complete_incident(now, incident, true);
	cqs_print_json_line(&line_type, &line);
	cqs_pool_free(index);
}

static void stream(const struct options *options, struct cqs_top_sample *sample)
{
	static const struct cqs_incident_list none;

	for (u64 i = 0; i < options->count && cqs_wait(-1, sample->time_ns + options->interval_ns);
	     i++) {
		struct cqs_recording *before = cqs_top_sample_take(sample);

		print_line(sample, i ? &before->incidents.incidents : &none);
		cqs_recording_free(before);
	}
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

static void show(const struct options *options, struct cqs_top_sample *sample)
{
	struct cqs_view view = { sample, options->interval_ns, .order.column = options->column };
	u64 wait_ns = MIN(options->interval_ns, FIRST_INTERVAL);

	cqs_top_sample_judge(sample);
	cqs_terminal_open();
	cqs_view_update(&view);
	for (u64 left = options->count; interact(&view, sample->time_ns + wait_ns) && left;
	     left--) {
		cqs_recording_free(cqs_top_sample_take(sample));
		cqs_top_sample_judge(sample);
		cqs_view_update(&view);
		wait_ns = options->interval_ns;
	}
	cqs_view_free(&view);
}

int cqs_cmd_top(int argc, char **argv)
{
	struct options options = { NSEC_PER_SEC, UINT64_MAX, CQS_COLUMN_POSTED };
	struct cqs_top_sample sample = {};

	cqs_command_parse(&argp, argc, argv, &options);
	if (!cqs_wants_json)
		cqs_terminal_check();
	cqs_wait_catch_signals();
	cqs_top_sample_take(&sample);
	if (cqs_wants_json)
		stream(&options, &sample);
	else
		show(&options, &sample);
	cqs_recording_free(sample.recording);
	cqs_top_logs_free(&sample.logs);
	return 0;
}
