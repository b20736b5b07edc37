// SPDX-License-Identifier: GPL-2.0
/* What 'fio --output-format=json' prints. The jobs of one name, as numjobs makes them, are one run. */
#include <math.h>
#include <string.h>

#include "compare/formats.h"

/* fio's histogram has 64 buckets for each power of two. */
#define BUCKET_WIDTH (1.0 / 64)

static const struct cqs_tool tool = { "fio", "run fio several times, and append each result",
				      "job" };

static const struct direction {
	const char *key;
	enum cqs_figure p99;
} directions[] = {
	{ "read", CQS_FIGURE_READ_P99 },
	{ "write", CQS_FIGURE_WRITE_P99 },
	{ "trim", CQS_FIGURE_TRIM_P99 },
};

static json_t *settings_of(const json_t *document, const json_t *job)
{
	static const char *const ignored[] = { "name", "description", "randseed" };
	json_t *settings = json_object();

	json_object_update(settings, json_object_get(document, "global options"));
	json_object_update(settings, json_object_get(job, "job options"));
	for (size_t i = 0; i < ARRAY_SIZE(ignored); i++)
		json_object_del(settings, ignored[i]);
	json_object_set(settings, tool.label, json_object_get(job, "jobname"));
	return settings;
}

static struct cqs_run *run_of(struct cqs_results *results, size_t first, const json_t *document,
			      const json_t *job)
{
	struct cqs_run *added;
	json_t *settings;

	cqs_each_while(run, results->runs, first, true)
	{
		if (!strcmp(cqs_string(run->settings, tool.label), cqs_string(job, "jobname")))
			return run;
	}
	settings = settings_of(document, job);
	added = cqs_results_add_run(results, settings);
	json_decref(settings);
	return added;
}

/* Percentiles cannot be added up, so the worst job's stands for all. */
static void take_percentile(struct cqs_measurement *worst, const json_t *direction, const char *key)
{
	const json_t *percentiles =
		json_object_get(json_object_get(direction, "clat_ns"), "percentile") ?:
			json_object_get(json_object_get(direction, "lat_ns"), "percentile");

	worst->value = fmax(worst->value, json_number_value(json_object_get(percentiles, key)));
	worst->resolution = BUCKET_WIDTH;
}

static void add_job(struct cqs_run *run, const json_t *job)
{
	/* unified_rw_reporting gives this, in place of the three or beside them. */
	const json_t *mixed = json_object_get(job, "mixed");

	for (size_t i = 0; i < (mixed ? 1 : ARRAY_SIZE(directions)); i++) {
		const json_t *direction = mixed ?: json_object_get(job, directions[i].key);
		struct cqs_measurement *p99 =
			&run->figures[mixed ? CQS_FIGURE_P99 : directions[i].p99];

		run->figures[CQS_FIGURE_IOPS].value +=
			json_number_value(json_object_get(direction, "iops"));
		take_percentile(p99, direction, "99.000000");
		take_percentile(p99 + 1, direction, "99.900000");
	}
}

/* With only one direction, the figures have the names of a load's. */
static void drop_sole_direction(struct cqs_run *run)
{
	struct cqs_measurement *sole = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(directions); i++) {
		struct cqs_measurement *p99 = &run->figures[directions[i].p99];

		if (!p99[0].value && !p99[1].value)
			continue;
		if (sole)
			return;
		sole = p99;
	}
	if (sole) {
		memcpy(&run->figures[CQS_FIGURE_P99], sole, 2 * sizeof(*sole));
		memset(sole, 0, 2 * sizeof(*sole));
	}
}

void cqs_read_fio(struct cqs_results *results, json_t *document)
{
	const json_t *jobs = json_object_get(document, "jobs") ?:
				     json_object_get(document, "client_stats");
	size_t first = results->runs.nr;
	const json_t *job;

	cqs_results_begin_invocation(results, &tool);
	cqs_for_each(job, jobs) {
		double error = json_number_value(json_object_get(job, "error"));

		if (error)
			cqs_die("job %s of result %zu in %s failed with error %g, so its speed means nothing\n"
				"run it again",
				cqs_string(job, "jobname"), results->nr_invocations, results->name,
				error);
		if (strcmp(cqs_string(job, "jobname"), "All clients") != 0)
			add_job(run_of(results, first, document, job), job);
	}
	cqs_each_while(run, results->runs, first, true)
	{
		if (run->figures[CQS_FIGURE_IOPS].value <= 0)
			cqs_die("job %s of result %zu in %s has no number above 0 for \"iops\"\nrun it again",
				cqs_string(run->settings, tool.label), results->nr_invocations,
				results->name);
		drop_sole_direction(run);
	}
	cqs_results_find_axes(results, first, tool.label);
}

static bool varies_within_job(const struct cqs_results *results, const char *setting)
{
	json_t *firsts = json_object(), *varying = json_object();
	bool by_job = json_object_get(results->axes, tool.label), varies;

	cqs_each(run, results->runs) {
		const char *job = by_job ? cqs_string(run->settings, tool.label) : "";

		if (!json_object_get(firsts, job))
			json_object_set(firsts, job, run->settings);
		cqs_settings_diff(varying, json_object_get(firsts, job), run->settings);
	}
	varies = json_object_get(varying, setting);
	json_decref(firsts);
	json_decref(varying);
	return varies;
}

/* fio has no sweep of its own: people write a loop over these. */
void cqs_find_fio_axes(struct cqs_results *results)
{
	static const char *const swept[] = { "rw", "rwmixread", "bs", "iodepth", "numjobs" };

	for (size_t i = 0; results->tool == &tool && i < ARRAY_SIZE(swept); i++) {
		if (varies_within_job(results, swept[i]))
			cqs_results_find_axes(results, 0, swept[i]);
	}
}
