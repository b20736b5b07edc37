/* SPDX-License-Identifier: GPL-2.0 */
/* Takes the headers of what a QP sends and receives to its table of commands. */
#ifndef CQS_PRELOAD_MESSAGES_H
#define CQS_PRELOAD_MESSAGES_H

#include "preload/queue.h"

struct cqs_program_message {
	struct cqs_sge first; /* its header is read only from the first entry */
	u32 length;
	bool is_inline; /* so it has no key */
};

/* Call these while queue->reads_messages, with no lock held. The first comes before the driver. */
void cqs_messages_sent(struct cqs_queue *queue, const struct cqs_program_message *message,
		       const struct cqs_carrier *send, u64 now_ns);
void cqs_messages_arrived(struct cqs_queue *queue, const struct cqs_program_message *message,
			  u64 now_ns);
void cqs_messages_refused(struct cqs_queue *queue, u64 first_number, u64 nr);

#endif
