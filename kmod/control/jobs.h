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

#define cqs_refuse(info, err, message)             \
	({                                         \
		GENL_SET_ERR_MSG((info), message); \
		(err);                             \
	})

/*
 * For a text that is made on the spot. The core would read it after the operation has returned, and
 * its own buffer is short. So this sends the error itself; -EINTR asks the core to send none.
 */
static inline int cqs_refuse_with(struct sk_buff *skb, struct genl_info *info, int err,
				  const char *text)
{
	info->extack->_msg = text;
	netlink_ack(skb, (struct nlmsghdr *)info->nlhdr, err, info->extack);
	info->extack->_msg = NULL;
	return -EINTR;
}

static inline u64 cqs_request_number(const struct genl_info *info, enum cqs_attribute type,
				     u64 otherwise)
{
	return info->attrs[type] ? nla_get_u64(info->attrs[type]) : otherwise;
}

static inline bool cqs_request_flag(const struct genl_info *info, enum cqs_attribute type)
{
	return info->attrs[type] && nla_get_u8(info->attrs[type]);
}

#endif
