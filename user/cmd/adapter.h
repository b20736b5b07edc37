/* SPDX-License-Identifier: GPL-2.0 */
/* Which adapter and which addresses a load uses. */
#ifndef CQS_ADAPTER_H
#define CQS_ADAPTER_H

#include "cmd/job.h"

/* Dies if the options for that contradict each other. Does not need the module. */
void cqs_adapter_check(const struct cqs_job *job);

/* Fills in the job's address and source, or dies with the choices. */
void cqs_adapter_choose(struct cqs_pool *pool, struct cqs_job *job);

#endif
