// SPDX-License-Identifier: GPL-2.0
/* What ib_write_bw, ib_send_lat and their kin print, or write with --out_json. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "compare/formats.h"
#include "util/prefix.h"
#include "util/text.h"

#define MAX_COLUMNS 16
#define MEBIBYTE 1048576.0
#define GIGABIT 125e6
#define MICROSECOND 1e3

static const struct cqs_tool tool = { "perftest",
				      "run the test several times, and append each output" };

static const struct column {
	const char *heading;
	const char *key; /* with --out_json */
	enum cqs_figure figure;
	double unit;
} columns[] = {
	/* Older versions print MB, and mean MiB. */
	{ "BW average[MB/sec]", "BW_average", CQS_FIGURE_BANDWIDTH, MEBIBYTE },
	{ "BW average[MiB/sec]", "", CQS_FIGURE_BANDWIDTH, MEBIBYTE },
	{ "BW average[Gb/sec]", "", CQS_FIGURE_BANDWIDTH, GIGABIT },
	{ "t_avg[usec]", "t_avg", CQS_FIGURE_MEAN, MICROSECOND },
	{ "t_typical[usec]", "t_typical", CQS_FIGURE_P50, MICROSECOND },
	{ "99% percentile[usec]", "percentile_99", CQS_FIGURE_P99, MICROSECOND },
	{ "99.9% percentile[usec]", "percentile_99.9", CQS_FIGURE_P999, MICROSECOND },
};

struct reader {
	struct cqs_results *results;
	json_t *settings;
	struct cqs_measurement figures[CQS_NR_FIGURES]; /* of the run that is being read */
	const struct column *table[MAX_COLUMNS]; /* NULL for those that are not compared */
	size_t nr_columns, nr_tests, nr_tests_with_runs;
	bool in_banner, is_one_sided, test_has_runs;
};

bool cqs_is_perftest(const char *text)
{
	return (strstr(text, "#bytes") && strstr(text, "#iterations")) ||
	       (strstr(text, "MsgSize") && strstr(text, "n_iterations"));
}

static char *trim(char *text)
{
	static const char filler[] = " \t\"";
	char *end = strchr(text += strspn(text, filler), '\0');

	while (end > text && strchr(filler, end[-1]))
		*--end = '\0';
	return text;
}

static void begin_test(struct reader *reader, const char *title)
{
	cqs_results_begin_invocation(reader->results, &tool);
	json_decref(reader->settings);
	reader->settings = json_pack("{so}", "test", cqs_text_to_json(title));
	reader->nr_tests++;
	reader->nr_columns = 0;
	reader->is_one_sided = false;
	reader->test_has_runs = false;
}

static void take_figure(struct reader *reader, const struct column *column, const char *text)
{
	const char *point = strchr(text, '.');
	double value = strtod(text, NULL);
	double last_digit = pow(10, point ? -(double)strspn(point + 1, "0123456789") : 0);

	if (isfinite(value) && value > 0)
		reader->figures[column->figure] =
			(struct cqs_measurement){ value * column->unit, last_digit / value };
}

static void add_run(struct reader *reader, double bytes)
{
	json_t *settings = json_copy(reader->settings);

	if (!reader->figures[CQS_FIGURE_BANDWIDTH].value &&
	    !reader->figures[CQS_FIGURE_MEAN].value && !reader->figures[CQS_FIGURE_P50].value)
		cqs_die("run %zu in %s has neither a bandwidth nor a latency above 0\nrun the test again",
			reader->results->runs.nr + 1, reader->results->name);
	json_object_set_new(settings, "bytes", json_integer(llround(fmin(bytes, 1e18))));
	memcpy(cqs_results_add_run(reader->results, settings)->figures, reader->figures,
	       sizeof(reader->figures));
	memset(reader->figures, 0, sizeof(reader->figures));
	json_decref(settings);
	reader->nr_tests_with_runs += !reader->test_has_runs;
	reader->test_has_runs = true;
}

/* " Dual-port       : OFF\t\tDevice         : rxe0" */
static void read_settings(struct reader *reader, char *line)
{
	while (line && strchr(line, ':')) {
		char *name = trim(strsep(&line, ":")), *end;

		line += strspn(line, " \t");
		end = strchr(line, '\t') ?: strstr(line, "  ");
		if (end)
			*end++ = '\0';
		json_object_set_new(reader->settings, name, cqs_text_to_json(trim(line)));
		line = end;
	}
}

/* A heading is a word that begins with '#', or else words that end with a unit in brackets. */
static void read_headings(struct reader *reader, const char *line)
{
	if (!reader->nr_tests)
		begin_test(reader, "");
	for (reader->nr_columns = 0; *line && reader->nr_columns < MAX_COLUMNS;
	     line += strspn(line, "] \t")) {
		const struct column **column = &reader->table[reader->nr_columns++];

		*column = NULL;
		for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
			if (cqs_starts_with(line, columns[i].heading))
				*column = &columns[i];
		}
		line += strcspn(line, *line == '#' ? " \t" : "]");
	}
}

static void read_row(struct reader *reader, char *line, size_t number)
{
	double bytes = strtod(line, NULL);
	char *rest;

	for (size_t i = 0; i < reader->nr_columns; i++) {
		const char *cell = strtok_r(i ? NULL : line, " \t", &rest);

		if (!cell || strchr(cell, ','))
			cqs_die("line %zu of %s does not hold the %zu numbers of its table\n"
				"save the tool's output again",
				number, reader->results->name, reader->nr_columns);
		if (reader->table[i])
			take_figure(reader, reader->table[i], cell);
	}
	add_run(reader, bytes);
}

/* It begins with two whole numbers. A line of a histogram is "1, 2.5", and one of a log has a date. */
static bool is_row(const char *line)
{
	for (int i = 0; i < 2; i++) {
		size_t digits = strspn(line, "0123456789");

		if (!digits || !isblank((u8)line[digits]))
			return false;
		line += digits + strspn(line + digits, " \t");
	}
	return isdigit((u8)*line) || !strncasecmp(line, "inf", 3) || strstr(line, "nan");
}

static void read_tables(struct reader *reader, char *text)
{
	for (size_t number = 1; text; number++) {
		char *line = trim(strsep(&text, "\n"));

		if (strstr(line, " BW Test") || strstr(line, " Latency Test")) {
			begin_test(reader, line);
			reader->in_banner = true;
		} else if (cqs_starts_with(line, "#bytes")) {
			reader->in_banner = false;
			read_headings(reader, line);
		} else if (cqs_starts_with(line, "---")) {
			reader->in_banner = false;
		} else if (reader->in_banner) {
			read_settings(reader, line);
		} else if (!strcmp(line, "Local results:")) {
			/* With --report-both, each side's share follows the sum. */
			reader->is_one_sided = true;
		} else if (reader->nr_columns && !reader->is_one_sided && is_row(line)) {
			read_row(reader, line, number);
		}
	}
}

/* The file does not say its unit of bandwidth, but the rate of messages gives it away. */
static void add_json_run(struct reader *reader, double bytes, double rate)
{
	struct cqs_measurement *bandwidth = &reader->figures[CQS_FIGURE_BANDWIDTH];

	if (bytes * rate * 1e6 > 10 * bandwidth->value)
		bandwidth->value *= GIGABIT / MEBIBYTE;
	add_run(reader, bytes);
}

/* Some versions quote no key and end each list with a comma, so no JSON parser reads this. */
static void read_out_json(struct reader *reader, char *text)
{
	double bytes = 0, rate = 0;

	begin_test(reader, "");
	while (text) {
		bool ends_object = text[strcspn(text, ",{}\n")] == '}';
		char *value = strsep(&text, ",{}\n"), *key = trim(strsep(&value, ":"));

		value = value ? trim(value) : key + strlen(key);
		if (!strcmp(key, "test_info")) {
			if (reader->test_has_runs)
				begin_test(reader, "");
			reader->in_banner = true;
		} else if (reader->in_banner && *value) {
			json_object_set_new(reader->settings, key, cqs_text_to_json(value));
		} else if (!strcmp(key, "MsgSize")) {
			bytes = strtod(value, NULL);
		} else if (!strcmp(key, "MsgRate")) {
			rate = strtod(value, NULL);
		}
		for (size_t i = 0; *key && i < ARRAY_SIZE(columns); i++) {
			if (!strcmp(key, columns[i].key))
				take_figure(reader, &columns[i], value);
		}
		if (ends_object && bytes > 0)
			add_json_run(reader, bytes, rate);
		if (ends_object) {
			reader->in_banner = false;
			bytes = 0;
		}
	}
}

void cqs_read_perftest(struct cqs_results *results, char *text)
{
	struct reader reader = { results };

	if (strstr(text, "#bytes"))
		read_tables(&reader, text);
	else
		read_out_json(&reader, text);
	if (reader.nr_tests_with_runs < reader.nr_tests)
		cqs_add_warning(results->warnings,
				"%zu of the %zu tests in %s ended without a result",
				reader.nr_tests - reader.nr_tests_with_runs, reader.nr_tests,
				results->name);
	json_decref(reader.settings);
	cqs_results_find_axes(results, 0, "test");
	cqs_results_find_axes(results, 0, "bytes");
}
