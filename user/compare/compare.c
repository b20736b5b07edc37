// SPDX-License-Identifier: GPL-2.0
/* Works on logarithms: a difference of those is a ratio, and a tail's skew is much less in them. */
#include <math.h>
#include <string.h>

#include "compare/compare.h"
#include "compare/interval.h"
#include "compare/points.h"
#include "util/text.h"

/* Equal runs must not differ by the rounding of their sums. */
#define MIN_MARGIN 1e-9

struct comparison {
	const struct cqs_results *sides;
	const struct cqs_compare_options *options;
	double confidence; /* of each interval */
	json_t *warnings;
};

struct sample {
	CQS_DECLARE_VECTOR(double, rounds);
	struct cqs_moments moments;
	double resolution;
};

static size_t count_having(const struct cqs_point *point, enum cqs_figure figure)
{
	size_t nr = 0;

	for (int side = 0; side < 2; side++) {
		cqs_each(run, point->sides[side])
			nr += (*run)->figures[figure].value > 0;
	}
	return nr;
}

static bool all_have(const struct cqs_point *point, enum cqs_figure figure)
{
	return count_having(point, figure) == point->sides[0].nr + point->sides[1].nr;
}

static bool can_be_judged(const struct cqs_point *point)
{
	return point->sides[0].nr > 1 && point->sides[1].nr > 1;
}

static size_t count_invocations(const struct cqs_runs *runs)
{
	size_t nr = 1;

	for (size_t i = 1; i < runs->nr; i++)
		nr += runs->at[i]->invocation != runs->at[i - 1]->invocation;
	return nr;
}

/* Where the tool was started for each turn, the runs of one turn are no rounds of their own. */
static bool has_turns(const struct comparison *comparison, const struct cqs_point *point)
{
	return comparison->options->paired && count_invocations(&point->sides[0]) > 1 &&
	       count_invocations(&point->sides[1]) > 1;
}

static struct sample sample_of(const struct cqs_runs *runs, enum cqs_figure figure, bool by_turn)
{
	struct cqs_moments round = {};
	struct sample sample = {};

	for (size_t i = 0; i < runs->nr; i++) {
		const struct cqs_run *run = runs->at[i];

		cqs_moments_add(&round, log(run->figures[figure].value));
		sample.resolution = fmax(sample.resolution, run->figures[figure].resolution);
		if (by_turn && i + 1 < runs->nr && runs->at[i + 1]->invocation == run->invocation)
			continue;
		cqs_push(sample.rounds, round.mean);
		cqs_moments_add(&sample.moments, round.mean);
		round = (struct cqs_moments){};
	}
	return sample;
}

static double margin_of(const struct comparison *comparison, const struct sample *a,
			const struct sample *b)
{
	struct cqs_moments differences = {};

	if (!comparison->options->paired)
		return cqs_welch_margin(&a->moments, &b->moments, comparison->confidence);
	if (a->rounds.nr != b->rounds.nr)
		cqs_die("%s has %zu rounds, but %s has %zu, so they cannot be paired\n"
			"remove the round that lacks its partner, or leave out --paired",
			comparison->sides[0].name, a->rounds.nr, comparison->sides[1].name,
			b->rounds.nr);
	for (size_t i = 0; i < a->rounds.nr; i++)
		cqs_moments_add(&differences, b->rounds.at[i] - a->rounds.at[i]);
	return cqs_mean_margin(&differences, comparison->confidence);
}

static double percent(double logarithm)
{
	return fmin(100 * expm1(logarithm), 1e18);
}

static const char *verdict_of(double change, enum cqs_better better)
{
	if (better == CQS_BETTER_UNKNOWN)
		return change > 0 ? "higher" : "lower";
	return (change > 0) == (better == CQS_BETTER_HIGHER) ? "better" : "worse";
}

static void set_verdict(json_t *object, bool different, const char *verdict)
{
	json_object_set_new(object, "different", json_boolean(different));
	json_object_set_new(object, "verdict", json_string(verdict));
}

static json_t *compare_figure(const struct comparison *comparison, const struct cqs_point *point,
			      enum cqs_figure figure)
{
	const struct cqs_figure_info *info = &cqs_figures[figure];
	struct sample a = sample_of(&point->sides[0], figure, has_turns(comparison, point));
	struct sample b = sample_of(&point->sides[1], figure, has_turns(comparison, point));
	double change = b.moments.mean - a.moments.mean, margin;
	json_t *row = json_pack("{sssosfsfsf}", "metric", info->key, "unit",
				cqs_text_to_json(comparison->sides[0].unit ?: info->unit), "a",
				exp(a.moments.mean), "b", exp(b.moments.mean), "change_percent",
				percent(change));

	if (can_be_judged(point)) {
		/* Runs that all fall in one bucket agree better than they were measured. */
		margin = fmax(fmax(margin_of(comparison, &a, &b), MIN_MARGIN),
			      fmax(a.resolution, b.resolution));
		json_object_set_new(row, "low_percent", json_real(percent(change - margin)));
		json_object_set_new(row, "high_percent", json_real(percent(change + margin)));
		if (fabs(change) > margin)
			set_verdict(row, true,
				    verdict_of(change,
					       info->better ?: comparison->options->better));
		else
			set_verdict(row, false, CQS_NO_DIFFERENCE);
	} else {
		set_verdict(row, false, CQS_TOO_FEW_RUNS);
	}
	free(a.rounds.at);
	free(b.rounds.at);
	return row;
}

/* Takes @parts. A whole has no difference only if each of its parts was judged. */
static void sum_up(json_t *whole, const char *key, json_t *parts)
{
	const char *verdict = CQS_NO_DIFFERENCE;
	bool different = false;
	const json_t *part;

	cqs_for_each(part, parts) {
		const char *own = cqs_string(part, "verdict");

		if (cqs_flag(part, "different")) {
			verdict = different && strcmp(verdict, own) != 0 ? CQS_MIXED : own;
			different = true;
		} else if (!different && !strcmp(own, CQS_TOO_FEW_RUNS)) {
			verdict = own;
		}
	}
	json_object_set_new(whole, key, parts);
	set_verdict(whole, different, verdict);
}

static void warn_once(json_t *warnings, char *text)
{
	const json_t *warning;

	cqs_for_each(warning, warnings) {
		if (!strcmp(json_string_value(warning), text))
			return free(text);
	}
	cqs_add_warning(warnings, "%s", text);
	free(text);
}

static void compare_point(const struct comparison *comparison, const struct cqs_point *point,
			  json_t *model)
{
	json_t *rows = json_array();

	for (enum cqs_figure figure = 0; figure < CQS_NR_FIGURES; figure++) {
		if (all_have(point, figure))
			json_array_append_new(rows, compare_figure(comparison, point, figure));
		else if (count_having(point, figure))
			warn_once(comparison->warnings,
				  cqs_format("%s is not compared, since some runs lack it",
					     cqs_figures[figure].label));
	}
	if (!json_array_size(rows))
		cqs_die("%s and %s have no figure in common\ngive two results of one test",
			comparison->sides[0].name, comparison->sides[1].name);
	sum_up(model, "metrics", rows);
}

static json_t *compare_sweeps(const struct comparison *comparison, const struct cqs_points *points)
{
	json_t *rows = json_array();

	cqs_each(point, *points) {
		json_t *row = json_pack("{sO s{sI} s{sI}}", "settings", point->settings, "a",
					"runs", (json_int_t)point->sides[0].nr, "b", "runs",
					(json_int_t)point->sides[1].nr);

		compare_point(comparison, point, row);
		json_array_append_new(rows, row);
	}
	return rows;
}

/* Each figure at each point is a chance to be wrong, so they share the risk (Bonferroni). */
static double confidence_of_each(const struct cqs_points *points, double confidence)
{
	size_t nr = 0;

	cqs_each(point, *points) {
		for (enum cqs_figure figure = 0; figure < CQS_NR_FIGURES; figure++)
			nr += can_be_judged(point) && all_have(point, figure);
	}
	return 1 - (1 - confidence) / (double)(nr ?: 1);
}

static bool is_sweep(const struct cqs_results sides[2])
{
	return json_object_size(sides[0].axes) || json_object_size(sides[1].axes);
}

static void require_comparable(const struct cqs_results sides[2])
{
	const struct cqs_results *a = &sides[0], *b = &sides[1];

	for (int side = 0; side < 2 && !is_sweep(sides); side++) {
		if (sides[side].runs.nr < 2)
			cqs_die("%s holds a single run, which cannot tell a change from noise\n%s",
				sides[side].name, sides[side].tool->way_to_repeat);
	}
	if (a->tool != b->tool)
		cqs_die("%s is from %s, but %s is from %s\ngive two results of one tool", a->name,
			a->tool->name, b->name, b->tool->name);
	if (a->unit && strcmp(a->unit, b->unit) != 0)
		cqs_die("the numbers in %s and %s have different units\nwrite both in one unit",
			a->name, b->name);
}

static json_t *describe(const struct cqs_results *results)
{
	return json_pack("{so sI}", "file", cqs_text_to_json(results->name), "runs",
			 (json_int_t)results->runs.nr);
}

json_t *cqs_compare(const struct cqs_results sides[2], const struct cqs_compare_options *options)
{
	struct comparison comparison = { sides, options, .warnings = json_copy(sides[0].warnings) };
	struct cqs_points points;
	json_t *model;

	require_comparable(sides);
	json_array_extend(comparison.warnings, sides[1].warnings);
	points = cqs_points_match(sides, comparison.warnings);
	comparison.confidence = confidence_of_each(&points, options->confidence);
	model = json_pack("{so so sf sb}", "a", describe(&sides[0]), "b", describe(&sides[1]),
			  "confidence", options->confidence, "paired", options->paired);
	if (is_sweep(sides))
		sum_up(model, "points", compare_sweeps(&comparison, &points));
	else
		compare_point(&comparison, points.at, model);
	cqs_each(point, points) {
		if (!can_be_judged(point))
			warn_once(
				comparison.warnings,
				cqs_format(
					"a single run at a point cannot tell a change from noise; %s",
					sides[0].tool->way_to_repeat));
	}
	json_object_set_new(model, "warnings", comparison.warnings);
	cqs_points_free(&points);
	return model;
}
