// SPDX-License-Identifier: GPL-2.0
#include "audit/audit.h"
#include "audit/compiler.h"
#include "audit/flags.h"
#include "audit/variant.h"
#include "util/text.h"

#define MAX_MESSAGE_LINES 20

struct audit {
	const char *path;
	const struct cqs_audit_options *options;
	struct cqs_compile_command command;
	char *source;
	struct cqs_sites sites;
	struct cqs_object *baseline;
	json_t *rows; /* one for each site */
};

static const char *path_in_command(const struct audit *audit)
{
	return audit->command.argv.at[audit->command.source_at];
}

static void start(size_t id, const char *stage, char *source)
{
	cqs_compiler_start(id, stage, source);
	free(source);
}

static int head_len(const char *messages)
{
	const char *end = messages;

	for (int i = 0; i < MAX_MESSAGE_LINES && *end; i++)
		end = strchrnul(end + 1, '\n');
	return (int)(end - messages) - (end > messages && end[-1] == '\n');
}

static struct cqs_object *open_output(const char *output)
{
	return cqs_object_open(output, "the compiler's output");
}

enum {
	BASELINE,
	MARKS
};

static void take_first(struct audit *audit)
{
	struct cqs_compiled compiled;
	char *text;

	if (!cqs_compiler_wait(&compiled))
		return;
	if (!compiled.output)
		cqs_die("%s does not compile in %s, with the command from %s:\n%.*s", audit->path,
			audit->command.directory, audit->command.origin ?: "the arguments",
			head_len(compiled.messages), compiled.messages);
	if (compiled.id == BASELINE) {
		audit->baseline = open_output(compiled.output);
		return;
	}
	text = cqs_text_read(compiled.output);
	cqs_variant_read_marks(text, &audit->sites);
	free(text);
}

/* The build's own object will not do for a baseline: it had other flags, and perhaps objtool. */
static void compile_as_it_stands(struct audit *audit)
{
	start(BASELINE, "-c", cqs_variant_without(audit->source, path_in_command(audit), NULL));
	if (!cqs_compiler_has_room())
		take_first(audit);
	start(MARKS, "-E",
	      cqs_variant_marked(audit->source, path_in_command(audit), &audit->sites));
	take_first(audit);
	take_first(audit);
}

static json_t *describe_site(const struct audit *audit, const struct cqs_site *site)
{
	return json_pack("{sosIsIsosososbsbs[]}", "file", cqs_text_to_json(audit->path), "line",
			 (json_int_t)site->line, "column", (json_int_t)site->column, "function",
			 cqs_text_to_json(site->function), "hint", cqs_text_to_json(site->hint),
			 "text", cqs_text_to_json(site->text), "compiled", site->compiled,
			 "changes_code", false, "functions");
}

static void judge(struct audit *audit, const struct cqs_compiled *compiled)
{
	json_t *row = json_array_get(audit->rows, compiled->id), *function, *functions;
	json_t *changed = json_object_get(row, "functions");
	struct cqs_diff_options options = audit->options->diff;
	struct cqs_object *object;

	if (!compiled->output) {
		json_object_set_new(row, "changes_code", json_null());
		json_object_set_new(row, "error", cqs_text_to_json(compiled->messages));
		cqs_warn("without the hint at line %llu, %s does not compile:\n%.*s",
			 cqs_number(row, "line"), audit->path, head_len(compiled->messages),
			 compiled->messages);
		return;
	}
	options.removed = audit->sites.at[compiled->id].hint;
	object = open_output(compiled->output);
	functions = cqs_diff(audit->baseline, object, &options);
	cqs_for_each(function, functions) {
		if (!cqs_diff_is_same(function))
			json_array_append(changed, function);
	}
	json_object_set_new(row, "changes_code", json_boolean(json_array_size(changed)));
	json_decref(functions);
	cqs_object_close(object);
}

static void try_each_site(struct audit *audit)
{
	size_t next = 0, done = 0, all = 0;
	struct cqs_compiled compiled;

	cqs_each(site, audit->sites) {
		json_array_append_new(audit->rows, describe_site(audit, site));
		all += site->compiled;
	}
	for (;; done++) {
		for (; next < audit->sites.nr && cqs_compiler_has_room(); next++) {
			const struct cqs_site *site = &audit->sites.at[next];

			if (site->compiled)
				start(next, "-c",
				      cqs_variant_without(audit->source, path_in_command(audit),
							  site));
		}
		if (audit->options->progress)
			audit->options->progress(done, all);
		if (!cqs_compiler_wait(&compiled))
			return;
		judge(audit, &compiled);
	}
}

static void keep_chosen_lines(struct audit *audit)
{
	struct cqs_sites chosen = {}, others = {};

	cqs_each(line, audit->options->lines) {
		bool has_site = false;

		cqs_each(site, audit->sites)
			has_site |= site->line == *line;
		if (!has_site)
			cqs_die("no hint begins on line %llu of %s", *line, audit->path);
	}
	cqs_each(site, audit->sites) {
		struct cqs_sites *sites = audit->options->lines.nr ? &others : &chosen;

		cqs_each(line, audit->options->lines) {
			if (site->line == *line)
				sites = &chosen;
		}
		cqs_push(*sites, *site);
	}
	free(audit->sites.at);
	audit->sites = chosen;
	cqs_sites_free(&others);
}

static json_t *describe_command(const struct cqs_compile_command *command)
{
	json_t *arguments = json_array();

	cqs_each(word, command->argv)
		json_array_append_new(arguments, cqs_text_to_json(*word));
	return json_pack("{so* so so}", "origin",
			 command->origin ? cqs_text_to_json(command->origin) : NULL, "directory",
			 cqs_text_to_json(command->directory), "arguments", arguments);
}

json_t *cqs_audit(const char *path, const struct cqs_audit_options *options)
{
	struct audit audit = { path, options, .source = cqs_text_read(path), .rows = json_array() };
	struct cqs_argv argv;
	json_t *model;

	audit.sites = cqs_sites_find(audit.source, options->macros);
	keep_chosen_lines(&audit);
	audit.command = cqs_compile_command_find(path, &options->build);
	argv = cqs_flags_rewrite(&audit.command);
	cqs_compiler_begin(&argv, audit.command.directory, options->nr_jobs);
	compile_as_it_stands(&audit);
	if (!cqs_flags_optimize(&argv))
		cqs_warn("the compile command does not optimize, so hints can do little\n"
			 "audit a build that has -O2");
	try_each_site(&audit);
	cqs_compiler_end();

	model = json_pack("{so so}", "sites", audit.rows, "command",
			  describe_command(&audit.command));
	cqs_object_close(audit.baseline);
	cqs_argv_free(&argv);
	cqs_sites_free(&audit.sites);
	cqs_compile_command_free(&audit.command);
	free(audit.source);
	return model;
}
