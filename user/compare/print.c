// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compare/compare.h"
#include "compare/points.h"
#include "compare/print.h"
#include "output/table.h"
#include "util/units.h"

static double real(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

static const char *label_of(const json_t *metric)
{
	const struct cqs_figure_info *info = cqs_figures;

	while (strcmp(info->key, cqs_string(metric, "metric")) != 0)
		info++;
	return info->label;
}

static void add_value(struct cqs_table *table, double value, const char *unit)
{
	bool is_whole = value >= 100 && value < 1e18;

	if (is_whole && !strcmp(unit, CQS_UNIT_NS))
		cqs_table_cell(table, "%s", cqs_time_text(llround(value)));
	else if (is_whole && !strcmp(unit, CQS_UNIT_BYTES_PER_SECOND))
		cqs_table_cell(table, "%s/s", cqs_size_text(llround(value)));
	else
		cqs_table_cell(table, is_whole && value >= 1000 ? "%.0f%s%s" : "%.4g%s%s", value,
			       *unit ? " " : "", unit);
}

static void add_metric(struct cqs_table *table, const json_t *metric)
{
	cqs_table_cell(table, "%s", label_of(metric));
	add_value(table, real(metric, "a"), cqs_string(metric, "unit"));
	add_value(table, real(metric, "b"), cqs_string(metric, "unit"));
	cqs_table_cell(table, "%+.2f%%", real(metric, "change_percent"));
	if (json_object_get(metric, "low_percent"))
		cqs_table_cell(table, "%+.2f%% to %+.2f%%", real(metric, "low_percent"),
			       real(metric, "high_percent"));
	else
		cqs_table_cell(table, "-");
	cqs_table_cell(table, "%s", cqs_string(metric, "verdict"));
}

static void add_point(struct cqs_table *table, const json_t *point)
{
	json_t *settings = json_object_get(point, "settings");
	char *label = cqs_point_label(settings);
	const json_t *metric;

	cqs_for_each(metric, json_object_get(point, "metrics")) {
		if (settings)
			cqs_table_cell(table, "%s", metric_at ? "" : label);
		add_metric(table, metric);
	}
	free(label);
}

static void print_side(const char *label, const json_t *side)
{
	char *file = cqs_printable(cqs_string(side, "file"));

	printf("%s: %s, %llu run%s\n", label, file, cqs_number(side, "runs"),
	       cqs_number(side, "runs") == 1 ? "" : "s");
	free(file);
}

static void print_verdict(const json_t *model)
{
	const json_t *points = json_object_get(model, "points"), *point;
	const char *verdict = cqs_string(model, "verdict");
	size_t nr_different = 0, nr_unjudged = 0;

	cqs_for_each(point, points) {
		nr_different += cqs_flag(point, "different");
		nr_unjudged += !strcmp(cqs_string(point, "verdict"), CQS_TOO_FEW_RUNS);
	}
	if (!strcmp(verdict, CQS_TOO_FEW_RUNS)) {
		printf("No verdict: too few runs at %zu of %zu points.\n", nr_unjudged,
		       json_array_size(points));
		return;
	}
	printf("With %g%% confidence%s: ", 100 * real(model, "confidence"),
	       cqs_flag(model, "paired") ? ", round by round" : "");
	if (!cqs_flag(model, "different"))
		fputs(verdict, stdout);
	else
		printf("B is %s",
		       strcmp(verdict, CQS_MIXED) ? verdict : "partly better, partly worse");
	if (nr_different)
		printf(" at %zu of %zu points", nr_different, json_array_size(points));
	puts(".");
}

void cqs_print_compare(const json_t *model)
{
	static const char *const headings[] = { "POINT",   "FIGURE",   ">A",	  ">B",
						">CHANGE", "INTERVAL", "VERDICT", NULL };
	const json_t *points = json_object_get(model, "points"), *point;
	struct cqs_table table;

	print_side("A", json_object_get(model, "a"));
	print_side("B", json_object_get(model, "b"));
	cqs_table_begin(&table, points ? headings : headings + 1);
	add_point(&table, model);
	cqs_for_each(point, points)
		add_point(&table, point);
	cqs_table_end(&table);
	print_verdict(model);
}
