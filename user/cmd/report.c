// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cmd/command.h"
#include "cmd/source.h"
#include "report/report.h"
#include "util/replace.h"

static error_t parse(int key, char *text, struct argp_state *state)
{
	if (key == 'o')
		*(const char **)state->input = text;
	else if (key == ARGP_KEY_ARG)
		cqs_source_choose(text);
	else
		return ARGP_ERR_UNKNOWN;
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
	.args_doc = "[FILE] -o OUT.html",
	.doc = "Show the capture in FILE, or else what the module holds, as one web page that needs "
	       "no network: incidents, latency, counters, pending requests and a flame graph.\v"
	       "Examples:\n"
	       "  cqscope report -o report.html\n"
	       "  cqscope report capture.json --debug-dir ~/linux -o report.html",
	.children = (const struct argp_child[]){ { &cqs_source_argp }, {} },
};

struct summary {
	const char *file;
};

static const struct cqs_type summary_type = CQS_TYPE(summary, CQS_VALUE(summary, file, "file", 0));

static void print_summary(const struct summary *summary)
{
	printf("Wrote %s.\n", summary->file);
}

int cqs_cmd_report(int argc, char **argv)
{
	const char *path = NULL;
	struct cqs_recording *recording;
	size_t len;
	char *page;

	cqs_command_parse(&argp, argc, argv, &path);
	if (!path || !*path)
		cqs_die_usage("-o is missing\nfor example: cqscope report -o report.html");
	if (!cqs_source_is_live() && cqs_is_same_file(cqs_source_path(), path))
		cqs_die_usage("the report would overwrite its capture\ngive -o another name");
	recording = cqs_source_open_whole();
	page = cqs_report_render(recording, &len);
	cqs_replace_file(path, page, len);
	if (!cqs_is_stdout(path))
		cqs_command_print(&summary_type, &(struct summary){ path }, print_summary);
	free(page);
	cqs_recording_free(recording);
	return 0;
}
