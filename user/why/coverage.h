/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_COVERAGE_H
#define CQS_COVERAGE_H

#include "why/clue.h"

/* Says what the verdict rests on, and what it could not see. */
void cqs_tell_coverage(const struct cqs_inquiry *inquiry, struct cqs_verdict *verdict);

#endif
