/* SPDX-License-Identifier: GPL-2.0 */
/* What the rules about a failed or a stalled request have in common. */
#ifndef CQS_FAILURE_H
#define CQS_FAILURE_H

#include "why/rules.h"

/* When the request that failed was posted, or else when its incident began. */
u64 cqs_failure_posted_ns(const struct cqs_incident *incident);

/* A clue for an incident with a cause, whose first evidence says what failed. */
struct cqs_clue *cqs_failure_clue(struct cqs_inquiry *inquiry, enum cqs_finding_code code,
				  const struct cqs_end *end);

/* Shows who posted it, or each candidate. */
void cqs_failure_show_poster(struct cqs_clue *clue);

/* The same two for a stall. */
struct cqs_clue *cqs_stall_clue(struct cqs_inquiry *inquiry, enum cqs_finding_code code,
				const struct cqs_stall *stall);
void cqs_stall_show_poster(struct cqs_clue *clue, const struct cqs_stall *stall);

/* Did the connection end in order by @time_ns, so that what failed then only follows from that? */
bool cqs_peer_had_left(const struct cqs_inquiry *inquiry, const struct cqs_end *end, u64 time_ns);
bool cqs_had_disconnected(const struct cqs_inquiry *inquiry, const struct cqs_end *end,
			  u64 time_ns);

#endif
