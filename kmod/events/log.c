// SPDX-License-Identifier: GPL-2.0
#include <linux/irq_work.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "events/followed.h"
#include "events/log.h"

#define MIN_CAPACITY 64
#define MAX_CAPACITY 65536

static unsigned int event_capacity = 4096;

static int store_capacity(const char *text, const struct kernel_param *param)
{
	int err = param_set_uint_minmax(text, param, MIN_CAPACITY, MAX_CAPACITY);

	if (err)
		pr_err("event_capacity must be from %d to %d\n", MIN_CAPACITY, MAX_CAPACITY);
	return err;
}

static const struct kernel_param_ops capacity_ops = { .set = store_capacity,
						      .get = param_get_uint };
module_param_cb(event_capacity, &capacity_ops, &event_capacity, 0444);
MODULE_PARM_DESC(event_capacity, "How many of the latest events are kept one by one");

/* A kprobe's breakpoint counts as an NMI, where no lock may be taken: its event waits here. */
struct deferred_event {
	struct irq_work work;
	struct cqs_event event;
};

static struct cqs_event_log *the_log;
static struct deferred_event __percpu *deferred_events;
static atomic64_t never_logged;

struct cqs_event_log *cqs_events_the_log(void)
{
	return smp_load_acquire(&the_log); /* pairs with cqs_events_create_log() */
}

void cqs_events_count_lost(unsigned int nr)
{
	atomic64_add(nr, &never_logged);
}

u64 cqs_events_never_logged(void)
{
	return atomic64_read(&never_logged);
}

void cqs_events_clear_log(void)
{
	cqs_event_log_clear(cqs_events_the_log());
	atomic64_set(&never_logged, 0);
}

static void log_deferred(struct irq_work *work)
{
	cqs_event_log_add(the_log, &container_of(work, struct deferred_event, work)->event,
			  cqs_wall_ns());
}

static void defer(const struct cqs_event *event)
{
	struct deferred_event *deferred = this_cpu_ptr(deferred_events);

	if (irq_work_is_busy(&deferred->work)) {
		cqs_events_count_lost(1);
		return;
	}
	deferred->event = *event;
	irq_work_queue(&deferred->work);
}

/* For what was found out only after it happened. */
void cqs_events_log_at(struct ib_device *ib, struct cqs_event *event, u64 time_ns)
{
	struct cqs_event_log *log = cqs_events_the_log();

	if (!log)
		return;
	/* Unlike dev_name(), this name is not freed by a rename. */
	if (ib && !cqs_events_describe_device(ib, event))
		cqs_event_set(event->device, ib->name);
	if (in_nmi())
		defer(event);
	else
		cqs_event_log_add(log, event, time_ns);
}

void cqs_events_log(struct ib_device *ib, struct cqs_event *event)
{
	cqs_events_log_at(ib, event, cqs_wall_ns());
}

/* The owner is a module, or a program with its process. */
void cqs_events_owner(struct cqs_event *event, const struct rdma_restrack_entry *res)
{
	struct task_struct *task = READ_ONCE(res->task);

	if (!task) {
		cqs_event_set(event->owner, res->kern_name);
		return;
	}
	rcu_read_lock();
	event->pid = task_tgid_nr(task);
	/* A thread that has ended may have outlived its leader. */
	cqs_event_copy_name(event->owner, TASK_COMM_LEN,
			    pid_alive(task) ? task->group_leader->comm : task->comm);
	rcu_read_unlock();
}

int cqs_events_create_log(void)
{
	u32 capacity = roundup_pow_of_two(event_capacity);
	struct cqs_event_log *log;
	int cpu;

	if (the_log)
		return 0;
	log = vzalloc(cqs_event_log_size(capacity));
	if (!log)
		return -ENOMEM;
	deferred_events = alloc_percpu(struct deferred_event);
	if (!deferred_events) {
		vfree(log);
		return -ENOMEM;
	}
	for_each_possible_cpu(cpu)
		per_cpu_ptr(deferred_events, cpu)->work = IRQ_WORK_INIT_HARD(log_deferred);
	cqs_event_log_init(log, capacity);
	smp_store_release(&the_log, log); /* pairs with cqs_events_the_log() */
	return 0;
}

void cqs_events_destroy_log(void)
{
	int cpu;

	if (!the_log)
		return;
	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu_ptr(deferred_events, cpu)->work);
	free_percpu(deferred_events);
	vfree(the_log);
	the_log = NULL;
}
