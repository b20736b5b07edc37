/* SPDX-License-Identifier: GPL-2.0 */
/* An object's functions, each with the pieces that the compiler cut it into or cloned from it. */
#ifndef CQS_FUNCTIONS_H
#define CQS_FUNCTIONS_H

#include "objdiff/object.h"

struct cqs_function {
	char *name;
	const char *file; /* "" unless it is static */
	size_t unit;
	u64 size;
	CQS_DECLARE_VECTOR(const struct cqs_symbol *, pieces);
};

struct cqs_functions {
	struct cqs_function *at;
	size_t nr;
};

/* Sorted by name. Also gives each piece its identity. */
struct cqs_functions cqs_functions_gather(struct cqs_object *object);
void cqs_functions_free(struct cqs_functions *functions);

#endif
