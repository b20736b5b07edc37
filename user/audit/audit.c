// SPDX-License-Identifier: GPL-2.0
#include "audit/audit.h"
#include "audit/compiler.h"
#include "audit/flags.h"
#include "audit/variant.h"
#include "objdiff/names.h"
#include "util/text.h"

#define MAX_MESSAGE_LINES 20
#define NO_SITE ((size_t)-1)

enum variant {
	WITHOUT_HINT,
	MARKED,
	PROBED,
};

struct audit {
	const char *path;
	const struct cqs_audit_options *options;
	struct cqs_compile_command command;
	struct cqs_flags flags;
	struct cqs_translation_unit unit;
	struct cqs_object *baseline;
	json_t *rows; /* one for each site; it has a "verdict" once that is settled */
};

static char *text_of(const struct audit *audit, const struct cqs_unit_file *file,
		     enum variant variant, size_t index)
{
	const struct cqs_sites *sites = &audit->unit.sites;
	const char *name = file == audit->unit.files.at ?
				   audit->command.argv.at[audit->command.source_at] :
				   file->path;

	if (variant == MARKED)
		return cqs_variant_marked(file->text, name, sites);
	if (variant == PROBED)
		return cqs_variant_probed(file->text, name, sites);
	return cqs_variant_without(file->text, name, index < sites->nr ? &sites->at[index] : NULL);
}

static void start(struct audit *audit, enum variant variant, size_t index)
{
	const struct cqs_translation_unit *unit = &audit->unit;
	const char *root = cqs_compiler_next_folder();
	char *text = cqs_variant_prelude(&unit->sites);

	cqs_mirror_build(&unit->mirror, root);
	cqs_mirror_write(root, CQS_PRELUDE, text);
	free(text);
	cqs_each(file, unit->files) {
		text = text_of(audit, file, variant, index);
		cqs_mirror_write(root, file->path, text);
		free(text);
	}
	cqs_compiler_start(index, variant == MARKED ? "-E" : "-c",
			   cqs_flags_command(&audit->flags, unit->files.at[0].path, &unit->mirror,
					     root));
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

static struct cqs_compiled wait_for_success(const struct audit *audit)
{
	struct cqs_compiled compiled = { .messages = "" };

	if (!cqs_compiler_wait(&compiled) || !compiled.output)
		cqs_die("%s does not compile in %s, with the command from %s:\n%.*s", audit->path,
			audit->command.directory, audit->command.origin ?: "the arguments",
			head_len(compiled.messages), compiled.messages);
	return compiled;
}

static void find_sites(struct audit *audit)
{
	struct cqs_headers headers;
	char *output;

	cqs_compiler_start(NO_SITE, "-E",
			   cqs_flags_command(&audit->flags, audit->unit.files.at[0].path, NULL,
					     NULL));
	output = cqs_text_read(wait_for_success(audit).output);
	headers = cqs_headers_entered(output, audit->command.directory);
	cqs_unit_complete(&audit->unit, &headers, &audit->options->unit);
	cqs_headers_free(&headers);
	free(output);
}

static void take_baseline_or_marks(struct audit *audit)
{
	struct cqs_compiled compiled = wait_for_success(audit);
	struct cqs_headers headers;
	char *output;

	if (compiled.id == NO_SITE) {
		audit->baseline = open_output(compiled.output);
		return;
	}
	output = cqs_text_read(compiled.output);
	cqs_variant_read_marks(output, &audit->unit.sites);
	headers = cqs_headers_entered(output, audit->command.directory);
	cqs_unit_find_bypassed(&audit->unit, &headers);
	cqs_headers_free(&headers);
	free(output);
}

/* The build's own object will not do for a baseline: it had other flags, and perhaps objtool. */
static void compile_as_it_stands(struct audit *audit)
{
	bool at_once = audit->options->nr_jobs > 1;

	start(audit, WITHOUT_HINT, NO_SITE);
	if (!at_once)
		take_baseline_or_marks(audit);
	start(audit, MARKED, 0);
	if (at_once)
		take_baseline_or_marks(audit);
	take_baseline_or_marks(audit);
}

static void settle(json_t *row, const char *verdict, json_t *changes_code)
{
	json_object_set_new(row, "verdict", json_string(verdict));
	json_object_set_new(row, "changes_code", changes_code);
}

static bool is_settled(const struct audit *audit, size_t index)
{
	return json_object_get(json_array_get(audit->rows, index), "verdict");
}

static void add_row(struct audit *audit, const struct cqs_site *site)
{
	static const char bypassed[] =
		"the compiler finds this header by a path that audit cannot redirect";
	const struct cqs_unit_file *file = cqs_unit_file_of(&audit->unit, site);
	json_t *row = json_pack("{sosbsIsIsosososbs[]}", "file", cqs_text_to_json(file->name),
				"in_header", file != audit->unit.files.at, "line",
				(json_int_t)site->line, "column", (json_int_t)site->column,
				"function", cqs_text_to_json(site->function), "hint",
				cqs_text_to_json(site->hint), "text", cqs_text_to_json(site->text),
				"compiled", site->compiled, "functions");

	json_array_append_new(audit->rows, row);
	if (!site->compiled && file->bypassed) {
		settle(row, CQS_UNKNOWN, json_null());
		json_object_set_new(row, "error", json_string(bypassed));
		cqs_warn("%s:%u: %s\ninclude it by a relative name, and give its folder with -I",
			 file->name, site->line, bypassed);
	} else if (!site->compiled) {
		settle(row, CQS_NOT_COMPILED, json_false());
	}
}

/* Any function, if @name is NULL. */
static bool has_function(const struct cqs_object *object, const char *name)
{
	cqs_each(symbol, object->symbols) {
		if (symbol->type == STT_FUNC && symbol->section &&
		    (!name || (cqs_name_function_len(symbol->stem) == strlen(name) &&
			       cqs_starts_with(symbol->stem, name))))
			return true;
	}
	return false;
}

/* The source's own are few, and are tried all the same: the file may not compile without one. */
static void note_no_code(struct audit *audit, size_t index)
{
	json_t *row = json_array_get(audit->rows, index);

	json_object_set_new(row, "compiled", json_false());
	if (cqs_flag(row, "in_header"))
		settle(row, CQS_NO_CODE, json_null());
}

/* Probes the sites among @indexes, and notes those whose probe the compiler has dropped. */
static void probe(struct audit *audit, const size_t *indexes, size_t nr)
{
	struct cqs_sites *sites = &audit->unit.sites;
	struct cqs_compiled compiled;
	struct cqs_object *object;

	cqs_each(site, *sites)
		site->probed = false;
	for (size_t i = 0; i < nr; i++)
		sites->at[indexes[i]].probed = true;
	start(audit, PROBED, NO_SITE);
	/* No probe can stand in a constant expression. Such a site is just tried. */
	if (!cqs_compiler_wait(&compiled) || !compiled.output) {
		if (nr > 1) {
			probe(audit, indexes, nr / 2);
			probe(audit, indexes + nr / 2, nr - nr / 2);
		}
		return;
	}
	object = open_output(compiled.output);
	for (size_t i = 0; i < nr; i++) {
		char *name = cqs_format(CQS_PROBE "%zu", indexes[i]);
		bool survives = false;

		cqs_each(symbol, object->symbols)
			survives |= !strcmp(symbol->name, name);
		if (!survives)
			note_no_code(audit, indexes[i]);
		free(name);
	}
	cqs_object_close(object);
}

/* A function that the object lacks was either inlined, or never used and so cannot be compared. */
static void find_unused(struct audit *audit)
{
	CQS_DECLARE_VECTOR(size_t, doubtful) = {};
	bool has_code = has_function(audit->baseline, NULL);

	for (size_t i = 0; i < audit->unit.sites.nr; i++) {
		if (is_settled(audit, i))
			continue;
		if (!has_code)
			note_no_code(audit, i);
		else if (!has_function(audit->baseline, audit->unit.sites.at[i].function))
			cqs_push(doubtful, i);
	}
	if (doubtful.nr)
		probe(audit, doubtful.at, doubtful.nr);
	free(doubtful.at);
}

static void judge(struct audit *audit, const struct cqs_compiled *compiled)
{
	json_t *row = json_array_get(audit->rows, compiled->id), *function, *functions;
	json_t *changed = json_object_get(row, "functions");
	struct cqs_diff_options options = audit->options->diff;
	bool has_code = cqs_flag(row, "compiled");
	struct cqs_object *object;

	json_object_set_new(row, "compiled", json_true());
	if (!compiled->output) {
		settle(row, CQS_UNKNOWN, json_null());
		json_object_set_new(row, "error", cqs_text_to_json(compiled->messages));
		cqs_warn("without the hint at line %llu, %s does not compile:\n%.*s",
			 cqs_number(row, "line"), cqs_string(row, "file"),
			 head_len(compiled->messages), compiled->messages);
		return;
	}
	options.removed = audit->unit.sites.at[compiled->id].hint;
	object = open_output(compiled->output);
	functions = cqs_diff(audit->baseline, object, &options);
	cqs_for_each(function, functions) {
		if (!cqs_diff_is_same(function))
			json_array_append(changed, function);
	}
	if (json_array_size(changed)) {
		settle(row, CQS_CHANGES, json_true());
	} else if (has_code) {
		settle(row, CQS_SAME_CODE, json_false());
	} else {
		json_object_set_new(row, "compiled", json_false());
		settle(row, CQS_NO_CODE, json_null());
	}
	json_decref(functions);
	cqs_object_close(object);
}

static void try_each_site(struct audit *audit)
{
	size_t nr = audit->unit.sites.nr, next = 0, all = 0;
	struct cqs_compiled compiled;

	for (size_t i = 0; i < nr; i++)
		all += !is_settled(audit, i);
	for (size_t done = 0;; done++) {
		for (; next < nr && cqs_compiler_next_folder(); next++) {
			if (!is_settled(audit, next))
				start(audit, WITHOUT_HINT, next);
		}
		if (audit->options->progress)
			audit->options->progress(done, all);
		if (!cqs_compiler_wait(&compiled))
			return;
		judge(audit, &compiled);
	}
}

static json_t *describe_command(const struct cqs_compile_command *command)
{
	json_t *arguments = json_array(), *description;

	cqs_each(argument, command->argv)
		json_array_append_new(arguments, cqs_text_to_json(*argument));
	description = json_pack("{so* so so}", "origin",
				command->origin ? cqs_text_to_json(command->origin) : NULL,
				"directory", cqs_text_to_json(command->directory), "arguments",
				arguments);
	if (command->nr_entries) {
		cqs_set_number(description, "entry", command->entry);
		cqs_set_number(description, "entries", command->nr_entries);
	}
	return description;
}

static void warn_of_build(const struct audit *audit)
{
	if (!has_function(audit->baseline, NULL))
		cqs_warn("%s compiles to no code, so there is nothing to compare\n"
			 "audit a source file that includes it and calls its functions",
			 audit->path);
	else if (!cqs_flags_optimize(&audit->flags))
		cqs_warn("the compile command does not optimize, so hints can do little\n"
			 "audit a build that has -O2");
}

json_t *cqs_audit(const char *path, const struct cqs_audit_options *options)
{
	struct audit audit = { path, options, .rows = json_array() };
	char *text = cqs_text_read(path), *source;
	json_t *model;

	audit.command = cqs_compile_command_find(path, &options->build);
	audit.flags = cqs_flags_rewrite(&audit.command);
	source = cqs_path_from(audit.command.directory,
			       audit.command.argv.at[audit.command.source_at]);
	audit.unit = cqs_unit_begin(source, path, text);
	free(source);

	cqs_compiler_begin(audit.command.directory, options->nr_jobs);
	find_sites(&audit);
	compile_as_it_stands(&audit);
	warn_of_build(&audit);
	cqs_each(site, audit.unit.sites)
		add_row(&audit, site);
	find_unused(&audit);
	try_each_site(&audit);
	cqs_compiler_end();

	model = json_pack("{so so}", "sites", audit.rows, "command",
			  describe_command(&audit.command));
	cqs_object_close(audit.baseline);
	cqs_unit_free(&audit.unit);
	cqs_flags_free(&audit.flags);
	cqs_compile_command_free(&audit.command);
	return model;
}
