/* SPDX-License-Identifier: GPL-2.0 */
/* The memory that all jobs share. A job reserves before it allocates, and releases after it frees. */
#ifndef CQS_BUDGET_H
#define CQS_BUDGET_H

#include <linux/types.h>

#define CQS_REFUSAL_LEN 320

/* One job's part of the budget. */
struct cqs_reservation {
	struct list_head node;
	const char *job;
	pid_t pid;
	u64 bytes;
};

/* For the calling process. @job is the command's name, and must last. */
void cqs_reservation_init(struct cqs_reservation *reservation, const char *job);

/* Adds @bytes, or returns -ENOMEM and says in @why what is held by whom. These three may sleep. */
int cqs_budget_reserve(struct cqs_reservation *reservation, u64 bytes, char why[CQS_REFUSAL_LEN]);
void cqs_budget_release(struct cqs_reservation *reservation, u64 bytes);
void cqs_budget_release_all(struct cqs_reservation *reservation);

#endif
