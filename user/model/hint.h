/* SPDX-License-Identifier: GPL-2.0 */
/* How often each branch hint was right. */
#ifndef CQS_MODEL_HINT_H
#define CQS_MODEL_HINT_H

#include "model/fields.h"

struct cqs_hint {
	const char *module;
	bool gone; /* that module has been unloaded */
	const char *file;
	u64 line;
	const char *function;
	const char *condition; /* absent for cqscope's own */
	bool expected;
	u64 right, wrong;
};

struct cqs_hint_list {
	struct cqs_hint *at;
	size_t nr;
};

struct cqs_hints {
	bool counting;
	struct cqs_hint_list sites; /* by module, then the worst first */
};

extern const struct cqs_type cqs_hint_type, cqs_hints_type;

#endif
