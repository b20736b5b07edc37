/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The bytes that are compared neither under a symbol nor, as a string is, with what refers to
 * them: a module's exports, a list of constructors, or the code of a stripped file.
 */
#ifndef CQS_NAMELESS_H
#define CQS_NAMELESS_H

#include "objdiff/object.h"

/* Of all the sections that have one role. */
struct cqs_remainder {
	char *role; /* to be freed */
	bool is_code;
	u64 size; /* without padding */
	u64 digest;
};

struct cqs_remainders {
	struct cqs_remainder *at;
	size_t nr;
};

/* The object's functions must have been gathered. */
struct cqs_remainders cqs_remainders_find(const struct cqs_object *object);

#endif
