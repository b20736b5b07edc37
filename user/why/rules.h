/* SPDX-License-Identifier: GPL-2.0 */
/* The families of causes. Each function adds clues; one that returns bool says whether it did. */
#ifndef CQS_RULES_H
#define CQS_RULES_H

#include "why/clue.h"

/* A request that had no completion for too long. */
struct cqs_stall {
	const struct cqs_end *end;
	const char *what; /* such as "send of 64 bytes" */
	const struct cqs_caller *poster;
	u64 since_ns, until_ns;
	const struct cqs_outstanding *group; /* NULL once its QP has closed */
};

/* connections.c, refusals.c, path.c and completions.c, for one event. */
void cqs_why_connection(struct cqs_inquiry *inquiry, struct cqs_machine *machine,
			const struct cqs_event *event);
void cqs_why_verb_failed(struct cqs_inquiry *inquiry, struct cqs_machine *machine,
			 const struct cqs_event *event);
void cqs_why_post_refused(struct cqs_inquiry *inquiry, struct cqs_machine *machine,
			  const struct cqs_event *event);
void cqs_why_outage(struct cqs_inquiry *inquiry, struct cqs_machine *machine,
		    const struct cqs_event *event);
void cqs_why_slow_handler(struct cqs_inquiry *inquiry, struct cqs_machine *machine,
			  const struct cqs_event *event);
void cqs_why_late_answer(struct cqs_inquiry *inquiry, struct cqs_machine *machine,
			 const struct cqs_event *event);

/* For an end whose incident has a cause. */
bool cqs_why_key(struct cqs_inquiry *inquiry, const struct cqs_end *end);
bool cqs_why_receive_failed(struct cqs_inquiry *inquiry, const struct cqs_end *end);
bool cqs_why_retries_ran_out(struct cqs_inquiry *inquiry, const struct cqs_end *end);
bool cqs_why_cq_error(struct cqs_inquiry *inquiry, const struct cqs_end *end);

/* For an end that has failed or is stuck, in the way that @what says, since then. */
bool cqs_why_mtu(struct cqs_inquiry *inquiry, const struct cqs_end *end, u64 since_ns,
		 const char *what);

/* For a stall. */
bool cqs_why_peer_not_ready(struct cqs_inquiry *inquiry, const struct cqs_stall *stall);
bool cqs_why_completion_held(struct cqs_inquiry *inquiry, const struct cqs_stall *stall);
bool cqs_why_no_acknowledgement(struct cqs_inquiry *inquiry, const struct cqs_stall *stall);

/* For any end. */
void cqs_why_commands(struct cqs_inquiry *inquiry, const struct cqs_end *end);
void cqs_why_starved(struct cqs_inquiry *inquiry, const struct cqs_end *end);
void cqs_why_unflushed(struct cqs_inquiry *inquiry, const struct cqs_end *end);
void cqs_why_killed(struct cqs_inquiry *inquiry, const struct cqs_end *end);

/* Since the counters were reset, has its peer received as many messages as it has sent? */
bool cqs_all_were_received(const struct cqs_end *end);

bool cqs_has_unanswered(const struct cqs_inquiry *inquiry, const struct cqs_end *end);

/* For a whole machine. */
void cqs_why_packet_loss(struct cqs_inquiry *inquiry, struct cqs_machine *machine);
void cqs_why_unwatched(struct cqs_inquiry *inquiry, struct cqs_machine *machine);

#endif
