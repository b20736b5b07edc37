// SPDX-License-Identifier: GPL-2.0
#include "watch/control_hooks.h"
#include "watch/data_hooks.h"
#include "watch/hooks.h"

#if IS_ENABLED(CONFIG_PREEMPTION) && !IS_ENABLED(CONFIG_TASKS_RCU)
#error "Unhooking on a preemptible kernel needs CONFIG_TASKS_RCU, which CONFIG_KPROBES selects"
#endif

/* Call while it is not hooked. A task that is still in an earlier hook may call these. */
void cqs_hooks_note_driver(struct cqs_device *device)
{
#define X(op) WRITE_ONCE(device->driver.op, device->ib->ops.op);
	CQS_HOOKS(X)
#undef X
}

void cqs_hooks_install(struct cqs_device *device)
{
	struct ib_device_ops *ops = &device->ib->ops;

	cqs_hooks_note_driver(device);
	smp_wmb(); /* a CPU that calls a hook finds the driver's function */
#define X(op) WRITE_ONCE(ops->op, ops->op ? cqs_hook_##op : NULL);
	CQS_HOOKS(X)
#undef X
}

/* Fails if another module has hooked on top, and so still calls us. */
bool cqs_hooks_remove(struct cqs_device *device)
{
	struct ib_device_ops *ops = &device->ib->ops;
	bool covered = false;

#define X(op) covered |= ops->op != cqs_hook_##op && ops->op != device->driver.op;
	CQS_HOOKS(X)
#undef X
	if (covered)
		return false;
#define X(op) WRITE_ONCE(ops->op, device->driver.op);
	CQS_HOOKS(X)
#undef X
	return true;
}

/*
 * Waits until no task is in, or on its way into, a hook or an event wrapper that was removed. That
 * takes as long as the slowest driver, so no command waits here but rmmod.
 */
void cqs_hooks_wait(void)
{
	synchronize_rcu_tasks(); /* those that read the old pointer are inside */
	synchronize_rcu();
	synchronize_srcu(&cqs_sleepers);
	synchronize_rcu_tasks(); /* and have run their last instructions here */
}
