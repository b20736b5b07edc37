/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_OUTPUT_PENDING_H
#define CQS_OUTPUT_PENDING_H

#include "model/pending.h"

void cqs_pending_print(const struct cqs_pending *pending);

#endif
