/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CONTROL_HINTS_H
#define CQS_CONTROL_HINTS_H

#include "control/reply.h"

extern const struct cqs_table cqs_table_hints;

int cqs_hints_switch(struct sk_buff *skb, struct genl_info *info);

#endif
