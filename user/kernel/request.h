/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_KERNEL_REQUEST_H
#define CQS_KERNEL_REQUEST_H

#include "cqscope.h"
#include "util/base.h"

/* A request's attributes. The form of each says which of the members counts. */
struct cqs_request {
	struct cqs_value {
		bool given;
		u64 number;
		const void *bytes;
		size_t len;
	} at[CQS_NR_ATTRIBUTES];
	char *const *devices; /* ends with NULL */
};

static inline void cqs_request_set(struct cqs_request *request, enum cqs_attribute type, u64 number)
{
	request->at[type] = (struct cqs_value){ .given = true, .number = number };
}

#endif
