// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "compare/interval.h"

#define FRACTION_DEPTH 48
#define MIN_T 1e-3
#define MAX_T 1e15
#define PRECISION 1e-8

void cqs_moments_add(struct cqs_moments *sample, double value)
{
	double distance = value - sample->mean;

	sample->nr++;
	sample->mean += distance / (double)sample->nr;
	sample->squares += distance * (value - sample->mean);
}

/* The regularized incomplete beta function, by its continued fraction (DLMF 8.17.22). */
static double incomplete_beta(double x, double a, double b)
{
	double fraction = 1;

	/* Beyond this the fraction converges slowly, and its mirror image quickly. */
	if (x > (a + 1) / (a + b + 2))
		return 1 - incomplete_beta(1 - x, b, a);
	for (int m = FRACTION_DEPTH; m > 0; m--) {
		fraction = 1 + x * m * (b - m) / ((a + 2 * m - 1) * (a + 2 * m) * fraction);
		fraction = 1 - x * (a + m - 1) * (a + b + m - 1) /
				       ((a + 2 * m - 2) * (a + 2 * m - 1) * fraction);
	}
	return exp(a * log(x) + b * log1p(-x) + lgamma(a + b) - lgamma(a) - lgamma(b)) /
	       (a * fraction);
}

/* Bisects the logarithm of t, since one degree of freedom can put it in the millions. */
double cqs_student_t(double confidence, double freedom)
{
	double low = MIN_T, high = MAX_T;

	while (high > low * (1 + PRECISION)) {
		double t = sqrt(low * high);

		if (incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5) > 1 - confidence)
			low = t;
		else
			high = t;
	}
	return high;
}

static double variance_of_mean(const struct cqs_moments *sample)
{
	return sample->squares / (double)(sample->nr - 1) / (double)sample->nr;
}

double cqs_mean_margin(const struct cqs_moments *sample, double confidence)
{
	return cqs_student_t(confidence, (double)(sample->nr - 1)) * sqrt(variance_of_mean(sample));
}

/*
 * Welch's degrees of freedom are too many when the smaller sample happens to be
 * tight. So they are held to that sample's own, and to as many again as the sizes draw level.
 */
double cqs_welch_margin(const struct cqs_moments *a, const struct cqs_moments *b, double confidence)
{
	double of_a = variance_of_mean(a), of_b = variance_of_mean(b), variance = of_a + of_b;
	double fewer = (double)MIN(a->nr, b->nr), more = (double)MAX(a->nr, b->nr), freedom;

	if (!variance)
		return 0;
	freedom = 1 / (pow(of_a / variance, 2) / (double)(a->nr - 1) +
		       pow(of_b / variance, 2) / (double)(b->nr - 1));
	freedom = fmin(freedom, (fewer - 1) * (1 + fewer / more));
	return cqs_student_t(confidence, freedom) * sqrt(variance);
}
