// SPDX-License-Identifier: GPL-2.0
#include "capture/capture.h"
#include "cmd/command.h"
#include "cmd/source.h"
#include "util/replace.h"

static error_t parse(int key, char *text, struct argp_state *state)
{
	const char **path = state->input;

	if (key != ARGP_KEY_ARG)
		return ARGP_ERR_UNKNOWN;
	if (*path)
		cqs_die_usage("only one file can be written\nto read a capture, give --from FILE");
	*path = text;
	return 0;
}

static const struct argp argp = {
	.parser = parse,
	.args_doc = "FILE",
	.doc = "Keep all that was recorded in FILE (- is the standard output). 'why', 'stat', 'chains', "
	       "'events', 'incidents', 'pending' and 'report' read it on any machine, without the "
	       "module or root.\v"
	       "Examples:\n"
	       "  cqscope save capture.json && cqscope incidents capture.json\n"
	       "  ssh lab sudo cqscope save - | gzip >capture.json.gz\n"
	       "  cqscope save --from capture.json --debug-dir ~/linux with-lines.json",
	.children = (const struct argp_child[]){ { &cqs_source_argp }, {} },
};

struct summary {
	const char *file;
	u64 chains, incidents;
};

static const struct cqs_type summary_type = CQS_TYPE(summary, CQS_VALUE(summary, file, "file", 0),
						     CQS_VALUE(summary, chains, "chains", 0),
						     CQS_VALUE(summary, incidents, "incidents", 0));

static void print_summary(const struct summary *summary)
{
	printf("Saved %s (chains: %llu, incidents: %llu).\n", summary->file, summary->chains,
	       summary->incidents);
}

int cqs_cmd_save(int argc, char **argv)
{
	const char *path = NULL;
	struct cqs_recording *recording;
	struct summary summary;

	cqs_command_parse(&argp, argc, argv, &path);
	if (!path || !*path)
		cqs_die_usage("a file name is missing\nfor example: cqscope save capture.json");
	recording = cqs_source_open_whole();
	cqs_capture_write(recording, path);
	summary = (struct summary){ path, recording->chains.chains.nr,
				    recording->incidents.incidents.nr };
	if (!cqs_is_stdout(path))
		cqs_command_print(&summary_type, &summary, print_summary);
	cqs_recording_free(recording);
	return 0;
}
