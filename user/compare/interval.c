// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "compare/interval.h"

#define SIMPSON_STEPS 256
#define MAX_NEWTON_STEPS 50

void cqs_moments_add(struct cqs_moments *sample, double value)
{
	double distance = value - sample->mean;

	sample->nr++;
	sample->mean += distance / (double)sample->nr;
	sample->squares += distance * (value - sample->mean);
}

static double density(double angle, double freedom)
{
	return pow(cos(angle), freedom - 1);
}

static double area_up_to(double angle, double freedom)
{
	double step = angle / SIMPSON_STEPS, sum = density(0, freedom) + density(angle, freedom);

	for (int i = 1; i < SIMPSON_STEPS; i++)
		sum += (i % 2 ? 4 : 2) * density(i * step, freedom);
	return sum * step / 3;
}

/*
 * With t = sqrt(freedom) * tan(angle), the density is a power of the cosine. It only falls, so
 * Newton's method, begun at 0, climbs to the answer and never overshoots.
 */
double cqs_student_t(double confidence, double freedom)
{
	double whole = sqrt(M_PI) / 2 * exp(lgamma(freedom / 2) - lgamma((freedom + 1) / 2));
	double angle = 0, step = 1;

	for (int i = 0; i < MAX_NEWTON_STEPS && step > 1e-9; i++) {
		step = (confidence * whole - area_up_to(angle, freedom)) / density(angle, freedom);
		angle += step;
	}
	return sqrt(freedom) * tan(angle);
}

static double variance_of_mean(const struct cqs_moments *sample)
{
	return sample->squares / (double)(sample->nr - 1) / (double)sample->nr;
}

/*
 * Welch's interval. Its degrees of freedom are too many when the smaller sample happens to be
 * tight. So they are held to that sample's own, and to as many again as the sizes draw level.
 */
double cqs_interval_margin(const struct cqs_moments *a, const struct cqs_moments *b,
			   double confidence)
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
