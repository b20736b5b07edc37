/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_REPORT_SWEEP_H
#define CQS_REPORT_SWEEP_H

#include "model/sweep.h"

#define CQS_MAX_DRAWN_SWEEPS 16

struct cqs_named_sweep {
	const char *name;
	struct cqs_sweep sweep;
};

struct cqs_sweeps {
	struct cqs_named_sweep *at;
	size_t nr;
};

/* A page that draws @sweeps over each other; to be freed. */
char *cqs_report_render_sweeps(const struct cqs_sweeps *sweeps, size_t *len);

#endif
