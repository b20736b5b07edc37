/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_PROFILES_H
#define CQS_PROFILES_H

#include "control/jobs.h"

extern const struct nla_policy cqs_profile_policy[CQS_JOB_POLICY_SIZE];

cqs_operation_fn cqs_job_start_profile, cqs_job_stop_profile, cqs_job_read_profile;

extern const struct cqs_table cqs_table_profile;

#endif
