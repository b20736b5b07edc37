/* SPDX-License-Identifier: GPL-2.0 */
/* What compilers do to the names of symbols. */
#ifndef CQS_OBJDIFF_NAMES_H
#define CQS_OBJDIFF_NAMES_H

#include "util/base.h"
#include "util/prefix.h"

/* A copy of @name without serial numbers: "f.part.0.cold" gives "f.part.cold". */
char *cqs_name_stem(const char *name);

/* The length of the function's own name in that of a piece: 1 for "f.part.cold". */
size_t cqs_name_function_len(const char *stem);

/* Whether the symbol is only a label, or the padding before a function. */
bool cqs_name_is_filler(const char *name);

#endif
