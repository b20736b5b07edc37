/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_STAT_H
#define CQS_STAT_H

#include "util/json.h"

bool cqs_stat_was_reset(const json_t *now, const json_t *before);

/* The "totals", "owners", "qps" and "srqs" of what happened since @before, or a later reset. */
json_t *cqs_stat_since(const json_t *now, const json_t *before);

/* Takes the bulky "histogram" out of each row. */
void cqs_stat_drop_histograms(json_t *stat);

bool cqs_stat_is_watching(const json_t *stat);

#endif
