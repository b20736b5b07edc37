// SPDX-License-Identifier: GPL-2.0
#include "cqscope.h"
#include "report/html.h"
#include "report/report.h"

static const u8 style[] = {
#include "report/page.css.inc"
};

static const u8 script[] = {
#include "report/flame.js.inc"
};

static const struct section {
	const char *id, *title;
	const char *part; /* of the capture */
	cqs_section_fn *write;
} sections[] = {
	{ "incidents", "Incidents", "incidents", cqs_report_incidents },
	{ "latency", "Latency", "stat", cqs_report_latency },
	{ "counters", "Counters", "stat", cqs_report_counters },
	{ "pending", "Pending", "pending", cqs_report_pending },
	{ "chains", "Call chains", "chains", cqs_report_flames },
};

static void write_head(FILE *page, const json_t *capture)
{
	cqs_html(page,
		 "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
		 "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
		 "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
		 "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
		 "<meta name=generator content=\"cqscope " CQS_VERSION "\">\n"
		 "<title>cqscope report, %s</title>\n<style>\n",
		 cqs_string(capture, "time"));
	fwrite(style, sizeof(style), 1, page);
	cqs_html(page, "</style>\n");
}

static void write_header(FILE *page, const json_t *capture)
{
	const json_t *kernel = json_object_get(capture, "kernel"), *device;

	cqs_html(page, "<header><h1>cqscope report</h1>\n<p>%s &middot; Linux %s on %s",
		 cqs_string(capture, "time"), cqs_string(kernel, "release"),
		 cqs_string(kernel, "machine"));
	cqs_for_each(device, json_object_get(capture, "devices"))
		cqs_html(page, " &middot; %s%s", cqs_string(device, "device"),
			 cqs_flag(device, "watched") ? "" : " (not watched)");
	cqs_html(page, "</p>\n<nav>");
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		cqs_html(page, "<a href=\"#%s\">%s</a>", sections[i].id, sections[i].title);
	cqs_html(page, "</nav></header>\n");
}

char *cqs_report_render(const json_t *capture, size_t *len)
{
	char *text;
	FILE *page = cqs_must(open_memstream(&text, len));

	write_head(page, capture);
	write_header(page, capture);
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		cqs_html(page, "<section id=%s><h2>%s</h2>\n", sections[i].id, sections[i].title);
		sections[i].write(page, json_object_get(capture, sections[i].part));
		cqs_html(page, "</section>\n");
	}
	cqs_html(page, "<script>\n");
	fwrite(script, sizeof(script), 1, page);
	cqs_html(page, "</script>\n</html>\n");
	return cqs_must(ferror(page) || fclose(page) ? NULL : text);
}
