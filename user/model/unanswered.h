/* SPDX-License-Identifier: GPL-2.0 */
/* Commands of a storage protocol that have no answer. */
#ifndef CQS_MODEL_UNANSWERED_H
#define CQS_MODEL_UNANSWERED_H

#include "model/chain.h"
#include "model/queue.h"

/* Both ends of a connection give one command the same protocol and id. */
struct cqs_unanswered {
	const char *protocol; /* nvme, iser, srp or rpc */
	u64 id;
	const char *operation; /* such as "read", or else its code, as "0xd7" */
	struct cqs_optional_number lun; /* or namespace */
	struct cqs_optional_number block;
	u64 bytes;
	struct cqs_optional_number rkey; /* of the initiator's buffer */
	const char *role; /* initiator or target */
	const char *progress; /* sent, undelivered, delivered, data_moving or answer_posted */
	bool idle; /* it is meant to wait */
	u64 age_ns; /* since it was sent, or since it arrived */
	struct cqs_caller poster; /* at a target, of the answer, if there is one */
};

struct cqs_unanswered_list {
	struct cqs_unanswered *at;
	size_t nr;
};

struct cqs_pending_command {
	struct cqs_queue_id queue;
	struct cqs_unanswered command;
};

struct cqs_pending_commands {
	struct cqs_pending_command *at;
	size_t nr;
};

/* A QP of a known protocol that may have commands which are not listed. */
struct cqs_unseen_commands {
	struct cqs_queue_id queue;
	const char *protocol;
	const char *reason; /* partial, off, unreadable, not_understood or no_memory */
};

struct cqs_unseen_commands_list {
	struct cqs_unseen_commands *at;
	size_t nr;
};

/* Those that a QP had when it went to the error state. Idle ones are left out. */
struct cqs_dead_commands {
	u64 count;
	struct cqs_unanswered_list oldest; /* their ages are as of the incident */
};

extern const struct cqs_type cqs_unanswered_type, cqs_pending_command_type,
	cqs_unseen_commands_type, cqs_dead_commands_type;

/* The age of the oldest that is not idle, among those of a queue, an account or an owner. */
u64 cqs_oldest_command_ns(const struct cqs_pending_commands *commands,
			  const struct cqs_queue_id *whole);

#endif
