/* SPDX-License-Identifier: GPL-2.0 */
/* What load and serve share. The key of an option that sets an attribute is CQS_SETS(its name). */
#ifndef CQS_JOB_H
#define CQS_JOB_H

#include "cmd/command.h"
#include "kernel/family.h"
#include "util/portal.h"

#define CQS_SETS(name) (CQS_LONG_ONLY + CQS_A_##name)
#define CQS_FIRST_FREE_KEY (CQS_LONG_ONLY + CQS_NR_ATTRIBUTES)

struct cqs_job {
	struct cqs_request request;
	struct cqs_portal portal;
};

/* The options for faults, as a child parser that takes the job as its input. */
extern const struct argp cqs_fault_argp;

/* For the parser of a command with the options @options. */
error_t cqs_job_parse(struct cqs_job *job, const struct argp_option *options, int key,
		      const char *text);

/* Dies with the cause if it cannot. */
void cqs_job_start(const struct cqs_job *job, enum cqs_command command);

json_t *cqs_job_settings(const struct cqs_job *job);

#endif
