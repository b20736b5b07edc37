/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_SCHEMA_H
#define CQS_SCHEMA_H

#include "util/json.h"

/* NULL, or what is wrong and where: ".chains.chains[3].count is missing". The caller frees it. */
char *cqs_schema_check(json_t *capture);

#endif
