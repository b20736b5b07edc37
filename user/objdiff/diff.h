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
	const json_t *only; /* patterns of names; NULL or empty for all */
};

/* An array of {"function", "change", "old_bytes", "new_bytes", ...}, by name. */
json_t *cqs_diff(struct cqs_object *old, struct cqs_object *new,
		 const struct cqs_diff_options *options);

/* The same for all else, with "name" and "kind" in place of "function". */
json_t *cqs_diff_data(struct cqs_object *old, struct cqs_object *new,
		      const struct cqs_diff_options *options);

/* An array of phrases for what the objects hold that neither of those compares. */
json_t *cqs_diff_left_out(const struct cqs_object *old, const struct cqs_object *new,
			  const struct cqs_diff_options *options);

bool cqs_diff_wants(const struct cqs_diff_options *options, const char *name);

/* A size is NULL for a side that lacks the thing. */
void cqs_diff_set_change(json_t *row, const u64 *old_size, const u64 *new_size, bool same);

static inline bool cqs_diff_is_same(const json_t *function)
{
	return !strcmp(cqs_string(function, "change"), "same");
}

static inline s64 cqs_diff_growth(const json_t *function)
{
	return (s64)(cqs_number(function, "new_bytes") - cqs_number(function, "old_bytes"));
}

#endif
