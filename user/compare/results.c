// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <string.h>

#include "compare/results.h"
#include "util/text.h"

#define DURATION(key, label)                              \
	{                                                 \
		key, label, CQS_UNIT_NS, CQS_BETTER_LOWER \
	}

const struct cqs_figure_info cqs_figures[CQS_NR_FIGURES] = {
	[CQS_FIGURE_IOPS] = { "iops", "IOPS", "", CQS_BETTER_HIGHER },
	[CQS_FIGURE_BANDWIDTH] = { "bandwidth", "bandwidth", CQS_UNIT_BYTES_PER_SECOND,
				   CQS_BETTER_HIGHER },
	[CQS_FIGURE_MEAN] = DURATION("mean", "mean"),
	[CQS_FIGURE_P50] = DURATION("p50", "p50"),
	[CQS_FIGURE_P99] = DURATION("p99", "p99"),
	[CQS_FIGURE_P999] = DURATION("p999", "p99.9"),
	[CQS_FIGURE_READ_P99] = DURATION("read_p99", "read p99"),
	[CQS_FIGURE_READ_P999] = DURATION("read_p999", "read p99.9"),
	[CQS_FIGURE_WRITE_P99] = DURATION("write_p99", "write p99"),
	[CQS_FIGURE_WRITE_P999] = DURATION("write_p999", "write p99.9"),
	[CQS_FIGURE_TRIM_P99] = DURATION("trim_p99", "trim p99"),
	[CQS_FIGURE_TRIM_P999] = DURATION("trim_p999", "trim p99.9"),
	[CQS_FIGURE_TIME] = DURATION("time", "time"),
	[CQS_FIGURE_VALUE] = { "value", "value", "", CQS_BETTER_UNKNOWN },
};

struct cqs_results cqs_results_new(const char *name)
{
	return (struct cqs_results){ .name = cqs_must(strdup(name)),
				     .axes = json_object(),
				     .warnings = json_array() };
}

void cqs_results_free(struct cqs_results *results)
{
	cqs_each(run, results->runs)
		json_decref(run->settings);
	free(results->runs.at);
	free(results->name);
	free(results->unit);
	json_decref(results->axes);
	json_decref(results->warnings);
}

void cqs_results_begin_invocation(struct cqs_results *results, const struct cqs_tool *tool)
{
	if (results->tool && results->tool != tool)
		cqs_die("%s holds results of both %s and %s\ngive each tool its own file",
			results->name, results->tool->name, tool->name);
	results->tool = tool;
	results->nr_invocations++;
}

struct cqs_run *cqs_results_add_run(struct cqs_results *results, json_t *settings)
{
	cqs_push(results->runs, { json_incref(settings), results->nr_invocations });
	return &results->runs.at[results->runs.nr - 1];
}

void cqs_results_find_axes(struct cqs_results *results, size_t first, const char *setting)
{
	json_t *varying = json_object();

	for (size_t i = first; i < results->runs.nr; i++)
		cqs_settings_diff(varying, results->runs.at[first].settings,
				  results->runs.at[i].settings);
	if (setting)
		json_object_set(results->axes, setting, json_object_get(varying, setting));
	else
		json_object_update(results->axes, varying);
	json_decref(varying);
}

void cqs_add_warning(json_t *warnings, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = cqs_must(vasprintf(&text, format, args) < 0 ? NULL : text);
	va_end(args);
	json_array_append_new(warnings, cqs_text_to_json(text));
	free(text);
}

char *cqs_setting_text(const json_t *value)
{
	if (json_is_real(value))
		return cqs_format("%.15g", json_real_value(value));
	if (!value || json_is_string(value))
		return cqs_must(strdup(json_string_value(value) ?: "not set"));
	return cqs_must(json_dumps(value, JSON_ENCODE_ANY | JSON_SORT_KEYS));
}

static void add_differing(json_t *names, json_t *settings, const json_t *other)
{
	const char *name;
	json_t *value;

	json_object_foreach(settings, name, value) {
		char *own = cqs_setting_text(value);
		char *others = cqs_setting_text(json_object_get(other, name));

		if (strcmp(own, others) != 0)
			json_object_set(names, name, json_true());
		free(own);
		free(others);
	}
}

void cqs_settings_diff(json_t *names, json_t *a, json_t *b)
{
	if (a == b)
		return;
	add_differing(names, a, b);
	add_differing(names, b, a);
}
