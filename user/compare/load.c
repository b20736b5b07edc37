// SPDX-License-Identifier: GPL-2.0
/* What 'cqscope load --json' prints: one load, its runs, or a sweep. */
#include "compare/formats.h"

/* Neighbouring buckets of the latency histogram lie up to this far apart. */
#define BUCKET_WIDTH (1.0 / 32)

static const struct cqs_tool tool = { "load", "make it with: cqscope load ... --runs 10 --json" };

static void take_figure(struct cqs_results *results, const json_t *object, enum cqs_figure figure,
			double resolution)
{
	const char *key = cqs_figures[figure].key;
	double value = json_number_value(json_object_get(object, key));

	if (value <= 0)
		cqs_die("run %zu in %s has no \"%s\" above 0: it is not a load's result\n" CQS_KNOWN_FORMATS,
			results->runs.nr, results->name, key);
	results->runs.at[results->runs.nr - 1].figures[figure] =
		(struct cqs_measurement){ value, resolution };
}

static void add_run(struct cqs_results *results, const json_t *run, json_t *settings)
{
	const json_t *latency = json_object_get(run, "latency_ns");

	cqs_results_add_run(results, settings);
	if (json_number_value(json_object_get(run, "errors")) ||
	    json_number_value(json_object_get(run, "miscompares")))
		cqs_die("run %zu in %s had errors, so its speed means nothing\nrun the load again",
			results->runs.nr, results->name);
	take_figure(results, run, CQS_FIGURE_IOPS, 0);
	take_figure(results, latency, CQS_FIGURE_P99, BUCKET_WIDTH);
	take_figure(results, latency, CQS_FIGURE_P999, BUCKET_WIDTH);
}

static void add_load(struct cqs_results *results, const json_t *load)
{
	const json_t *runs = json_object_get(load, "runs");
	size_t nr = runs ? json_array_size(runs) : 1;
	json_t *settings = json_object();

	json_object_update(settings, json_object_get(load, "settings"));
	json_object_del(settings, "seed");
	json_object_set(settings, "device", json_object_get(load, "device"));
	if (nr && cqs_flag(load, "interrupted")) {
		cqs_add_warning(results->warnings, "an interrupted run in %s is left out",
				results->name);
		nr--;
	}
	for (size_t i = 0; i < nr; i++)
		add_run(results, runs ? json_array_get(runs, i) : load, settings);
	json_decref(settings);
}

void cqs_read_load(struct cqs_results *results, json_t *document)
{
	const json_t *points = json_object_get(document, "points"), *point;
	size_t first = results->runs.nr;

	/* The lines that --interval prints are no runs. */
	if (json_object_get(document, "elapsed"))
		return;
	cqs_results_begin_invocation(results, &tool);
	if (!points)
		return add_load(results, document);
	cqs_for_each(point, points)
		add_load(results, point);
	if (json_object_get(document, "failure"))
		cqs_add_warning(results->warnings, "a sweep in %s ended early: %s", results->name,
				cqs_string(document, "failure"));
	cqs_results_find_axes(results, first, NULL);
}
