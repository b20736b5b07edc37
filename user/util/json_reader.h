/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads JSON piece by piece. jansson can only build a whole tree, which takes some thirty times
 * the size of its text, before anything in it can be checked.
 */
#ifndef CQS_JSON_READER_H
#define CQS_JSON_READER_H

#include <stdio.h>

#include "util/base.h"

#define CQS_JSON_MAX_TEXT (64 << 10)

struct cqs_json_reader {
	FILE *in;
	/* Must not return. Without a @cause, the input has ended too soon. */
	void (*fail)(const struct cqs_json_reader *reader, const char *cause);
	int next; /* the byte at @offset, or EOF */
	u64 offset;
	u64 line;
	u64 line_start;
	unsigned int depth;
	bool has_items; /* of the innermost object or array */
	char text[CQS_JSON_MAX_TEXT]; /* the last key, string, number or word */
};

/* Call when @in and @fail are set. Skips a byte order mark. */
void cqs_json_start(struct cqs_json_reader *reader);

/* The first byte of the next value, or EOF. */
int cqs_json_peek(struct cqs_json_reader *reader);

/* Goes into the object or array that is next. */
void cqs_json_enter(struct cqs_json_reader *reader);

/* Each moves on to the next value; or else leaves the object or array, and returns NULL or false. */
const char *cqs_json_next_key(struct cqs_json_reader *reader);
bool cqs_json_next_item(struct cqs_json_reader *reader);

/* Each takes one value, and returns NULL or false if that is of another type. */
const char *cqs_json_take_text(struct cqs_json_reader *reader);
bool cqs_json_take_number(struct cqs_json_reader *reader, u64 *number);
bool cqs_json_take_real(struct cqs_json_reader *reader, double *real);
bool cqs_json_take_flag(struct cqs_json_reader *reader, bool *flag);
void cqs_json_skip(struct cqs_json_reader *reader);

#endif
