/* SPDX-License-Identifier: GPL-2.0 */
/* Draws conclusions from what was recorded. Documentation/reference.md lists the rules. */
#ifndef CQS_WHY_H
#define CQS_WHY_H

#include "model/finding.h"
#include "model/fleet.h"

#define CQS_DEFAULT_STUCK_NS (5 * NSEC_PER_SEC)

struct cqs_why_options {
	u64 stuck_ns; /* work that has waited this long has failed */
	u64 since_ns; /* what had ended by then is left out */
	/* Optional. Gives a caller in a live recording its frames. */
	void (*fetch_frames)(struct cqs_recording *recording, const struct cqs_type *type,
			     void *object);
};

/* It lives in the fleet's pool. */
struct cqs_verdict cqs_why(const struct cqs_fleet *fleet, const struct cqs_why_options *options);

#endif
