/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_RECORD_POST_H
#define CQS_RECORD_POST_H

#include "record/ledger.h"

/* A whole call of a verb, with one request. */
static inline struct cqs_post post_alone(struct cqs_ledger *ledger, struct cqs_request request)
{
	struct cqs_post call = { .chain = request.chain };
	unsigned long flags;

	cqs_lock(&ledger->lock, flags);
	cqs_ledger_begin(ledger, &call);
	cqs_ledger_enter(ledger, &call, request.posted_ns, request.wr_id, request.opcode,
			 request.signalled, &request.transfer);
	cqs_unlock(&ledger->lock, flags);
	cqs_ledger_settle(ledger, call.first_number);
	return call;
}

static inline bool complete_untimed(struct cqs_ledger *ledger, u64 wr_id)
{
	static struct cqs_histogram unread;

	return cqs_ledger_complete(ledger, wr_id, &unread, &(struct cqs_timing){});
}

#endif
