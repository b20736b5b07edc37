/* SPDX-License-Identifier: GPL-2.0 */
/* A load's figures, from the module's status of it. */
#ifndef CQS_LOAD_H
#define CQS_LOAD_H

#include "util/json.h"

/* The status of several loads, as if they were one. @sum may be empty. */
void cqs_load_add(json_t *sum, const json_t *status);

/* What followed @before, which may be NULL. */
json_t *cqs_load_figures(const json_t *status, const json_t *before);

bool cqs_load_failed(const json_t *status);

#endif
