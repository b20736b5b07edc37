/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_AUDIT_PRINT_H
#define CQS_AUDIT_PRINT_H

#include "util/json.h"

void cqs_print_audit(const json_t *model);

#endif
