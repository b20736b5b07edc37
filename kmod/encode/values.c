// SPDX-License-Identifier: GPL-2.0
#include "encode/values.h"

/* For a number whose 0 means that it is not known. */
void cqs_encode_nonzero(struct cqs_writer *w, enum cqs_attribute type, u64 value)
{
	if (value)
		cqs_encode_number(w, type, value);
}

/* The clock can step back a little while it is being adjusted. */
void cqs_encode_age(struct cqs_writer *w, enum cqs_attribute type, u64 since_ns, u64 now_ns)
{
	cqs_encode_number(w, type, max_t(s64, now_ns - since_ns, 0));
}

void cqs_encode_pair(struct cqs_writer *w, const char *name, u64 count)
{
	struct nlattr *item = cqs_encode_begin(w, CQS_A_ITEM);

	cqs_encode_string(w, CQS_A_NAME, name);
	cqs_encode_number(w, CQS_A_COUNT, count);
	cqs_encode_end(w, item);
}
