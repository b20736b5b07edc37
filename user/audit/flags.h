/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a file's own command into one that writes nothing in its tree. */
#ifndef CQS_FLAGS_H
#define CQS_FLAGS_H

#include "audit/compile_command.h"
#include "audit/mirror.h"

/* In the mirror's root; it is read before all else. */
#define CQS_PRELUDE "/cqscope-prelude.h"

struct cqs_flags {
	struct cqs_argv compiler; /* such as "env LANG=C gcc" */
	struct cqs_argv flags; /* each path of a header is absolute, and an argument by itself */
};

struct cqs_flags cqs_flags_rewrite(const struct cqs_compile_command *command);
void cqs_flags_free(struct cqs_flags *flags);

/* The command for @source in the mirror at @root, or else in the tree. It lacks -c or -E, and -o. */
struct cqs_argv cqs_flags_command(const struct cqs_flags *flags, const char *source,
				  const struct cqs_mirror *mirror, const char *root);

bool cqs_flags_optimize(const struct cqs_flags *flags);

#endif
