// SPDX-License-Identifier: GPL-2.0
#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "audit/compile_command.h"
#include "audit/kbuild.h"
#include "util/prefix.h"
#include "util/replace.h"
#include "util/text.h"

#define DATABASE "compile_commands.json"

struct search {
	const char *source;
	char *saved_name; /* of its .cmd file */
	const char *directory; /* the user's choice */
	size_t entry;
	struct cqs_compile_command command;
};

static bool is_source(const struct search *search, const char *directory, const char *name)
{
	char *path = cqs_path_from(directory, name);
	bool same = cqs_is_same_file(path, search->source);

	free(path);
	return same;
}

static void require_directory(const char *directory)
{
	if (access(directory, X_OK))
		cqs_die("the compile command cannot run in %s: %m\ngive another folder with --directory",
			directory);
}

/* The argument that names the source; 0 if none does. */
static size_t find_source(const struct search *search, const struct cqs_argv *argv,
			  const char *directory)
{
	for (size_t i = argv->nr; i-- > 1;) {
		if (is_source(search, directory, argv->at[i]))
			return i;
	}
	return 0;
}

/* Takes @argv, as the command if it names the source. */
static bool try_command(struct search *search, struct cqs_argv argv, const char *directory,
			const char *origin)
{
	size_t source_at = find_source(search, &argv, directory);

	if (!source_at) {
		cqs_argv_free(&argv);
		return false;
	}
	require_directory(directory);
	search->command = (struct cqs_compile_command){ argv, source_at,
							cqs_must(realpath(directory, NULL)),
							origin ? cqs_must(strdup(origin)) : NULL };
	return true;
}

static bool try_saved(struct search *search, const char *path)
{
	char *directory;
	bool found;

	if (access(path, F_OK))
		return false;
	directory = search->directory ? cqs_must(strdup(search->directory)) :
					cqs_kbuild_directory(path);
	/* A source that is named by its whole path is known wherever the command ran. */
	found = try_command(search, cqs_kbuild_command(path), directory ?: "/", path);
	if (found && !directory)
		cqs_die("%s does not say which kernel it was built for\n"
			"give the folder of its headers with --directory",
			path);
	free(directory);
	return found;
}

/* Of "cd DIR && echo FILE && gcc -c FILE", gives the compiler's part, and follows the cd. */
static struct cqs_argv compile_in_line(const struct search *search, const char *line,
				       char **directory)
{
	struct cqs_argv best = {};
	char *current = cqs_must(strdup(*directory));

	while (*line && !cqs_argv_has(&best, "-c")) {
		struct cqs_argv argv = cqs_argv_take(&line);

		if (argv.nr > 1 && !strcmp(argv.at[0], "cd") && !search->directory) {
			char *next = cqs_path_from(current, argv.at[argv.nr - 1]);

			free(current);
			current = next;
		} else if (find_source(search, &argv, current)) {
			cqs_argv_free(&best);
			best = argv;
			free(*directory);
			*directory = cqs_must(strdup(current));
			continue;
		}
		cqs_argv_free(&argv);
	}
	free(current);
	return best;
}

/* Empty unless @entry compiles the source. *@directory is to be freed. */
static struct cqs_argv argv_of_entry(const struct search *search, const json_t *entry,
				     const char *path, char **directory)
{
	const char *named = cqs_string(entry, "directory"), *file = cqs_string(entry, "file");
	int folder_len = *named == '/' ? 0 : (int)(basename(path) - path);
	struct cqs_argv argv = {};
	const json_t *argument;

	*directory = search->directory ?
			     cqs_must(strdup(search->directory)) :
			     cqs_format("%.*s%s", folder_len, path, *named ? named : ".");
	if (strcmp(basename(file), basename(search->source)) != 0 &&
	    !is_source(search, *directory, file))
		return argv;
	cqs_for_each(argument, json_object_get(entry, "arguments"))
		cqs_argv_add(&argv, json_string_value(argument) ?: "");
	if (!argv.nr)
		return compile_in_line(search, cqs_string(entry, "command"), directory);
	if (!find_source(search, &argv, *directory))
		cqs_argv_free(&argv);
	return argv;
}

static bool try_database(struct search *search, const char *path)
{
	size_t nr = 0, wanted = search->entry ?: 1;
	const json_t *entry;
	json_error_t error;
	json_t *entries;
	char *text;

	if (access(path, F_OK))
		return false;
	text = cqs_text_read(path);
	entries = json_loads(text, 0, &error);
	free(text);
	if (!entries)
		cqs_die("%s is not valid JSON: line %d: %s\nhave the build system write it again",
			path, error.line, error.text);
	cqs_for_each(entry, entries) {
		char *directory;
		struct cqs_argv argv = argv_of_entry(search, entry, path, &directory);

		if (argv.nr && ++nr == wanted)
			try_command(search, argv, directory, path);
		else
			cqs_argv_free(&argv);
		free(directory);
	}
	json_decref(entries);
	if (nr && nr < wanted)
		cqs_die("--entry cannot be %zu: %s has only %zu for %s", wanted, path, nr,
			search->source);
	search->command.entry = wanted;
	search->command.nr_entries = nr;
	return nr;
}

static bool try_in(struct search *search, bool (*try)(struct search *, const char *),
		   const char *folder, const char *name)
{
	char *path = cqs_format("%s/%s", folder, name);
	bool found = try(search, path);

	free(path);
	return found;
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool try_saved_below(struct search *search, const char *folder)
{
	FTS *walk = cqs_must(fts_open((char *[]){ (char *)folder, NULL },
				      FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT,
				      compare_entries));
	const FTSENT *entry;

	while ((entry = fts_read(walk))) {
		if (!strcmp(entry->fts_name, search->saved_name) &&
		    try_saved(search, entry->fts_path))
			break;
	}
	fts_close(walk);
	return entry;
}

static bool try_build(struct search *search, const char *build)
{
	struct stat status;

	if (stat(build, &status))
		cqs_die("%s cannot be read: %m", build);
	if (S_ISDIR(status.st_mode))
		return try_in(search, try_database, build, DATABASE) ||
		       try_saved_below(search, build);
	if (!strcmp(strrchr(build, '.') ?: "", ".cmd"))
		return try_saved(search, build);
	return try_database(search, build);
}

/* Its command will be run, and anyone can leave a file in a folder such as /tmp. */
static bool is_trusted(const struct search *search, const char *path)
{
	struct stat file, source;

	if (lstat(path, &file) || stat(search->source, &source))
		return false;
	if (!file.st_uid || file.st_uid == geteuid() || file.st_uid == source.st_uid)
		return true;
	cqs_warn(
		"%s belongs to another user, and is passed over\nto run its command, name it with --build",
		path);
	return false;
}

static bool try_trusted_saved(struct search *search, const char *path)
{
	return is_trusted(search, path) && try_saved(search, path);
}

static bool try_trusted_database(struct search *search, const char *path)
{
	return is_trusted(search, path) && try_database(search, path);
}

/* A source that is a link has its .cmd file beside the link. */
static bool try_nearby(struct search *search)
{
	char *named = cqs_format("%.*s.", (int)(basename(search->source) - search->source),
				 search->source);
	char *folder = cqs_must(realpath(named, NULL));
	bool found = try_in(search, try_trusted_saved, folder, search->saved_name);

	for (char *end = strchr(folder, '\0'); end && !found; end = strrchr(folder, '/')) {
		*end = '\0';
		found = try_in(search, try_trusted_database, folder, DATABASE) ||
			try_in(search, try_trusted_database, folder, "build/" DATABASE);
	}
	free(named);
	free(folder);
	return found || try_trusted_database(search, DATABASE);
}

/* The user need not name the file twice. */
static void take_given(struct search *search, char *const *command)
{
	for (int attempt = 0; attempt < 2; attempt++) {
		struct cqs_argv argv = {};

		for (char *const *word = command; *word; word++)
			cqs_argv_add(&argv, *word);
		if (attempt)
			cqs_push(argv, cqs_must(realpath(search->source, NULL)));
		if (try_command(search, argv, search->directory ?: ".", NULL))
			return;
	}
}

static __noreturn void die_without_command(const struct search *search, const char *build)
{
	if (cqs_starts_with(strrchr(search->source, '.') ?: "", ".h"))
		cqs_die("no compile command for %s was found, since it is a header\n"
			"audit a source file that includes it: the header's hints are tried with it",
			search->source);
	cqs_die("no compile command for %s was found in a %s or a " DATABASE " %s %s\n"
		"build it first, and if that writes elsewhere say where: --build FOLDER\n"
		"or give the command: cqscope audit %s -- cc -O2",
		search->source, search->saved_name, build ? "at" : "near", build ?: "it",
		search->source);
}

struct cqs_compile_command cqs_compile_command_find(const char *source,
						    const struct cqs_build_options *build)
{
	struct search search = { .source = source,
				 .directory = build->directory,
				 .entry = build->entry };
	const char *name = basename(source);

	if (access(source, R_OK))
		cqs_die("%s cannot be read: %m", source);
	if (build->directory)
		require_directory(build->directory);
	search.saved_name =
		cqs_format(".%.*s.o.cmd", (int)((strrchr(name, '.') ?: name) - name), name);
	if (build->command)
		take_given(&search, build->command);
	else if (!(build->path ? try_build(&search, build->path) : try_nearby(&search)))
		die_without_command(&search, build->path);
	if (build->entry && !search.command.nr_entries)
		cqs_die("--entry chooses among the commands of a " DATABASE
			", but this one is from %s",
			search.command.origin ?: "the arguments");
	free(search.saved_name);
	return search.command;
}

void cqs_compile_command_free(struct cqs_compile_command *command)
{
	cqs_argv_free(&command->argv);
	free(command->directory);
	free(command->origin);
}
