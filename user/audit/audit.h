/* SPDX-License-Identifier: GPL-2.0 */
/* The model of what each hint in a file does to its code. */
#ifndef CQS_AUDIT_H
#define CQS_AUDIT_H

#include "audit/compile_command.h"
#include "objdiff/diff.h"

struct cqs_audit_options {
	struct cqs_build_options build;
	struct cqs_diff_options diff;
	const char *const *macros; /* ends with NULL */
	CQS_DECLARE_VECTOR(u64, lines); /* empty for all */
	size_t nr_jobs;
	void (*progress)(size_t done, size_t all); /* may be NULL */
};

/* {"sites": [...], "command": {...}}. Dies if the file as it stands does not compile. */
json_t *cqs_audit(const char *path, const struct cqs_audit_options *options);

#endif
