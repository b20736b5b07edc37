/* SPDX-License-Identifier: GPL-2.0 */
/* Runs several compiles at once, in a temporary folder that goes at exit. One to a process. */
#ifndef CQS_COMPILER_H
#define CQS_COMPILER_H

#include "audit/argv.h"

struct cqs_compiled {
	size_t id;
	const char *output; /* the file's path; NULL if the compile failed */
	const char *messages;
};

/* Compiles run in @directory, which must last until the end. */
void cqs_compiler_begin(const char *directory, size_t nr_jobs);
void cqs_compiler_end(void);

/* A path that the next compile has to itself, and earlier ones had. NULL if there is no room. */
const char *cqs_compiler_next_folder(void);

/* Takes @argv, and adds @stage, which is "-c" or "-E", and the output. There must be room. */
void cqs_compiler_start(size_t id, const char *stage, struct cqs_argv argv);

/* The next to end, valid until the next call; false if none is running. Dies if interrupted. */
bool cqs_compiler_wait(struct cqs_compiled *compiled);

#endif
