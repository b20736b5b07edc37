/* SPDX-License-Identifier: GPL-2.0 */
/* What load and serve share. The key of an option that sets an attribute is CQS_SETS(its name). */
#ifndef CQS_JOB_H
#define CQS_JOB_H

#include "cmd/command.h"
#include "kernel/family.h"
#include "model/sweep.h"
#include "util/portal.h"

#define CQS_SETS(name) (CQS_LONG_ONLY + CQS_A_##name)
#define CQS_FIRST_FREE_KEY (CQS_LONG_ONLY + CQS_NR_ATTRIBUTES)

struct cqs_job {
	struct cqs_request request;
	struct cqs_portal portal, source; /* each without a length until it is set */
	bool soft;
};

/* Of an option that takes a list: in rising order, and each once. */
struct cqs_job_values {
	u64 at[CQS_MAX_SWEEP_VALUES];
	size_t nr;
	bool is_list; /* it was written as one */
};

/* The options for faults, as a child parser that takes the job as its input. */
extern const struct argp cqs_fault_argp;

/* For the parser of a command with the options @options. */
error_t cqs_job_parse(struct cqs_job *job, const struct argp_option *options, int key,
		      const char *text);

/* The argument of --@option, which sets the attribute @type: a number, or several with commas. */
struct cqs_job_values cqs_job_parse_values(enum cqs_attribute type, const char *option,
					   const char *text);

void cqs_job_set_address(struct cqs_job *job, struct cqs_portal address);
void cqs_job_set_source(struct cqs_job *job, struct cqs_portal source);

/* Returns NULL, or the cause and, on further lines, the way out. */
const char *cqs_job_start(struct cqs_pool *pool, const struct cqs_job *job,
			  enum cqs_command command);

/* It shares texts with @job. */
struct cqs_job_settings cqs_job_settings(const struct cqs_job *job);

#endif
