/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_LEDGER_H
#define CQS_LEDGER_H

#include "callchain/store.h"
#include "lib/histogram.h"
#include "uapi/cqscope.h"
#include "watch/words.h"

struct cqs_counters {
	u64 count[CQS_NR_COUNTERS];
	u64 posted[CQS_NR_OPCODES];
};

/* What is kept of a work request. */
struct cqs_request {
	u64 wr_id;
	u64 posted_ns;
	u32 chain;
	u32 call; /* which call of the verb posted it */
	u32 returned; /* the newest call that had begun when that one returned */
	u8 opcode;
	u8 outcome; /* an enum cqs_counter */
	bool signalled;
	bool in_driver; /* its call has not returned; kept only if it is unsignalled */
};

struct cqs_ledger_slot {
	struct list_head node;
	struct cqs_request request;
};

/* One work queue's requests, from post to completion. Any context. */
struct cqs_ledger {
	raw_spinlock_t lock; /* protects all below; never held across a call of the driver */
	bool open;
	bool all_signalled;
	bool whole; /* every request that the queue holds is here */
	bool caught_up; /* it has retired a request, so those that it never saw are gone */
	u32 calls;
	u32 epoch; /* changes when the contents are thrown away */
	struct list_head outstanding; /* in the order of their calls */
	struct list_head spare; /* the last to be retired is last, and reused last */
	struct cqs_histogram *latency; /* NULL for receives */
	struct cqs_ledger_slot *slots;
	u32 nr_slots;
	struct cqs_counters counters;
} ____cacheline_aligned;

/* One call of a verb, from before the driver sees it until the driver returns. */
struct cqs_post {
	u32 chain;
	u32 call;
	u32 epoch;
	u32 nr_without_room;
	bool has_unsignalled;
};

void cqs_ledger_init(struct cqs_ledger *ledger, struct cqs_histogram *latency);
void cqs_ledger_open(struct cqs_ledger *ledger, u32 max_wr, bool all_signalled, bool whole);
void cqs_ledger_close(struct cqs_ledger *ledger);
void cqs_ledger_abandon(struct cqs_ledger *ledger);
void cqs_ledger_reset(struct cqs_ledger *ledger);

void cqs_ledger_post_send(struct cqs_ledger *ledger, struct cqs_post *post,
			  const struct ib_send_wr *wr);
void cqs_ledger_post_recv(struct cqs_ledger *ledger, struct cqs_post *post,
			  const struct ib_recv_wr *wr);
void cqs_ledger_refuse(struct cqs_ledger *ledger, struct cqs_post *post, u8 opcode);
void cqs_ledger_settle(struct cqs_ledger *ledger, const struct cqs_post *post);

bool cqs_ledger_complete(struct cqs_ledger *ledger, const struct ib_wc *wc, u64 now);
bool cqs_ledger_fail(struct cqs_ledger *ledger, const struct ib_wc *wc,
		     struct cqs_request *request);
void cqs_ledger_untracked(struct cqs_ledger *ledger, const struct ib_wc *wc);

void cqs_ledger_read(struct cqs_ledger *ledger, struct cqs_counters *sum);
unsigned int cqs_ledger_recent(struct cqs_ledger *ledger, struct cqs_request *recent,
			       unsigned int max);

void cqs_counters_add(struct cqs_counters *sum, const struct cqs_counters *more);
u64 cqs_counters_posted(const struct cqs_counters *counters);

#endif
