/* SPDX-License-Identifier: GPL-2.0 */
/* All in an object that is not a function: variables, tables, maps, types, and what has no name. */
#ifndef CQS_DATA_H
#define CQS_DATA_H

#include "objdiff/btf.h"
#include "objdiff/functions.h"
#include "objdiff/traits.h"

struct cqs_datum {
	char *name;
	const char *kind;
	const char *file; /* "" unless it is static */
	u64 size;
	struct cqs_traits traits;
	u64 digest; /* of its size and traits */
	u64 users; /* a digest of the functions that refer to it; 0 if none does */
	size_t serial;
};

struct cqs_data {
	struct cqs_datum *at;
	size_t nr;
};

/* Sorted by name. Types are left out unless @with_types. */
struct cqs_data cqs_data_gather(const struct cqs_object *object,
				const struct cqs_functions *functions, const struct cqs_btf *btf,
				bool with_types);
void cqs_data_free(struct cqs_data *data);

/* Whether it is a checksum of the source, and so says nothing of what was built. */
bool cqs_symbol_is_source_checksum(const struct cqs_symbol *symbol);

#endif
