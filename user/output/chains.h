/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CHAINS_H
#define CQS_CHAINS_H

#include "util/json.h"

void cqs_chains_print(const json_t *model);

#endif
