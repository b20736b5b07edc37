// SPDX-License-Identifier: GPL-2.0
/*
 * Times each task from when it leaves a CPU until it is back on one, by the chain at which it left
 * and the chain that woke it.
 *
 * A module cannot hang data on a task, so each has a place in a table, from the first time that it
 * is switched to its last. Only the CPU that switches a task takes or frees its place. A waker just
 * fills in its own part, which it can do before the sleeper has quite left its CPU. The scheduler's
 * locks order all of this, and both probes run with interrupts off.
 */
#include <linux/hash.h>
#include <linux/slab.h>
#include <linux/ktime.h>
#include <trace/events/sched.h>

#include "callchain/walk.h"
#include "compat.h"
#include "profile/offwake.h"

#define BUCKET_BITS 12
#define BUCKET_SIZE 16
#define NR_PLACES (BUCKET_SIZE << BUCKET_BITS)

struct waiter {
	u64 since_ns; /* 0 while it runs */
	struct cqs_task_chain task;
	struct cqs_task_chain waker;
	bool preempted;
	bool woken;
};

struct cqs_waiters {
	struct task_struct *tasks[NR_PLACES]; /* keys, never dereferenced */
	struct waiter places[NR_PLACES];
};

static u32 first_place(const struct task_struct *task)
{
	return hash_ptr(task, BUCKET_BITS) * BUCKET_SIZE;
}

static struct waiter *find(struct cqs_waiters *waiters, const struct task_struct *task)
{
	for (u32 i = first_place(task), end = i + BUCKET_SIZE; i < end; i++) {
		if (READ_ONCE(waiters->tasks[i]) == task)
			return &waiters->places[i];
	}
	return NULL;
}

static struct waiter *add_waiter(struct cqs_waiters *waiters, struct task_struct *task)
{
	for (u32 i = first_place(task), end = i + BUCKET_SIZE; i < end; i++) {
		if (!READ_ONCE(waiters->tasks[i]) && !cmpxchg(&waiters->tasks[i], NULL, task))
			return &waiters->places[i];
	}
	return NULL;
}

static void remove_waiter(struct cqs_waiters *waiters, struct waiter *waiter)
{
	waiter->woken = false;
	/* Pairs with the cmpxchg in add_waiter(). */
	smp_store_release(&waiters->tasks[waiter - waiters->places], NULL);
}

static bool is_wanted(const struct cqs_offwake *offwake, struct task_struct *task)
{
	return !is_idle_task(task) && cqs_profile_table_wants(offwake->table, task);
}

static noinline void capture_here(struct cqs_profile_table *table, struct cqs_task_chain *where,
				  const char *comm, struct cqs_origin origin)
{
	unsigned long ip[CQS_MAX_DEPTH];
	struct cqs_callchain_entry entry = { .ip = ip, .max = ARRAY_SIZE(ip) };

	cqs_walk(origin, &entry, NULL);
	cqs_profile_table_intern(table, where, comm, &entry);
}

/* Counts a wait that has ended, as @otherwise if the task was neither preempted nor woken. */
static void count_wait(struct cqs_profile_table *table, const struct waiter *waiter,
		       enum cqs_wait_outcome otherwise, u64 now_ns)
{
	struct cqs_profile_key key = { .task = waiter->task, .outcome = otherwise };
	s64 time_ns = now_ns - waiter->since_ns;

	if (waiter->preempted) {
		key.outcome = CQS_WAIT_PREEMPTED;
	} else if (waiter->woken) {
		key.outcome = CQS_WAIT_WOKEN;
		key.waker = waiter->waker;
	}
	cqs_profile_table_count(table, &key, max_t(s64, time_ns, 0));
}

static void switch_out(struct cqs_offwake *offwake, struct task_struct *task, bool preempted,
		       struct cqs_origin origin)
{
	struct waiter *waiter = find(offwake->waiters, task) ?: add_waiter(offwake->waiters, task);

	if (!waiter)
		return cqs_profile_table_drop(offwake->table, 0);
	waiter->preempted = preempted;
	waiter->since_ns = ktime_get_mono_fast_ns();
	capture_here(offwake->table, &waiter->task, task->comm, origin);
}

static void switch_in(struct cqs_offwake *offwake, struct task_struct *task)
{
	struct waiter *waiter = find(offwake->waiters, task);

	if (waiter) {
		if (waiter->since_ns)
			count_wait(offwake->table, waiter, CQS_WAIT_UNKNOWN,
				   ktime_get_mono_fast_ns());
		waiter->since_ns = 0;
		waiter->woken = false;
	} else if (is_wanted(offwake, task)) {
		add_waiter(offwake->waiters, task);
	}
}

static void probe_switch(void *data, bool preempt, struct task_struct *prev, CQS_SWITCH_PARAMETERS)
{
	const unsigned int state = CQS_SWITCH_PREV_STATE;
	struct cqs_offwake *offwake = data;

	if (state != TASK_DEAD && is_wanted(offwake, prev)) {
		switch_out(offwake, prev, preempt || state == TASK_RUNNING, CQS_CALLER);
	} else {
		struct waiter *waiter = find(offwake->waiters, prev);

		if (waiter)
			remove_waiter(offwake->waiters, waiter);
	}
	switch_in(offwake, next);
}

/* The task that an interrupt landed on has woken nobody. */
static const char *waker_name(void)
{
	if (in_task())
		return current->comm;
	return in_hardirq() ? "[hardirq]" : "[softirq]";
}

static void probe_waking(void *data, struct task_struct *task)
{
	struct cqs_offwake *offwake = data;
	struct waiter *waiter = find(offwake->waiters, task);

	if (waiter) {
		capture_here(offwake->table, &waiter->waker, waker_name(), CQS_CALLER);
		waiter->woken = true;
	}
}

/* The scheduler does not export its tracepoints. */
static void note_tracepoint(struct tracepoint *tracepoint, void *data)
{
	struct cqs_offwake *offwake = data;

	if (!strcmp(tracepoint->name, "sched_switch"))
		offwake->sched_switch = tracepoint;
	else if (!strcmp(tracepoint->name, "sched_waking"))
		offwake->sched_waking = tracepoint;
}

/* Of what it needs beside the table, while it runs. */
size_t cqs_offwake_size(void)
{
	return sizeof(struct cqs_waiters);
}

int cqs_offwake_start(struct cqs_offwake *offwake, struct cqs_profile_table *table)
{
	int err;

	check_trace_callback_type_sched_switch(probe_switch);
	check_trace_callback_type_sched_waking(probe_waking);
	if (!IS_ENABLED(CONFIG_TRACEPOINTS))
		return -EOPNOTSUPP;
	for_each_kernel_tracepoint(note_tracepoint, offwake);
	if (!offwake->sched_switch || !offwake->sched_waking)
		return -EOPNOTSUPP;

	offwake->table = table;
	offwake->waiters = kvzalloc(sizeof(*offwake->waiters), GFP_KERNEL);
	if (!offwake->waiters)
		return -ENOMEM;
	err = tracepoint_probe_register(offwake->sched_waking, probe_waking, offwake);
	if (err)
		goto err_waiters;
	err = tracepoint_probe_register(offwake->sched_switch, probe_switch, offwake);
	if (err)
		goto err_waking;
	return 0;

err_waking:
	tracepoint_probe_unregister(offwake->sched_waking, probe_waking, offwake);
	tracepoint_synchronize_unregister();
err_waiters:
	kvfree(offwake->waiters);
	return err;
}

/* A task that hangs never ends its wait, so the waits that still go on count too. */
void cqs_offwake_stop(struct cqs_offwake *offwake)
{
	u64 now_ns = ktime_get_mono_fast_ns();

	if (!IS_ENABLED(CONFIG_TRACEPOINTS))
		return;
	tracepoint_probe_unregister(offwake->sched_switch, probe_switch, offwake);
	tracepoint_probe_unregister(offwake->sched_waking, probe_waking, offwake);
	tracepoint_synchronize_unregister();
	for (u32 i = 0; i < NR_PLACES; i++) {
		const struct waiter *waiter = &offwake->waiters->places[i];

		if (waiter->since_ns)
			count_wait(offwake->table, waiter, CQS_WAIT_ASLEEP, now_ns);
	}
	kvfree(offwake->waiters);
}
