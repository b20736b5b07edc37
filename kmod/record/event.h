/* SPDX-License-Identifier: GPL-2.0 */
/* One entry of the event log. It holds no pointer, so another process can read it. */
#ifndef CQS_EVENT_H
#define CQS_EVENT_H

#include <platform.h>

/*
 * Each type, its name, and whether it is notable: a notable event can start or explain a failure,
 * so a full log gives up the others first. The comment says what an event's subject is.
 */
#define CQS_EVENT_TYPES(X)                                                              \
	X(LISTENING, "listening", false)                                                \
	X(RESOLVING, "resolving", false)                                                \
	X(RESOLVED, "resolved", false) /* "address" or "route" */                       \
	X(NO_ROUTE, "no_route", true) /* likewise */                                    \
	X(CONNECTING, "connecting", false)                                              \
	X(CONNECT_REQUEST, "connect_request", false)                                    \
	X(ACCEPTING, "accepting", false)                                                \
	X(ESTABLISHED, "established", false)                                            \
	X(REJECTED, "rejected", true) /* by the peer */                                 \
	X(REJECTING, "rejecting", true)                                                 \
	X(NO_LISTENER, "no_listener", true)                                             \
	X(UNREACHABLE, "unreachable", true)                                             \
	X(CONNECT_ERROR, "connect_error", true)                                         \
	X(ABANDONED, "abandoned", true) /* the step that it was waiting at */           \
	X(DISCONNECTED, "disconnected", true) /* who began: "local" or "peer" */        \
	X(LISTENER_CLOSED, "listener_closed", true)                                     \
	X(CM_EVENT, "cm_event", true) /* any other event of the connection manager */   \
	X(CM_FAILED, "cm_failed", true) /* the function */                              \
	X(QP_CREATED, "qp_created", false) /* the QP's type, such as "rc" */            \
	X(QP_STATE, "qp_state", false) /* the new state; the detail is the old one */   \
	X(QP_DESTROYED, "qp_destroyed", false)                                          \
	X(VERB_FAILED, "verb_failed", true) /* the verb */                              \
	X(POST_REFUSED, "post_refused", true) /* the verb; the detail is the opcode */  \
	X(ASYNC_EVENT, "async_event", true) /* the event */                             \
	X(INCIDENT, "incident", true) /* its kind; the detail is its status or event */ \
	X(PORT_DOWN, "port_down", true)                                                 \
	X(PORT_UP, "port_up", true)                                                     \
	X(PORT_MTU, "port_mtu", true)                                                   \
	X(PORT_EVENT, "port_event", false) /* the event */                              \
	X(DEVICE_ADDED, "device_added", true)                                           \
	X(DEVICE_REMOVED, "device_removed", true)                                       \
	X(DEVICE_RENAMED, "device_renamed", true)                                       \
	X(UNWATCHED, "unwatched", true)

enum cqs_event_type {
#define X(type, name, notable) CQS_EVENT_##type,
	CQS_EVENT_TYPES(X)
#undef X
	CQS_NR_EVENT_TYPES
};

/* Each number, its name, and whether two events can differ in it and still be repeats. */
#define CQS_EVENT_NUMBERS(X)                                                          \
	X(MAX_SEND_WR, "max_send_wr", false)                                          \
	X(MAX_RECV_WR, "max_recv_wr", false)                                          \
	X(MAX_SEND_SGE, "max_send_sge", false)                                        \
	X(MAX_RECV_SGE, "max_recv_sge", false)                                        \
	X(MAX_INLINE_DATA, "max_inline_data", false)                                  \
	X(MAX_WR, "max_wr", false)                                                    \
	X(MAX_SGE, "max_sge", false)                                                  \
	X(CQE, "cqe", false)                                                          \
	X(COMP_VECTOR, "comp_vector", false)                                          \
	X(PAGES, "pages", false)                                                      \
	X(LENGTH, "length", true)                                                     \
	X(ACCESS, "access", false)                                                    \
	X(ATTR_MASK, "attr_mask", false)                                              \
	X(MAX_RD_ATOMIC, "max_rd_atomic", false)                                      \
	X(MAX_DEST_RD_ATOMIC, "max_dest_rd_atomic", false)                            \
	X(PATH_MTU, "path_mtu", false)                                                \
	X(LIVE, "live", true) /* such objects on the device */                        \
	X(WORKED, "worked", true) /* such calls of this owner that succeeded first */ \
	X(NUM_SGE, "num_sge", false)                                                  \
	X(QUEUED, "queued", true) /* the limit is the queue's size */                 \
	X(UNSIGNALLED, "unsignalled", true) /* of those queued */                     \
	X(INCIDENT, "incident", true)                                                 \
	X(PEER_QPN, "peer_qpn", true)                                                 \
	X(REASON, "reason", false) /* of a reject, as InfiniBand numbers them */      \
	X(NVME_STATUS, "nvme_status", false)                                          \
	X(SRP_REASON, "srp_reason", false)                                            \
	X(MTU, "mtu", false)                                                          \
	X(OLD_MTU, "old_mtu", false)

enum cqs_event_number {
#define X(number, name, varies) CQS_NUMBER_##number,
	CQS_EVENT_NUMBERS(X)
#undef X
	CQS_NR_EVENT_NUMBERS
};

enum cqs_address_family {
	CQS_ADDRESS_NONE,
	CQS_ADDRESS_IPV4,
	CQS_ADDRESS_IPV6, /* or a GID */
};

struct cqs_address {
	u8 bytes[16];
	u16 port; /* 0 if it is not known */
	u16 family;
};

enum cqs_cm_side {
	CQS_CM_SIDE_UNKNOWN,
	CQS_CM_SIDE_ACTIVE, /* this end connected */
	CQS_CM_SIDE_PASSIVE, /* this end accepted */
};

struct cqs_endpoints {
	struct cqs_address local;
	struct cqs_address remote;
	u32 side;
	u32 established; /* at some time, not necessarily now */
};

#define CQS_EVENT_MAX_NUMBERS 7
#define CQS_EVENT_DEVICE_LEN 64

struct cqs_event_numbers {
	u8 nr;
	u8 name[CQS_EVENT_MAX_NUMBERS];
	u64 value[CQS_EVENT_MAX_NUMBERS];
	u64 limit[CQS_EVENT_MAX_NUMBERS]; /* 0 if there is none */
};

/* Start from zeros, which stand for what is not known. Names are raw: a reader escapes them. */
struct cqs_event {
	/* The log fills these in. */
	u64 id;
	u64 series; /* a hash that an event shares with its repeats */
	u64 time_ns; /* since 1970 */
	u64 last_ns; /* of the last repeat that it counts */
	u64 count;

	/* Repeats may differ in these, and in the port of the end that connected. */
	u32 qpn;
	u32 pid; /* only of a user-space owner */
	u32 cm_id; /* a serial number that the steps of one rdma_cm_id share */

	bool ongoing; /* only in a reader's copy: that step still waits, or that port is still down */

	u8 type;
	u8 port;
	u16 error; /* a positive errno */
	u32 chain;
	char device[CQS_EVENT_DEVICE_LEN];
	char driver[16];
	char owner[32];
	char subject[24];
	char detail[24];
	struct cqs_endpoints ends;
	union {
		struct cqs_event_numbers numbers;
		char old_name[CQS_EVENT_DEVICE_LEN]; /* of a device that was renamed */
	};
};

/* Sets one of an event's names, once. @text may be NULL. */
#define cqs_event_set(field, text) cqs_event_copy_name(field, sizeof(field), text)

static inline void cqs_event_copy_name(char *field, size_t size, const char *text)
{
	for (size_t i = 0; text && i < size - 1 && text[i]; i++)
		field[i] = text[i];
}

/* Adds what was asked for or seen, beside its @limit. */
static inline void cqs_event_add(struct cqs_event *event, enum cqs_event_number name, u64 value,
				 u64 limit)
{
	struct cqs_event_numbers *numbers = &event->numbers;

	if (numbers->nr == CQS_EVENT_MAX_NUMBERS)
		return;
	numbers->name[numbers->nr] = name;
	numbers->value[numbers->nr] = value;
	numbers->limit[numbers->nr++] = limit;
}

static inline unsigned int cqs_event_nr_numbers(const struct cqs_event *event)
{
	return event->type == CQS_EVENT_DEVICE_RENAMED ? 0 : event->numbers.nr;
}

extern const char *const cqs_event_type_names[CQS_NR_EVENT_TYPES];
extern const char *const cqs_event_number_names[CQS_NR_EVENT_NUMBERS];

bool cqs_event_is_notable(const struct cqs_event *event);
u64 cqs_event_series(const struct cqs_event *event);

#endif
