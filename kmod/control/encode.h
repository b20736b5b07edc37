/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_ENCODE_H
#define CQS_ENCODE_H

#include "control/tables.h"
#include "iser/load.h"
#include "iser/server.h"

/* A message being written. Running out of room is noted once, and checked at the end. */
struct cqs_writer {
	struct sk_buff *skb;
	bool full;
};

typedef void cqs_encode_fn(struct cqs_writer *writer, const void *what);

/* Each takes its own member of a cqs_cursor. */
cqs_encode_fn cqs_encode_account, cqs_encode_qp, cqs_encode_chain, cqs_encode_incident,
	cqs_encode_pending, cqs_encode_hint;

/* Of a cqs_status, a cqs_load_result and a cqs_server_status. */
cqs_encode_fn cqs_encode_status, cqs_encode_load, cqs_encode_server;

void cqs_encode_number(struct cqs_writer *writer, enum cqs_attribute type, u64 value);

#endif
