/* SPDX-License-Identifier: GPL-2.0 */
/* What the drivers' port counters mean. They count all who use the port, and not one QP. */
#ifndef CQS_SIGNS_H
#define CQS_SIGNS_H

#include "why/clue.h"

enum cqs_sign_kind {
	CQS_RETRIES, /* it sent again, mostly after a timeout */
	CQS_GAPS_AT_PEER, /* the peer reported packets out of sequence */
	CQS_GAPS_HERE, /* packets arrived out of sequence */
	CQS_DUPLICATES, /* packets arrived twice */
	CQS_PEER_NOT_READY, /* the peer had no receive */
	CQS_NOT_READY, /* this port had none */
};

struct cqs_sign {
	bool is_counted; /* the port has such a counter, so that 0 means something */
	const char *name; /* of the one that moved most */
	struct cqs_move move;
};

/* @port may be NULL. */
struct cqs_sign cqs_sign_of(const struct cqs_port *port, enum cqs_sign_kind kind, u64 from_ns,
			    u64 to_ns);

/* NULL if it was not sampled. */
const struct cqs_port *cqs_port_of(const struct cqs_end *end);

/* Adds it to the evidence if it moved, and returns whether it did. */
bool cqs_sign_note(struct cqs_clue *clue, const struct cqs_machine *machine,
		   const struct cqs_port *port, struct cqs_sign sign);

/* Does that counter tell of trouble? */
bool cqs_counter_is_a_sign(const char *name);

#endif
