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

const char *cqs_html_anchor(struct cqs_pool *pool, const char *host, u64 id)
{
	return cqs_pool_format(pool, "%s%sincident-%llu", host ?: "", host ? "/" : "", id);
}

void cqs_html_frames(FILE *page, const struct cqs_stack *stack)
{
	char *line;

	cqs_html(page, "<ol class=frames>");
	for (size_t at = 0; (line = cqs_frames_line(stack, at)); at++) {
		const struct cqs_frame *frame = cqs_stack_frame(stack, at);
		char *file = cqs_printable(frame && frame->file ? frame->file : "");

		cqs_html(page, "<li class=\"%s\" title=\"%s\">%s",
			 frame && frame->inlined ? "inlined" : "", file, line);
		free(file);
		free(line);
	}
	cqs_html(page, "</ol>\n");
}

void cqs_html_chain(FILE *page, const char *title, const struct cqs_caller *caller)
{
	if (!caller)
		return;
	cqs_html(page, "<div><h4>%s</h4>", title);
	cqs_html_frames(page, &caller->stack);
	cqs_html(page, "</div>");
}

void cqs_html_poster(FILE *page, const struct cqs_caller *poster)
{
	cqs_html(page, "<details><summary>%s</summary>", cqs_frames_poster(&poster->stack));
	cqs_html_frames(page, &poster->stack);
	cqs_html(page, "</details>");
}

void cqs_html_queue(FILE *page, const struct cqs_queue_id *queue)
{
	cqs_html(page, "\n<tr><td>%s<td class=n>%s<td>%s", queue->device,
		 queue->qpn.is_known ? cqs_count_text(queue->qpn.value) : "srq", queue->owner);
}

void cqs_html_notes(FILE *page, const struct cqs_texts *notes)
{
	cqs_list_for_each(note, notes)
		cqs_html(page, "<p class=note>%s</p>\n", *note);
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

void cqs_html_grid(FILE *page, const struct cqs_grid *grid)
{
	cqs_html_table(page, grid->headings);
	for (size_t at = 0; at < grid->cells.nr && *grid->headings;) {
		cqs_html(page, "\n<tr>");
		for (const char *const *heading = grid->headings; *heading && at < grid->cells.nr;
		     heading++)
			cqs_html(page, "<td class=\"%s\">%s", **heading == '>' ? "n" : "",
				 grid->cells.at[at++]);
	}
	cqs_html_table_end(page);
}
