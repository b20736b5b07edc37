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

/* @command, from cqs_flags_rewrite(), and @directory must last until the end. */
void cqs_compiler_begin(const struct cqs_argv *command, const char *directory, size_t nr_jobs);
void cqs_compiler_end(void);

bool cqs_compiler_has_room(void);

/* @stage is "-c" or "-E". There must be room. */
void cqs_compiler_start(size_t id, const char *stage, const char *source);

/* The next to end, valid until the next call; false if none is running. Dies if interrupted. */
bool cqs_compiler_wait(struct cqs_compiled *compiled);

#endif
