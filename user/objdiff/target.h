/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a reference means, in terms that hold in any build: code by its function's name and the
 * instruction's number, a variable by its name, and a string or a constant by what it holds.
 */
#ifndef CQS_TARGET_H
#define CQS_TARGET_H

#include "objdiff/object.h"

struct cqs_target {
	const struct cqs_section *section; /* NULL if it is defined elsewhere */
	const struct cqs_symbol *symbol; /* NULL if it has no name */
	u64 start, end;
	u64 delta; /* of the reference from the start; can be negative */
};

struct cqs_target cqs_target_of(const struct cqs_ref *ref);

/*
 * An address just past one array, or just before it, lies in its neighbour. Gives the other thing
 * that @ref in the function @self may mean, if there is any.
 */
bool cqs_target_other(const struct cqs_ref *ref, const struct cqs_symbol *self,
		      struct cqs_target *other);

/*
 * What @ref means in the table that begins at @start. A compiler counts a table's distances from
 * its start; the kernel's tables, which have sections of their own, count them from each entry.
 */
struct cqs_ref cqs_ref_in_table(const struct cqs_section *section, const struct cqs_ref *ref,
				u64 start);

/* Equal for equal targets. @self is the function that holds the reference, if one does. */
u64 cqs_target_digest(const struct cqs_target *target, const struct cqs_symbol *self);

/* Of code or data that no symbol covers. */
u64 cqs_span_digest(const struct cqs_section *section, u64 start, u64 end);

bool cqs_target_is_variable(const struct cqs_target *target);

/* Its text, or NULL if it is no string. */
const char *cqs_target_string(const struct cqs_target *target);

/* For people; to be freed. */
char *cqs_target_label(const struct cqs_target *target, const struct cqs_symbol *self);

#endif
