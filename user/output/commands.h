/* SPDX-License-Identifier: GPL-2.0 */
/* Commands without an answer, for people. */
#ifndef CQS_OUTPUT_COMMANDS_H
#define CQS_OUTPUT_COMMANDS_H

#include "model/pending.h"
#include "output/table.h"

/* Such as "nvme read of 4 KiB at block 8 of namespace 1, id 0x3011: delivered, 2 s old". */
const char *cqs_unanswered_text(struct cqs_pool *pool, const struct cqs_unanswered *command);

/* The oldest that are not idle. It has no cells if there is none. */
struct cqs_grid cqs_commands_grid(struct cqs_pool *pool, const struct cqs_pending *pending);

/* What that grid leaves out, and what is not known. */
struct cqs_texts cqs_commands_remarks(struct cqs_pool *pool, const struct cqs_pending *pending);

/* The grid, with the chain of the oldest command. Returns false if there is none. */
bool cqs_commands_print(const struct cqs_pending *pending);

/* How many the grid has, whose frames are needed. */
#define CQS_COMMANDS_SHOWN 20

#endif
