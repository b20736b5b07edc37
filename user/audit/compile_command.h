/* SPDX-License-Identifier: GPL-2.0 */
/* The command that compiles one source file. */
#ifndef CQS_COMPILE_COMMAND_H
#define CQS_COMPILE_COMMAND_H

#include "audit/argv.h"

struct cqs_compile_command {
	struct cqs_argv argv;
	size_t source_at; /* the argument that names the file */
	char *directory; /* where it runs; absolute */
	char *origin; /* the file that it came from; NULL if from the user */
	size_t entry, nr_entries; /* of those for this source in a compile_commands.json, from 1 */
};

/* What the user said about it. Any may be NULL. */
struct cqs_build_options {
	char *const *command;
	const char *path; /* a .cmd file, a compile_commands.json, or a folder with either */
	const char *directory;
	size_t entry; /* 0 for the first */
};

/* Dies with the cause if there is none. */
struct cqs_compile_command cqs_compile_command_find(const char *source,
						    const struct cqs_build_options *build);
void cqs_compile_command_free(struct cqs_compile_command *command);

#endif
