/* SPDX-License-Identifier: GPL-2.0 */
/* Confidence intervals for a mean, and for the difference of two. */
#ifndef CQS_INTERVAL_H
#define CQS_INTERVAL_H

#include "util/base.h"

/* Begins zeroed. */
struct cqs_moments {
	size_t nr;
	double mean;
	double squares; /* the sum of the squared distances from the mean */
};

void cqs_moments_add(struct cqs_moments *sample, double value);

/* The t within which, either side of 0, lies the share @confidence of Student's distribution. */
double cqs_student_t(double confidence, double freedom);

/* Each gives half the interval's width. A sample needs two values or more. */
double cqs_mean_margin(const struct cqs_moments *sample, double confidence);
double cqs_welch_margin(const struct cqs_moments *a, const struct cqs_moments *b,
			double confidence);

#endif
