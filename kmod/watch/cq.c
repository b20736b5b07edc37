// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>
#include <platform.h>

#include "events/events.h"
#include "watch/cq.h"

/* After this many completions without arming, the core may queue the next poll behind other work. */
#define POLL_BUDGET 256

/* A batch is slow if its handlers took this long each. Documentation/reference.md states these. */
#define SLOW_HANDLER_NS (10 * NSEC_PER_MSEC)
#define MIN_SLOW_BATCHES 3
#define MIN_SLOW_COMPLETIONS 16
#define LONG_STREAK_NS (5 * NSEC_PER_SEC)
#define MAX_QUICK_BETWEEN 4

DEFINE_HASHTABLE(cqs_cqs_by_key, CQS_CQ_HASH_BITS);
static DEFINE_XARRAY_ALLOC1(by_serial);
static u32 next_serial;

/* Only ib_alloc_cq() sets poll_ctx, and gives a CQ its own array of completions. */
static enum cqs_poll_context context_of(const struct ib_cq *ib)
{
	if (!ib->wc)
		return CQS_POLL_OWN;
	if (ib->poll_ctx == IB_POLL_DIRECT)
		return CQS_POLL_DIRECT;
	return ib->poll_ctx == IB_POLL_SOFTIRQ ? CQS_POLL_SOFTIRQ : CQS_POLL_WORKQUEUE;
}

/* Finds or makes the record of @ib. Returns NULL without memory. */
struct cqs_cq *cqs_cq_get(struct cqs_device *device, struct ib_cq *ib)
{
	struct cqs_cq *cq = cqs_cq_find(ib);

	lockdep_assert_held(&cqs_registry_lock);
	if (!cq) {
		cq = kzalloc(sizeof(*cq), GFP_KERNEL);
		if (!cq || xa_alloc_cyclic(&by_serial, &cq->serial, cq, xa_limit_31b, &next_serial,
					   GFP_KERNEL) < 0) {
			kfree(cq);
			return NULL;
		}
		cq->key = ib;
		cq->poll_cq = device->driver.poll_cq;
		cq->req_notify_cq = device->driver.req_notify_cq;
		cq->context = context_of(ib);
		cq->device = device;
		raw_spin_lock_init(&cq->lock);
		hash_add_rcu(cqs_cqs_by_key, &cq->hash, (unsigned long)ib);
	}
	cq->size = ib->cqe;
	return cq;
}

void cqs_cq_free(struct cqs_cq *cq)
{
	lockdep_assert_held(&cqs_registry_lock);
	hash_del_rcu(&cq->hash);
	xa_erase(&by_serial, cq->serial);
	kfree_rcu(cq, rcu);
}

static bool is_first_of_its_kind(const struct cqs_cq *cq, u32 index)
{
	for (u32 i = 0; i < index; i++) {
		if (cq->batch[i] == cq->batch[index])
			return false;
	}
	return cq->batch[index];
}

/* Now, since its code may be gone when the record is read. */
static void name_handler(const void *handler, struct cqs_handler_name *name)
{
	char symbol[sizeof(*name)], *rest = symbol;

	/* "function [module]", or else the bare address, which must not get out. */
	snprintf(symbol, sizeof(symbol), "%ps", handler);
	if (str_has_prefix(symbol, "0x"))
		strscpy(symbol, "[unknown] [[unknown]]", sizeof(symbol));
	strscpy(name->function, strsep(&rest, " "), sizeof(name->function));
	if (rest && *rest)
		snprintf(name->module, sizeof(name->module), "%.*s", (int)strlen(rest) - 2,
			 rest + 1);
	else
		strscpy(name->module, "vmlinux", sizeof(name->module));
}

static void name_handlers(const struct cqs_cq *cq, struct cqs_handler_run *run)
{
	run->nr = 0;
	for (u32 i = 0; i < cq->nr_in_batch && run->nr < CQS_MAX_HANDLERS; i++) {
		if (is_first_of_its_kind(cq, i))
			name_handler(cq->batch[i], &run->handlers[run->nr++]);
	}
}

static noinline void log_streak(const struct cqs_cq *cq)
{
	struct cqs_event event = { .type = CQS_EVENT_SLOW_HANDLER };
	struct cqs_handler_name name;
	u32 first = 0;

	while (first + 1 < cq->nr_in_batch && !cq->batch[first])
		first++;
	name_handler(cq->batch[first], &name);
	cqs_event_set(event.subject, name.function);
	cqs_event_set(event.owner, name.module);
	for (u32 i = first + 1; i < cq->nr_in_batch; i++) {
		if (is_first_of_its_kind(cq, i))
			cqs_event_set(event.detail, "or_others");
	}
	cqs_event_add(&event, CQS_NUMBER_COMPLETIONS, cq->streak.nr_completions, 0);
	cqs_event_add(&event, CQS_NUMBER_DURATION, cq->streak.duration_ns, 0);
	cqs_events_log(cq->key->device, &event);
}

static void extend_streak(struct cqs_cq *cq, u64 duration_ns)
{
	struct cqs_slow_streak *streak = &cq->streak;

	if (cq->nr_handled - cq->nr_in_batch - streak->handled_at_end > MAX_QUICK_BETWEEN)
		*streak = (struct cqs_slow_streak){};
	streak->duration_ns += duration_ns;
	streak->nr_batches++;
	streak->nr_completions += cq->nr_in_batch;
	streak->handled_at_end = cq->nr_handled;
	if (streak->nr_batches < MIN_SLOW_BATCHES ||
	    (streak->nr_completions < MIN_SLOW_COMPLETIONS && streak->duration_ns < LONG_STREAK_NS))
		return;
	log_streak(cq);
	*streak = (struct cqs_slow_streak){};
}

void cqs_cq_time_batch(struct cqs_cq *cq)
{
	u64 began_ns = cq->batch_ns;
	s64 duration_ns = cqs_clock_ns() - began_ns;
	unsigned long flags;

	if (!cq->nr_in_batch || !((cq->nr_handled - cq->nr_at_arming) % POLL_BUDGET))
		return;
	if (duration_ns >= (s64)(cq->nr_in_batch * SLOW_HANDLER_NS))
		extend_streak(cq, duration_ns);
	raw_spin_lock_irqsave(&cq->lock, flags);
	if (duration_ns > (s64)cq->slowest.duration_ns) {
		cq->slowest.began_ns = began_ns;
		cq->slowest.duration_ns = duration_ns;
		name_handlers(cq, &cq->slowest);
	}
	raw_spin_unlock_irqrestore(&cq->lock, flags);
}

void cqs_cqs_reset(void)
{
	unsigned long serial;
	struct cqs_cq *cq;

	lockdep_assert_held(&cqs_registry_lock);
	xa_for_each(&by_serial, serial, cq) {
		raw_spin_lock_irq(&cq->lock);
		cq->slowest.duration_ns = 0;
		raw_spin_unlock_irq(&cq->lock);
	}
}

/* To within a tick. */
static u64 clock_at(u64 tick)
{
	s64 ticks_ago = get_jiffies_64() - tick;

	return tick ? max_t(s64, cqs_clock_ns() - jiffies64_to_nsecs(max(ticks_ago, 0LL)), 1) : 0;
}

u64 cqs_cq_polled_ns(const struct cqs_cq *cq)
{
	return clock_at(READ_ONCE(cq->polled));
}

bool cqs_cq_read(unsigned long *cursor, struct cqs_cq_row *row)
{
	struct cqs_cq *cq;

	mutex_lock(&cqs_registry_lock);
	cq = xa_find(&by_serial, cursor, ULONG_MAX, XA_PRESENT);
	if (cq) {
		strscpy(row->device, cq->device->name, sizeof(row->device));
		row->serial = cq->serial;
		row->size = cq->size;
		row->nr_qps = cq->nr_qps;
		row->demand = cq->demand + cq->srq_size;
		row->context = cq->context;
		row->polled_ns = cqs_cq_polled_ns(cq);
		row->armed_ns = clock_at(READ_ONCE(cq->armed));
		raw_spin_lock_irq(&cq->lock);
		row->slowest = cq->slowest;
		raw_spin_unlock_irq(&cq->lock);
	}
	mutex_unlock(&cqs_registry_lock);
	return cq;
}
