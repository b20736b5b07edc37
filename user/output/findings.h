/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_OUTPUT_FINDINGS_H
#define CQS_OUTPUT_FINDINGS_H

#include "model/finding.h"

/* Each ends with an empty line. */
void cqs_finding_print(const struct cqs_finding *finding);

/* The one sentence that stands in place of findings. */
const char *cqs_verdict_none_text(const struct cqs_verdict *verdict);

/* The findings, what was looked at, and what could not be seen. */
void cqs_verdict_print(const struct cqs_verdict *verdict);

#endif
