// SPDX-License-Identifier: GPL-2.0
/*
 * A request is entered before the driver sees it, since its completion can be polled, and its
 * memory reused, before the post returns. What the driver then refuses is taken out again.
 *
 * A completion retires the unsignalled requests that the driver got before it. Two calls that
 * overlap may reach the driver in either order, so that holds only for requests of the same call,
 * and of calls that had returned before its own began.
 */
#include <linux/module.h>
#include <linux/slab.h>

#include "watch/ledger.h"

/* Room beyond the queue's size: the driver frees a place before its completion gets here. */
#define SLACK 64

static unsigned int ledger_mb = 256;
module_param(ledger_mb, uint, 0644);
MODULE_PARM_DESC(ledger_mb, "MiB for all ledgers; past it QPs are only counted (default 256)");

static atomic64_t slots_in_use;

void cqs_ledger_init(struct cqs_ledger *ledger, struct cqs_histogram *latency)
{
	*ledger = (struct cqs_ledger){ .latency = latency };
	raw_spin_lock_init(&ledger->lock);
	INIT_LIST_HEAD(&ledger->outstanding);
	INIT_LIST_HEAD(&ledger->spare);
}

static struct cqs_ledger_slot *allocate_slots(u32 nr)
{
	u64 limit = (u64)READ_ONCE(ledger_mb) << 20;
	struct cqs_ledger_slot *slots = NULL;

	if (atomic64_add_return(nr, &slots_in_use) * sizeof(*slots) <= limit)
		slots = kvcalloc(nr, sizeof(*slots), GFP_KERNEL | __GFP_NOWARN);
	if (!slots)
		atomic64_sub(nr, &slots_in_use);
	return slots;
}

/* May sleep. Cannot fail: with no memory, requests are counted as abandoned. */
void cqs_ledger_open(struct cqs_ledger *ledger, u32 max_wr, bool all_signalled, bool whole)
{
	u32 nr = min(max_wr, 1U << 24) + SLACK;
	struct cqs_ledger_slot *slots = allocate_slots(nr);
	LIST_HEAD(spare);

	for (u32 i = 0; slots && i < nr; i++) {
		slots[i].request.outcome = CQS_PENDING;
		list_add_tail(&slots[i].node, &spare);
	}

	raw_spin_lock_irq(&ledger->lock);
	ledger->slots = slots;
	ledger->nr_slots = slots ? nr : 0;
	list_splice(&spare, &ledger->spare);
	ledger->all_signalled = all_signalled;
	WRITE_ONCE(ledger->whole, whole);
	ledger->open = true;
	raw_spin_unlock_irq(&ledger->lock);
}

static void lose_track(struct cqs_ledger *ledger)
{
	WRITE_ONCE(ledger->whole, false);
	ledger->caught_up = false;
}

static void abandon_all(struct cqs_ledger *ledger)
{
	u64 *count = ledger->counters.count;

	if (count[CQS_PENDING])
		lose_track(ledger);
	count[CQS_ABANDONED] += count[CQS_PENDING];
	count[CQS_PENDING] = 0;
	list_splice_tail_init(&ledger->outstanding, &ledger->spare);
	ledger->epoch++;
}

void cqs_ledger_abandon(struct cqs_ledger *ledger)
{
	raw_spin_lock_irq(&ledger->lock);
	abandon_all(ledger);
	raw_spin_unlock_irq(&ledger->lock);
}

/* The counters stay, and no longer change. */
void cqs_ledger_close(struct cqs_ledger *ledger)
{
	raw_spin_lock_irq(&ledger->lock);
	abandon_all(ledger);
	lose_track(ledger);
	INIT_LIST_HEAD(&ledger->spare);
	ledger->open = false;
	raw_spin_unlock_irq(&ledger->lock);

	atomic64_sub(ledger->nr_slots, &slots_in_use);
	kvfree(ledger->slots);
	ledger->slots = NULL;
	ledger->nr_slots = 0;
}

void cqs_ledger_reset(struct cqs_ledger *ledger)
{
	raw_spin_lock_irq(&ledger->lock);
	abandon_all(ledger);
	memset(&ledger->counters, 0, sizeof(ledger->counters));
	if (ledger->latency)
		memset(ledger->latency, 0, sizeof(*ledger->latency));
	raw_spin_unlock_irq(&ledger->lock);
}

/* Unlike list_move_tail(), this stays a few stores where lists are hardened, as in Debian. */
static __always_inline void move_to_end(struct cqs_ledger_slot *slot, struct list_head *list)
{
	list_bulk_move_tail(list, &slot->node, &slot->node);
}

static __always_inline bool begin(struct cqs_ledger *ledger, struct cqs_post *post)
{
	if (unlikely(!ledger->open)) {
		post->epoch = ledger->epoch - 1;
		return false;
	}
	post->epoch = ledger->epoch;
	post->call = ++ledger->calls;
	return true;
}

static __always_inline void enter(struct cqs_ledger *ledger, struct cqs_post *post, u64 now,
				  u64 wr_id, u8 opcode, bool signalled)
{
	struct cqs_ledger_slot *slot;

	ledger->counters.posted[opcode]++;
	if (unlikely(list_empty(&ledger->spare))) {
		ledger->counters.count[CQS_ABANDONED]++;
		post->nr_without_room++;
		lose_track(ledger);
		return;
	}
	slot = list_first_entry(&ledger->spare, struct cqs_ledger_slot, node);
	slot->request = (struct cqs_request){
		.wr_id = wr_id,
		.posted_ns = now,
		.chain = post->chain,
		.call = post->call,
		.opcode = opcode,
		.outcome = CQS_PENDING,
		.signalled = signalled,
		.in_driver = true,
	};
	move_to_end(slot, &ledger->outstanding);
	ledger->counters.count[CQS_PENDING]++;
	post->has_unsignalled |= !signalled;
}

void cqs_ledger_post_send(struct cqs_ledger *ledger, struct cqs_post *post,
			  const struct ib_send_wr *wr)
{
	u64 now = ktime_get_mono_fast_ns();
	unsigned long flags;

	raw_spin_lock_irqsave(&ledger->lock, flags);
	if (begin(ledger, post)) {
		for (; wr; wr = wr->next)
			enter(ledger, post, now, wr->wr_id, cqs_opcode_pack(wr->opcode),
			      ledger->all_signalled || (wr->send_flags & IB_SEND_SIGNALED));
	}
	raw_spin_unlock_irqrestore(&ledger->lock, flags);
}

void cqs_ledger_post_recv(struct cqs_ledger *ledger, struct cqs_post *post,
			  const struct ib_recv_wr *wr)
{
	u64 now = ktime_get_mono_fast_ns();
	unsigned long flags;

	raw_spin_lock_irqsave(&ledger->lock, flags);
	if (begin(ledger, post)) {
		for (; wr; wr = wr->next)
			enter(ledger, post, now, wr->wr_id, CQS_OP_RECV, true);
	}
	raw_spin_unlock_irqrestore(&ledger->lock, flags);
}

static bool call_before(u32 call, u32 other)
{
	return (s32)(call - other) < 0;
}

static void withdraw_last(struct cqs_ledger *ledger, struct cqs_post *post)
{
	struct cqs_ledger_slot *slot;

	if (post->nr_without_room) {
		post->nr_without_room--;
		ledger->counters.count[CQS_ABANDONED]--;
		return;
	}
	list_for_each_entry_reverse(slot, &ledger->outstanding, node) {
		if (slot->request.call == post->call) {
			list_move(&slot->node, &ledger->spare);
			ledger->counters.count[CQS_PENDING]--;
			return;
		}
	}
	/* The completion of an unseen request with the same wr_id has taken it. */
	ledger->counters.count[CQS_UNTRACKED]++;
}

/* Call once for each request at the end of @post that the driver refused. */
void cqs_ledger_refuse(struct cqs_ledger *ledger, struct cqs_post *post, u8 opcode)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&ledger->lock, flags);
	if (post->epoch == ledger->epoch) {
		withdraw_last(ledger, post);
		ledger->counters.posted[opcode]--;
		ledger->counters.count[CQS_REJECTED]++;
	}
	raw_spin_unlock_irqrestore(&ledger->lock, flags);
}

/* Notes that the driver has returned. Needed only if @post has unsignalled requests. */
void cqs_ledger_settle(struct cqs_ledger *ledger, const struct cqs_post *post)
{
	struct cqs_ledger_slot *slot;
	unsigned long flags;

	raw_spin_lock_irqsave(&ledger->lock, flags);
	list_for_each_entry_reverse(slot, &ledger->outstanding, node) {
		if (call_before(slot->request.call, post->call))
			break;
		if (slot->request.call == post->call) {
			slot->request.returned = ledger->calls;
			slot->request.in_driver = false;
		}
	}
	raw_spin_unlock_irqrestore(&ledger->lock, flags);
}

static enum cqs_counter outcome_of(const struct ib_wc *wc)
{
	if (likely(wc->status == IB_WC_SUCCESS))
		return CQS_COMPLETED;
	return wc->status == IB_WC_WR_FLUSH_ERR ? CQS_FLUSHED : CQS_FAILED;
}

/*
 * An unsignalled request completes if it fails. It also does if the QP signals everything, which
 * not every driver will say of a QP that was there before watching began: hence the last resort.
 */
static __always_inline struct cqs_ledger_slot *find(struct cqs_ledger *ledger, u64 wr_id,
						    enum cqs_counter outcome)
{
	struct cqs_ledger_slot *slot, *last_resort = NULL;

	list_for_each_entry(slot, &ledger->outstanding, node) {
		if (slot->request.wr_id != wr_id)
			continue;
		if (slot->request.signalled || outcome != CQS_COMPLETED)
			return slot;
		if (!last_resort && !ledger->whole)
			last_resort = slot;
	}
	return last_resort;
}

static void retire(struct cqs_ledger *ledger, struct cqs_ledger_slot *slot,
		   enum cqs_counter outcome)
{
	slot->request.outcome = outcome;
	move_to_end(slot, &ledger->spare);
	ledger->counters.count[outcome]++;
	ledger->counters.count[CQS_PENDING]--;
}

static __always_inline void retire_implied(struct cqs_ledger *ledger,
					   const struct cqs_ledger_slot *done)
{
	struct cqs_ledger_slot *slot, *next;

	list_for_each_entry_safe(slot, next, &ledger->outstanding, node) {
		const struct cqs_request *request = &slot->request;

		if (slot == done)
			break;
		if (request->signalled)
			continue;
		if (request->call == done->request.call ||
		    (!request->in_driver && call_before(request->returned, done->request.call)))
			retire(ledger, slot, CQS_IMPLIED);
	}
}

/* Retires the request that has completed, if it is here, and those that it stands for. */
static __always_inline const struct cqs_request *take(struct cqs_ledger *ledger, u64 wr_id,
						      enum cqs_counter outcome)
{
	struct cqs_ledger_slot *slot = find(ledger, wr_id, outcome);

	if (unlikely(!slot))
		return NULL;
	retire_implied(ledger, slot);
	retire(ledger, slot, outcome);
	ledger->caught_up = true;
	return &slot->request;
}

/* For a success that was polled at @now. Returns false if its request is not here. */
bool cqs_ledger_complete(struct cqs_ledger *ledger, const struct ib_wc *wc, u64 now)
{
	const struct cqs_request *done;
	unsigned long flags;

	raw_spin_lock_irqsave(&ledger->lock, flags);
	done = take(ledger, wc->wr_id, CQS_COMPLETED);
	/* The clock can step back a little while it is being adjusted. */
	if (done && ledger->latency)
		cqs_histogram_add(ledger->latency, max_t(s64, now - done->posted_ns, 0));
	raw_spin_unlock_irqrestore(&ledger->lock, flags);
	return done;
}

/* For an error or a flush. If its request is here, copies that to @request. */
bool cqs_ledger_fail(struct cqs_ledger *ledger, const struct ib_wc *wc, struct cqs_request *request)
{
	const struct cqs_request *done;
	unsigned long flags;

	raw_spin_lock_irqsave(&ledger->lock, flags);
	done = take(ledger, wc->wr_id, outcome_of(wc));
	if (done)
		*request = *done;
	raw_spin_unlock_irqrestore(&ledger->lock, flags);
	return done;
}

void cqs_ledger_untracked(struct cqs_ledger *ledger, const struct ib_wc *wc)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&ledger->lock, flags);
	if (ledger->open) {
		ledger->counters.count[CQS_UNTRACKED]++;
		ledger->counters.count[outcome_of(wc)]++;
	}
	raw_spin_unlock_irqrestore(&ledger->lock, flags);
}

/* Adds the counters, as they stand at one moment, to @sum. */
void cqs_ledger_read(struct cqs_ledger *ledger, struct cqs_counters *sum)
{
	raw_spin_lock_irq(&ledger->lock);
	cqs_counters_add(sum, &ledger->counters);
	raw_spin_unlock_irq(&ledger->lock);
}

/* The requests retired last, then (at most half of @max) those next in line. Oldest first. */
unsigned int cqs_ledger_recent(struct cqs_ledger *ledger, struct cqs_request *recent,
			       unsigned int max)
{
	unsigned int nr_retired = 0, nr, nr_waiting;
	struct cqs_ledger_slot *slot;
	unsigned long flags;

	raw_spin_lock_irqsave(&ledger->lock, flags);
	nr_waiting = min_t(u64, ledger->counters.count[CQS_PENDING], max / 2);
	list_for_each_entry_reverse(slot, &ledger->spare, node) {
		if (nr_retired + nr_waiting == max || slot->request.outcome == CQS_PENDING)
			break;
		recent[max - ++nr_retired] = slot->request;
	}
	memmove(recent, recent + max - nr_retired, nr_retired * sizeof(*recent));
	nr = nr_retired;
	list_for_each_entry(slot, &ledger->outstanding, node) {
		if (nr == nr_retired + nr_waiting)
			break;
		recent[nr++] = slot->request;
	}
	raw_spin_unlock_irqrestore(&ledger->lock, flags);
	return nr;
}

void cqs_counters_add(struct cqs_counters *sum, const struct cqs_counters *more)
{
	for (unsigned int i = 0; i < CQS_NR_COUNTERS; i++)
		sum->count[i] += more->count[i];
	for (unsigned int i = 0; i < CQS_NR_OPCODES; i++)
		sum->posted[i] += more->posted[i];
}

u64 cqs_counters_posted(const struct cqs_counters *counters)
{
	u64 sum = 0;

	for (unsigned int i = 0; i < CQS_NR_OPCODES; i++)
		sum += counters->posted[i];
	return sum;
}
