/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_JOBS_H
#define CQS_JOBS_H

#include "control/reply.h"

/* The jobs' operations share one table of attributes. Each takes only its own. */
#define CQS_JOB_POLICY_SIZE CQS_NR_ATTRIBUTES

extern const struct nla_policy cqs_address_policy[CQS_JOB_POLICY_SIZE];
extern const struct nla_policy cqs_load_policy[CQS_JOB_POLICY_SIZE];
extern const struct nla_policy cqs_serve_policy[CQS_JOB_POLICY_SIZE];

typedef int cqs_operation_fn(struct sk_buff *skb, struct genl_info *info);

cqs_operation_fn cqs_job_start_load, cqs_job_stop_load, cqs_job_read_load;
cqs_operation_fn cqs_job_start_server, cqs_job_stop_server, cqs_job_read_server;
cqs_operation_fn cqs_job_find_device;

#endif
