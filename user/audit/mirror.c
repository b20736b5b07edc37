// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "audit/mirror.h"

#define WAY_OUT "set TMPDIR to another folder"

/* The root is "", so that a slash and a name can follow any folder. */
static char *resolve_folder(const char *path)
{
	char *real = realpath(path, NULL);

	if (!real)
		cqs_die("%s cannot be read: %m", path);
	if (!real[1])
		*real = '\0';
	return real;
}

static void add_with_parents(struct cqs_mirror *mirror, const char *folder)
{
	for (const char *end = folder; *end;) {
		char *parent;

		end = strchrnul(end + 1, '/');
		parent = cqs_format("%.*s", (int)(end - folder), folder);
		if (!cqs_argv_has(&mirror->folders, parent))
			cqs_argv_add(&mirror->folders, parent);
		free(parent);
	}
}

char *cqs_mirror_add(struct cqs_mirror *mirror, const char *path)
{
	char *folder = cqs_format("%s", ""), *next;
	struct stat status;

	for (;;) {
		const char *end = strchrnul(path + 1, '/');

		next = cqs_format("%s%.*s", folder, (int)(end - path), path);
		free(folder);
		if (!*end)
			return next;
		folder = resolve_folder(next);
		add_with_parents(mirror, folder);
		if (!lstat(next, &status) && S_ISLNK(status.st_mode))
			cqs_argv_add(&mirror->links, next);
		free(next);
		path = end;
	}
}

bool cqs_mirror_has_folder(const struct cqs_mirror *mirror, const char *folder)
{
	return cqs_argv_has(&mirror->folders, folder);
}

static void add_link(const char *root, const char *path, const char *target)
{
	char *link = cqs_format("%s%s", root, path);

	if (symlink(target, link) && errno != EEXIST)
		cqs_die("%s cannot be made: %m\n" WAY_OUT, link);
	free(link);
}

static void link_entries(const char *root, const char *folder)
{
	DIR *entries = opendir(*folder ? folder : "/");
	const struct dirent *entry;

	if (!entries)
		return;
	while ((entry = readdir(entries))) {
		char *path = cqs_format("%s/%s", folder, entry->d_name);

		/* A precompiled header would be read in place of the edited one. */
		if (fnmatch("*.[gp]ch", entry->d_name, 0))
			add_link(root, path, path);
		free(path);
	}
	closedir(entries);
}

void cqs_mirror_build(const struct cqs_mirror *mirror, const char *root)
{
	if (mkdir(root, 0700) && errno == EEXIST)
		return;
	/* These come before any link, so that nothing is ever made or written through one. */
	cqs_each(folder, mirror->folders) {
		char *path = cqs_format("%s%s", root, *folder);

		if (mkdir(path, 0700))
			cqs_die("%s cannot be made: %m\n" WAY_OUT, path);
		free(path);
	}
	cqs_each(link, mirror->links) {
		char *folder = resolve_folder(*link), *target = cqs_format("%s%s", root, folder);

		add_link(root, *link, target);
		free(target);
		free(folder);
	}
	link_entries(root, "");
	cqs_each(folder, mirror->folders)
		link_entries(root, *folder);
}

void cqs_mirror_write(const char *root, const char *path, const char *text)
{
	char *copy = cqs_format("%s%s", root, path);
	FILE *file;

	unlink(copy);
	file = fopen(copy, "wxe");
	if (!file || fputs(text, file) < 0 || fclose(file))
		cqs_die("%s cannot be written: %m\n" WAY_OUT, copy);
	free(copy);
}

void cqs_mirror_free(struct cqs_mirror *mirror)
{
	cqs_argv_free(&mirror->folders);
	cqs_argv_free(&mirror->links);
}
