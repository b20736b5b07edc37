/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* The names that CQS_CMD_EVENTS gives as an event's TYPE, and in its NUMBERS. */
#ifndef CQS_UAPI_EVENTS_H
#define CQS_UAPI_EVENTS_H

/*
 * Each type, its name, and whether it is notable: a notable event can start or explain a failure,
 * so a full log gives up the others first. The comment says what an event's subject is.
 */
#define CQS_EVENT_TYPES(X)                                                                      \
	X(LISTENING, "listening", false)                                                        \
	X(RESOLVING, "resolving", false)                                                        \
	X(RESOLVED, "resolved", false) /* "address" or "route" */                               \
	X(NO_ROUTE, "no_route", true) /* likewise */                                            \
	X(CONNECTING, "connecting", false)                                                      \
	X(CONNECT_REQUEST, "connect_request", false)                                            \
	X(ACCEPTING, "accepting", false)                                                        \
	X(ESTABLISHED, "established", false)                                                    \
	X(REJECTED, "rejected", true) /* by the peer */                                         \
	X(REJECTING, "rejecting", true)                                                         \
	X(NO_LISTENER, "no_listener", true)                                                     \
	X(UNREACHABLE, "unreachable", true)                                                     \
	X(CONNECT_ERROR, "connect_error", true)                                                 \
	X(ABANDONED, "abandoned", true) /* the step that it was waiting at */                   \
	X(DISCONNECTED, "disconnected", true) /* who began: "local" or "peer" */                \
	X(LISTENER_CLOSED, "listener_closed", true)                                             \
	X(CM_EVENT, "cm_event", true) /* any other event of the connection manager */           \
	X(CM_FAILED, "cm_failed", true) /* the function */                                      \
	X(QP_CREATED, "qp_created", false) /* the QP's type, such as "rc" */                    \
	X(QP_STATE, "qp_state", false) /* the new state; the detail is the old one */           \
	X(QP_DESTROYED, "qp_destroyed", false)                                                  \
	X(VERB_FAILED, "verb_failed", true) /* the verb */                                      \
	X(POST_REFUSED, "post_refused", true) /* the verb; the detail is the opcode */          \
	X(ASYNC_EVENT, "async_event", true) /* the event */                                     \
	X(INCIDENT, "incident", true) /* its kind; the detail is its status or event */         \
	X(PORT_DOWN, "port_down", true)                                                         \
	X(PORT_UP, "port_up", true)                                                             \
	X(PORT_MTU, "port_mtu", true)                                                           \
	X(PORT_EVENT, "port_event", false) /* the event */                                      \
	X(SLOW_HANDLER, "slow_handler", true) /* the function; the detail may be "or_others" */ \
	X(DEVICE_ADDED, "device_added", true)                                                   \
	X(DEVICE_REMOVED, "device_removed", true)                                               \
	X(DEVICE_RENAMED, "device_renamed", true)                                               \
	X(UNWATCHED, "unwatched", true)                                                         \
	X(SLOW_REQUEST, "slow_request", false) /* the opcode */                                 \
	X(SLOW_COMMAND, "slow_command", false) /* the operation; the detail is the role */

enum cqs_event_type {
#define X(type, name, notable) CQS_EVENT_##type,
	CQS_EVENT_TYPES(X)
#undef X
	CQS_NR_EVENT_TYPES
};

/* Each number, its name, and whether two events can differ in it and still be repeats. */
#define CQS_EVENT_NUMBERS(X)                                                     \
	X(MAX_SEND_WR, "max_send_wr", false)                                     \
	X(MAX_RECV_WR, "max_recv_wr", false)                                     \
	X(MAX_SEND_SGE, "max_send_sge", false)                                   \
	X(MAX_RECV_SGE, "max_recv_sge", false)                                   \
	X(MAX_INLINE_DATA, "max_inline_data", false)                             \
	X(MAX_WR, "max_wr", false)                                               \
	X(MAX_SGE, "max_sge", false)                                             \
	X(CQE, "cqe", false)                                                     \
	X(COMP_VECTOR, "comp_vector", false)                                     \
	X(PAGES, "pages", false)                                                 \
	X(LENGTH, "length", true)                                                \
	X(ACCESS, "access", false)                                               \
	X(ATTR_MASK, "attr_mask", false)                                         \
	X(MAX_RD_ATOMIC, "max_rd_atomic", false)                                 \
	X(MAX_DEST_RD_ATOMIC, "max_dest_rd_atomic", false)                       \
	X(PATH_MTU, "path_mtu", false)                                           \
	X(LIVE, "live", true) /* such objects on the device */                   \
	X(WORKED, "worked", true) /* those of them that are this owner's */      \
	X(NUM_SGE, "num_sge", false)                                             \
	X(QUEUED, "queued", true) /* the limit is the queue's size */            \
	X(UNSIGNALLED, "unsignalled", true) /* of those queued */                \
	X(INCIDENT, "incident", true)                                            \
	X(PEER_QPN, "peer_qpn", true)                                            \
	X(REASON, "reason", false) /* of a reject, as InfiniBand numbers them */ \
	X(NVME_STATUS, "nvme_status", false)                                     \
	X(SRP_REASON, "srp_reason", false)                                       \
	X(COMPLETIONS, "completions", true)                                      \
	X(DURATION, "duration_ns", true)                                         \
	X(MTU, "mtu", false)                                                     \
	X(OLD_MTU, "old_mtu", false)                                             \
	X(LATENCY, "latency_ns", true)                                           \
	X(COMMAND_ID, "command_id", true)                                        \
	X(LUN, "lun", true)                                                      \
	X(BLOCK, "block", true)                                                  \
	X(MEMLOCK, "memlock", false) /* a program's RLIMIT_MEMLOCK, if it has one */

enum cqs_event_number {
#define X(number, name, varies) CQS_NUMBER_##number,
	CQS_EVENT_NUMBERS(X)
#undef X
	CQS_NR_EVENT_NUMBERS
};

#endif
