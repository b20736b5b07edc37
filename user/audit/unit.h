/* SPDX-License-Identifier: GPL-2.0 */
/* A translation unit: a source, those of its headers that are audited, and the hints in them. */
#ifndef CQS_UNIT_H
#define CQS_UNIT_H

#include "audit/headers.h"
#include "audit/mirror.h"
#include "audit/sites.h"

struct cqs_chosen_line {
	const char *header; /* the end of its path; NULL for the source */
	u64 line;
};

struct cqs_unit_options {
	struct cqs_argv macros;
	struct cqs_argv headers; /* the ends of the paths of more headers to audit */
	bool skips_own_headers;
	CQS_DECLARE_VECTOR(struct cqs_chosen_line, lines); /* empty for all */
};

struct cqs_unit_file {
	char *path; /* in the mirror */
	char *name; /* for the user; NULL if it is a link to an earlier one, and shares its text */
	char *text;
	bool bypassed; /* the compiler came to the original, and not through the mirror */
};

struct cqs_translation_unit {
	CQS_DECLARE_VECTOR(struct cqs_unit_file, files); /* the source is the first */
	struct cqs_sites sites;
	struct cqs_mirror mirror;
};

/* @path is absolute, and leads to the source as its command does. @text is taken. */
struct cqs_translation_unit cqs_unit_begin(const char *path, const char *name, char *text);

/* Adds the headers that are to be audited, and finds the sites. Dies if an option names nothing. */
void cqs_unit_complete(struct cqs_translation_unit *unit, const struct cqs_headers *headers,
		       const struct cqs_unit_options *options);

/* @headers are those that a compile in the mirror has read. */
void cqs_unit_find_bypassed(struct cqs_translation_unit *unit, const struct cqs_headers *headers);

const struct cqs_unit_file *cqs_unit_file_of(const struct cqs_translation_unit *unit,
					     const struct cqs_site *site);
void cqs_unit_free(struct cqs_translation_unit *unit);

#endif
