/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the processes that have QPs but did not load the library, and so left no sign. */
#ifndef CQS_RUN_STRANGERS_H
#define CQS_RUN_STRANGERS_H

#include "model/process.h"

/* Those that descend from @root, or are @root, and have QPs now. */
struct cqs_processes cqs_find_strangers(struct cqs_pool *pool, pid_t root);

#endif
