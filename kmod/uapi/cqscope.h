/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The generic netlink family "cqscope". Every operation, and the multicast group, needs
 * CAP_NET_ADMIN in the initial user namespace. Enums and lists only grow, at their ends; a reader
 * skips what it does not know. Strings from the kernel are printable ASCII, with \xNN for the rest.
 *
 * Below, A{...} is a nest, and A[...] is a nest of CQS_A_ITEM nests. The CQS_A_ prefix is left out.
 *
 * CQS_CMD_WATCH       request: DEVICES[DEVICE] (none: all, later ones too), TEMPORARY
 * CQS_CMD_UNWATCH     request: TEMPORARY
 *	Two kinds of watch keep a device watched: the lasting one, and each socket's temporary one,
 *	which ends with the socket.
 * CQS_CMD_RESET
 * CQS_CMD_STATUS      reply: DEVICES[DEVICE, DRIVER, WATCHED], MISSED, STRAYS, LOST, LAST_INCIDENT,
 *	SEQUENCE (of the last event), VERSION, COUNTING, RESETS,
 *	ERRORS_SEEN (failed completions and fatal events since loading; no reset clears it),
 *	LIMITATIONS (what this kernel is too old for, as clauses that each begin with "; "),
 *	USER_QPS[NAME, COUNT] (user-space QPs seen since the last reset, by program),
 *	STORE{CHAINS, CAPACITY, DROPPED, REMEMBERED, WALKED, VERIFIED, DISAGREEMENTS,
 *	ARCHIVED, FORGOTTEN},
 *	ISER{INITIATOR{side}, TARGET{side}}, where side is COMMANDS, COMPLETIONS, ERRORS
 * CQS_CMD_ACCOUNTS    dump, for each owner on each device: DEVICE, OWNER, counts,
 *	INCIDENTS[NAME, COUNT] (now in the log, by kind), RETIRED{counts} (the part of counts that
 *	is of queues which CQS_CMD_QPS no longer lists)
 *	where counts is POSTED[NAME, COUNT], COUNTERS, LATENCY{SUM, MAX, BUCKETS}
 * CQS_CMD_QPS         dump, request: QUERY (first ask the drivers for each QP's state). For each QP
 *	and SRQ: DEVICE, OWNER, SERIAL, counts; and for a QP, QPN and info. info is what is known of
 *	DRIVER, TYPE ("rc", "ud", ...), STATE ("reset", "init", "rtr", "rts", "sqd", "sqe", "err"),
 *	ESTABLISHED (at some time), PORT, MTU, SEND_SIZE, RECV_SIZE, SEND_CQ, RECV_CQ (serials),
 *	AGE, ADOPTED (it is older than the watch, and than AGE),
 *	CONNECTION{LOCAL, REMOTE, PEER_QPN, RETRY_CNT, RNR_RETRY, ACK_TIMEOUT, MIN_RNR_TIMER},
 *	ENDPOINTS{LOCAL, LOCAL_PORT, REMOTE, REMOTE_PORT, SIDE ("active" connected, or "passive")}
 * CQS_CMD_USER_QPS    dump, request: QUERY. For each user-space QP, whose requests are not seen:
 *	DEVICE, OWNER (its program), PID, SERIAL, QPN, info (without CQs)
 * CQS_CMD_CQS         dump, for each CQ of a followed QP: DEVICE, SERIAL, SIZE, QPS (that use it),
 *	DEMAND (the sum of the sizes of their queues that complete on it), POLL_CONTEXT ("softirq",
 *	"workqueue", "direct", or "own" if the consumer polls and arms it), POLLED and ARMED (how
 *	long ago; absent if not while watched), SLOWEST{DURATION, AGE, HANDLERS[FUNCTION, MODULE]}
 *	(the longest run of handlers for one batch, and the different handlers that it had)
 * CQS_CMD_CHAINS      dump of the chains that have a count, or request: ID
 *	ID, SOURCE, COUNT, TRUNCATED, DEVICE and OWNER or SIDE and BRANCH,
 *	FRAMES[FUNCTION, MODULE, OFFSET, SIZE, GONE], innermost first
 * CQS_CMD_LOAD_START  request: portal, IOS or DURATION, INITIATOR_NAME, LUN, READ_PERCENT,
 *	BLOCK_SIZE, DEPTH, WARMUP, RATE, SEED, SEQUENTIAL, VERIFY, OVERWRITE, SOURCE_ADDRESS,
 *	SOURCE_SCOPE, DEVICE (fail on any other)
 *	portal is ADDRESS, SCOPE, PORT, TARGET_NAME (none: a private target), SIZE, CONNECTIONS,
 *	TIMEOUT, LOCAL_INVALIDATE, FAULT, FAULT_AT, FAULT_EVERY, DELAY
 *	A socket has at most one job of each kind, which ends with the socket.
 * CQS_CMD_LOAD_STOP   asks it to end
 * CQS_CMD_LOAD_STATUS reply: DONE, DEVICE, IOS, BYTES, DURATION, FAILURES, MISCOMPARES, LATENCY,
 *	UNISSUED, MESSAGE if it failed, READS{MIN, LATENCY}, WRITES{MIN, LATENCY}, DEPTH_REACHED,
 *	DEPTH_LIMIT if that is less than was asked, BEHIND, CPU_TIME (of the whole machine),
 *	RESERVED, MISCOMPARE{KIND, BLOCK, OFFSET, BYTES, EXPECTED_DATA, FOUND_DATA, OTHER_BLOCK}
 * CQS_CMD_FIND_DEVICE request: ADDRESS, SCOPE; reply: DEVICE, the one that has this local address
 * CQS_CMD_SERVE_START request: portal
 * CQS_CMD_SERVE_STOP
 * CQS_CMD_SERVE_STATUS reply: DONE, CONNECTIONS, ACCEPTED, FAILURES, MESSAGE of the last
 * CQS_CMD_HINTS       request: COUNTING; or dump, by module and then worst first: MODULE, GONE,
 *	FILE, LINE, FUNCTION, CONDITION, EXPECTED, RIGHT, WRONG
 * CQS_CMD_INCIDENTS   dump, request: ID (the least); and event of the group "incidents" (which adds
 *	SEQUENCE, one higher for each): ID, TIME, DEVICE, OWNER, SERIAL, QPN, KIND, FLUSHED, EVENT,
 *	PEER_INCIDENT, info (as it was just before), CLOSED_BY{CHAIN},
 *	CAUSE{STATUS, OPCODE, VENDOR_ERR, CHAIN}, which has COUNT and the first of that many
 *	CANDIDATES[OPCODE, SIGNALLED, AGE, CHAIN] too if the request that failed is not certain,
 *	ALIKE if so many more differ from one of those only in their memory, and OTHER_KEYS,
 *	OUTSTANDING{SENDS, RECEIVES, AGE (of the oldest send)},
 *	RECENT[OPCODE, SIGNALLED, OUTCOME, AGE, CHAIN]
 * CQS_CMD_PENDING     dump, request: AGE (the least). For each QP and SRQ: DEVICE, OWNER, SERIAL,
 *	QPN, info, PARTIAL (it may hold requests that were not seen), NO_RECEIVES (it is connected
 *	and has none posted, which need not be a fault),
 *	GROUPS[OPCODE, SIGNALLED, IDLE, COUNT, AGE, CHAIN, UNPOLLED (idle because its consumer polls
 *	only when it wants to, and has not since), UNCERTAIN (receives of an SRQ, which a QP that
 *	was reset or destroyed since may have consumed without a completion)]
 * CQS_CMD_EVENTS      dump, oldest first, request: SINCE; or ID (the least: only events that are
 *	not yet folded, and whose COUNT is then final). ID, SERIES (the same for repeats), TIME,
 *	LAST_TIME, COUNT, TYPE, and what is known of DEVICE, DRIVER, PORT, QPN, OWNER, PID, SUBJECT,
 *	DETAIL, ERRNO, REASON, CHAIN, ENDPOINTS, NUMBERS[NAME, VALUE, LIMIT], CM_ID (the same for
 *	the steps of one connection's end), ONGOING (it still waits, or is still down; not with ID)
 * CQS_CMD_EVENT_STATUS reply: TIME (now), FIRST_EVENT (since the reset), LAST_EVENT, LOST,
 *	UNSEEN[NAME] (what this kernel does not let it see)
 * CQS_CMD_PORTS       dump: DEVICE, PORT, WATCHED, STATE, MTU, NETDEV, NETDEV_MTU, TIME (of the
 *	last sample), SINCE (of the first since the reset)
 * CQS_CMD_PORT_COUNTERS dump: DEVICE, PORT, NAME, VALUE, MOVES[TIME, LAST_TIME, COUNT]
 * CQS_CMD_COMMANDS    dump, for each working QP of a known protocol, in one message or several:
 *	DEVICE, OWNER, SERIAL, QPN, PROTOCOL, REASON (why it may have others), OLDEST[command]
 *	where command is PROTOCOL, ID, OPERATION, LUN, BLOCK, BYTES, RKEY, SIDE, PROGRESS, IDLE,
 *	AGE, CHAIN. An incident has DEAD_COMMANDS{COUNT, OLDEST[command]}, and counts also have
 *	MOVED[NAME, COUNT] (bytes, by opcode) and COMMAND_TOTALS{COUNTERS, LATENCY}
 * CQS_CMD_REGIONS     dump: DEVICE, OWNER, KIND, STATE, ID (its index), CREATED{act}, ENDED{act},
 *	KEYS[KEY, PLACE, LENGTH, ACCESS, CREATED{act}, ENDED{act}, BY_PEER], latest first
 *	where act is TIME, QPN, CHAIN. An incident has KEY_TRACE{KEY, SIDE, DEVICE, PARTIAL,
 *	REGION{as these}}. Each request, cause and group has what its opcode uses of LENGTH,
 *	NUM_SGE, LKEY, LOCAL_PLACE, RKEY, PLACE and ACCESS; a group its oldest's, and BYTES
 * CQS_CMD_REGION_OWNERS dump: DEVICE, OWNER, COUNT (of live regions), VALID, BYTES
 * CQS_CMD_REGION_STATUS reply: DEVICES[DEVICE, COUNT (older than watching), PARTIAL], DROPPED
 * CQS_CMD_HISTORY     dump, for each second in which an account did something: DEVICE, OWNER, TIME,
 *	COUNT (posted), BYTES, COMMANDS (answered), FAILURES, MAX, COMMAND_MAX
 * CQS_CMD_PROFILE_START request: SOURCE ("cpu" or "offwake"), CAPACITY, FREQUENCY, PID, COMM
 * CQS_CMD_PROFILE_STOP  what it has counted stays readable
 * CQS_CMD_PROFILE_STATUS reply: SOURCE, DURATION, CAPACITY, DROPPED; of offwake DROPPED_TIME; of
 *	cpu USER_SAMPLES, IDLE_SAMPLES, CPUS, PMU_CPUS, MISSED_CPUS
 * CQS_CMD_PROFILE_CHAINS dump: place; of offwake OFF_CPU, OUTCOME and, if "woken", WAKER{place}
 *	place is COMM, ID, SOURCE, COUNT, TRUNCATED, FRAMES
 */
#ifndef CQS_UAPI_H
#define CQS_UAPI_H

#include <linux/types.h>

#define CQS_VERSION "0.1.0"

#define CQS_GENL_NAME "cqscope"
#define CQS_GENL_VERSION 1
#define CQS_GENL_INCIDENTS "incidents"

enum cqs_command {
	CQS_CMD_UNSPEC,
	CQS_CMD_WATCH,
	CQS_CMD_UNWATCH,
	CQS_CMD_RESET,
	CQS_CMD_STATUS,
	CQS_CMD_ACCOUNTS,
	CQS_CMD_QPS,
	CQS_CMD_CHAINS,
	CQS_CMD_LOAD_START,
	CQS_CMD_LOAD_STOP,
	CQS_CMD_LOAD_STATUS,
	CQS_CMD_INCIDENTS,
	CQS_CMD_PENDING,
	CQS_CMD_SERVE_START,
	CQS_CMD_SERVE_STOP,
	CQS_CMD_SERVE_STATUS,
	CQS_CMD_HINTS,
	CQS_CMD_PROFILE_START,
	CQS_CMD_PROFILE_STOP,
	CQS_CMD_PROFILE_STATUS,
	CQS_CMD_PROFILE_CHAINS,
	CQS_CMD_USER_QPS,
	CQS_CMD_CQS,
	CQS_CMD_FIND_DEVICE,
	CQS_CMD_EVENTS,
	CQS_CMD_PORTS,
	CQS_CMD_PORT_COUNTERS,
	CQS_CMD_EVENT_STATUS,
	CQS_CMD_COMMANDS,
	CQS_CMD_REGIONS,
	CQS_CMD_REGION_OWNERS,
	CQS_CMD_REGION_STATUS,
	CQS_CMD_HISTORY,
};

/*
 * Each attribute, its form, and its JSON key. A NUMBER is a u64, a BOOL a u8, and times are in ns.
 * An OBJECT is a nest, a LIST a nest of items, and a MAP a list of NAME and COUNT.
 */
#define CQS_ATTRIBUTES(X)                                \
	X(PAD, NONE, "")                                 \
	X(ITEM, OBJECT, "item")                          \
	X(NAME, STRING, "name")                          \
	X(COUNT, NUMBER, "count")                        \
	X(ID, NUMBER, "id")                              \
	X(DEVICES, LIST, "devices")                      \
	X(DEVICE, STRING, "device")                      \
	X(WATCHED, BOOL, "watched")                      \
	X(TEMPORARY, BOOL, "temporary")                  \
	X(OWNER, STRING, "owner")                        \
	X(SERIAL, NUMBER, "serial")                      \
	X(QPN, NUMBER, "qpn")                            \
	X(POSTED, MAP, "posted")                         \
	X(COUNTERS, COUNTERS, "")                        \
	X(LATENCY, OBJECT, "histogram")                  \
	X(SUM, NUMBER, "sum")                            \
	X(MAX, NUMBER, "max")                            \
	X(BUCKETS, BUCKETS, "buckets")                   \
	X(MISSED, NUMBER, "missed")                      \
	X(STRAYS, NUMBER, "strays")                      \
	X(STORE, OBJECT, "store")                        \
	X(CHAINS, NUMBER, "chains")                      \
	X(CAPACITY, NUMBER, "capacity")                  \
	X(DROPPED, NUMBER, "dropped")                    \
	X(REMEMBERED, NUMBER, "remembered")              \
	X(WALKED, NUMBER, "walked")                      \
	X(VERIFIED, NUMBER, "verified")                  \
	X(DISAGREEMENTS, NUMBER, "disagreements")        \
	X(ISER, OBJECT, "iser")                          \
	X(INITIATOR, OBJECT, "initiator")                \
	X(TARGET, OBJECT, "target")                      \
	X(COMMANDS, NUMBER, "commands")                  \
	X(COMPLETIONS, NUMBER, "completions")            \
	X(ERRORS, MAP, "errors")                         \
	X(SOURCE, STRING, "source")                      \
	X(SIDE, STRING, "side")                          \
	X(BRANCH, STRING, "branch")                      \
	X(TRUNCATED, BOOL, "truncated")                  \
	X(FRAMES, LIST, "frames")                        \
	X(FUNCTION, STRING, "function")                  \
	X(MODULE, STRING, "module")                      \
	X(OFFSET, NUMBER, "offset")                      \
	X(GONE, BOOL, "gone")                            \
	X(ADDRESS, NONE, "") /* 4 or 16 bytes */         \
	X(SCOPE, NUMBER, "scope") /* an ifindex */       \
	X(READ_PERCENT, NUMBER, "read_percent")          \
	X(BLOCK_SIZE, NUMBER, "bs")                      \
	X(DEPTH, NUMBER, "depth")                        \
	X(CONNECTIONS, NUMBER, "connections")            \
	X(IOS, NUMBER, "ios")                            \
	X(DURATION, NUMBER, "duration_ns")               \
	X(TIMEOUT, NUMBER, "timeout_ns")                 \
	X(VERIFY, BOOL, "verify")                        \
	X(FAULT, NUMBER, "fault") /* a cqs_fault */      \
	X(DONE, BOOL, "done")                            \
	X(BYTES, NUMBER, "bytes")                        \
	X(FAILURES, NUMBER, "errors")                    \
	X(MISCOMPARES, NUMBER, "miscompares")            \
	X(MESSAGE, STRING, "failure")                    \
	X(LOST, NUMBER, "lost")                          \
	X(LAST_INCIDENT, NUMBER, "last_incident")        \
	X(SEQUENCE, NUMBER, "sequence")                  \
	X(TIME, NUMBER, "time_ns") /* since 1970 */      \
	X(KIND, STRING, "kind")                          \
	X(FLUSHED, NUMBER, "flushed")                    \
	X(EVENT, STRING, "event")                        \
	X(PEER_INCIDENT, NUMBER, "peer_incident")        \
	X(CONNECTION, OBJECT, "connection")              \
	X(LOCAL, STRING, "local_address")                \
	X(REMOTE, STRING, "remote_address")              \
	X(PEER_QPN, NUMBER, "peer_qpn")                  \
	X(RETRY_CNT, NUMBER, "retry_cnt")                \
	X(RNR_RETRY, NUMBER, "rnr_retry")                \
	X(ACK_TIMEOUT, NUMBER, "timeout")                \
	X(MIN_RNR_TIMER, NUMBER, "min_rnr_timer")        \
	X(CAUSE, OBJECT, "cause")                        \
	X(STATUS, STRING, "status")                      \
	X(OPCODE, STRING, "opcode")                      \
	X(VENDOR_ERR, NUMBER, "vendor_err")              \
	X(CHAIN, NUMBER, "chain") /* 0: none kept */     \
	X(CLOSED_BY, OBJECT, "closed_by")                \
	X(RECENT, LIST, "last_requests")                 \
	X(SIGNALLED, BOOL, "signalled")                  \
	X(OUTCOME, STRING, "outcome")                    \
	X(AGE, NUMBER, "age_ns")                         \
	X(NO_RECEIVES, BOOL, "no_receives")              \
	X(GROUPS, LIST, "groups")                        \
	X(IDLE, BOOL, "idle")                            \
	X(PORT, NUMBER, "port")                          \
	X(TARGET_NAME, STRING, "target")                 \
	X(INITIATOR_NAME, STRING, "initiator")           \
	X(LUN, NUMBER, "lun")                            \
	X(SIZE, NUMBER, "size")                          \
	X(WARMUP, NUMBER, "warmup_ns")                   \
	X(RATE, NUMBER, "rate")                          \
	X(SEED, NUMBER, "seed")                          \
	X(SEQUENTIAL, BOOL, "sequential")                \
	X(OVERWRITE, BOOL, "overwrite")                  \
	X(LOCAL_INVALIDATE, BOOL, "local_invalidate")    \
	X(FAULT_AT, NUMBER, "fault_at")                  \
	X(FAULT_EVERY, NUMBER, "fault_every")            \
	X(DELAY, NUMBER, "delay_ns")                     \
	X(UNISSUED, NUMBER, "unissued")                  \
	X(ACCEPTED, NUMBER, "accepted")                  \
	X(VERSION, STRING, "version")                    \
	X(COUNTING, BOOL, "counting")                    \
	X(FILE, STRING, "file")                          \
	X(LINE, NUMBER, "line")                          \
	X(EXPECTED, BOOL, "expected")                    \
	X(RIGHT, NUMBER, "right")                        \
	X(WRONG, NUMBER, "wrong")                        \
	X(FREQUENCY, NUMBER, "frequency")                \
	X(PID, NUMBER, "pid")                            \
	X(COMM, STRING, "comm")                          \
	X(OFF_CPU, NUMBER, "time_ns")                    \
	X(WAKER, OBJECT, "waker")                        \
	X(DROPPED_TIME, NUMBER, "dropped_ns")            \
	X(USER_SAMPLES, NUMBER, "user_samples")          \
	X(IDLE_SAMPLES, NUMBER, "idle_samples")          \
	X(CPUS, NUMBER, "cpus")                          \
	X(PMU_CPUS, NUMBER, "pmu_cpus")                  \
	X(MISSED_CPUS, NUMBER, "missed_cpus")            \
	X(RESETS, NUMBER, "resets")                      \
	X(ERRORS_SEEN, NUMBER, "errors_seen")            \
	X(INCIDENTS, MAP, "incidents")                   \
	X(DRIVER, STRING, "driver")                      \
	X(STATE, STRING, "state")                        \
	X(CANDIDATES, LIST, "candidates")                \
	X(PARTIAL, BOOL, "partial")                      \
	X(UNPOLLED, BOOL, "unpolled")                    \
	X(QUERY, BOOL, "query")                          \
	X(USER_QPS, MAP, "user_qps_seen")                \
	X(TYPE, STRING, "type")                          \
	X(ESTABLISHED, BOOL, "established")              \
	X(MTU, NUMBER, "mtu")                            \
	X(SEND_SIZE, NUMBER, "send_size")                \
	X(RECV_SIZE, NUMBER, "recv_size")                \
	X(SEND_CQ, NUMBER, "send_cq")                    \
	X(RECV_CQ, NUMBER, "recv_cq")                    \
	X(ADOPTED, BOOL, "adopted")                      \
	X(ENDPOINTS, OBJECT, "endpoints")                \
	X(LOCAL_PORT, NUMBER, "local_port")              \
	X(REMOTE_PORT, NUMBER, "remote_port")            \
	X(OUTSTANDING, OBJECT, "outstanding")            \
	X(SENDS, NUMBER, "sends")                        \
	X(RECEIVES, NUMBER, "receives")                  \
	X(QPS, NUMBER, "qps")                            \
	X(DEMAND, NUMBER, "demand")                      \
	X(POLL_CONTEXT, STRING, "poll_context")          \
	X(POLLED, NUMBER, "polled_ago_ns")               \
	X(ARMED, NUMBER, "armed_ago_ns")                 \
	X(SLOWEST, OBJECT, "slowest")                    \
	X(HANDLERS, LIST, "handlers")                    \
	X(SOURCE_ADDRESS, NONE, "")                      \
	X(SOURCE_SCOPE, NUMBER, "source_scope")          \
	X(READS, OBJECT, "read")                         \
	X(WRITES, OBJECT, "write")                       \
	X(MIN, NUMBER, "min")                            \
	X(DEPTH_REACHED, NUMBER, "depth_reached")        \
	X(DEPTH_LIMIT, STRING, "depth_limit")            \
	X(BEHIND, NUMBER, "behind_ns")                   \
	X(CPU_TIME, NUMBER, "cpu_ns")                    \
	X(RESERVED, NUMBER, "reserved_bytes")            \
	X(MISCOMPARE, OBJECT, "miscompare")              \
	X(BLOCK, NUMBER, "block")                        \
	X(OTHER_BLOCK, NUMBER, "other_block")            \
	X(EXPECTED_DATA, STRING, "expected")             \
	X(FOUND_DATA, STRING, "found")                   \
	X(SERIES, NUMBER, "series")                      \
	X(LAST_TIME, NUMBER, "last_time_ns")             \
	X(SUBJECT, STRING, "subject")                    \
	X(DETAIL, STRING, "detail")                      \
	X(ERRNO, NUMBER, "errno")                        \
	X(REASON, STRING, "reason")                      \
	X(NUMBERS, LIST, "numbers")                      \
	X(VALUE, NUMBER, "value")                        \
	X(LIMIT, NUMBER, "limit")                        \
	X(FIRST_EVENT, NUMBER, "first_event")            \
	X(LAST_EVENT, NUMBER, "last_event")              \
	X(UNSEEN, LIST, "unseen")                        \
	X(NETDEV, STRING, "netdev")                      \
	X(NETDEV_MTU, NUMBER, "netdev_mtu")              \
	X(SINCE, NUMBER, "since_ns")                     \
	X(MOVES, LIST, "moves")                          \
	X(RETIRED, OBJECT, "retired")                    \
	X(CM_ID, NUMBER, "cm_id")                        \
	X(ONGOING, BOOL, "ongoing")                      \
	X(ARCHIVED, NUMBER, "archived")                  \
	X(FORGOTTEN, NUMBER, "forgotten")                \
	X(CONDITION, STRING, "condition")                \
	X(MOVED, MAP, "bytes")                           \
	X(COMMAND_TOTALS, OBJECT, "commands")            \
	X(LENGTH, NUMBER, "length")                      \
	X(NUM_SGE, NUMBER, "num_sge")                    \
	X(LKEY, NUMBER, "lkey")                          \
	X(LOCAL_PLACE, NUMBER, "local_place")            \
	X(RKEY, NUMBER, "rkey")                          \
	X(PLACE, NUMBER, "place")                        \
	X(ACCESS, STRING, "access")                      \
	X(PROTOCOL, STRING, "protocol")                  \
	X(OPERATION, STRING, "operation")                \
	X(PROGRESS, STRING, "progress")                  \
	X(OLDEST, LIST, "oldest")                        \
	X(DEAD_COMMANDS, OBJECT, "commands")             \
	X(KEY_TRACE, OBJECT, "key")                      \
	X(KEY, NUMBER, "key")                            \
	X(KEYS, LIST, "keys")                            \
	X(REGION, OBJECT, "region")                      \
	X(CREATED, OBJECT, "created")                    \
	X(ENDED, OBJECT, "ended")                        \
	X(BY_PEER, BOOL, "by_peer")                      \
	X(VALID, NUMBER, "valid")                        \
	X(COMMAND_MAX, NUMBER, "max_command_latency_ns") \
	X(LAST_COUNTS, OBJECT, "last_counts")            \
	X(QUANTILES, OBJECT, "latency_ns")               \
	X(P50, NUMBER, "p50")                            \
	X(P99, NUMBER, "p99")                            \
	X(P999, NUMBER, "p999")                          \
	X(UNCERTAIN, BOOL, "uncertain")                  \
	X(LIMITATIONS, STRING, "limitations")            \
	X(ALIKE, NUMBER, "alike")                        \
	X(OTHER_KEYS, BOOL, "other_keys")

enum cqs_attribute {
	CQS_A_UNSPEC,
#define X(name, form, key) CQS_A_##name,
	CQS_ATTRIBUTES(X)
#undef X
	CQS_NR_ATTRIBUTES
};

/* Beside posted. In a COUNTERS nest, each is a u64 whose type is its enum value plus one. */
#define CQS_COUNTERS(X)                                                             \
	X(REJECTED, "rejected", "Work requests that the driver refused")            \
	X(COMPLETED, "completed", "Successful completions")                         \
	X(FAILED, "failed", "Completions with a real error")                        \
	X(FLUSHED, "flushed", "Completions that were flushed")                      \
	X(IMPLIED, "implied", "Unsignalled requests retired by a later completion") \
	X(PENDING, "pending", "Requests still outstanding")                         \
	X(ABANDONED, "abandoned", "Requests no longer followed")                    \
	X(UNTRACKED, "untracked", "Completions whose post was not followed")        \
	X(UNTIMED, "untimed", "Completions that waited for a poll, and so have no latency")

enum cqs_counter {
#define X(name, key, help) CQS_##name,
	CQS_COUNTERS(X)
#undef X
	CQS_NR_COUNTERS
};

/* In the COUNTERS of COMMAND_TOTALS. Each that has started is in one of the next five. */
#define CQS_COMMAND_COUNTERS(X)                                                       \
	X(STARTED, "started", "Commands that were sent, or that arrived")             \
	X(ANSWERED, "answered", "Commands that have been answered")                   \
	X(ABORTED, "aborted", "Commands ended by an abort, a reset or a logout")      \
	X(DIED, "died", "Commands that had no answer when their QP failed or closed") \
	X(UNFOLLOWED, "unfollowed", "Commands no longer followed")                    \
	X(PENDING, "pending", "Commands that wait for their answer")                  \
	X(UNREAD, "unread", "Messages whose header could not be read or understood")

enum cqs_command_counter {
#define X(name, key, help) CQS_COMMANDS_##name,
	CQS_COMMAND_COUNTERS(X)
#undef X
	CQS_NR_COMMAND_COUNTERS
};

/* A place is so many low bits of an address. No more of one leaves the module. */
#define CQS_PLACE_BITS 30

/* BUCKETS is an array of these: the buckets that are not empty, in rising order. */
struct cqs_bucket {
	__u64 ns; /* within 1/64 of each sample in it */
	__u64 count;
};

enum cqs_fault {
	CQS_FAULT_NONE,
	CQS_FAULT_BAD_RKEY,
	CQS_FAULT_BAD_LKEY,
	CQS_FAULT_NO_RECV,
	CQS_FAULT_SHORT_PDU,
	CQS_FAULT_BAD_OPCODE,
	CQS_FAULT_OVERLONG_SEND,
	CQS_FAULT_CORRUPT_DATA,
	CQS_FAULT_DROP_RESPONSE,
	CQS_FAULT_DELAY,
	CQS_FAULT_DISCONNECT,
	CQS_NR_FAULTS
};

#define CQS_MAX_WATCHED_NAMES 32
#define CQS_SECTOR_SIZE 512
#define CQS_MAX_BLOCK_SIZE (1 << 20)
#define CQS_MAX_LOAD_DEPTH 4096
#define CQS_MAX_CONNECTIONS 1024
/* Of block size x depth x connections */
#define CQS_MAX_IN_FLIGHT (1 << 30)
#define CQS_MAX_IOS (1ULL << 42)
#define CQS_MAX_DURATION (365 * 86400 * 1000000000ULL)
#define CQS_MAX_RATE 1000000000
#define CQS_MAX_SIZE (1ULL << 62)
#define CQS_MAX_LUN 16383
#define CQS_MAX_IQN_LEN 223
#define CQS_MAX_COMM_LEN 15
#define CQS_MAX_FREQUENCY 10000
#define CQS_MAX_PROFILE_CAPACITY (1 << 18)

#define CQS_DEFAULT_TIMEOUT (30 * 1000000000ULL)
#define CQS_DEFAULT_DELAY (50 * 1000000ULL)
#define CQS_DEFAULT_DISK_SIZE (64 << 20)
#define CQS_DEFAULT_SESSIONS 64
#define CQS_DEFAULT_FREQUENCY 99
#define CQS_DEFAULT_PROFILE_CAPACITY 16384

#endif
