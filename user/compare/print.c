// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "compare/print.h"
#include "output/table.h"
#include "util/units.h"

static double real(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

static void add_metric(struct cqs_table *table, const json_t *metric)
{
	const char *name = cqs_string(metric, "metric");
	enum cqs_unit unit = strcmp(name, "iops") ? CQS_TIME : CQS_COUNT;

	if (unit == CQS_COUNT)
		cqs_table_cell(table, "IOPS");
	else
		cqs_table_cell(table, "%s", strcmp(name, "p999") ? name : "p99.9");
	cqs_table_cell(table, "%s", cqs_units_show(unit, llround(real(metric, "a"))).text);
	cqs_table_cell(table, "%s", cqs_units_show(unit, llround(real(metric, "b"))).text);
	cqs_table_cell(table, "%+.2f%%", real(metric, "change_percent"));
	cqs_table_cell(table, "%+.2f%% to %+.2f%%", real(metric, "low_percent"),
		       real(metric, "high_percent"));
	cqs_table_cell(table, "%s", cqs_string(metric, "verdict"));
}

static void print_load(const char *label, const json_t *load)
{
	char *file = cqs_printable(cqs_string(load, "file"));

	printf("%s: %s, %llu runs\n", label, file, cqs_number(load, "runs"));
	free(file);
}

void cqs_print_compare(const json_t *model)
{
	static const char *const headings[] = { "FIGURE",   ">A",      ">B", ">CHANGE",
						"INTERVAL", "VERDICT", NULL };
	const char *verdict = cqs_string(model, "verdict");
	struct cqs_table table;
	const json_t *metric;

	print_load("A", json_object_get(model, "a"));
	print_load("B", json_object_get(model, "b"));
	cqs_table_begin(&table, headings);
	cqs_for_each(metric, json_object_get(model, "metrics"))
		add_metric(&table, metric);
	cqs_table_end(&table);
	printf("With %g%% confidence: ", 100 * real(model, "confidence"));
	if (!cqs_flag(model, "different"))
		printf("%s.\n", verdict);
	else
		printf("B is %s.\n",
		       strcmp(verdict, "mixed") ? verdict : "partly better, partly worse");
}
