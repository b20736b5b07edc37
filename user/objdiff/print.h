/* SPDX-License-Identifier: GPL-2.0 */
/* The text of codediff. */
#ifndef CQS_OBJDIFF_PRINT_H
#define CQS_OBJDIFF_PRINT_H

#include "util/json.h"

/* Of the functions that differ; of all of them. */
void cqs_print_codediff(const json_t *model);
void cqs_print_codediff_all(const json_t *model);

/* Of those that have a "disassembly", side by side. */
void cqs_print_listings(const json_t *functions);
bool cqs_has_listings(const json_t *functions);

#endif
