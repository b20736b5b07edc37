/* SPDX-License-Identifier: GPL-2.0 */
/* The hints in a C file. */
#ifndef CQS_SITES_H
#define CQS_SITES_H

#include "util/vector.h"

enum cqs_site_kind {
	CQS_SITE_CONDITION, /* likely(x): stands for the truth of x */
	CQS_SITE_VALUE, /* __builtin_expect(x, 1): stands for x */
	CQS_SITE_PRAGMA, /* stands for nothing */
};

struct cqs_span {
	const char *start, *end;
};

struct cqs_site {
	enum cqs_site_kind kind;
	struct cqs_span whole; /* the macro's name, or all of a pragma */
	struct cqs_span removable; /* less, where a pragma asks for other things too */
	unsigned int line, column;
	char *hint; /* as it is spelled */
	char *text; /* with its arguments, on one line */
	char *function;
	bool compiled;
};

struct cqs_sites {
	struct cqs_site *at;
	size_t nr;
};

/* In the order of @source, to which they point. @macros, which ends with NULL, adds spellings. */
struct cqs_sites cqs_sites_find(const char *source, const char *const *macros);
void cqs_sites_free(struct cqs_sites *sites);

#endif
