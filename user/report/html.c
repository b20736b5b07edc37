// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "output/frames.h"
#include "report/html.h"
#include "util/units.h"

static void put_text(FILE *page, const char *text)
{
	for (; *text; text++) {
		if (strchr("&<>\"'", *text))
			fprintf(page, "&#%d;", *text);
		else
			fputc(*text, page);
	}
}

/* Prints the next of @args by the conversion at @format, and returns its length. */
static size_t convert(FILE *page, const char *format, va_list *args)
{
	size_t len = 2 + strcspn(format + 1, "%sfdux");
	char conversion[16];

	snprintf(conversion, sizeof(conversion), "%.*s", (int)len, format);
	if (format[len - 1] == '%')
		fputc('%', page);
	else if (format[len - 1] == 's')
		put_text(page, va_arg(*args, const char *));
	else if (format[len - 1] ==
		 'f') /* NOLINTNEXTLINE(bugprone-branch-clone): the types differ */
		fprintf(page, conversion, va_arg(*args, double));
	else if (strstr(conversion, "ll"))
		fprintf(page, conversion, va_arg(*args, u64));
	else
		abort();
	return len;
}

void cqs_html(FILE *page, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	while (*format) {
		if (*format == '%')
			format += convert(page, format, &args);
		else
			fputc(*format++, page);
	}
	va_end(args);
}

void cqs_html_frames(FILE *page, const json_t *holder)
{
	const json_t *frames = json_object_get(holder, "frames");
	json_t *lines = cqs_frames_lines(holder), *line;

	cqs_html(page, "<ol class=frames>");
	cqs_for_each(line, lines) {
		const json_t *frame = json_array_get(frames, line_at);
		char *file = cqs_printable(cqs_string(frame, "file"));

		cqs_html(page, "<li class=\"%s\" title=\"%s\">%s",
			 cqs_flag(frame, "inlined") ? "inlined" : "", file,
			 json_string_value(line));
		free(file);
	}
	cqs_html(page, "</ol>\n");
	json_decref(lines);
}

void cqs_html_poster(FILE *page, const json_t *request)
{
	cqs_html(page, "<details><summary>%s</summary>", cqs_frames_poster(request));
	cqs_html_frames(page, request);
	cqs_html(page, "</details>");
}

void cqs_html_queue(FILE *page, const json_t *queue)
{
	cqs_html(page, "\n<tr><td>%s<td class=n>%s<td>%s", cqs_string(queue, "device"),
		 json_is_integer(json_object_get(queue, "qpn")) ?
			 cqs_count_text(cqs_number(queue, "qpn")) :
			 "srq",
		 cqs_string(queue, "owner"));
}

void cqs_html_loss(FILE *page, u64 count, const char *what)
{
	if (count)
		cqs_html(page, "<p class=loss>%llu %s</p>\n", count, what);
}

void cqs_html_table(FILE *page, const char *const *headings)
{
	cqs_html(page, "<div class=scroll><table><tr>");
	for (; *headings; headings++) {
		bool right = **headings == '>';

		cqs_html(page, "<th class=\"%s\">%s", right ? "n" : "", *headings + right);
	}
}

void cqs_html_table_end(FILE *page)
{
	cqs_html(page, "</table></div>\n");
}
