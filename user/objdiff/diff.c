// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "objdiff/arch.h"
#include "objdiff/btf_types.h"
#include "objdiff/diff.h"
#include "objdiff/listing.h"
#include "objdiff/match.h"
#include "util/text.h"

struct diff {
	const struct cqs_diff_options *options;
	struct cqs_disassembly old, new;
	json_t *rows;
};

bool cqs_diff_wants(const struct cqs_diff_options *options, const char *name)
{
	const json_t *pattern;

	cqs_for_each(pattern, options->only) {
		if (!fnmatch(json_string_value(pattern), name, 0))
			return true;
	}
	return !json_array_size(options->only);
}

void cqs_diff_set_change(json_t *row, const u64 *old_size, const u64 *new_size, bool same)
{
	const char *change = same ? "same" : "changed";

	if (!old_size || !new_size)
		change = old_size ? "removed" : "added";
	json_object_set_new(row, "change", json_string(change));
	cqs_set_number(row, "old_bytes", old_size ? *old_size : 0);
	cqs_set_number(row, "new_bytes", new_size ? *new_size : 0);
}

static struct cqs_traits traits_of(const struct cqs_object *object,
				   const struct cqs_function *function, bool with_types)
{
	const struct cqs_symbol *entry = function->pieces.at[0];
	struct cqs_traits traits = {};
	size_t nr = 0;

	cqs_traits_add_symbol(&traits, object, entry);
	if (with_types)
		cqs_btf_add_declaration(&traits, object->btf, entry->name);
	cqs_each_between(relocation, entry->section->core, entry->start,
			 entry->start + entry->size) {
		char *name = cqs_format("CO-RE relocation %zu", ++nr);

		cqs_traits_add(&traits, name, relocation->digest,
			       cqs_format("%s", relocation->text));
		free(name);
	}
	return traits;
}

/* What differs besides the instructions. */
static json_t *details_of(const struct diff *diff, const struct cqs_function *old,
			  const struct cqs_function *new)
{
	bool with_types = diff->old.object->btf->types.nr && diff->new.object->btf->types.nr;
	struct cqs_traits was = traits_of(diff->old.object, old, with_types);
	struct cqs_traits is = traits_of(diff->new.object, new, with_types);
	json_t *details = cqs_traits_diff(&was, &is);

	cqs_traits_free(&was);
	cqs_traits_free(&is);
	return details;
}

static u64 count_insns(const struct cqs_function *function)
{
	u64 nr = 0;

	for (size_t i = 0; function && i < function->pieces.nr; i++) {
		const struct cqs_symbol *piece = function->pieces.at[i];

		nr += cqs_rank(piece->section->insns, piece->start + piece->size) -
		      cqs_rank(piece->section->insns, piece->start);
	}
	return nr;
}

static void add_row(struct diff *diff, const struct cqs_function *old,
		    const struct cqs_function *new, bool has_namesake)
{
	const struct cqs_function *either = new ?: old;
	json_t *row, *details;

	if (!cqs_diff_wants(diff->options, either->name))
		return;
	row = json_pack("{so}", "function", cqs_text_to_json(either->name));
	details = old && new ? details_of(diff, old, new) : NULL;
	cqs_diff_set_change(row, old ? &old->size : NULL, new ? &new->size : NULL,
			    old && new && !json_array_size(details) &&
				    cqs_match_functions(old, new, diff->options->removed));
	if (json_array_size(details))
		json_object_set(row, "details", details);
	json_decref(details);
	cqs_set_number(row, "old_instructions", count_insns(old));
	cqs_set_number(row, "new_instructions", count_insns(new));
	if (has_namesake && *either->file)
		json_object_set_new(row, "file", cqs_text_to_json(either->file));
	if (diff->options->disassemble && !cqs_diff_is_same(row))
		json_object_set_new(row, "disassembly",
				    cqs_listing(&diff->old, old, &diff->new, new));
	json_array_append_new(diff->rows, row);
}

/* Takes the functions called @name from the front of @rest. */
static struct cqs_functions take_named(struct cqs_functions *rest, const char *name)
{
	struct cqs_functions named = { rest->at };

	for (; rest->nr && !strcmp(rest->at->name, name); rest->nr--, rest->at++)
		named.nr++;
	return named;
}

/* The static functions of a module can share a name. Then their source files pair them. */
static void add_named(struct diff *diff, struct cqs_functions old, struct cqs_functions new)
{
	bool has_namesake = old.nr > 1 || new.nr > 1;
	bool *paired = cqs_must(calloc(new.nr + 1, sizeof(*paired)));

	cqs_each(function, old) {
		size_t i = 0;

		while (i < new.nr &&
		       (paired[i] || (has_namesake && strcmp(function->file, new.at[i].file) != 0)))
			i++;
		paired[i] = true;
		add_row(diff, function, i < new.nr ? &new.at[i] : NULL, has_namesake);
	}
	cqs_each(function, new) {
		if (!paired[function - new.at])
			add_row(diff, NULL, function, has_namesake);
	}
	free(paired);
}

json_t *cqs_diff(struct cqs_object *old, struct cqs_object *new,
		 const struct cqs_diff_options *options)
{
	struct diff diff = { options,
			     { old, options->disassembler },
			     { new, options->disassembler },
			     json_array() };
	struct cqs_functions olds, news, old_rest, new_rest;

	if (old->arch != new->arch)
		cqs_die("%s is for %s, but %s is for %s\ngive two builds for one machine",
			old->name, old->arch->name, new->name, new->arch->name);
	old_rest = olds = cqs_functions_gather(old);
	new_rest = news = cqs_functions_gather(new);
	while (old_rest.nr || new_rest.nr) {
		bool old_first = !new_rest.nr ||
				 (old_rest.nr && strcmp(old_rest.at->name, new_rest.at->name) < 0);
		const char *name = old_first ? old_rest.at->name : new_rest.at->name;

		add_named(&diff, take_named(&old_rest, name), take_named(&new_rest, name));
	}
	cqs_disassembly_free(&diff.old);
	cqs_disassembly_free(&diff.new);
	cqs_functions_free(&olds);
	cqs_functions_free(&news);
	return diff.rows;
}
