/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One work queue's requests, from post to completion. ledger.c tells how it works.
 * Any context. What takes the lock bare needs cqs_irqs_save() around it.
 */
#ifndef CQS_LEDGER_H
#define CQS_LEDGER_H

#include "lib/histogram.h"
#include "record/cause.h"

/* A link is the offset of a slot from the first, in bytes. */
struct cqs_ledger_slot {
	struct cqs_request request;
	u32 next;
	u32 prev;
};

/* It holds no pointer, so it means the same wherever it is mapped together with its slots. */
struct cqs_ledger {
	u32 lone_call; /* the token of the latest call while it needs settling; cleared by cmpxchg */
	cqs_lock_t lock; /* protects all below; never held across a call of the driver */
	u8 open;
	u8 all_signalled;
	u8 whole; /* every request that the queue holds is here */
	s64 slots_at; /* in bytes, from this struct */
	u32 nr_slots;
	u32 oldest; /* a link, as is the next */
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
	u64 end_number; /* one past the last, for sends but a marker */
	u64 now_ns;
	u32 chain;
	u32 nr_without_room;
	bool has_unsignalled;
	bool is_marker; /* of a drain */
};

/* How full a queue is. */
struct cqs_fill {
	u32 nr;
	u32 nr_unsignalled;
	u64 oldest_posted_ns; /* 0 if it is empty */
};

/* What has been posted to a queue, and how much of it went wrong. */
struct cqs_ledger_sums {
	u64 requests;
	u64 bytes;
	u64 errors;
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

static __always_inline struct cqs_ledger_slot *cqs_ledger_slot(const struct cqs_ledger *ledger,
							       u32 link)
{
	return (void *)cqs_ledger_slots(ledger) + link;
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
void cqs_ledger_note_overlap(struct cqs_ledger *ledger);

/* Never 0. */
static __always_inline u32 cqs_call_token(u32 first_number)
{
	return first_number * 2 + 1;
}

/* To post: zero a cqs_post, set its chain, take the lock, begin, and enter each request. */
static __always_inline void cqs_ledger_begin(struct cqs_ledger *ledger, struct cqs_post *post)
{
	cqs_assert_locked(&ledger->lock);
	if (unlikely(READ_ONCE(ledger->lone_call)))
		cqs_ledger_note_overlap(ledger);
	post->first_number = ledger->next_number;
}

static __always_inline bool cqs_ledger_has_room(const struct cqs_ledger *ledger)
{
	return ledger->nr_outstanding != ledger->nr_slots;
}

/*
 * Entering in two steps, where there is room. Between them, the caller sets the wr_id and all of the
 * transfer. A writer that dies there leaves no half of a request, since a reader ignores each whose
 * number is not below the ledger's next; see cqs_copy_check().
 */
static __always_inline struct cqs_request *cqs_ledger_reserve(struct cqs_ledger *ledger,
							      const struct cqs_post *post,
							      u64 now_ns)
{
	struct cqs_ledger_slot *slot = cqs_ledger_slot(ledger, ledger->vacant);

	cqs_assert_locked(&ledger->lock);
	ledger->nr_outstanding++;
	ledger->vacant = slot->next;
	slot->request.number = ledger->next_number;
	barrier();
	slot->request.posted_ns = now_ns;
	slot->request.chain = post->chain;
	slot->request.call = post->first_number;
	return &slot->request;
}

static __always_inline void cqs_ledger_mark(struct cqs_request *request, u8 opcode, bool signalled)
{
	u32 marks = le32_to_cpu((__force __le32)(opcode | signalled << 8 | CQS_PENDING << 24));

	static_assert(offsetof(struct cqs_request, signalled) ==
			      offsetof(struct cqs_request, marks) + 1,
		      "signalled is the second mark");
	static_assert(offsetof(struct cqs_request, outcome) ==
			      offsetof(struct cqs_request, marks) + 3,
		      "the outcome is the fourth mark");
	smp_store_release(&request->marks, marks); /* for a reader in another process */
}

static __always_inline void cqs_ledger_commit(struct cqs_ledger *ledger, struct cqs_post *post,
					      struct cqs_request *request, u8 opcode,
					      bool signalled)
{
	ledger->counters.posted[opcode]++;
	ledger->counters.bytes[opcode] += cqs_posted_bytes(opcode, &request->transfer);
	if (signalled) {
		cqs_ledger_mark(request, opcode, true);
	} else {
		ledger->nr_unsignalled++;
		post->has_unsignalled = true;
		WRITE_ONCE(ledger->lone_call, cqs_call_token(post->first_number));
		cqs_ledger_mark(request, opcode, false);
	}
	barrier();
	ledger->next_number++;
}

static __always_inline void cqs_ledger_enter(struct cqs_ledger *ledger, struct cqs_post *post,
					     u64 now_ns, u64 wr_id, u8 opcode, bool signalled,
					     const struct cqs_transfer *transfer)
{
	struct cqs_request *request;

	if (unlikely(!cqs_ledger_has_room(ledger))) {
		cqs_ledger_no_room(ledger, opcode, cqs_posted_bytes(opcode, transfer));
		post->nr_without_room++;
		return;
	}
	request = cqs_ledger_reserve(ledger, post, now_ns);
	request->wr_id = wr_id;
	request->transfer = *transfer;
	cqs_ledger_commit(ledger, post, request, opcode, signalled);
}

/* After the driver has returned. */
void cqs_ledger_refuse(struct cqs_ledger *ledger, struct cqs_post *post, u8 opcode, u64 bytes);
u8 cqs_ledger_refuse_some(struct cqs_ledger *ledger, const struct cqs_post *post);
void cqs_ledger_settle_overlap(struct cqs_ledger *ledger, u64 first_number);

/* Notes that the driver has returned. Needed only if the post has unsignalled requests. */
static __always_inline void cqs_ledger_settle(struct cqs_ledger *ledger, u64 first_number)
{
	u32 token = cqs_call_token(first_number);

	if (unlikely(cmpxchg(&ledger->lone_call, token, 0) != token))
		cqs_ledger_settle_overlap(ledger, first_number);
}

/* Under the lock, for what the two inline functions below do not handle themselves. */
const struct cqs_request *cqs_ledger_retire_any(struct cqs_ledger *ledger, u64 wr_id);
bool cqs_ledger_complete_any(struct cqs_ledger *ledger, u64 wr_id, struct cqs_histogram *latency,
			     struct cqs_timing timing);

static __always_inline void cqs_ledger_retire_oldest(struct cqs_ledger *ledger,
						     struct cqs_ledger_slot *done)
{
	done->request.outcome = CQS_COMPLETED;
	ledger->counters.count[CQS_COMPLETED]++;
	ledger->nr_outstanding--;
	ledger->oldest = done->next;
	ledger->last_completed = done->request.number;
}

/* Nearly always, a send is the oldest that is signalled, and is not the slowest of its second. */
static __always_inline bool cqs_ledger_complete_next(struct cqs_ledger *ledger, u64 wr_id,
						     struct cqs_histogram *latency,
						     const struct cqs_timing *timing)
{
	void *slots = cqs_ledger_slots(ledger);
	struct cqs_ledger_slot *oldest = slots + ledger->oldest, *done = oldest;
	u64 nr_implied = 0, ns;

	cqs_assert_locked(&ledger->lock);
	if (unlikely(ledger->nr_outstanding == ledger->nr_unsignalled || ledger->nr_uncounted))
		return false;
	for (; !done->request.signalled; done = slots + done->next, nr_implied++) {
		if (unlikely(done->request.overlap))
			return false;
	}
	ns = timing->now_ns - done->request.posted_ns;
	if (unlikely(done->request.wr_id != wr_id || ns > ledger->slowest_ns ||
		     ns > timing->limit_ns))
		return false;

	if (nr_implied) {
		ledger->counters.count[CQS_IMPLIED] += nr_implied;
		ledger->nr_unsignalled -= nr_implied;
		ledger->nr_outstanding -= nr_implied;
		for (; oldest != done; oldest = slots + oldest->next)
			oldest->request.outcome = CQS_IMPLIED;
	}
	cqs_ledger_retire_oldest(ledger, done);
	if (likely(done->request.number > ledger->last_succeeded))
		WRITE_ONCE(ledger->last_succeeded, done->request.number);
	cqs_histogram_add(latency, ns);
	return true;
}

/* For a send that succeeded. Returns false if the request is not here. */
static __always_inline bool cqs_ledger_complete(struct cqs_ledger *ledger, u64 wr_id,
						struct cqs_histogram *latency,
						const struct cqs_timing *timing)
{
	bool is_here;

	cqs_lock_bare(&ledger->lock);
	is_here = likely(cqs_ledger_complete_next(ledger, wr_id, latency, timing)) ||
		  cqs_ledger_complete_any(ledger, wr_id, latency, *timing);
	cqs_unlock_bare(&ledger->lock);
	return is_here;
}

/* For a receive that succeeded. Gives its first entry, or returns false if it is not here. */
static __always_inline bool cqs_ledger_receive(struct cqs_ledger *ledger, u64 wr_id, u32 bytes,
					       struct cqs_sge *buffer)
{
	const struct cqs_request *request;
	struct cqs_ledger_slot *oldest;

	cqs_lock_bare(&ledger->lock);
	oldest = cqs_ledger_slot(ledger, ledger->oldest);
	if (likely(ledger->nr_outstanding && !ledger->nr_uncounted &&
		   oldest->request.wr_id == wr_id)) {
		cqs_ledger_retire_oldest(ledger, oldest);
		request = &oldest->request;
	} else {
		request = cqs_ledger_retire_any(ledger, wr_id);
		if (!request) {
			cqs_unlock_bare(&ledger->lock);
			return false;
		}
	}
	*buffer = request->transfer.first;
	ledger->counters.bytes[CQS_OP_RECV] += bytes;
	cqs_unlock_bare(&ledger->lock);
	return true;
}

bool cqs_ledger_fail(struct cqs_ledger *sends, struct cqs_ledger *receives, u64 wr_id,
		     struct cqs_cause *cause);
void cqs_ledger_untracked(struct cqs_ledger *ledger, u32 status, u32 bytes_received);
void cqs_ledger_drained(struct cqs_ledger *ledger);

void cqs_ledger_read(struct cqs_ledger *ledger, struct cqs_counters *sum);
void cqs_ledger_sum(struct cqs_ledger *ledger, struct cqs_ledger_sums *sums);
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
