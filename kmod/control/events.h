/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CONTROL_EVENTS_H
#define CQS_CONTROL_EVENTS_H

#include "control/reply.h"

extern const struct cqs_table cqs_table_events;
extern const struct nla_policy cqs_events_policy[CQS_A_SINCE + 1];

int cqs_events_get_status(struct sk_buff *skb, struct genl_info *info);

#endif
