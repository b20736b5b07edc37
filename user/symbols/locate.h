/* SPDX-License-Identifier: GPL-2.0 */
/* Finding debug files. A name only says where to look first: the build id decides. */
#ifndef CQS_LOCATE_H
#define CQS_LOCATE_H

#include "symbols/binary.h"

/* Adds a folder, or one file, to look in before the usual places. */
void cqs_locate_add(const char *path);

/*
 * Returns the loaded binary or NULL, and then perhaps in @obstacle why a likely file was no use.
 * The caller frees that.
 */
struct cqs_binary *cqs_locate(const char *release, const char *module, const char *build_id,
			      char **obstacle);

/* A program or library that ran. All of it may come from anybody. */
struct cqs_program_file {
	const char *name, *path;
	const char *build_id, *stamp; /* either or both may be NULL */
};

/* The file at that path, if it is still the same. Else *@obstacle may say why not. */
struct cqs_binary *cqs_locate_program(const struct cqs_program_file *file, char **obstacle);

/*
 * Its debug file with the lines loaded, or else another copy with perhaps more symbols, or NULL.
 * @code is what the above gave. It sets *@obstacle unless that is set.
 */
struct cqs_binary *cqs_locate_debug(const struct cqs_program_file *file, struct cqs_binary *code,
				    char **obstacle);

#endif
