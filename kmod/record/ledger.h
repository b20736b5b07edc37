/* SPDX-License-Identifier: GPL-2.0 */
/* One work queue's requests, from post to completion. ledger.c tells how it works. Any context. */
#ifndef CQS_LEDGER_H
#define CQS_LEDGER_H

#include "lib/histogram.h"
#include "record/cause.h"

struct cqs_ledger_slot {
	struct cqs_request request;
	u32 next;
	u32 prev;
};

/* It holds no pointer, so it means the same wherever it is mapped together with its slots. */
struct cqs_ledger {
	cqs_lock_t lock; /* protects all below; never held across a call of the driver */
	u8 open;
	u8 all_signalled;
	u8 whole; /* every request that the queue holds is here */
	s64 slots_at; /* in bytes, from this struct */
	u32 nr_slots;
	u32 oldest;
	u32 vacant;
	u32 nr_outstanding;
	u32 nr_unsignalled; /* of those, as is the next */
	u32 nr_uncounted;

	/* Numbers of requests */
	u64 next_number;
	u64 last_completed;
	u64 last_succeeded; /* the highest of a send; may be read without the lock */
	u64 counted_from; /* older ones were posted before the counters were reset */
	u64 followed_from; /* older ones have been abandoned */
	u64 seen_from; /* before this one, requests may have been posted unseen */
	u64 certain_from; /* the driver may have dropped older ones without a completion */

	struct cqs_counters counters; /* but for CQS_PENDING, which cqs_ledger_read() works out */
	u64 slowest_ns; /* since it was last taken */
	struct cqs_request slowest;
} ____cacheline_aligned;

/* One call of a verb, from before the driver sees it until the driver returns. */
struct cqs_post {
	u64 first_number;
	u64 end_number; /* one past the last, if its messages or keys have been noted */
	u64 now_ns;
	u32 chain;
	u32 nr_without_room;
	bool has_unsignalled;
	bool changes_keys;
	bool is_marker; /* of a drain */
};

/* How full a queue is. */
struct cqs_fill {
	u32 nr;
	u32 nr_unsignalled;
	u64 oldest_posted_ns; /* 0 if it is empty */
};

/* Where the latency of a completion goes. */
struct cqs_timing {
	u64 now_ns;
	u64 limit_ns; /* a longer one may be only the wait for the poll, and is CQS_UNTIMED */
};

static __always_inline struct cqs_ledger_slot *cqs_ledger_slots(const struct cqs_ledger *ledger)
{
	return (void *)((unsigned long)ledger + ledger->slots_at);
}

/* A macro, so that each kind of ledger has its own class of lock. */
#define cqs_ledger_init(ledger)                                      \
	do {                                                         \
		struct cqs_ledger *__ledger = (ledger);              \
                                                                     \
		*__ledger = (struct cqs_ledger){ .next_number = 1 }; \
		cqs_lock_init(&__ledger->lock);                      \
	} while (0)

u32 cqs_ledger_size_for(u32 max_wr);
void cqs_ledger_open(struct cqs_ledger *ledger, struct cqs_ledger_slot *slots, u32 nr_slots,
		     bool all_signalled, bool whole);
void cqs_ledger_close(struct cqs_ledger *ledger);
void cqs_ledger_abandon(struct cqs_ledger *ledger);
void cqs_ledger_doubt_all(struct cqs_ledger *ledger);
void cqs_ledger_reset(struct cqs_ledger *ledger, struct cqs_histogram *latency);

void cqs_ledger_no_room(struct cqs_ledger *ledger, u8 opcode, u32 bytes);

/* To post: zero a cqs_post, set its chain, take the lock, begin, and enter each request. */
static __always_inline void cqs_ledger_begin(struct cqs_ledger *ledger, struct cqs_post *post)
{
	cqs_assert_locked(&ledger->lock);
	post->first_number = ledger->next_number;
}

static __always_inline void cqs_ledger_enter(struct cqs_ledger *ledger, struct cqs_post *post,
					     u64 now_ns, u64 wr_id, u8 opcode, bool signalled,
					     const struct cqs_transfer *transfer)
{
	struct cqs_ledger_slot *slot;
	u64 number;

	cqs_assert_locked(&ledger->lock);
	if (unlikely(ledger->nr_outstanding == ledger->nr_slots)) {
		cqs_ledger_no_room(ledger, opcode, cqs_posted_bytes(opcode, transfer));
		post->nr_without_room++;
		return;
	}
	slot = &cqs_ledger_slots(ledger)[ledger->vacant];
	ledger->vacant = slot->next;
	ledger->nr_outstanding++;
	ledger->counters.posted[opcode]++;
	ledger->counters.bytes[opcode] += cqs_posted_bytes(opcode, transfer);
	number = ledger->next_number++;
	slot->request.wr_id = wr_id;
	slot->request.posted_ns = now_ns;
	slot->request.chain = post->chain;
	slot->request.call = post->first_number;
	slot->request.opcode = opcode;
	slot->request.signalled = signalled;
	slot->request.transfer = *transfer;
	if (!signalled) {
		slot->request.in_driver = true;
		ledger->nr_unsignalled++;
		post->has_unsignalled = true;
	}
	/* Last, so that a writer that dies leaves no half of a request; see cqs_copy_check(). */
	smp_store_release(&slot->request.number, number);
	smp_store_release(&slot->request.outcome, CQS_PENDING); /* likewise */
}

/* After the driver has returned. */
void cqs_ledger_refuse(struct cqs_ledger *ledger, struct cqs_post *post, u8 opcode, u32 bytes);
u8 cqs_ledger_refuse_some(struct cqs_ledger *ledger, const struct cqs_post *post);
void cqs_ledger_settle(struct cqs_ledger *ledger, u64 first_number);

bool cqs_ledger_complete(struct cqs_ledger *ledger, u64 wr_id, struct cqs_histogram *latency,
			 const struct cqs_timing *timing);
bool cqs_ledger_receive(struct cqs_ledger *ledger, u64 wr_id, u32 bytes, struct cqs_sge *buffer);
bool cqs_ledger_fail(struct cqs_ledger *sends, struct cqs_ledger *receives, u64 wr_id,
		     struct cqs_cause *cause);
void cqs_ledger_untracked(struct cqs_ledger *ledger, u32 status, u32 bytes_received);
void cqs_ledger_drained(struct cqs_ledger *ledger);

void cqs_ledger_read(struct cqs_ledger *ledger, struct cqs_counters *sum);
bool cqs_ledger_is_used(struct cqs_ledger *ledger);
u64 cqs_ledger_take_slowest(struct cqs_ledger *ledger, struct cqs_request *slowest);
struct cqs_fill cqs_ledger_fill(struct cqs_ledger *ledger);
unsigned int cqs_ledger_recent(struct cqs_ledger *ledger, struct cqs_request *recent,
			       unsigned int max);

/* Under its lock, or of a copy: can it be trusted to show all that the queue holds? */
static inline bool cqs_ledger_has_all(const struct cqs_ledger *ledger)
{
	return ledger->whole || ledger->last_completed >= ledger->seen_from;
}

#endif
