/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_OUTPUT_LOAD_H
#define CQS_OUTPUT_LOAD_H

#include "util/json.h"

/* The figures of an interval or a run, after @label. */
void cqs_load_print_line(const char *label, const json_t *figures);
void cqs_load_print(const json_t *result);

/* Rewrites a line on stderr, if that is a terminal. With NULL, clears it. */
void cqs_load_show_progress(const json_t *status, const json_t *settings);

#endif
