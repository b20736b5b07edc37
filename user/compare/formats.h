/* SPDX-License-Identifier: GPL-2.0 */
/* A reader for each tool. Each adds to @results, and dies with the cause of what cannot be judged. */
#ifndef CQS_FORMATS_H
#define CQS_FORMATS_H

#include "compare/results.h"

#define CQS_KNOWN_FORMATS \
	"give the JSON of 'cqscope load', fio or hyperfine, perftest's output, or a column of numbers"

/* Each takes one JSON document. */
void cqs_read_load(struct cqs_results *results, json_t *document);
void cqs_read_fio(struct cqs_results *results, json_t *document);
void cqs_read_hyperfine(struct cqs_results *results, json_t *document);

/* Once a file's last document is read. */
void cqs_find_fio_axes(struct cqs_results *results);

/* Each takes a whole file whose lines end with \n, and overwrites it. */
bool cqs_is_perftest(const char *text);
void cqs_read_perftest(struct cqs_results *results, char *text);

/* @column is a heading or a number from 1; or NULL, for the only one that holds numbers. */
void cqs_read_column(struct cqs_results *results, char *text, const char *column);

/* If @first holds hyperfine's runs of just two commands, moves the second's to @second. */
bool cqs_split_hyperfine(struct cqs_results *first, struct cqs_results *second);

#endif
