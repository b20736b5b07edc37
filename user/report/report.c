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
	cqs_section_fn *write;
} sections[] = {
	{ "incidents", "Incidents", cqs_report_incidents },
	{ "latency", "Latency", cqs_report_latency },
	{ "counters", "Counters", cqs_report_counters },
	{ "pending", "Pending", cqs_report_pending },
	{ "chains", "Call chains", cqs_report_flames },
};

void cqs_html_begin(FILE *page, const char *title)
{
	cqs_html(page,
		 "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
		 "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
		 "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
		 "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
		 "<meta name=generator content=\"cqscope " CQS_VERSION "\">\n"
		 "<title>%s</title>\n<style>\n",
		 title);
	fwrite(style, sizeof(style), 1, page);
	cqs_html(page, "</style>\n");
}

static void write_header(FILE *page, const struct cqs_recording *recording)
{
	const struct cqs_kernel *kernel = &recording->kernel;

	cqs_html(page, "<header><h1>cqscope report</h1>\n<p>%s &middot; Linux %s on %s",
		 recording->time, kernel->release, kernel->machine);
	cqs_list_for_each(device, &recording->devices)
		cqs_html(page, " &middot; %s%s", device->name,
			 device->watched ? "" : " (not watched)");
	cqs_html(page, "</p>\n<nav>");
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		cqs_html(page, "<a href=\"#%s\">%s</a>", sections[i].id, sections[i].title);
	cqs_html(page, "</nav></header>\n");
}

char *cqs_report_render(const struct cqs_recording *recording, size_t *len)
{
	char *text;
	FILE *page = cqs_must(open_memstream(&text, len));

	cqs_html_begin(page,
		       cqs_pool_format(recording->pool, "cqscope report, %s", recording->time));
	write_header(page, recording);
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		cqs_html(page, "<section id=%s><h2>%s</h2>\n", sections[i].id, sections[i].title);
		sections[i].write(page, recording);
		cqs_html(page, "</section>\n");
	}
	cqs_html(page, "<script>\n");
	fwrite(script, sizeof(script), 1, page);
	cqs_html(page, "</script>\n</html>\n");
	return cqs_must(ferror(page) || fclose(page) ? NULL : text);
}
