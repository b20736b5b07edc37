// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "iser/cleanup.h"

static struct workqueue_struct *workqueue;

int cqs_cleanup_init(void)
{
	workqueue = alloc_workqueue(KBUILD_MODNAME "_cleanup", WQ_UNBOUND, 0);
	return workqueue ? 0 : -ENOMEM;
}

void cqs_cleanup_exit(void)
{
	destroy_workqueue(workqueue);
}

static void put(struct cqs_cleanup *cleanup)
{
	if (refcount_dec_and_test(&cleanup->users))
		kvfree(cleanup->job);
}

static void end_job(struct work_struct *work)
{
	struct cqs_cleanup *cleanup = container_of(work, struct cqs_cleanup, work);

	cleanup->end(cleanup->job);
	complete(&cleanup->done);
	put(cleanup);
}

void cqs_cleanup_run(struct cqs_cleanup *cleanup, void (*end)(void *job), void *job)
{
	cleanup->end = end;
	cleanup->job = job;
	refcount_set(&cleanup->users, 2);
	init_completion(&cleanup->done);
	INIT_WORK(&cleanup->work, end_job);
	queue_work(workqueue, &cleanup->work);
	/* A process that is exiting takes no more signals, so the wait needs a limit as well. */
	wait_for_completion_killable_timeout(&cleanup->done, CQS_CLEANUP_WAIT);
	put(cleanup);
}
