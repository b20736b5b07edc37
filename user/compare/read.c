// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "compare/formats.h"
#include "compare/read.h"
#include "util/prefix.h"
#include "util/text.h"

#define SPACE " \t\n"
#define MAX_QUOTED 100

static void unify_line_ends(char *text)
{
	char *to = text;

	for (; *text; text++) {
		if (*text != '\r')
			*to++ = *text;
		else if (text[1] != '\n')
			*to++ = '\n';
	}
	*to = '\0';
}

static int line_at(const char *text, const char *at)
{
	int line = 1;

	while (text < at)
		line += *text++ == '\n';
	return line;
}

/* An object, or an array as 'jq --slurp' makes. A line of a log can begin with '[' too. */
static bool begins_document(const char *at)
{
	return *at == '{' || (*at == '[' && at[1] && strchr("{\n", at[1]));
}

/* After other text, only one at the left margin counts: any other is the inside of a cut one. */
static const char *next_document(const char *at)
{
	at += strspn(at, SPACE);
	while (*at && !begins_document(at)) {
		at = strchrnul(at, '\n');
		at += !!*at;
	}
	return at;
}

static void read_document(struct cqs_results *results, json_t *document)
{
	json_t *item;

	if (json_is_array(document)) {
		cqs_for_each(item, document)
			read_document(results, item);
	} else if (json_object_get(document, "fio version")) {
		cqs_read_fio(results, document);
	} else if (json_is_array(json_object_get(document, "results"))) {
		cqs_read_hyperfine(results, document);
	} else {
		cqs_read_load(results, document);
	}
}

/* fio puts its notes and errors before its JSON. */
static bool note_passed_over(struct cqs_results *results, const char *text, const char *at,
			     const char *end)
{
	while (at += strspn(at, SPACE), cqs_starts_with(at, "```"))
		at = strchrnul(at, '\n');
	if (at < end)
		cqs_add_warning(
			results->warnings,
			"text that is not JSON is passed over in %s, first at line %d: %.*s",
			results->name, line_at(text, at), (int)MIN(strcspn(at, "\n"), MAX_QUOTED),
			at);
	return at < end;
}

static void read_documents(struct cqs_results *results, const char *text)
{
	json_error_t error;
	bool is_noted = false;

	for (const char *at = text, *start;; at = start + error.position) {
		json_t *document;

		start = next_document(at);
		is_noted = is_noted || note_passed_over(results, text, at, start);
		if (!*start)
			break;
		document = json_loads(start, JSON_DISABLE_EOF_CHECK, &error);
		if (!document)
			cqs_die("%s is not valid JSON: line %d: %s\nsave the tool's output again",
				results->name, line_at(text, start) + error.line - 1, error.text);
		read_document(results, document);
		json_decref(document);
	}
	cqs_find_fio_axes(results);
}

struct cqs_results cqs_results_read(const char *path, const char *column)
{
	bool is_stdin = !strcmp(path, "-");
	struct cqs_results results = cqs_results_new(is_stdin ? "standard input" : path);
	char *text = is_stdin ? cqs_text_read_stream(stdin, results.name) : cqs_text_read(path);

	unify_line_ends(text);
	if (!text[strspn(text, SPACE)])
		cqs_die("%s is empty\n" CQS_KNOWN_FORMATS, results.name);
	if (cqs_is_perftest(text))
		cqs_read_perftest(&results, text);
	else if (*next_document(text))
		read_documents(&results, text);
	else if (strstr(text, "Run status group "))
		cqs_die("%s is fio's text, whose figures are rounded\nrun fio with --output-format=json",
			results.name);
	else if (strstr(text, "  Time (mean "))
		cqs_die("%s is hyperfine's text, which lacks the single runs\n"
			"run hyperfine with --export-json FILE",
			results.name);
	else
		cqs_read_column(&results, text, column);
	free(text);
	if (!results.runs.nr)
		cqs_die("%s holds no run\n" CQS_KNOWN_FORMATS, results.name);
	return results;
}
