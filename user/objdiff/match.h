/* SPDX-License-Identifier: GPL-2.0 */
/* Whether code from two builds is the same. */
#ifndef CQS_MATCH_H
#define CQS_MATCH_H

#include "objdiff/functions.h"

/* For @removed, see struct cqs_diff_options. */
bool cqs_match_functions(const struct cqs_function *old, const struct cqs_function *new,
			 const char *removed);

#endif
