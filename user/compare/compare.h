/* SPDX-License-Identifier: GPL-2.0 */
/* The model of how two sets of results differ in speed. */
#ifndef CQS_COMPARE_H
#define CQS_COMPARE_H

#include "compare/results.h"

#define CQS_NO_DIFFERENCE "no measurable difference"
#define CQS_TOO_FEW_RUNS "too few runs"
#define CQS_MIXED "mixed"

struct cqs_compare_options {
	double confidence; /* that all the intervals hold together, as a share of 1 */
	bool paired; /* the nth rounds of the two sides ran under the same conditions */
	enum cqs_better better; /* for a figure that does not say */
};

/* Dies with the cause if they cannot be compared. */
json_t *cqs_compare(const struct cqs_results sides[2], const struct cqs_compare_options *options);

#endif
