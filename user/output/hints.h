/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_OUTPUT_HINTS_H
#define CQS_OUTPUT_HINTS_H

#include "model/hint.h"

/* A table for each module, if there are any sites, and whether counting is on. */
void cqs_hints_print(const struct cqs_hints *hints);

#endif
