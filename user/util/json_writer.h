/* SPDX-License-Identifier: GPL-2.0 */
/* Writes JSON piece by piece, in ASCII, laid out as jansson does. */
#ifndef CQS_JSON_WRITER_H
#define CQS_JSON_WRITER_H

#include <stdio.h>

#include "util/base.h"

struct cqs_json_writer {
	FILE *out;
	bool indents;
	int depth;
	bool has_items; /* of the innermost object or array */
};

/* In each, @key is NULL for an item of an array, and for the document. */
void cqs_json_open(struct cqs_json_writer *writer, const char *key, char bracket);
void cqs_json_close(struct cqs_json_writer *writer, char bracket);
void cqs_json_put_number(struct cqs_json_writer *writer, const char *key, u64 number);
void cqs_json_put_real(struct cqs_json_writer *writer, const char *key, double real);
void cqs_json_put_text(struct cqs_json_writer *writer, const char *key, const char *text);

/* true, false or null */
void cqs_json_put_word(struct cqs_json_writer *writer, const char *key, const char *word);

#endif
