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
