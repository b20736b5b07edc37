/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Ending a job drains QPs, which takes as long as the driver likes and cannot be interrupted. So a
 * worker does it, and the job's process only waits for a while.
 */
#ifndef CQS_CLEANUP_H
#define CQS_CLEANUP_H

#include <linux/completion.h>
#include <linux/refcount.h>
#include <linux/workqueue.h>

#define CQS_CLEANUP_WAIT (3 * HZ)

/* A member of the job. */
struct cqs_cleanup {
	struct work_struct work;
	struct completion done;
	refcount_t users;
	void (*end)(void *job);
	void *job;
};

int cqs_cleanup_init(void);
/* Waits for every job that is still ending. */
void cqs_cleanup_exit(void);

/* Has @end called, and then @job freed with kvfree(). The wait for that can be killed. */
void cqs_cleanup_run(struct cqs_cleanup *cleanup, void (*end)(void *job), void *job);

#endif
