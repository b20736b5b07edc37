/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a file's own command into one that writes nothing in its tree. */
#ifndef CQS_FLAGS_H
#define CQS_FLAGS_H

#include "audit/compile_command.h"

/* It reads the source from standard input, which must be a file. It lacks -c or -E, and -o. */
struct cqs_argv cqs_flags_rewrite(const struct cqs_compile_command *command);

bool cqs_flags_optimize(const struct cqs_argv *argv);

#endif
