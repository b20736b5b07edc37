// SPDX-License-Identifier: GPL-2.0
#include "objdiff/data.h"
#include "objdiff/diff.h"
#include "objdiff/sections.h"
#include "util/text.h"

/*
 * Static variables can share a name, even in one file. They are paired in passes, by less and
 * less. Their users come before their contents, or two that swapped values would look the same.
 */
enum {
	BY_FILE = 1,
	BY_USERS = 2,
	BY_CONTENTS = 4,
};

static const unsigned int passes[] = {
	BY_FILE | BY_USERS | BY_CONTENTS,
	BY_FILE | BY_USERS,
	BY_FILE | BY_CONTENTS,
	BY_FILE,
	BY_USERS | BY_CONTENTS,
	BY_CONTENTS,
	0,
};

static bool belong_together(const struct cqs_datum *old, const struct cqs_datum *new,
			    unsigned int pass)
{
	return (!(pass & BY_CONTENTS) || old->digest == new->digest) &&
	       (!(pass & BY_USERS) || (old->users && old->users == new->users)) &&
	       (!(pass & BY_FILE) || !strcmp(old->file, new->file));
}

static void add_row(json_t *rows, const struct cqs_datum *old, const struct cqs_datum *new,
		    bool has_namesake)
{
	const struct cqs_datum *either = new ?: old;
	json_t *row =
		json_pack("{so ss}", "name", cqs_text_to_json(either->name), "kind", either->kind);
	bool same = old && new && old->digest == new->digest;

	cqs_diff_set_change(row, old ? &old->size : NULL, new ? &new->size : NULL, same);
	if (has_namesake && *either->file)
		json_object_set_new(row, "file", cqs_text_to_json(either->file));
	if (old && new && !same)
		json_object_set_new(row, "details", cqs_traits_diff(&old->traits, &new->traits));
	json_array_append_new(rows, row);
}

static void add_namesakes(json_t *rows, struct cqs_data old, struct cqs_data new)
{
	bool *old_paired = cqs_must(calloc(old.nr + new.nr, sizeof(bool)));
	bool *new_paired = old_paired + old.nr, has_namesake = old.nr > 1 || new.nr > 1;

	for (size_t pass = 0; pass < ARRAY_SIZE(passes); pass++) {
		for (size_t i = 0; i < old.nr; i++) {
			for (size_t j = 0; j < new.nr && !old_paired[i]; j++) {
				if (new_paired[j] ||
				    !belong_together(&old.at[i], &new.at[j], passes[pass]))
					continue;
				old_paired[i] = true;
				new_paired[j] = true;
				add_row(rows, &old.at[i], &new.at[j], has_namesake);
			}
		}
	}
	for (size_t i = 0; i < old.nr; i++) {
		if (!old_paired[i])
			add_row(rows, &old.at[i], NULL, has_namesake);
	}
	for (size_t j = 0; j < new.nr; j++) {
		if (!new_paired[j])
			add_row(rows, NULL, &new.at[j], has_namesake);
	}
	free(old_paired);
}

static struct cqs_data take_named(struct cqs_data *rest, const char *name)
{
	struct cqs_data named = { rest->at };

	while (named.nr < rest->nr && !strcmp(named.at[named.nr].name, name))
		named.nr++;
	if (named.nr)
		*rest = (struct cqs_data){ rest->at + named.nr, rest->nr - named.nr };
	return named;
}

static struct cqs_data gather(struct cqs_object *object, bool with_types)
{
	struct cqs_functions functions = cqs_functions_gather(object);
	struct cqs_data data = cqs_data_gather(object, &functions, object->btf, with_types);

	cqs_functions_free(&functions);
	return data;
}

json_t *cqs_diff_data(struct cqs_object *old, struct cqs_object *new,
		      const struct cqs_diff_options *options)
{
	bool with_types = old->btf->types.nr && new->btf->types.nr;
	struct cqs_data olds = gather(old, with_types), news = gather(new, with_types);
	json_t *rows = json_array();

	for (struct cqs_data was = olds, is = news; was.nr || is.nr;) {
		const char *name = !is.nr || (was.nr && strcmp(was.at->name, is.at->name) < 0) ?
					   was.at->name :
					   is.at->name;
		struct cqs_data old_named = take_named(&was, name),
				new_named = take_named(&is, name);

		if (cqs_diff_wants(options, name))
			add_namesakes(rows, old_named, new_named);
	}
	cqs_data_free(&olds);
	cqs_data_free(&news);
	return rows;
}

static void add_once(json_t *phrases, const char *phrase)
{
	const json_t *known;

	cqs_for_each(known, phrases) {
		if (!strcmp(json_string_value(known), phrase))
			return;
	}
	json_array_append_new(phrases, cqs_text_to_json(phrase));
}

static void add_left_out(json_t *phrases, const struct cqs_object *object)
{
	cqs_each(section, object->sections) {
		if (cqs_section_left_out(object, section))
			add_once(phrases, cqs_section_left_out(object, section));
	}
	cqs_each(symbol, object->symbols) {
		if (cqs_symbol_is_source_checksum(symbol))
			add_once(phrases, "srcversion");
	}
	if (object->is_signed)
		add_once(phrases, "the signature");
}

json_t *cqs_diff_left_out(const struct cqs_object *old, const struct cqs_object *new,
			  const struct cqs_diff_options *options)
{
	json_t *phrases = json_array();

	if (json_array_size(options->only))
		add_once(phrases, "all that has another name");
	if (!old->btf->types.nr != !new->btf->types.nr)
		add_once(phrases, "types, which only one file has");
	add_left_out(phrases, old);
	add_left_out(phrases, new);
	return phrases;
}
