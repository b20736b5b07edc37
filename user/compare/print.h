/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_COMPARE_PRINT_H
#define CQS_COMPARE_PRINT_H

#include "util/json.h"

void cqs_print_compare(const json_t *model);

#endif
