/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_VERDICT_H
#define CQS_VERDICT_H

#include <linux/spinlock.h>
#include <linux/wait.h>

#define CQS_MESSAGE_LEN 384

/* Why a job or a connection failed: the first cause, or until there is one, the first symptom. */
struct cqs_verdict {
	spinlock_t lock; /* protects the next three */
	bool failed;
	bool has_cause;
	char message[CQS_MESSAGE_LEN];
	wait_queue_head_t news; /* woken for a failure, and for each step of a connection */
};

void cqs_verdict_init(struct cqs_verdict *verdict);
void cqs_verdict_read(struct cqs_verdict *verdict, char message[CQS_MESSAGE_LEN]);

/* Any context. */
__printf(3, 4) void cqs_verdict_give(struct cqs_verdict *verdict, bool is_cause, const char *format,
				     ...);

#endif
