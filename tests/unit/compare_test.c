// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "compare/compare.h"
#include "compare/formats.h"
#include "compare/interval.h"
#include "compare/number.h"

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

static void add_run(struct cqs_results *results, const struct machine *machine, double drift)
{
	double iops = 1e5 * drift * machine->speed * (1 + machine->noise * normal());
	double p99 = 2e5 / drift * machine->slowness * exp(machine->noise * normal());
	double p999 = 9e5 / drift * machine->slowness * exp(5 * machine->noise * normal());
	json_t *load = json_pack("{sf s{sI sI}}", "iops", iops, "latency_ns", "p99", rounded(p99),
				 "p999", rounded(p999));

	cqs_read_load(results, load);
	json_decref(load);
}

/* @drift is the noise that both sides share in each round. */
static int count_in_rounds(struct machine a, struct machine b, double drift,
			   const struct cqs_compare_options *options, const char *verdict)
{
	int nr = 0;

	srand48(6);
	for (int i = 0; i < TRIALS; i++) {
		struct cqs_results sides[2] = { cqs_results_new("a"), cqs_results_new("b") };
		json_t *model;

		for (size_t round = 0; round < MAX(a.nr_runs, b.nr_runs); round++) {
			double shared = exp(drift * normal());

			if (round < a.nr_runs)
				add_run(&sides[0], &a, shared);
			if (round < b.nr_runs)
				add_run(&sides[1], &b, shared);
		}
		model = cqs_compare(sides, options);
		nr += !strcmp(cqs_string(model, "verdict"), verdict);
		json_decref(model);
		cqs_results_free(&sides[0]);
		cqs_results_free(&sides[1]);
	}
	return nr;
}

static int count_verdicts(struct machine a, struct machine b, double confidence,
			  const char *verdict)
{
	return count_in_rounds(a, b, 0, &(struct cqs_compare_options){ confidence }, verdict);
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

static void pairing_finds_a_gain_that_drift_hides(void **state)
{
	struct cqs_compare_options apart = { 0.95 }, paired = { 0.95, true };
	struct machine base = { 10, 0.005, 1, 1 }, faster = { 10, 0.005, 1.03, 1 };
	int found_apart = count_in_rounds(base, faster, 0.05, &apart, "better");
	int found = count_in_rounds(base, faster, 0.05, &paired, "better");
	int alarms = TRIALS - count_in_rounds(base, base, 0.05, &paired, CQS_NO_DIFFERENCE);

	print_message("# of %d gains, found apart: %d; paired: %d; false alarms: %d\n", TRIALS,
		      found_apart, found, alarms);
	assert_in_range(found_apart, 0, TRIALS / 10);
	assert_in_range(found, TRIALS * 98 / 100, TRIALS);
	assert_in_range(alarms, 0, TRIALS * 5 / 100);
}

static void expect_number(const char *text, enum cqs_notation notation, double expected)
{
	struct cqs_number number;

	if (!cqs_number_parse(text, notation, &number))
		number.value = 0;
	if (number.value != expected)
		fail_msg("'%s' gives %g, not %g", text, number.value, expected);
}

static void numbers_are_read_in_the_notations_that_they_fit(void **state)
{
	static const struct {
		const char *text;
		double with_point, with_comma; /* 0 if it is none */
	} cases[] = {
		{ "1234", 1234, 1234 },
		{ "1234.5", 1234.5, 0 },
		{ "1234,5", 0, 1234.5 },
		{ "1,234", 1234, 1.234 },
		{ "1.234", 1.234, 1234 },
		{ "0,234", 0, 0.234 },
		{ "1,234.5", 1234.5, 0 },
		{ "1.234,5", 0, 1234.5 },
		{ "1,234,567", 1234567, 0 },
		{ "1\u202f234,5", 0, 1234.5 },
		{ ".5", 0.5, 0 },
		{ "+1.5E+03", 1500, 0 },
		{ "21.5k", 21500, 0 },
		{ "1.5 ms", 1.5e6, 0 },
		{ "12 MB/s", 12, 12 },
		{ "0x10" },
		{ "1e999" },
		{ "nan" },
		{ "1.2.3" },
		{ "2026-12-27" },
		{ "12:30" },
		{ "1 2" },
		{ "-" },
		{ "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		expect_number(cases[i].text, CQS_DECIMAL_POINT, cases[i].with_point);
		expect_number(cases[i].text, CQS_DECIMAL_COMMA, cases[i].with_comma);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(t_agrees_with_the_tables),
		cmocka_unit_test(one_distribution_is_seldom_called_different),
		cmocka_unit_test(the_level_is_the_one_that_was_asked_for),
		cmocka_unit_test(a_shift_of_5_percent_is_found),
		cmocka_unit_test(pairing_finds_a_gain_that_drift_hides),
		cmocka_unit_test(numbers_are_read_in_the_notations_that_they_fit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
