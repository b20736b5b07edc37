/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_REPLY_H
#define CQS_REPLY_H

#include "compat.h"
#include "control/table.h"

extern struct genl_family cqs_family;

int cqs_reply(struct genl_info *info, cqs_encode_fn *encode, const void *what);
int cqs_reply_dump(struct sk_buff *skb, struct netlink_callback *cb, const struct cqs_table *table);
int cqs_reply_dump_done(struct netlink_callback *cb);
void cqs_reply_event(enum cqs_command command, cqs_encode_fn *encode, const void *what);

#endif
