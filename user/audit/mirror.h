/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A likeness of the file system in a temporary folder, in which some files can be replaced. The
 * folders on the way to those files are real, and all else is a link to the original. So a compiler
 * finds each header there as it would in the tree, and the tree is never written.
 */
#ifndef CQS_MIRROR_H
#define CQS_MIRROR_H

#include "audit/argv.h"

/* Begins zeroed. */
struct cqs_mirror {
	struct cqs_argv folders; /* each comes after its parent */
	struct cqs_argv links; /* to folders among those */
};

/* Makes the absolute @path lead into the mirror. Returns it with its folder resolved; to be freed. */
char *cqs_mirror_add(struct cqs_mirror *mirror, const char *path);

bool cqs_mirror_has_folder(const struct cqs_mirror *mirror, const char *folder);

/* Does nothing if @root exists. */
void cqs_mirror_build(const struct cqs_mirror *mirror, const char *root);

/* @path is one that cqs_mirror_add() returned, or lies right in the root. */
void cqs_mirror_write(const char *root, const char *path, const char *text);

void cqs_mirror_free(struct cqs_mirror *mirror);

#endif
