/* SPDX-License-Identifier: GPL-2.0 */
/* The page's sections, and the one way in which they write to it. */
#ifndef CQS_HTML_H
#define CQS_HTML_H

#include <stdio.h>

#include "model/recording.h"
#include "output/table.h"

/* As fprintf(), but each %s is escaped: only @format can make markup. Integers are 64-bit. */
__printf(2, 3) void cqs_html(FILE *page, const char *format, ...);

/* Begins a page: its head and its style. */
void cqs_html_begin(FILE *page, const char *title);

/* The id of an incident's element. @host is NULL unless there are several machines. */
const char *cqs_html_anchor(struct cqs_pool *pool, const char *host, u64 id);

/* One frame to a line. */
void cqs_html_frames(FILE *page, const struct cqs_stack *stack);

/* Under a heading. Nothing if @caller is NULL. */
void cqs_html_chain(FILE *page, const char *title, const struct cqs_caller *caller);

/* The function that posted a request, which unfolds to its chain. */
void cqs_html_poster(FILE *page, const struct cqs_caller *poster);

/* Begins a row, with the device, number and owner of @queue. */
void cqs_html_queue(FILE *page, const struct cqs_queue_id *queue);

/* A paragraph for each. */
void cqs_html_notes(FILE *page, const struct cqs_texts *notes);

/* Says "@count @what", unless that is 0. */
void cqs_html_loss(FILE *page, u64 count, const char *what);

/* Begins a table. @headings is as for cqs_table_begin(). */
void cqs_html_table(FILE *page, const char *const *headings);
void cqs_html_table_end(FILE *page);
void cqs_html_grid(FILE *page, const struct cqs_grid *grid);

typedef void cqs_section_fn(FILE *page, const struct cqs_recording *recording);

cqs_section_fn cqs_report_latency, cqs_report_counters, cqs_report_pending, cqs_report_flames;

#endif
