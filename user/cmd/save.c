// SPDX-License-Identifier: GPL-2.0
#include "capture/capture.h"
#include "cmd/command.h"
#include "model/source.h"
#include "util/replace.h"
#include "util/text.h"

static error_t parse(int key, char *text, struct argp_state *state)
{
	const char **path = state->input;

	if (key != ARGP_KEY_ARG || *path)
		return ARGP_ERR_UNKNOWN;
	*path = text;
	return 0;
}

static const struct argp argp = {
	.parser = parse,
	.args_doc = "FILE",
	.doc = "Keep all that was recorded in FILE (- is the standard output). 'stat', 'chains', "
	       "'incidents', 'pending' and 'report' read it on any machine, without the module or "
	       "root.\v"
	       "Examples:\n"
	       "  cqscope save capture.json && cqscope incidents --from capture.json\n"
	       "  ssh lab sudo cqscope save - | gzip >capture.json.gz\n"
	       "  cqscope save --from capture.json --debug-dir ~/linux with-lines.json",
	.children = (const struct argp_child[]){ { &cqs_source_argp }, {} },
};

static size_t count(const json_t *capture, const char *key)
{
	return json_array_size(json_object_get(json_object_get(capture, key), key));
}

static void print_summary(const json_t *summary)
{
	printf("Saved %s (chains: %llu, incidents: %llu).\n", cqs_string(summary, "file"),
	       cqs_number(summary, "chains"), cqs_number(summary, "incidents"));
}

int cqs_cmd_save(int argc, char **argv)
{
	const char *path = NULL;
	json_t *capture;

	cqs_command_parse(&argp, argc, argv, &path);
	if (!path || !*path)
		cqs_die_usage("a file name is missing\nfor example: cqscope save capture.json");
	capture = cqs_source_capture();
	cqs_capture_write(capture, path);
	if (!cqs_is_stdout(path))
		cqs_command_show(json_pack("{sosIsI}", "file", cqs_text_to_json(path), "chains",
					   (json_int_t)count(capture, "chains"), "incidents",
					   (json_int_t)count(capture, "incidents")),
				 print_summary);
	json_decref(capture);
	return 0;
}
