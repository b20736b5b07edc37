// SPDX-License-Identifier: GPL-2.0
/*
 * A request is entered before the driver sees it, since its completion can be polled, and its
 * memory reused, before the post returns. What the driver then refuses is taken out again.
 *
 * A completion retires the unsignalled requests that the driver got before it. Two calls that
 * overlap may reach the driver in either order, so that holds only for requests of the same call,
 * and of calls that had returned before its own began. Calls seldom overlap, so it is the later
 * one that marks the requests of the earlier, and a call that stays alone takes the lock only once.
 *
 * All slots form one ring, linked by offset. From ->oldest on come the outstanding requests in the
 * order of their numbers, and from ->vacant on the retired ones, of which the latest is reused
 * last. So a post, and a completion in order, only move a cursor. A request that is retired out of
 * order is moved to just before ->oldest.
 */
#include "record/ledger.h"

/* Room beyond the queue's size: the driver frees a place before its completion gets here. */
#define SLACK 64
#define MAX_QUEUE_SIZE (1U << 24)

/* A queue that leaves half of that slack in one page does not take, and clear, a second. */
#define SLOTS_IN_A_PAGE (4096 / sizeof(struct cqs_ledger_slot))

/* How far behind a failed request others are considered, which bounds the hold of the lock. */
#define MAX_SUSPECTS 1024

#define NONE U32_MAX

/* How many slots a queue of @max_wr requests needs. */
u32 cqs_ledger_size_for(u32 max_wr)
{
	if (max_wr <= SLOTS_IN_A_PAGE - SLACK / 2)
		return SLOTS_IN_A_PAGE;
	return min(max_wr, MAX_QUEUE_SIZE) + SLACK;
}

static struct cqs_request *request_at(const struct cqs_ledger *ledger, u32 link)
{
	return &cqs_ledger_slot(ledger, link)->request;
}

static void lose_track(struct cqs_ledger *ledger)
{
	WRITE_ONCE(ledger->whole, false);
	ledger->seen_from = ledger->next_number;
}

/* @slots are zeroed, and stay until it is closed. Without any, requests are counted as abandoned. */
void cqs_ledger_open(struct cqs_ledger *ledger, struct cqs_ledger_slot *slots, u32 nr_slots,
		     bool all_signalled, bool whole)
{
	unsigned long flags;

	for (u32 i = 0, prev = nr_slots - 1; i < nr_slots; prev = i++) {
		slots[prev].next = i * sizeof(*slots);
		slots[i].prev = prev * sizeof(*slots);
	}

	cqs_lock(&ledger->lock, flags);
	ledger->slots_at = (unsigned long)slots - (unsigned long)ledger;
	ledger->nr_slots = nr_slots;
	ledger->oldest = 0;
	ledger->vacant = 0;
	ledger->followed_from = ledger->next_number;
	ledger->seen_from = ledger->next_number;
	ledger->all_signalled = all_signalled;
	WRITE_ONCE(ledger->whole, whole);
	ledger->open = true;
	cqs_unlock(&ledger->lock, flags);
}

static void abandon_all(struct cqs_ledger *ledger)
{
	cqs_assert_locked(&ledger->lock);
	if (ledger->nr_outstanding)
		lose_track(ledger);
	ledger->counters.count[CQS_ABANDONED] += ledger->nr_outstanding - ledger->nr_uncounted;
	ledger->followed_from = ledger->next_number;
	ledger->oldest = ledger->vacant;
	ledger->nr_outstanding = 0;
	ledger->nr_unsignalled = 0;
	ledger->nr_uncounted = 0;
}

void cqs_ledger_abandon(struct cqs_ledger *ledger)
{
	unsigned long flags;

	cqs_lock(&ledger->lock, flags);
	abandon_all(ledger);
	cqs_unlock(&ledger->lock, flags);
}

/* The counters stay, and no longer change. The slots are free afterwards. */
void cqs_ledger_close(struct cqs_ledger *ledger)
{
	unsigned long flags;

	cqs_lock(&ledger->lock, flags);
	abandon_all(ledger);
	lose_track(ledger);
	ledger->nr_slots = 0;
	ledger->open = false;
	cqs_unlock(&ledger->lock, flags);
}

/*
 * The driver may have dropped any of the outstanding requests, as it does with those of an SRQ
 * that a destroyed QP had taken. Each that a later one overtakes is abandoned.
 */
void cqs_ledger_doubt_all(struct cqs_ledger *ledger)
{
	unsigned long flags;

	cqs_lock(&ledger->lock, flags);
	ledger->certain_from = ledger->next_number;
	cqs_unlock(&ledger->lock, flags);
}

/* Outstanding requests stay, but the counters take them for requests that were never seen. */
void cqs_ledger_reset(struct cqs_ledger *ledger, struct cqs_histogram *latency)
{
	unsigned long flags;

	cqs_lock(&ledger->lock, flags);
	ledger->counted_from = ledger->next_number;
	ledger->nr_uncounted = ledger->nr_outstanding;
	memset(&ledger->counters, 0, sizeof(ledger->counters));
	ledger->slowest_ns = 0;
	if (latency)
		memset(latency, 0, sizeof(*latency));
	cqs_unlock(&ledger->lock, flags);
}

__cold void cqs_ledger_no_room(struct cqs_ledger *ledger, u8 opcode, u32 bytes)
{
	cqs_assert_locked(&ledger->lock);
	ledger->next_number++;
	lose_track(ledger);
	if (ledger->open) {
		ledger->counters.posted[opcode]++;
		ledger->counters.bytes[opcode] += bytes;
		ledger->counters.count[CQS_ABANDONED]++;
	}
}

static noinline void move_before_oldest(struct cqs_ledger *ledger, u32 link)
{
	struct cqs_ledger_slot *slot = cqs_ledger_slot(ledger, link);

	cqs_ledger_slot(ledger, slot->prev)->next = slot->next;
	cqs_ledger_slot(ledger, slot->next)->prev = slot->prev;
	slot->next = ledger->oldest;
	slot->prev = cqs_ledger_slot(ledger, ledger->oldest)->prev;
	cqs_ledger_slot(ledger, slot->prev)->next = link;
	cqs_ledger_slot(ledger, slot->next)->prev = link;
	if (ledger->nr_outstanding == ledger->nr_slots)
		ledger->vacant = link;
}

static __cold noinline void count_uncounted(struct cqs_ledger *ledger, enum cqs_counter outcome)
{
	ledger->nr_uncounted--;
	if (outcome == CQS_COMPLETED || outcome == CQS_FAILED || outcome == CQS_FLUSHED) {
		ledger->counters.count[outcome]++;
		ledger->counters.count[CQS_UNTRACKED]++;
	}
}

/* Returns false if the request is older than the counters. */
static bool retire(struct cqs_ledger *ledger, struct cqs_ledger_slot *slot, u32 link,
		   enum cqs_counter outcome)
{
	cqs_assert_locked(&ledger->lock);
	slot->request.outcome = outcome;
	if (likely(link == ledger->oldest))
		ledger->oldest = slot->next;
	else
		move_before_oldest(ledger, link);
	ledger->nr_outstanding--;
	if (!slot->request.signalled)
		ledger->nr_unsignalled--;
	if (unlikely(slot->request.number < ledger->counted_from)) {
		count_uncounted(ledger, outcome);
		return false;
	}
	ledger->counters.count[outcome]++;
	return true;
}

/* The last outstanding request of the call that began with @first_number, or NONE. */
static u32 last_of_call(const struct cqs_ledger *ledger, u64 first_number, u32 *nr)
{
	u32 link = ledger->vacant;

	for (*nr = ledger->nr_outstanding; *nr; --*nr) {
		link = cqs_ledger_slot(ledger, link)->prev;
		if (request_at(ledger, link)->number < first_number)
			break;
		if (request_at(ledger, link)->call == (u32)first_number)
			return link;
	}
	return NONE;
}

static bool is_counted(const struct cqs_ledger *ledger, const struct cqs_post *post)
{
	return ledger->open && post->first_number >= ledger->followed_from &&
	       post->first_number >= ledger->counted_from;
}

/* Call once for each request at the end of @post that the driver refused. */
void cqs_ledger_refuse(struct cqs_ledger *ledger, struct cqs_post *post, u8 opcode, u64 bytes)
{
	u64 *count = ledger->counters.count;
	unsigned long flags;
	u32 link = NONE, nr;
	bool counts;

	cqs_lock(&ledger->lock, flags);
	counts = is_counted(ledger, post);
	if (post->nr_without_room) {
		post->nr_without_room--;
		count[CQS_ABANDONED] -= counts;
	} else {
		link = last_of_call(ledger, post->first_number, &nr);
		/* If it has gone, the completion of an unseen request with its wr_id took it. */
		count[CQS_UNTRACKED] += counts && link == NONE;
	}
	if (link != NONE)
		retire(ledger, cqs_ledger_slot(ledger, link), link, CQS_REJECTED);
	else
		count[CQS_REJECTED] += counts;
	ledger->counters.posted[opcode] -= counts;
	ledger->counters.bytes[opcode] -= counts ? bytes : 0;
	cqs_unlock(&ledger->lock, flags);
}

/*
 * The driver refused the last request of @post, and does not say how many before it. Those stay,
 * so that their errors can be traced, but no completion is expected. Returns the last's opcode.
 */
u8 cqs_ledger_refuse_some(struct cqs_ledger *ledger, const struct cqs_post *post)
{
	u8 opcode = CQS_OP_OTHER;
	unsigned long flags;
	u32 link, nr;

	cqs_lock(&ledger->lock, flags);
	link = last_of_call(ledger, post->first_number, &nr);
	if (link != NONE && !post->nr_without_room) {
		opcode = request_at(ledger, link)->opcode;
		if (retire(ledger, cqs_ledger_slot(ledger, link), link, CQS_REJECTED)) {
			ledger->counters.posted[opcode]--;
			ledger->counters.bytes[opcode] -=
				cqs_posted_bytes(opcode, &request_at(ledger, link)->transfer);
		}
		link = last_of_call(ledger, post->first_number, &nr);
	}
	for (; link != NONE && nr-- && request_at(ledger, link)->number >= post->first_number;
	     link = cqs_ledger_slot(ledger, link)->prev) {
		struct cqs_request *request = request_at(ledger, link);

		ledger->nr_unsignalled += request->signalled;
		request->signalled = false;
		request->overlap = CQS_OVERLAP_RETURNED;
		request->returned = ledger->next_number;
		WRITE_ONCE(ledger->whole, false);
	}
	cqs_unlock(&ledger->lock, flags);
	return opcode;
}

/* Marks the requests of the latest call, unless it has settled meanwhile. */
void cqs_ledger_note_overlap(struct cqs_ledger *ledger)
{
	u32 token = READ_ONCE(ledger->lone_call), link = ledger->vacant;

	cqs_assert_locked(&ledger->lock);
	if (!token || cmpxchg(&ledger->lone_call, token, 0) != token)
		return;
	for (u32 left = ledger->nr_outstanding; left; left--) {
		link = cqs_ledger_slot(ledger, link)->prev;
		if (cqs_call_token(request_at(ledger, link)->call) != token)
			break;
		request_at(ledger, link)->overlap = CQS_OVERLAP_IN_DRIVER;
	}
}

void cqs_ledger_settle_overlap(struct cqs_ledger *ledger, u64 first_number)
{
	unsigned long flags;
	u32 link, nr;

	cqs_lock(&ledger->lock, flags);
	link = last_of_call(ledger, first_number, &nr);
	while (link != NONE) {
		struct cqs_request *request = request_at(ledger, link);

		if (request->number < first_number)
			break;
		request->returned = ledger->next_number;
		request->overlap = CQS_OVERLAP_RETURNED;
		link = request->number > first_number && --nr ?
			       cqs_ledger_slot(ledger, link)->prev :
			       NONE;
	}
	cqs_unlock(&ledger->lock, flags);
}

/*
 * An unsignalled request completes if it fails. It also does if the QP signals everything, which
 * not every driver will say of a QP that was there before watching began: hence the last resort.
 */
static __always_inline u32 find(const struct cqs_ledger *ledger, u64 wr_id, bool has_failed)
{
	u32 link = ledger->oldest, last_resort = NONE;

	cqs_assert_locked(&ledger->lock);
	for (u32 left = ledger->nr_outstanding; left;
	     left--, link = cqs_ledger_slot(ledger, link)->next) {
		if (request_at(ledger, link)->wr_id != wr_id)
			continue;
		if (request_at(ledger, link)->signalled || has_failed)
			return link;
		if (last_resort == NONE && !ledger->whole)
			last_resort = link;
	}
	return last_resort;
}

static bool reached_driver_before(const struct cqs_request *request, const struct cqs_request *done)
{
	if (request->call == done->call || request->overlap == CQS_OVERLAP_NONE)
		return true;
	return request->overlap == CQS_OVERLAP_RETURNED &&
	       (s32)(done->call - request->returned) >= 0;
}

/* Retires what the completion of the request at @done stands for. */
static void retire_earlier(struct cqs_ledger *ledger, u32 done)
{
	for (u32 link = ledger->oldest, next; link != done; link = next) {
		struct cqs_ledger_slot *slot = cqs_ledger_slot(ledger, link);

		next = slot->next;
		if (likely(!slot->request.signalled)) {
			if (reached_driver_before(&slot->request, request_at(ledger, done)))
				retire(ledger, slot, link, CQS_IMPLIED);
		} else if (slot->request.number < ledger->certain_from) {
			WRITE_ONCE(ledger->whole, false);
			retire(ledger, slot, link, CQS_ABANDONED);
		}
	}
	ledger->last_completed = request_at(ledger, done)->number;
}

/* Retires a request that has succeeded, and those that it stands for. NULL if it is not here. */
const struct cqs_request *cqs_ledger_retire_any(struct cqs_ledger *ledger, u64 wr_id)
{
	u32 link = find(ledger, wr_id, false);
	struct cqs_ledger_slot *slot;

	if (link == NONE)
		return NULL;
	slot = cqs_ledger_slot(ledger, link);
	retire_earlier(ledger, link);
	retire(ledger, slot, link, CQS_COMPLETED);
	return &slot->request;
}

bool cqs_ledger_complete_any(struct cqs_ledger *ledger, u64 wr_id, struct cqs_histogram *latency,
			     struct cqs_timing timing)
{
	const struct cqs_request *request = cqs_ledger_retire_any(ledger, wr_id);
	u64 ns;

	if (!request)
		return false;
	if (request->number > ledger->last_succeeded)
		WRITE_ONCE(ledger->last_succeeded, request->number);
	if (request->number < ledger->counted_from)
		return true;
	/* The clock can step back a little while it is being adjusted. */
	ns = max_t(s64, timing.now_ns - request->posted_ns, 0);
	if (ns > timing.limit_ns) {
		ledger->counters.count[CQS_UNTIMED]++;
		return true;
	}
	cqs_histogram_add(latency, ns);
	if (ns > ledger->slowest_ns) {
		ledger->slowest_ns = ns;
		ledger->slowest = *request;
	}
	return true;
}

/*
 * Adds to @cause each request that the failure can be for, and with @takes retires one. They end
 * with the first signalled request, whose own completion would have come earlier. If that one is
 * among them it is taken, since it cannot end without a completion, as the others can.
 */
static bool suspect(struct cqs_ledger *ledger, u64 wr_id, struct cqs_cause *cause, bool takes,
		    bool heeds_status)
{
	bool is_flush = cause->status == CQS_WC_WR_FLUSH_ERR, any_behind = false, any_id = false;
	u32 reported, link, first = NONE, taken = NONE;
	unsigned long flags;

	cqs_lock(&ledger->lock, flags);
	reported = find(ledger, wr_id, true);
	if (reported != NONE && !is_flush &&
	    !cqs_opcode_is_receive(request_at(ledger, reported)->opcode)) {
		any_behind = cause->quirks & CQS_BLAMES_OLDEST &&
			     cause->status != CQS_WC_GENERAL_ERR;
		any_id = any_behind || cause->quirks & CQS_BLAMES_UNSIGNALLED;
	}

	link = reported;
	for (u32 nr = 0; link != NONE; nr++) {
		const struct cqs_request *request = request_at(ledger, link);

		if (nr == MAX_SUSPECTS) {
			cause->nr_unlisted += taken != NONE;
			break;
		}
		if ((request->wr_id == wr_id || any_id) &&
		    (!heeds_status || cqs_cause_fits(cause, request))) {
			cqs_cause_add(cause, request);
			first = first == NONE ? link : first;
			taken = request->signalled ? link : first;
		}
		link = cqs_ledger_slot(ledger, link)->next;
		if (link == ledger->vacant || (request->signalled && !any_behind))
			break;
	}

	if (taken != NONE && takes) {
		if (any_id) {
			first = reported;
			taken = reported;
		}
		retire_earlier(ledger, first);
		retire(ledger, cqs_ledger_slot(ledger, taken), taken,
		       is_flush ? CQS_FLUSHED : CQS_FAILED);
	}
	cqs_unlock(&ledger->lock, flags);
	return taken != NONE;
}

/*
 * For an error or a flush, whose opcode means nothing. Give each ledger that completes on its CQ,
 * and else NULL. Fills in the candidates of @cause; returns false if there is none.
 */
bool cqs_ledger_fail(struct cqs_ledger *sends, struct cqs_ledger *receives, u64 wr_id,
		     struct cqs_cause *cause)
{
	/* Where the status rules out every request with this wr_id, the driver knows better. */
	for (int heeds_status = 1; heeds_status >= 0; heeds_status--) {
		/* A receive is sure to be outstanding, while an unsignalled send may be long done. */
		bool found = receives && suspect(receives, wr_id, cause, true, heeds_status);

		if (found && cause->status == CQS_WC_WR_FLUSH_ERR)
			return true;
		if ((sends && suspect(sends, wr_id, cause, !found, heeds_status)) || found)
			return true;
	}
	return false;
}

void cqs_ledger_untracked(struct cqs_ledger *ledger, u32 status, u32 bytes_received)
{
	enum cqs_counter failure = status == CQS_WC_WR_FLUSH_ERR ? CQS_FLUSHED : CQS_FAILED;
	unsigned long flags;

	cqs_lock(&ledger->lock, flags);
	if (ledger->open) {
		ledger->counters.count[CQS_UNTRACKED]++;
		ledger->counters.count[status == CQS_WC_SUCCESS ? CQS_COMPLETED : failure]++;
		ledger->counters.bytes[CQS_OP_RECV] += bytes_received;
	}
	cqs_unlock(&ledger->lock, flags);
}

/*
 * A request that was not seen has been flushed. If all others were seen, it is the marker of a
 * driver's own drain, and stands for the unsignalled requests before it.
 */
void cqs_ledger_drained(struct cqs_ledger *ledger)
{
	unsigned long flags;

	cqs_lock(&ledger->lock, flags);
	cqs_ledger_note_overlap(ledger);
	while (ledger->whole && ledger->nr_outstanding) {
		struct cqs_ledger_slot *slot = cqs_ledger_slot(ledger, ledger->oldest);

		if (slot->request.signalled || slot->request.overlap == CQS_OVERLAP_IN_DRIVER)
			break;
		retire(ledger, slot, ledger->oldest, CQS_IMPLIED);
	}
	cqs_unlock(&ledger->lock, flags);
}

/* Has anything been posted since it was opened? */
bool cqs_ledger_is_used(struct cqs_ledger *ledger)
{
	unsigned long flags;
	bool is_used;

	cqs_lock(&ledger->lock, flags);
	is_used = ledger->open && ledger->next_number > ledger->followed_from;
	cqs_unlock(&ledger->lock, flags);
	return is_used;
}

/* Adds the counters, as they stand at one moment, to @sum. */
void cqs_ledger_read(struct cqs_ledger *ledger, struct cqs_counters *sum)
{
	unsigned long flags;

	cqs_lock(&ledger->lock, flags);
	cqs_counters_add(sum, &ledger->counters);
	sum->count[CQS_PENDING] += ledger->nr_outstanding - ledger->nr_uncounted;
	cqs_unlock(&ledger->lock, flags);
}

/* Adds to @sums. Far cheaper than reading all counters. */
void cqs_ledger_sum(struct cqs_ledger *ledger, struct cqs_ledger_sums *sums)
{
	const struct cqs_counters *counters = &ledger->counters;
	u64 requests = 0, bytes = 0;
	unsigned long flags;

	cqs_lock(&ledger->lock, flags);
	for (unsigned int i = 0; i < CQS_NR_OPCODES; i++) {
		requests += counters->posted[i];
		bytes += counters->bytes[i];
	}
	sums->errors += counters->count[CQS_FAILED] + counters->count[CQS_REJECTED];
	cqs_unlock(&ledger->lock, flags);
	sums->requests += requests;
	sums->bytes += bytes;
}

/* Gives the slowest request since the last call, and returns its latency; or 0. */
u64 cqs_ledger_take_slowest(struct cqs_ledger *ledger, struct cqs_request *slowest)
{
	unsigned long flags;
	u64 ns;

	cqs_lock(&ledger->lock, flags);
	ns = ledger->slowest_ns;
	if (ns)
		*slowest = ledger->slowest;
	ledger->slowest_ns = 0;
	cqs_unlock(&ledger->lock, flags);
	return ns;
}

struct cqs_fill cqs_ledger_fill(struct cqs_ledger *ledger)
{
	struct cqs_fill fill = {};
	unsigned long flags;

	cqs_lock(&ledger->lock, flags);
	fill.nr = ledger->nr_outstanding;
	fill.nr_unsignalled = ledger->nr_unsignalled;
	if (fill.nr)
		fill.oldest_posted_ns = request_at(ledger, ledger->oldest)->posted_ns;
	cqs_unlock(&ledger->lock, flags);
	return fill;
}

/* The requests retired last, then (at most half of @max) those next in line. Oldest first. */
unsigned int cqs_ledger_recent(struct cqs_ledger *ledger, struct cqs_request *recent,
			       unsigned int max)
{
	u32 link, nr, max_retired;
	unsigned long flags;

	cqs_lock(&ledger->lock, flags);
	link = ledger->oldest;
	nr = min(ledger->nr_outstanding, max / 2);
	max_retired = min(ledger->nr_slots - ledger->nr_outstanding, max - nr);
	for (u32 i = 0; i < max_retired; i++, nr++) {
		if (cqs_ledger_slot(ledger, cqs_ledger_slot(ledger, link)->prev)->request.number <
		    ledger->followed_from)
			break;
		link = cqs_ledger_slot(ledger, link)->prev;
	}
	for (u32 i = 0; i < nr; i++, link = cqs_ledger_slot(ledger, link)->next)
		recent[i] = cqs_ledger_slot(ledger, link)->request;
	cqs_unlock(&ledger->lock, flags);
	return nr;
}
