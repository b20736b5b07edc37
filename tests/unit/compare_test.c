// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "compare/compare.h"
#include "compare/interval.h"

#define TRIALS 2000

struct machine {
	size_t nr_runs;
	double noise; /* of IOPS, as a share; the tails have more */
	double speed, slowness; /* factors of IOPS and of latency */
};

static double normal(void)
{
	return sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
}

/* The middle of its bucket, as the module's histogram gives it. */
static json_int_t rounded(double ns)
{
	double width = exp2(floor(log2(ns)) - 5);

	return (json_int_t)((floor(ns / width) + 0.5) * width);
}

static json_t *measure(const struct machine *machine)
{
	json_t *runs = json_array();

	for (size_t i = 0; i < machine->nr_runs; i++) {
		double iops = 1e5 * machine->speed * (1 + machine->noise * normal());
		double p99 = 2e5 * machine->slowness * exp(machine->noise * normal());
		double p999 = 9e5 * machine->slowness * exp(5 * machine->noise * normal());

		json_array_append_new(runs, json_pack("{sf s{sI sI}}", "iops", iops, "latency_ns",
						      "p99", rounded(p99), "p999", rounded(p999)));
	}
	return json_pack("{ss so}", "file", "", "runs", runs);
}

static int count_verdicts(struct machine a, struct machine b, double confidence,
			  const char *verdict)
{
	int nr = 0;

	srand48(6);
	for (int i = 0; i < TRIALS; i++) {
		json_t *was = measure(&a), *is = measure(&b);
		json_t *model = cqs_compare(was, is, confidence);

		nr += !strcmp(cqs_string(model, "verdict"), verdict);
		json_decref(model);
		json_decref(was);
		json_decref(is);
	}
	return nr;
}

static void t_agrees_with_the_tables(void **state)
{
	assert_float_equal(cqs_student_t(0.95, 1), 12.706, 0.001);
	assert_float_equal(cqs_student_t(0.99, 1), 63.657, 0.001);
	assert_float_equal(cqs_student_t(0.999, 2), 31.599, 0.001);
	assert_float_equal(cqs_student_t(0.95, 10), 2.228, 0.001);
	assert_float_equal(cqs_student_t(0.99, 30), 2.750, 0.001);
	assert_float_equal(cqs_student_t(0.95, 1e5), 1.960, 0.001);
}

static void one_distribution_is_seldom_called_different(void **state)
{
	static const size_t sizes[][2] = { { 2, 2 },   { 3, 3 },  { 5, 5 },
					   { 10, 10 }, { 2, 10 }, { 3, 30 } };
	static const double noises[] = { 0.001, 0.02, 0.1 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes) * ARRAY_SIZE(noises); i++) {
		const size_t *size = sizes[i / ARRAY_SIZE(noises)];
		double noise = noises[i % ARRAY_SIZE(noises)];
		struct machine a = { size[0], noise, 1, 1 }, b = { size[1], noise, 1, 1 };
		int alarms = TRIALS - count_verdicts(a, b, 0.95, CQS_NO_DIFFERENCE);

		print_message("# %zu and %zu runs, noise %g: %d false alarms in %d\n", size[0],
			      size[1], noise, alarms, TRIALS);
		assert_in_range(alarms, 0, TRIALS * 5 / 100);
	}
}

static void the_level_is_the_one_that_was_asked_for(void **state)
{
	struct machine machine = { 10, 0.1, 1, 1 };

	/* 20 are expected, with a standard deviation of 4.5. */
	assert_in_range(TRIALS - count_verdicts(machine, machine, 0.99, CQS_NO_DIFFERENCE), 11, 29);
	assert_in_range(TRIALS - count_verdicts(machine, machine, 0.8, CQS_NO_DIFFERENCE),
			TRIALS / 10, TRIALS / 5);
}

static void a_shift_of_5_percent_is_found(void **state)
{
	struct machine base = { 10, 0.02, 1, 1 }, faster = base, later = base;
	int better, worse;

	faster.speed = 1.05;
	later.slowness = 1.05;
	better = count_verdicts(base, faster, 0.95, "better");
	worse = count_verdicts(base, later, 0.95, "worse");
	print_message("# of %d shifts, found in IOPS: %d; in latency: %d\n", TRIALS, better, worse);
	assert_in_range(better, TRIALS * 95 / 100, TRIALS);
	assert_in_range(worse, TRIALS * 95 / 100, TRIALS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(t_agrees_with_the_tables),
		cmocka_unit_test(one_distribution_is_seldom_called_different),
		cmocka_unit_test(the_level_is_the_one_that_was_asked_for),
		cmocka_unit_test(a_shift_of_5_percent_is_found),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
