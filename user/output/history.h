/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_OUTPUT_HISTORY_H
#define CQS_OUTPUT_HISTORY_H

#include "model/history.h"

void cqs_history_print(const struct cqs_seconds *history);

#endif
