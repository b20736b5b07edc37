// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/sched.h>

#include "iser/verdict.h"

void cqs_verdict_init(struct cqs_verdict *verdict)
{
	memset(verdict, 0, sizeof(*verdict));
	spin_lock_init(&verdict->lock);
	init_waitqueue_head(&verdict->news);
}

void cqs_verdict_give(struct cqs_verdict *verdict, bool is_cause, const char *format, ...)
{
	unsigned long flags;
	va_list args;

	spin_lock_irqsave(&verdict->lock, flags);
	if (!verdict->failed || (is_cause && !verdict->has_cause)) {
		va_start(args, format);
		vsnprintf(verdict->message, sizeof(verdict->message), format, args);
		va_end(args);
		WRITE_ONCE(verdict->has_cause, is_cause);
		WRITE_ONCE(verdict->failed, true);
	}
	spin_unlock_irqrestore(&verdict->lock, flags);
	wake_up_all(&verdict->news);
}

void cqs_verdict_read(struct cqs_verdict *verdict, char message[CQS_MESSAGE_LEN])
{
	spin_lock_irq(&verdict->lock);
	strscpy(message, verdict->message, CQS_MESSAGE_LEN);
	spin_unlock_irq(&verdict->lock);
}
