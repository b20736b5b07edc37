/* SPDX-License-Identifier: GPL-2.0 */
/* What a function or a datum has besides instructions, as named traits that can be compared. */
#ifndef CQS_TRAITS_H
#define CQS_TRAITS_H

#include "objdiff/object.h"
#include "util/json.h"

struct cqs_trait {
	char *name; /* unique among its owner's */
	char *text; /* for people; may be "" */
	u64 digest;
};

struct cqs_traits {
	struct cqs_trait *at;
	size_t nr;
};

/* Copies @name, and takes @text. Traits are the same if their digests are. */
void cqs_traits_add(struct cqs_traits *traits, const char *name, u64 digest, char *text);

/* One whose @text says all. */
void cqs_traits_add_text(struct cqs_traits *traits, const char *name, char *text);

/* Its section and its linkage. */
void cqs_traits_add_symbol(struct cqs_traits *traits, const struct cqs_object *object,
			   const struct cqs_symbol *symbol);

/* Of them all, in any order. */
u64 cqs_traits_digest(const struct cqs_traits *traits);

/* An array with a phrase for each that differs. */
json_t *cqs_traits_diff(const struct cqs_traits *old, const struct cqs_traits *new);

void cqs_traits_free(struct cqs_traits *traits);

#endif
