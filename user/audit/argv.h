/* SPDX-License-Identifier: GPL-2.0 */
/* The arguments of a command, or any other list of strings. */
#ifndef CQS_ARGV_H
#define CQS_ARGV_H

#include "util/vector.h"

struct cqs_argv {
	char **at;
	size_t nr;
};

void cqs_argv_add(struct cqs_argv *argv, const char *argument);
bool cqs_argv_has(const struct cqs_argv *argv, const char *argument);

/*
 * Takes the next command off a line for the shell, unquoted and without its redirections. Nothing
 * is expanded or run.
 */
struct cqs_argv cqs_argv_take(const char **line);
void cqs_argv_free(struct cqs_argv *argv);

/* What the argument @path names when its command runs in @directory; to be freed. */
char *cqs_path_from(const char *directory, const char *path);

#endif
