/* SPDX-License-Identifier: GPL-2.0 */
/* Any struct that has a field table, as JSON. */
#ifndef CQS_MODEL_JSON_H
#define CQS_MODEL_JSON_H

#include "model/fields.h"
#include "util/json_reader.h"

/* To stdout. A document is indented; a line is one of a stream. */
void cqs_print_json(const struct cqs_type *type, const void *object);
void cqs_print_json_line(const struct cqs_type *type, const void *object);

/*
 * One line, with the fields that only captures have. Each chain and each frame is written once: a
 * chain is a number into the last key but one, "stacks", whose lists have numbers into "frames".
 */
void cqs_write_json(FILE *file, const struct cqs_type *type, const void *object);

/*
 * Fills the zeroed @object, skipping unknown keys. Returns NULL, or else the first fault, such as
 * ".stat.lost is missing"; the numbers and texts of @object itself are read even then.
 */
const char *cqs_read_json(struct cqs_json_reader *reader, struct cqs_pool *pool,
			  const struct cqs_type *type, void *object);

#endif
