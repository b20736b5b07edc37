// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "capture/capture.h"
#include "cmd/command.h"
#include "cmd/source.h"
#include "report/report.h"
#include "report/sweep.h"
#include "util/replace.h"
#include "why/why.h"

static error_t parse(int key, char *text, struct argp_state *state)
{
	const char **output = state->input;

	if (key != 'o')
		return ARGP_ERR_UNKNOWN;
	*output = text;
	return 0;
}

static const struct argp argp = {
	.options =
		(const struct argp_option[]){
			{ "output", 'o', "OUT.html", 0,
			  "Where to write it (- is the standard output)" },
			{},
		},
	.parser = parse,
	.args_doc = "[FILE...] -o OUT.html",
	.doc = "Show the captures in the files or folders, or else what is recorded now, as one web "
	       "page that needs no network: findings, a timeline, incidents, latency, counters, "
	       "pending requests and flame graphs. If the files are sweeps of 'load --json', draw "
	       "their throughput and tail latency over each other.\v"
	       "Examples:\n"
	       "  cqscope report -o report.html\n"
	       "  cqscope report capture.json --debug-dir ~/linux -o report.html\n"
	       "  cqscope report host.json target.json -o report.html\n"
	       "  cqscope report before.json after.json -o sweep.html",
	.children = (const struct argp_child[]){ { &cqs_source_several_argp }, {} },
};

struct summary {
	const char *file;
};

static const struct cqs_type summary_type = CQS_TYPE(summary, CQS_VALUE(summary, file, "file", 0));

static void print_summary(const struct summary *summary)
{
	printf("Wrote %s.\n", summary->file);
}

static char *render_recordings(size_t *len)
{
	struct cqs_fleet *fleet = cqs_source_open_fleet(cqs_live_everything);
	struct cqs_verdict verdict;
	char *page;

	cqs_list_for_each(machine, &fleet->machines)
		cqs_source_name_whole((*machine)->recording);
	verdict = cqs_why(fleet, &(struct cqs_why_options){ CQS_DEFAULT_STUCK_NS });
	cqs_source_name_parties(&verdict.findings);
	page = cqs_report_render(fleet, &verdict, len);
	cqs_source_close_fleet(fleet);
	return page;
}

/* Returns the sweeps among the files, and hands over the captures. */
static struct cqs_sweeps read_files(struct cqs_pool *pool)
{
	struct cqs_sweeps sweeps = {};
	const char *capture = NULL;

	cqs_list_for_each(path, cqs_source_paths()) {
		struct cqs_sweep sweep = {};
		struct cqs_recording *recording = cqs_capture_read_or_sweep(*path, pool, &sweep);
		char *name = cqs_printable(strcmp(*path, "-") ? *path : "the standard input");

		if (recording) {
			cqs_source_hand_over(recording);
			capture = *path;
		} else {
			*cqs_list_add(pool, &sweeps) =
				(struct cqs_named_sweep){ cqs_pool_text(pool, name), sweep };
		}
		free(name);
		if (capture && sweeps.nr)
			cqs_die_usage("%s is a capture, and %s is a sweep\n"
				      "give only captures, or only sweeps",
				      capture, sweeps.at->name);
		if (sweeps.nr > CQS_MAX_DRAWN_SWEEPS)
			cqs_die_usage("there are too many files\ngive captures, or up to %d sweeps",
				      CQS_MAX_DRAWN_SWEEPS);
	}
	return sweeps;
}

int cqs_cmd_report(int argc, char **argv)
{
	struct cqs_pool *pool = cqs_pool_new();
	const char *output = NULL;
	struct cqs_sweeps sweeps;
	size_t len;
	char *page;

	cqs_command_parse(&argp, argc, argv, &output);
	if (!output || !*output)
		cqs_die_usage("-o is missing\nfor example: cqscope report -o report.html");
	cqs_list_for_each(path, cqs_source_paths()) {
		if (cqs_is_same_file(*path, output))
			cqs_die_usage("the report would overwrite its capture or sweep\n"
				      "give -o another name");
	}
	sweeps = read_files(pool);
	page = sweeps.nr ? cqs_report_render_sweeps(&sweeps, &len) : render_recordings(&len);
	cqs_replace_file(output, page, len);
	if (!cqs_is_stdout(output))
		cqs_command_print(&summary_type, &(struct summary){ output }, print_summary);
	free(page);
	cqs_pool_free(pool);
	return 0;
}
