// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compare/compare.h"
#include "compare/interval.h"
#include "util/text.h"

#define WAY_OUT "make it with: cqscope load ... --runs 10 --json"

/* Neighbouring buckets of the latency histogram lie up to this far apart. */
#define LATENCY_STEP (1.0 / 32)

static const struct metric {
	const char *name;
	bool is_latency;
} metrics[] = { { "iops" }, { "p99", true }, { "p999", true } };

static double value_of(const json_t *run, const struct metric *metric)
{
	const json_t *figures = metric->is_latency ? json_object_get(run, "latency_ns") : run;

	return json_number_value(json_object_get(figures, metric->name));
}

static void add_warning(json_t *warnings, char *text)
{
	json_array_append_new(warnings, cqs_text_to_json(text));
	free(text);
}

static bool has_failed(const json_t *figures)
{
	return cqs_number(figures, "errors") || cqs_number(figures, "miscompares");
}

static void add_run(json_t *load, json_t *run, const char *path)
{
	json_t *runs = json_object_get(load, "runs");
	size_t number = json_array_size(runs) + 1;

	if (has_failed(run))
		cqs_die("run %zu in %s had errors, so its speed means nothing\nrun the load again",
			number, path);
	for (size_t i = 0; i < ARRAY_SIZE(metrics); i++) {
		if (value_of(run, &metrics[i]) <= 0)
			cqs_die("run %zu in %s has no \"%s\" above 0: it is not a load's result\n" WAY_OUT,
				number, path, metrics[i].name);
	}
	json_array_append(runs, run);
}

static void add_result(json_t *load, json_t *result, const char *path)
{
	json_t *runs = json_object_get(result, "runs");
	json_t *settings = json_copy(json_object_get(result, "settings"));
	size_t nr = runs ? json_array_size(runs) : 1;

	if (nr && cqs_flag(result, "interrupted")) {
		add_warning(json_object_get(load, "warnings"),
			    cqs_format("an interrupted run in %s is left out", path));
		nr--;
	}
	for (size_t i = 0; i < nr; i++)
		add_run(load, runs ? json_array_get(runs, i) : result, path);
	if (!json_is_object(settings)) {
		json_decref(settings);
		settings = json_object();
	}
	json_object_del(settings, "seed");
	json_object_set(settings, "device", json_object_get(result, "device"));
	json_array_append_new(json_object_get(load, "settings"), settings);
}

static int line_at(const char *text, const char *at)
{
	int line = 1;

	while (text < at)
		line += *text++ == '\n';
	return line;
}

json_t *cqs_compare_read(const char *path)
{
	json_t *load = json_pack("{so s[] s[] s[]}", "file", cqs_text_to_json(path), "runs",
				 "settings", "warnings");
	char *text = cqs_text_read(path);
	json_error_t error;
	size_t nr;

	for (const char *at = text; *(at += strspn(at, " \t\r\n")); at += error.position) {
		json_t *result = json_loads(at, JSON_DISABLE_EOF_CHECK, &error);

		if (!result)
			cqs_die("%s is not valid JSON: line %d: %s\n" WAY_OUT, path,
				line_at(text, at) + error.line - 1, error.text);
		/* The lines that --interval prints are no runs. */
		if (!json_object_get(result, "elapsed"))
			add_result(load, result, path);
		json_decref(result);
	}
	free(text);
	nr = json_array_size(json_object_get(load, "runs"));
	if (nr < 2)
		cqs_die("%s holds %s, which cannot tell a change from noise\n" WAY_OUT, path,
			nr ? "a single run" : "no run");
	return load;
}

static char *setting_text(const json_t *value)
{
	return cqs_must(value ? json_dumps(value, JSON_ENCODE_ANY) : strdup("not set"));
}

/* Adds to @differences, by the setting's name. */
static void find_differences(json_t *differences, const json_t *first, const json_t *other,
			     const char *first_file, const char *other_file)
{
	json_t *names = json_copy((json_t *)first), *ignored;
	const char *name;

	json_object_update(names, (json_t *)other);
	json_object_foreach(names, name, ignored) {
		const json_t *was = json_object_get(first, name),
			     *is = json_object_get(other, name);
		char *was_text = setting_text(was), *is_text = setting_text(is);

		if (!json_equal(was, is) && !json_object_get(differences, name))
			json_object_set_new(
				differences, name,
				json_sprintf("the settings differ: %s is %s in %s, but %s in %s",
					     name, was_text, first_file, is_text, other_file));
		free(was_text);
		free(is_text);
	}
	json_decref(names);
}

static json_t *gather_warnings(const json_t *a, const json_t *b)
{
	const json_t *loads[] = { a, b }, *settings;
	const json_t *first = json_array_get(json_object_get(a, "settings"), 0);
	json_t *warnings = json_array(), *differences = json_object(), *warning;
	const char *name;

	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		json_array_extend(warnings, json_object_get(loads[i], "warnings"));
		cqs_for_each(settings, json_object_get(loads[i], "settings"))
			find_differences(differences, first, settings, cqs_string(a, "file"),
					 cqs_string(loads[i], "file"));
	}
	json_object_foreach(differences, name, warning)
		json_array_append(warnings, warning);
	json_decref(differences);
	return warnings;
}

/* Of logarithms: a difference of those is a ratio, and a tail's skew is much less in them. */
static struct cqs_moments sample_of(const json_t *load, const struct metric *metric)
{
	struct cqs_moments sample = {};
	const json_t *run;

	cqs_for_each(run, json_object_get(load, "runs"))
		cqs_moments_add(&sample, log(value_of(run, metric)));
	return sample;
}

static double percent(double logarithm)
{
	return fmin(100 * expm1(logarithm), 1e18);
}

static json_t *compare_metric(const json_t *a, const json_t *b, const struct metric *metric,
			      double confidence)
{
	struct cqs_moments was = sample_of(a, metric), is = sample_of(b, metric);
	double change = is.mean - was.mean, margin = cqs_interval_margin(&was, &is, confidence);
	const char *verdict = (change < 0) == metric->is_latency ? "better" : "worse";
	bool different;

	/* Runs that all fall in one bucket agree better than they were measured. */
	margin = fmax(margin, metric->is_latency ? LATENCY_STEP : 1e-9);
	different = fabs(change) > margin;
	return json_pack("{sssfsfsfsfsfsbss}", "metric", metric->name, "a", exp(was.mean), "b",
			 exp(is.mean), "change_percent", percent(change), "low_percent",
			 percent(change - margin), "high_percent", percent(change + margin),
			 "different", different, "verdict",
			 different ? verdict : CQS_NO_DIFFERENCE);
}

static json_t *describe_load(const json_t *load)
{
	return json_pack("{sO sI}", "file", json_object_get(load, "file"), "runs",
			 (json_int_t)json_array_size(json_object_get(load, "runs")));
}

json_t *cqs_compare(const json_t *a, const json_t *b, double confidence)
{
	/* Each figure is a chance to be wrong, so they share the risk (Bonferroni). */
	size_t nr = ARRAY_SIZE(metrics);
	double each = 1 - (1 - confidence) / (double)nr;
	const char *verdict = CQS_NO_DIFFERENCE;
	json_t *rows = json_array();
	bool different = false;

	for (size_t i = 0; i < nr; i++) {
		json_t *row = compare_metric(a, b, &metrics[i], each);
		const char *own = cqs_string(row, "verdict");

		if (cqs_flag(row, "different")) {
			verdict = different && strcmp(verdict, own) != 0 ? "mixed" : own;
			different = true;
		}
		json_array_append_new(rows, row);
	}
	return json_pack("{so so sf so sb ss so}", "a", describe_load(a), "b", describe_load(b),
			 "confidence", confidence, "metrics", rows, "different", different,
			 "verdict", verdict, "warnings", gather_warnings(a, b));
}
