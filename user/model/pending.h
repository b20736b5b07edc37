/* SPDX-License-Identifier: GPL-2.0 */
/* Work requests that are outstanding. */
#ifndef CQS_PENDING_H
#define CQS_PENDING_H

#include "model/chain.h"
#include "model/cq.h"
#include "model/port.h"
#include "model/queue.h"
#include "model/transfer.h"
#include "model/unanswered.h"

/* Requests of one queue that are alike. */
struct cqs_request_group {
	const char *opcode;
	bool signalled;
	bool idle; /* no completion is due */
	bool unpolled; /* idle, as it may lie in a CQ that its consumer polls only when it wants to */
	bool uncertain; /* an SRQ's receives, of which a QP that has gone may have taken any */
	u64 count;
	u64 age_ns; /* of the oldest */
	struct cqs_optional_number bytes;
	struct cqs_transfer oldest;
	struct cqs_caller poster;
};

struct cqs_outstanding {
	struct cqs_queue_id queue;
	struct cqs_request_group group;
	const char *state; /* of its QP; may be absent */
	struct cqs_cq *cq; /* where it is due, if it is; may be absent */
};

struct cqs_starved_queue {
	struct cqs_queue_id queue;
	const char *evidence; /* "ledger" or "device": which says that it has none; may be absent */
	const char *witness; /* "peer" or "port": which shows that one is needed; may be absent */
};

struct cqs_starved_queues {
	struct cqs_starved_queue *at;
	size_t nr;
};

struct cqs_pending {
	CQS_LIST_OF(struct cqs_outstanding) pending; /* idle ones last, and else oldest first */
	struct cqs_starved_queues no_receives;
	CQS_LIST_OF(struct cqs_queue_id) partial; /* QPs that may hold unseen sends; optional */
	struct cqs_moved_counters port_counters; /* see context.h; may be absent */
	/* Both are absent in an older capture. */
	struct cqs_pending_commands commands; /* idle ones last, and else oldest first */
	struct cqs_unseen_commands_list unseen_commands;
};

extern const struct cqs_type cqs_request_group_type, cqs_outstanding_type, cqs_starved_queue_type,
	cqs_pending_type;

void cqs_pending_sort(struct cqs_pending *pending);

bool cqs_opcode_is_receive(const char *opcode);
bool cqs_opcode_takes_a_receive(const char *opcode);

/* Is it one of the two requests that ib_drain_qp() posts, and then waits for? */
bool cqs_opcode_is_drain_marker(const char *opcode);

#endif
