// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "capture/capture.h"
#include "cmd/command.h"
#include "cmd/source.h"
#include "report/report.h"
#include "report/sweep.h"
#include "util/replace.h"

struct arguments {
	const char *output;
	struct cqs_named_sweep files[CQS_MAX_DRAWN_SWEEPS];
	size_t nr_files;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
	struct arguments *arguments = state->input;

	if (key == 'o')
		arguments->output = text;
	else if (key == ARGP_KEY_ARG && arguments->nr_files == ARRAY_SIZE(arguments->files))
		cqs_die_usage("there are too many files\ngive one capture, or up to %d sweeps",
			      CQS_MAX_DRAWN_SWEEPS);
	else if (key == ARGP_KEY_ARG)
		arguments->files[arguments->nr_files++].name = text;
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
	.args_doc = "[FILE...] -o OUT.html",
	.doc = "Show the capture in FILE, or else what the module holds, as one web page that needs "
	       "no network: incidents, latency, counters, pending requests and a flame graph. If "
	       "the files are sweeps of 'load --json', draw their throughput and tail latency over "
	       "each other.\v"
	       "Examples:\n"
	       "  cqscope report -o report.html\n"
	       "  cqscope report capture.json --debug-dir ~/linux -o report.html\n"
	       "  cqscope report before.json after.json -o sweep.html",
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

static char *render_recording(size_t *len)
{
	struct cqs_recording *recording = cqs_source_open_whole();
	char *page;

	page = cqs_report_render(recording, len);
	cqs_recording_free(recording);
	return page;
}

static char *render_files(struct cqs_pool *pool, struct cqs_sweeps *files, size_t *len)
{
	cqs_list_for_each(file, files) {
		struct cqs_recording *recording =
			cqs_capture_read_or_sweep(file->name, pool, &file->sweep);
		char *name;

		if (recording && files->nr > 1)
			cqs_die_usage("only one capture can be read at a time, and %s is one\n"
				      "give one capture, or only sweeps",
				      file->name);
		if (recording) {
			cqs_source_choose_read(file->name, recording);
			return render_recording(len);
		}
		name = cqs_printable(strcmp(file->name, "-") ? file->name : "the standard input");
		file->name = cqs_pool_text(pool, name);
		free(name);
	}
	return cqs_report_render_sweeps(files, len);
}

int cqs_cmd_report(int argc, char **argv)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct arguments arguments = {};
	struct cqs_sweeps files = { arguments.files };
	const char *path;
	size_t len;
	char *page;

	cqs_command_parse(&argp, argc, argv, &arguments);
	path = arguments.output;
	files.nr = arguments.nr_files;
	if (!path || !*path)
		cqs_die_usage("-o is missing\nfor example: cqscope report -o report.html");
	if (!cqs_source_is_live() && files.nr)
		cqs_die_usage("only one capture can be read at a time");
	if (!cqs_source_is_live() && cqs_is_same_file(cqs_source_path(), path))
		cqs_die_usage("the report would overwrite its capture\ngive -o another name");
	cqs_list_for_each(file, &files) {
		if (cqs_is_same_file(file->name, path))
			cqs_die_usage("the report would overwrite its capture or sweep\n"
				      "give -o another name");
	}
	page = files.nr ? render_files(pool, &files, &len) : render_recording(&len);
	cqs_replace_file(path, page, len);
	if (!cqs_is_stdout(path))
		cqs_command_print(&summary_type, &(struct summary){ path }, print_summary);
	free(page);
	cqs_pool_free(pool);
	return 0;
}
