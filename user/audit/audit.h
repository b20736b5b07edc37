/* SPDX-License-Identifier: GPL-2.0 */
/* The model of what each hint in a file, and in its own headers, does to its code. */
#ifndef CQS_AUDIT_H
#define CQS_AUDIT_H

#include "audit/compile_command.h"
#include "audit/unit.h"
#include "objdiff/diff.h"

struct cqs_audit_options {
	struct cqs_build_options build;
	struct cqs_unit_options unit;
	struct cqs_diff_options diff;
	size_t nr_jobs;
	void (*progress)(size_t done, size_t all); /* may be NULL */
};

/* A site's "verdict". */
#define CQS_CHANGES "changes"
#define CQS_SAME_CODE "same code"
#define CQS_NOT_COMPILED "not compiled"
#define CQS_NO_CODE "no code emitted"
#define CQS_UNKNOWN "unknown"

/* {"sites": [...], "command": {...}}. Dies if the file as it stands does not compile. */
json_t *cqs_audit(const char *path, const struct cqs_audit_options *options);

#endif
