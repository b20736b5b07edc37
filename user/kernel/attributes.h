/* SPDX-License-Identifier: GPL-2.0 */
/* Between netlink attributes and JSON, by the one table in cqscope.h. */
#ifndef CQS_ATTRIBUTES_H
#define CQS_ATTRIBUTES_H

#include <netlink/attr.h>

#include "kernel/family.h"

json_t *cqs_attributes_decode(struct nlattr *first, int len);
void cqs_attributes_encode(struct nl_msg *message, const struct cqs_request *request);

#endif
