/* SPDX-License-Identifier: GPL-2.0 */
/* The record of a QP that went to the error state. */
#ifndef CQS_INCIDENT_H
#define CQS_INCIDENT_H

#include "model/chain.h"
#include "model/counters.h"
#include "model/event.h"
#include "model/queue.h"
#include "model/region.h"
#include "model/transfer.h"
#include "model/unanswered.h"

struct cqs_work_request {
	const char *opcode;
	bool signalled;
	const char *outcome;
	u64 age_ns;
	struct cqs_caller poster;
	struct cqs_transfer transfer;
};

struct cqs_candidate {
	const char *opcode;
	bool signalled;
	u64 age_ns;
	struct cqs_caller poster;
	struct cqs_transfer transfer;
};

/* If it is ambiguous, it has only the opcode and the poster that all candidates share. */
struct cqs_cause {
	const char *status;
	const char *opcode; /* NULL: that, or the request was posted before the watch */
	u64 vendor_err;
	struct cqs_caller poster;
	bool ambiguous;
	struct cqs_optional_number nr_candidates; /* with those that are not listed */
	CQS_LIST_OF(struct cqs_candidate) candidates;
	/* More that it may be, each with the opcode and the poster of an older one, but other memory. */
	struct cqs_optional_number nr_alike;
	bool has_other_keys; /* not all that it may be use the key that was traced */
	struct cqs_optional_number
		age_ns; /* of its request, unless it is ambiguous, as is the next */
	struct cqs_transfer transfer;
};

/* What a QP held at the first sign of the error state. */
struct cqs_backlog {
	u64 sends, receives;
	struct cqs_optional_number age_ns; /* of the oldest send */
};

/* A later incident that is like another. */
struct cqs_repeat {
	u64 id, time_ns, qpn, flushed;
};

/* The QP that an incident's was connected to. */
struct cqs_other_end {
	const char *host;
	struct cqs_queue_id queue;
	const char *state; /* if it still exists; may be absent, as may the rest */
	struct cqs_optional_number incident;
	const char *kind;
	struct cqs_optional_number aligned_ns;
	const char *order; /* "earlier" or "later" than this end's, if the clocks can tell */
};

struct cqs_incident {
	u64 id;
	u64 time_ns;
	struct cqs_queue_id queue;
	struct cqs_qp_info info; /* as it was just before */
	const char *kind; /* error, event, teardown or unknown */
	u64 flushed;
	const char *event; /* this and the next four may be absent */
	struct cqs_optional_number peer_incident;
	struct cqs_backlog *outstanding;
	struct cqs_cause *cause;
	struct cqs_caller *closed_by;
	CQS_LIST_OF(struct cqs_work_request) last_requests; /* oldest first */
	struct cqs_key_trace *key; /* if the request that failed used one */
	struct cqs_dead_commands *commands; /* if they were followed */
	struct cqs_counters *last_counts; /* of a QP that failed and has gone; may be absent */
	const char *explanation;
	struct cqs_event_list just_before; /* see context.h; may be absent, as may the next */
	struct cqs_moved_counters port_counters;
	u64 sequence; /* only as the module announces it */
	CQS_LIST_OF(struct cqs_repeat) repeats; /* only once they have been grouped */

	/* Only among several machines: see merge.h. */
	const char *host;
	struct cqs_optional_number aligned_ns;
	struct cqs_other_end *other_end; /* NULL unless it is in one of the captures */
};

struct cqs_incident_list {
	struct cqs_incident *at;
	size_t nr;
};

struct cqs_incidents {
	struct cqs_incident_list incidents;
	u64 lost;
};

extern const struct cqs_type cqs_cause_type, cqs_incident_type, cqs_incidents_type;

#define CQS_NR_KINDS 4
extern const char *const cqs_incident_kinds[CQS_NR_KINDS];

/* Of a cause from the module: takes out any claim that not all of its candidates bear out. */
void cqs_cause_settle(struct cqs_cause *cause);

bool cqs_incident_is(const struct cqs_incident *incident, const char *kind);

/* Is it an error or an event? */
bool cqs_incident_has_cause(const struct cqs_incident *incident);

/* Of two readings of one incident. Flushes, the true cause and the other end can all come late. */
bool cqs_incident_has_changed(const struct cqs_incident *now, const struct cqs_incident *before);

#endif
