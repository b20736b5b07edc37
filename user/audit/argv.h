/* SPDX-License-Identifier: GPL-2.0 */
/* The arguments of a command. */
#ifndef CQS_ARGV_H
#define CQS_ARGV_H

#include "util/vector.h"

struct cqs_argv {
	char **at;
	size_t nr;
};

void cqs_argv_add(struct cqs_argv *argv, const char *word);

/* Of the first command in a line for the shell, unquoted. Nothing is expanded or run. */
struct cqs_argv cqs_argv_split(const char *line);
void cqs_argv_free(struct cqs_argv *argv);

#endif
