/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_REPORT_H
#define CQS_REPORT_H

#include "model/finding.h"
#include "model/fleet.h"

/* The machines and what was found on them as a web page, which the caller frees. */
char *cqs_report_render(const struct cqs_fleet *fleet, const struct cqs_verdict *verdict,
			size_t *len);

#endif
