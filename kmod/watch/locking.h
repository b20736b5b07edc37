/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The locks of watching, outermost first:
 *
 *	a client's lock (control/)	one socket's jobs
 *	devices_lock			who wants which device watched, and the hooks
 *	a device's destroy_lock		keeps a query from a QP that is being destroyed
 *	cqs_registry_lock		the devices, accounts, QPs and CQs, and the log of incidents
 *	the chains' lock (callchain/)
 *	a QP's error.lock or head.lock, or a CQ's lock
 *	the event log's lock (record/), or
 *	a ledger's lock, or that of a QP's commands
 *	the table of regions' lock	only when a region comes or goes
 *	a region's lock
 *
 * The last five rows turn interrupts off. Only destroy_lock is held across a call of a driver, so a
 * slow or dead adapter holds up nothing that is not its own.
 */
#ifndef CQS_LOCKING_H
#define CQS_LOCKING_H

#include <linux/mutex.h>
#include <linux/rcupdate.h>
#include <linux/srcu.h>

extern struct mutex cqs_registry_lock;

/* Held by each hook that may sleep, as those that may not hold RCU. */
extern struct srcu_struct cqs_sleepers;

/*
 * The RCU section of a post or a poll. To turn preemption off costs far less than a preemptible
 * section, but with PREEMPT_RT the driver's spinlocks need the latter.
 */
#ifdef CONFIG_PREEMPT_RT
#define cqs_data_hook_enter rcu_read_lock
#define cqs_data_hook_leave rcu_read_unlock
#else
#define cqs_data_hook_enter rcu_read_lock_sched
#define cqs_data_hook_leave rcu_read_unlock_sched
#endif

#endif
