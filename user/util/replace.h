/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_REPLACE_H
#define CQS_REPLACE_H

#include <stdio.h>

#include "util/base.h"

/*
 * Gives @path this content: all of it, or else it dies with the cause and leaves the file as it
 * was. "-" is stdout; that, a pipe or a device is simply written to.
 */
void cqs_replace_file(const char *path, const char *content, size_t len);

/* The same, for content that @put writes piece by piece. */
typedef void cqs_write_fn(FILE *file, const void *content);
void cqs_replace_file_by(const char *path, cqs_write_fn *put, const void *content);

/* Is that where stdout goes, so that nothing else may be printed? */
bool cqs_is_stdout(const char *path);

bool cqs_is_same_file(const char *a, const char *b);

#endif
