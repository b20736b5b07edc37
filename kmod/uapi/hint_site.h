/* SPDX-License-Identifier: GPL-2.0 */
/* What count_hints.h leaves in a module for each hint, and cqscope finds there. */
#ifndef CQS_HINT_SITE_H
#define CQS_HINT_SITE_H

#include <linux/jump_label.h>

struct cqs_hint_site {
	u64 counts[2]; /* by the condition's value, since cqscope last took them */
	struct static_key_false *counting; /* the same for all of a module's sites */
	const char *file;
	const char *function;
	const char *condition;
	u32 line;
	bool expected;
};

/*
 * The loader tells other modules nothing of a module's own sections, but it does list its
 * parameters. So each site is the argument of one, which has no file in sysfs and a name that no
 * command line can hold. The number rises with each change of this header.
 */
#define CQS_HINT_PARAM_NAME "cqscope_hint=1"

/* A struct kernel_param, whose own header includes too much to come before a source's first line. */
struct cqs_hint_param {
	const char *name;
	void *module;
	const void *ops;
	u16 perm;
	s8 level;
	u8 flags;
	struct cqs_hint_site *site;
};

#endif
