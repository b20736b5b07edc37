/* SPDX-License-Identifier: GPL-2.0 */
/* The model of how two objects differ. */
#ifndef CQS_DIFF_H
#define CQS_DIFF_H

#include <string.h>

#include "objdiff/object.h"
#include "util/json.h"

struct cqs_diff_options {
	bool disassemble; /* the functions that differ */
	const char *disassembler; /* NULL: the first that is installed */
	/* A word that was taken from the source. Strings that quote it, as assert()'s do, match. */
	const char *removed;
	const json_t *only; /* patterns of function names; NULL or empty for all */
};

/* An array of {"function", "change", "old_bytes", "new_bytes"}, by name. */
json_t *cqs_diff(struct cqs_object *old, struct cqs_object *new,
		 const struct cqs_diff_options *options);

static inline bool cqs_diff_is_same(const json_t *function)
{
	return !strcmp(cqs_string(function, "change"), "same");
}

static inline s64 cqs_diff_growth(const json_t *function)
{
	return (s64)(cqs_number(function, "new_bytes") - cqs_number(function, "old_bytes"));
}

#endif
