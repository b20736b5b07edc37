// SPDX-License-Identifier: GPL-2.0
/* From a load's options to its points, and from its statuses to its figures. */
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "cmd/job.h"
#include "output/progress.h"

#define HOUR_NS (3600 * NSEC_PER_SEC)

static struct cqs_pool *pool;

static const char *values_of(enum cqs_attribute type, const char *text)
{
	struct cqs_job_values values = cqs_job_parse_values(type, "option", text);
	const char *shown = values.is_list ? "list" : "one";

	cqs_list_for_each(value, &values)
		shown = cqs_pool_format(pool, "%s %llu", shown, *value);
	return shown;
}

static void a_comma_makes_a_list_unless_it_separates_thousands(void **state)
{
	assert_string_equal(values_of(CQS_A_DEPTH, "64,1, 4,64,"), "list 1 4 64");
	assert_string_equal(values_of(CQS_A_DEPTH, "1,128"), "list 1 128");
	assert_string_equal(values_of(CQS_A_DEPTH, "4,4"), "list 4");
	assert_string_equal(values_of(CQS_A_DEPTH, "1,024"), "one 1024");
	assert_string_equal(values_of(CQS_A_CONNECTIONS, "1,000"), "one 1000");
	assert_string_equal(values_of(CQS_A_BLOCK_SIZE, "16,384"), "one 16384");
	assert_string_equal(values_of(CQS_A_BLOCK_SIZE, "1,048,576"), "one 1048576");
	assert_string_equal(values_of(CQS_A_BLOCK_SIZE, "1 MiB,4k,512"), "list 512 4096 1048576");
}

static struct cqs_load_result *add_point(struct cqs_sweep *sweep, u64 connections, double iops)
{
	struct cqs_load_result *point = cqs_list_add(pool, &sweep->points);

	point->settings.connections = cqs_known(connections);
	point->figures.all = (struct cqs_io_figures){ 1, iops };
	return point;
}

/* A letter for each point: knee, saturated or neither. */
static const char *marks(struct cqs_sweep *sweep)
{
	const char *text = "";

	cqs_sweep_mark_knees(sweep);
	cqs_list_for_each(point, &sweep->points)
		text = cqs_pool_format(pool, "%s%s%s%s", text, point->knee ? "k" : "",
				       point->saturated ? "s" : "",
				       point->knee || point->saturated ? "" : "-");
	return text;
}

static void each_curve_has_its_own_knee_or_none(void **state)
{
	static const double curves[][4] = {
		{ 100, 300, 310, 305 },
		{ 100, 101, 102, 200 }, /* a plateau is no knee if more follows */
		{ 100, 90, 80, 70 },
		{ 100, 104, 108, 112 }, /* small steps add up */
	};
	struct cqs_sweep sweep = {};

	for (size_t i = 0; i < 16; i++)
		add_point(&sweep, i / 4, curves[i / 4][i % 4]);
	assert_string_equal(marks(&sweep), "-kss----ksss--ks");
}

static void only_a_whole_closed_loop_makes_a_knee(void **state)
{
	struct cqs_sweep sweep = {};

	add_point(&sweep, 1, 100);
	add_point(&sweep, 1, 50)->interrupted = true;
	add_point(&sweep, 2, 100);
	add_point(&sweep, 2, 50)->figures.failure = "it failed";
	add_point(&sweep, 3, 100)->settings.rate = cqs_known(100);
	add_point(&sweep, 3, 100)->settings.rate = cqs_known(100);
	assert_string_equal(marks(&sweep), "------");
}

static void no_depth_after_a_knee_gains_more_than_the_threshold(void **state)
{
	unsigned short seed[3] = { 1, 2, 3 };
	unsigned int knees = 0;

	for (int trial = 0; trial < 2000; trial++) {
		struct cqs_sweep sweep = {};
		bool is_past_knee = false;

		for (long nr = 1 + nrand48(seed) % 6; nr--;)
			add_point(&sweep, 1, 100 + 20 * erand48(seed));
		cqs_sweep_mark_knees(&sweep);
		cqs_list_for_each(point, &sweep.points) {
			const struct cqs_load_result *end = sweep.points.at + sweep.points.nr;
			bool is_last_gain = point + 1 < end && !is_past_knee;

			for (const struct cqs_load_result *later = point; later < end; later++)
				is_last_gain &= later->figures.all.iops <=
						1.05 * point->figures.all.iops;
			assert_int_equal(point->knee, is_last_gain);
			assert_int_equal(point->saturated, is_past_knee);
			is_past_knee |= point->knee;
		}
		knees += is_past_knee;
	}
	assert_in_range(knees, 500, 1900);
}

/* Of a second, in which @ios reads or writes each took @ns. */
static struct cqs_load_status status_of(bool is_write, u64 ios, u64 ns, u64 depth)
{
	struct cqs_load_status status = { .ios = ios,
					  .duration_ns = NSEC_PER_SEC,
					  .cpu_ns = 6000,
					  .depth_reached = depth,
					  .depth_limit = depth < 8 ? "window" : NULL,
					  .histogram = { ios * ns, ns } };

	*cqs_list_add(pool, &status.histogram.buckets) = (struct cqs_bucket){ ns, ios };
	*(is_write ? &status.write : &status.read) =
		(struct cqs_io_samples){ cqs_known(ns), status.histogram };
	return status;
}

static void runs_add_up_and_an_interval_has_only_its_own(void **state)
{
	struct cqs_load_status reads = status_of(false, 10, 100, 4);
	struct cqs_load_status writes = status_of(true, 30, 500, 8), sum = {};
	struct cqs_load_figures figures;

	cqs_load_add(pool, &sum, &reads);
	cqs_load_add(pool, &sum, &writes);
	figures = cqs_load_figures(pool, &sum, NULL);
	assert_true(figures.all.iops == 20 && figures.read->iops == 5 && figures.write->iops == 15);
	assert_int_equal(figures.all.latency.min.value, 100);
	assert_int_equal(figures.all.latency.mean.value, 400);
	assert_int_equal(figures.write->latency.min.value, 500);
	assert_int_equal(figures.cpu_ns_per_io.value, 300);
	assert_int_equal(figures.depth_reached.value, 4);
	assert_string_equal(figures.depth_limit, "window");

	figures = cqs_load_figures(pool, &sum, &reads);
	assert_null(figures.read);
	assert_false(figures.all.latency.min.is_known);
	assert_int_equal(figures.all.latency.mean.value, 500);
	assert_int_equal(figures.cpu_ns_per_io.value, 200);

	writes.cpu_ns = 0;
	cqs_load_add(pool, &sum, &writes);
	assert_false(cqs_load_figures(pool, &sum, NULL).cpu_ns_per_io.is_known);
}

/* What an hour of polls writes, in lines and in rewritten lines. */
static void expect_progress(enum cqs_progress_style style, size_t lines, size_t max_rewrites)
{
	size_t len, counts[UINT8_MAX + 1] = {};
	char *text;
	FILE *out = open_memstream(&text, &len);
	struct cqs_progress progress = cqs_progress_begin(out, style, HOUR_NS);

	for (u64 ns = 0; ns < HOUR_NS; ns += 100 * NSEC_PER_MSEC)
		cqs_progress_show(&progress, HOUR_NS + ns, "50%");
	cqs_progress_clear(&progress);
	fclose(out);
	for (size_t i = 0; i < len; i++)
		counts[(u8)text[i]]++;
	assert_int_equal(counts['\n'], lines);
	assert_in_range(counts['\r'], max_rewrites / 2, max_rewrites);
	free(text);
}

static void an_hour_of_progress_is_short(void **state)
{
	expect_progress(CQS_PROGRESS_NONE, 0, 0);
	expect_progress(CQS_PROGRESS_LINES, 9, 0);
	expect_progress(CQS_PROGRESS_REWRITE, 0, 600);
}

static void only_a_capable_terminal_has_its_line_rewritten(void **state)
{
	int terminal = posix_openpt(O_RDWR | O_NOCTTY), ends[2];

	setenv("TERM", "xterm", true);
	assert_int_equal(cqs_progress_style(terminal), CQS_PROGRESS_REWRITE);
	setenv("TERM", "dumb", true);
	assert_int_equal(cqs_progress_style(terminal), CQS_PROGRESS_LINES);
	assert_int_equal(pipe(ends), 0);
	assert_int_equal(cqs_progress_style(ends[1]), CQS_PROGRESS_NONE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_comma_makes_a_list_unless_it_separates_thousands),
		cmocka_unit_test(each_curve_has_its_own_knee_or_none),
		cmocka_unit_test(only_a_whole_closed_loop_makes_a_knee),
		cmocka_unit_test(no_depth_after_a_knee_gains_more_than_the_threshold),
		cmocka_unit_test(runs_add_up_and_an_interval_has_only_its_own),
		cmocka_unit_test(an_hour_of_progress_is_short),
		cmocka_unit_test(only_a_capable_terminal_has_its_line_rewritten),
	};
	int failures;

	pool = cqs_pool_new();
	failures = cmocka_run_group_tests(tests, NULL, NULL);
	cqs_pool_free(pool);
	return failures;
}
