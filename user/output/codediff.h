/* SPDX-License-Identifier: GPL-2.0 */
/* The text of codediff and audit. */
#ifndef CQS_OUTPUT_CODEDIFF_H
#define CQS_OUTPUT_CODEDIFF_H

#include "util/json.h"

/* Of the functions that differ; of all of them. */
void cqs_print_codediff(const json_t *model);
void cqs_print_codediff_all(const json_t *model);

void cqs_print_audit(const json_t *model);

#endif
