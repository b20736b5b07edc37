/* SPDX-License-Identifier: GPL-2.0 */
/* The hints in a C or C++ file. */
#ifndef CQS_SITES_H
#define CQS_SITES_H

#include "audit/argv.h"

enum cqs_site_kind {
	CQS_SITE_CONDITION, /* likely(x): stands for the truth of x */
	CQS_SITE_VALUE, /* EXPECT(x, 1): stands for x */
	CQS_SITE_BUILTIN, /* __builtin_expect(x, 1): stands for x, as a long */
	CQS_SITE_PRAGMA, /* or an attribute: stands for nothing */
};

struct cqs_span {
	const char *start, *end;
};

struct cqs_site {
	enum cqs_site_kind kind;
	const char *source; /* the text that it lies in */
	struct cqs_span whole; /* the macro's name, or all of a pragma */
	struct cqs_span removable; /* less, where a pragma asks for other things too */
	struct cqs_span expectation; /* a builtin's last arguments, from their comma on */
	unsigned int line, column;
	char *hint; /* as it is spelled */
	char *text; /* with its arguments, on one line */
	char *function;
	bool compiled; /* the preprocessor keeps it */
	bool probed;
};

struct cqs_sites {
	struct cqs_site *at;
	size_t nr;
};

/* A project's own spellings. */
struct cqs_hint_macros {
	struct cqs_argv given; /* by the user: conditions, values or pragmas, as they are used */
	struct cqs_argv conditions, values; /* found by their definitions */
};

/* Adds the macros that @source defines as no more than a hint on their one argument. */
void cqs_hint_macros_learn(struct cqs_hint_macros *macros, const char *source);

/* Appends those of @source, to which they point, in order. */
void cqs_sites_find(struct cqs_sites *sites, const char *source,
		    const struct cqs_hint_macros *macros);
void cqs_sites_free(struct cqs_sites *sites);

#endif
