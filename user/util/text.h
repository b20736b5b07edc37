/* SPDX-License-Identifier: GPL-2.0 */
/* Text from the user's files. */
#ifndef CQS_TEXT_H
#define CQS_TEXT_H

#include "util/json.h"

/* Skips any byte order mark in @bytes, which has a NUL after @len. Dies if it is not text. */
const char *cqs_text_start(const char *bytes, size_t len, const char *name);

/* The whole file, less any byte order mark; to be freed. Dies with the cause. */
char *cqs_text_read(const char *path);
char *cqs_text_read_stream(FILE *file, const char *name);

/* Is it all printable ASCII? */
bool cqs_text_is_plain(const char *text);

/* A JSON string, also of @text that is not UTF-8. */
json_t *cqs_text_to_json(const char *text);

#endif
