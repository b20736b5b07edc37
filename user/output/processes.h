/* SPDX-License-Identifier: GPL-2.0 */
/* The processes that were under 'run'. */
#ifndef CQS_OUTPUT_PROCESSES_H
#define CQS_OUTPUT_PROCESSES_H

#include "model/process.h"
#include "output/table.h"

/* Of at most @most, those that did not simply exit first. */
struct cqs_grid cqs_processes_grid(struct cqs_pool *pool, const struct cqs_processes *processes,
				   size_t most);

/* A sentence for each thing that could not be seen of them. */
struct cqs_texts cqs_processes_remarks(struct cqs_pool *pool,
				       const struct cqs_processes *processes);
void cqs_processes_print_remarks(const struct cqs_processes *processes);

#endif
