/* SPDX-License-Identifier: GPL-2.0 */
/* What 'cqscope why' concludes. */
#ifndef CQS_FINDING_H
#define CQS_FINDING_H

#include "model/chain.h"
#include "model/fields.h"

#define CQS_FINDING_CODES(X)                        \
	X(NO_ROUTE, "no_route")                     \
	X(CONNECT_REJECTED, "connect_rejected")     \
	X(CONNECT_UNANSWERED, "connect_unanswered") \
	X(VERB_FAILED, "verb_failed")               \
	X(POST_REFUSED, "post_refused")             \
	X(KEY_INVALIDATED, "key_invalidated")       \
	X(KEY_DEREGISTERED, "key_deregistered")     \
	X(KEY_ACCESS, "key_access")                 \
	X(KEY_RANGE, "key_range")                   \
	X(KEY_UNKNOWN, "key_unknown")               \
	X(RECEIVE_TOO_SMALL, "receive_too_small")   \
	X(NO_RECEIVES, "no_receives")               \
	X(PEER_UNREACHABLE, "peer_unreachable")     \
	X(PACKET_LOSS, "packet_loss")               \
	X(MTU, "mtu")                               \
	X(PORT_DOWN, "port_down")                   \
	X(DEVICE_REMOVED, "device_removed")         \
	X(CQ_NOT_POLLED, "cq_not_polled")           \
	X(CQ_OVERRUN, "cq_overrun")                 \
	X(SLOW_HANDLER, "slow_handler")             \
	X(DRAIN_STUCK, "drain_stuck")               \
	X(COMMAND_UNANSWERED, "command_unanswered") \
	X(REQUEST_FAILED, "request_failed")         \
	X(QP_FAILED, "qp_failed")                   \
	X(PROCESS_KILLED, "process_killed")

enum cqs_finding_code {
#define X(code, name) CQS_FOUND_##code,
	CQS_FINDING_CODES(X)
#undef X
	CQS_NR_FINDING_CODES
};

struct cqs_recording;

/* Code that had a part in a finding. */
struct cqs_party {
	const char *role; /* what it did, as words that lead up to its chain */
	const char *host; /* may be absent */
	struct cqs_caller caller;
	struct cqs_recording *recording; /* that the chain is from */
};

/* What came after a cause, on its QPs and their connections. */
struct cqs_aftermath {
	u64 flushed;
	u64 qps_closed;
	u64 commands_died;
	struct cqs_optional_number reconnected_after_ns;
	struct cqs_texts codes; /* of the findings that it explains */
	const char *text; /* all of that in a sentence; absent if nothing followed */
};

struct cqs_finding_details {
	u64 last_time_ns;
	bool ongoing;
	const char *local_address, *remote_address; /* may be absent, as may the next */
	struct cqs_optional_number incident;
	struct cqs_texts hosts; /* where it was seen */
	CQS_LIST_OF(struct cqs_party) parties;
	struct cqs_aftermath then;
};

/* With repeats, it tells of the first. Its times are by the clock of its host. */
struct cqs_finding {
	const char *code;
	const char *severity; /* failure or warning */
	const char *summary;
	struct cqs_texts evidence;
	const char *advice;
	u64 count;
	u64 time_ns;
	const char *host, *device; /* these four may be absent */
	struct cqs_optional_number qpn;
	const char *owner;
	struct cqs_optional_number pid; /* only in user space */
	struct cqs_stack blamed;
	struct cqs_finding_details details;
	const char *signature; /* the same for this cause at a later look */
};

struct cqs_findings {
	struct cqs_finding *at;
	size_t nr;
};

struct cqs_verdict {
	struct cqs_findings findings; /* failures first, and else the earliest */
	struct cqs_texts looked_at;
	struct cqs_texts unseen;
	bool was_watching; /* on any of the machines, at any time that the records cover */
};

extern const struct cqs_type cqs_party_type, cqs_finding_type, cqs_verdict_type;
extern const char *const cqs_finding_codes[CQS_NR_FINDING_CODES];

bool cqs_finding_is_failure(const struct cqs_finding *finding);

static inline bool cqs_verdict_has_failure(const struct cqs_verdict *verdict)
{
	return verdict->findings.nr && cqs_finding_is_failure(verdict->findings.at);
}

#endif
