/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CONTROL_ENCODE_H
#define CQS_CONTROL_ENCODE_H

#include "encode/values.h"

/* A message being written. Running out of room is noted once, and checked at the end. */
struct cqs_writer {
	struct sk_buff *skb;
	bool full;
};

typedef void cqs_encode_fn(struct cqs_writer *writer, const void *what);

#endif
