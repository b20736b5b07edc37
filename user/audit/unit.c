// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <unistd.h>

#include "audit/unit.h"
#include "util/prefix.h"
#include "util/replace.h"
#include "util/text.h"

struct cqs_translation_unit cqs_unit_begin(const char *path, const char *name, char *text)
{
	struct cqs_translation_unit unit = {};

	cqs_push(unit.files, { cqs_mirror_add(&unit.mirror, path), cqs_must(strdup(name)), text });
	return unit;
}

/* The user may give a header's path, or only its last parts. */
static bool is_named(const char *path, const char *name)
{
	size_t len = strlen(path), name_len = strlen(name);

	return cqs_is_same_file(path, name) || (len > name_len && path[len - name_len - 1] == '/' &&
						!strcmp(path + len - name_len, name));
}

static bool is_asked_for(const char *path, const struct cqs_unit_options *options)
{
	cqs_each(name, options->headers) {
		if (is_named(path, *name))
			return true;
	}
	cqs_each(chosen, options->lines) {
		if (chosen->header && is_named(path, chosen->header))
			return true;
	}
	return false;
}

/* From the current folder, if it lies below that; to be freed. */
static char *name_for_user(const char *path)
{
	char *here = cqs_must(realpath(".", NULL) ?: strdup("?"));
	size_t len = strlen(here);
	bool is_below = cqs_starts_with(path, here) && path[len] == '/';

	free(here);
	return cqs_must(strdup(is_below ? path + len + 1 : path));
}

/* A header that is reached in two places, by a link, has a copy in each and its sites once. */
static void add_header(struct cqs_translation_unit *unit, const char *path, const char *real)
{
	struct cqs_unit_file header = { cqs_mirror_add(&unit->mirror, path) };

	cqs_each(file, unit->files) {
		if (!strcmp(file->path, header.path))
			return free(header.path);
		if (cqs_is_same_file(file->path, real))
			header.text = file->text;
	}
	if (!header.text) {
		header.name = name_for_user(real);
		header.text = cqs_text_read(real);
	}
	cqs_push(unit->files, header);
}

static void add_headers(struct cqs_translation_unit *unit, const struct cqs_argv *paths,
			bool may_be_own, const struct cqs_unit_options *options)
{
	cqs_each(path, *paths) {
		char *real = realpath(*path, NULL);

		if (real && (is_asked_for(*path, options) ||
			     (may_be_own && cqs_header_is_own(real, unit->files.at[0].path))))
			add_header(unit, *path, real);
		free(real);
	}
}

static void require_header(const struct cqs_translation_unit *unit, const char *name)
{
	cqs_each(file, unit->files) {
		if (is_named(file->path, name))
			return;
	}
	cqs_die("%s includes no header %s", unit->files.at[0].name, name);
}

static bool is_on_line(const struct cqs_translation_unit *unit, const struct cqs_site *site,
		       const struct cqs_chosen_line *chosen)
{
	const struct cqs_unit_file *file = cqs_unit_file_of(unit, site);

	return site->line == chosen->line &&
	       (chosen->header ? is_named(file->path, chosen->header) : file == unit->files.at);
}

static bool is_chosen(const struct cqs_translation_unit *unit, const struct cqs_site *site,
		      const struct cqs_unit_options *options)
{
	const struct cqs_unit_file *file = cqs_unit_file_of(unit, site);

	cqs_each(chosen, options->lines) {
		if (is_on_line(unit, site, chosen))
			return true;
	}
	return !options->lines.nr && (!options->skips_own_headers || file == unit->files.at ||
				      is_asked_for(file->path, options));
}

static void keep_chosen_sites(struct cqs_translation_unit *unit,
			      const struct cqs_unit_options *options)
{
	struct cqs_sites kept = {}, others = {};

	cqs_each(chosen, options->lines) {
		bool has_site = false;

		if (chosen->header)
			require_header(unit, chosen->header);
		cqs_each(site, unit->sites)
			has_site |= is_on_line(unit, site, chosen);
		if (!has_site)
			cqs_die("no hint begins on line %llu of %s", chosen->line,
				chosen->header ?: unit->files.at[0].name);
	}
	cqs_each(site, unit->sites) {
		struct cqs_sites *sites = is_chosen(unit, site, options) ? &kept : &others;

		cqs_push(*sites, *site);
	}
	free(unit->sites.at);
	unit->sites = kept;
	cqs_sites_free(&others);
}

void cqs_unit_complete(struct cqs_translation_unit *unit, const struct cqs_headers *headers,
		       const struct cqs_unit_options *options)
{
	struct cqs_hint_macros macros = { options->macros };

	add_headers(unit, &headers->others, true, options);
	add_headers(unit, &headers->system, false, options);
	cqs_each(name, options->headers)
		require_header(unit, *name);
	cqs_each(file, unit->files)
		cqs_hint_macros_learn(&macros, file->text);
	cqs_each(file, unit->files) {
		if (file->name)
			cqs_sites_find(&unit->sites, file->text, &macros);
	}
	cqs_argv_free(&macros.conditions);
	cqs_argv_free(&macros.values);
	keep_chosen_sites(unit, options);
}

void cqs_unit_find_bypassed(struct cqs_translation_unit *unit, const struct cqs_headers *headers)
{
	cqs_each(file, unit->files) {
		cqs_each(path, headers->others)
			file->bypassed |= cqs_is_same_file(*path, file->path);
		cqs_each(path, headers->system)
			file->bypassed |= cqs_is_same_file(*path, file->path);
	}
}

const struct cqs_unit_file *cqs_unit_file_of(const struct cqs_translation_unit *unit,
					     const struct cqs_site *site)
{
	const struct cqs_unit_file *file = unit->files.at;

	while (file->text != site->source)
		file++;
	return file;
}

void cqs_unit_free(struct cqs_translation_unit *unit)
{
	cqs_sites_free(&unit->sites);
	cqs_each(file, unit->files) {
		if (file->name)
			free(file->text);
		free(file->name);
		free(file->path);
	}
	free(unit->files.at);
	cqs_mirror_free(&unit->mirror);
}
