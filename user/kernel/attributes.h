/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_ATTRIBUTES_H
#define CQS_ATTRIBUTES_H

#include <netlink/attr.h>

#include "kernel/request.h"
#include "model/fields.h"

/* Fills the zeroed @object by its field table, and skips what that does not name. */
void cqs_attributes_decode(struct cqs_pool *pool, const struct cqs_type *type, void *object,
			   struct nlattr *first, int len);

void cqs_attributes_encode(struct nl_msg *message, const struct cqs_request *request);

#endif
