/* SPDX-License-Identifier: GPL-2.0 */
/* The hints of other modules, which were built with uapi/count_hints.h. All of it may sleep. */
#ifndef CQS_HINT_MODULES_H
#define CQS_HINT_MODULES_H

#include "lib/hint_row.h"

int cqs_hint_modules_init(void);
void cqs_hint_modules_exit(void);
void cqs_hint_modules_count(bool on);
void cqs_hint_modules_reset(void);

/* Their rows, with zeroed room for @nr_more behind them. NULL without memory; kvfree() it. */
struct cqs_hint_rows *cqs_hint_modules_read(size_t nr_more);

#endif
