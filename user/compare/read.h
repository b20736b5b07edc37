/* SPDX-License-Identifier: GPL-2.0 */
/* Tells which tool wrote a file, and has it read. */
#ifndef CQS_COMPARE_READ_H
#define CQS_COMPARE_READ_H

#include "compare/results.h"

/* @path may be "-". For @column, see cqs_read_column(). Dies with the cause if there is no run. */
struct cqs_results cqs_results_read(const char *path, const char *column);

#endif
