/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_OUTPUT_STAT_H
#define CQS_OUTPUT_STAT_H

#include "util/json.h"

void cqs_stat_print(const json_t *stat);

/* Takes the result of cqs_stat_since(), and prints rates if that has been given "seconds". */
void cqs_stat_print_owners(const json_t *change);

/* All that was dropped or not followed, if anything was. */
void cqs_stat_print_losses(const json_t *stat);

void cqs_prometheus_print(const json_t *stat, const json_t *incidents, const json_t *pending);

#endif
