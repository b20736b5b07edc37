/* SPDX-License-Identifier: GPL-2.0 */
/* The reference for a ledger: a log of every request and its fate, which is never shortened. */
#ifndef CQS_RECORD_MODEL_H
#define CQS_RECORD_MODEL_H

#include "record/ledger.h"

#define MAX_LOGGED 4096
#define LATENCY_LIMIT 60

/* Times are ticks of the test's own clock, from 1. */
struct logged {
	u64 wr_id;
	u32 chain;
	u32 length;
	u8 opcode;
	bool signalled; /* as far as a recorder may rely on it */
	u64 posted; /* the same for all of one call */
	u64 returned; /* 0 while its call is in the driver */

	enum cqs_counter fate; /* CQS_PENDING until it has one */
	u64 ended;
	u32 retired_as; /* its place among those that a ledger has retired, from 1 */
	bool is_abandoned; /* whatever became of it afterwards */
};

struct model {
	bool is_timed;
	u32 nr_slots;
	u64 reset;
	u64 abandoned;
	u64 doubted;
	u32 nr_retired;
	u32 nr;
	struct logged log[MAX_LOGGED];
};

struct logged *model_post(struct model *model, struct logged request);
void model_refuse(struct model *model, struct logged *request);
void model_complete(struct model *model, struct logged *request, enum cqs_counter fate, u64 now);
void model_abandon(struct model *model, u64 now);

static inline bool is_outstanding(const struct logged *request)
{
	return request->fate == CQS_PENDING && !request->is_abandoned;
}

static inline u32 bytes_sent(const struct logged *request)
{
	return request->opcode == CQS_OP_RECV || request->opcode == CQS_OP_REG_MR ? 0 :
										    request->length;
}

/* Each fails the test unless @ledger, which nobody is changing, agrees with the model. */
void model_check_counters(const struct model *model, struct cqs_ledger *ledger,
			  const struct cqs_histogram *latency);
void model_check_requests(const struct model *model, struct cqs_ledger *ledger);

#endif
