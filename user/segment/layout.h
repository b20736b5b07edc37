/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What lies in a segment: a header, the CQs, the chains, and a heap of blocks. It holds no pointer,
 * and its flags are bytes. It is no stored format: only the same build of the command reads it.
 */
#ifndef CQS_SEGMENT_LAYOUT_H
#define CQS_SEGMENT_LAYOUT_H

#include <netinet/in.h>

#include "record/event_log.h"
#include "record/qp_error.h"
#include "record/regions.h"
#include "record/totals.h"
#include "record/unanswered.h"
#include "stacks/layout.h"

#define CQS_SEGMENT_MAGIC 0x65706f6373716301ULL

#define CQS_MAX_DEVICES 255
#define CQS_EVENT_CAPACITY 1024
#define CQS_MAX_CQS 16384
#define CQS_MAX_INCIDENTS 4096 /* of failures, and as many of teardowns */
#define CQS_DEAD_COMMANDS_KEPT 8
#define CQS_PROGRAM_LEN 32

/* Unless it says otherwise, each time here is of cqs_clock_ns(). */
struct cqs_segment_header {
	u64 magic;
	u64 shape;
	char program[CQS_PROGRAM_LEN];
	u32 pid;
	u8 abstention;
	u8 is_full;
	u64 started_ns; /* since 1970 */
	u64 exited_ns;
	u64 limit;

	u64 heap_size;
	u32 nr_cqs; /* the entries from here on have never been used */
	u32 nr_moves; /* odd while the counts of a queue move to its device */
	u64 nr_qps;
	u64 nr_silent_qps; /* of those that have gone, as is the next */
	u64 nr_qps_polled_unseen;
	u64 nr_forgotten_teardowns;
	u64 missed;
	u64 lost;
	atomic64_t last_incident;
	atomic64_t errors_seen;
	atomic64_t strays;
};

/* Written by whoever polls, without a lock. */
struct cqs_shared_cq {
	u64 nr_polls;
	u64 found_ns; /* when a poll last found something */
	u64 nr_polls_then;
	u64 timed_from_ns; /* a request that is older waited through a pause in the polling */
	u64 armed_ns;
	u32 serial; /* 0 if the entry is free */
	u32 size;
	u8 device;
	u8 may_hide_polls; /* it may be an extended one that has no hooks */
} ____cacheline_aligned;

/* Written by cqs_segment_sample() alone. */
struct cqs_cq_samples {
	u64 sampled_ns;
	struct cqs_cq_sample {
		u64 serial;
		u64 nr_polls;
		u64 polled_ns;
	} at[CQS_MAX_CQS];
};

/* Each part begins on a page, of any size. */
#define CQS_PART_SIZE(bytes) (DIV_ROUND_UP(bytes, 65536) * 65536)
#define CQS_CQS_AT CQS_PART_SIZE(sizeof(struct cqs_segment_header))
#define CQS_SAMPLES_AT (CQS_CQS_AT + CQS_PART_SIZE(CQS_MAX_CQS * sizeof(struct cqs_shared_cq)))
#define CQS_STACKS_AT (CQS_SAMPLES_AT + CQS_PART_SIZE(sizeof(struct cqs_cq_samples)))
#define CQS_HEAP_AT (CQS_STACKS_AT + CQS_STACKS_SIZE)

enum cqs_block_kind {
	CQS_BLOCK_UNUSED,
	CQS_BLOCK_EVENTS,
	CQS_BLOCK_REGIONS,
	CQS_BLOCK_DEVICE,
	CQS_BLOCK_INCIDENT,
	CQS_BLOCK_QUEUE,
	CQS_BLOCK_SEND_SLOTS, /* these three belong to a queue */
	CQS_BLOCK_RECV_SLOTS,
	CQS_BLOCK_COMMANDS,
};

/* A block is never split or joined, so the heap can be walked while it changes. */
struct cqs_block {
	u64 size; /* of its contents, which follow */
	u32 kind; /* set last */
	u32 owner; /* the serial of its queue */
	u64 next_unused;
} ____cacheline_aligned;

struct cqs_shared_device {
	char name[CQS_EVENT_DEVICE_LEN];
	char driver[16];
	u8 number;
	u8 has_had_queues;
	u8 has_older_regions; /* from before a fork */
	struct cqs_totals retired;
};

/* Which of a connection's attributes have been set. */
enum {
	CQS_KNOWS_PEER = 1 << 0,
	CQS_KNOWS_RETRY_CNT = 1 << 1,
	CQS_KNOWS_RNR_RETRY = 1 << 2,
	CQS_KNOWS_TIMEOUT = 1 << 3,
	CQS_KNOWS_MIN_RNR_TIMER = 1 << 4,
};

struct cqs_shared_connection {
	char local[INET6_ADDRSTRLEN];
	char remote[INET6_ADDRSTRLEN];
	u32 peer_qpn;
	u8 known;
	u8 retry_cnt;
	u8 rnr_retry;
	u8 timeout;
	u8 min_rnr_timer;
};

/* What is known of a QP or an SRQ apart from its requests. Types and states are libibverbs'. */
struct cqs_queue_info {
	u64 since_ns;
	u32 serial;
	u32 qpn;
	u32 srq; /* a serial, as are the next two */
	u32 send_cq;
	u32 recv_cq;
	u32 max_send_wr;
	u32 max_recv_wr; /* its SRQ's, if it has one */
	u32 max_send_sge;
	u32 max_recv_sge;
	u16 mtu;
	u8 device;
	u8 is_srq;
	u8 type;
	u8 state; /* the last before the error state */
	u8 port;
	u8 adopted;
	u8 reached_rtr;
	u8 all_signalled;
	struct cqs_shared_connection connection;
	struct cqs_endpoints ends;
};

/* What was known of the key that a failed request used, when it failed. */
struct cqs_shared_key {
	u32 key;
	u8 has_key;
	u8 is_remote;
	u8 is_here; /* its region would be this process's */
	u8 is_partial;
	u8 has_region;
	struct cqs_region_info region;
};

struct cqs_shared_queue {
	struct cqs_ledger send;
	struct cqs_ledger recv;
	struct cqs_histogram latency;
	struct cqs_qp_error error;
	struct cqs_queue_info info;
	struct cqs_shared_key key;
};

/* Of a QP that has gone or has recovered. That of any other is still in its queue. */
struct cqs_shared_incident {
	struct cqs_incident_record record;
	struct cqs_queue_info info;
	struct cqs_shared_key key;
	u8 protocol; /* none unless its commands were followed */
	u8 has_last_counts;
	u32 nr_died;
	u32 nr_oldest;
	struct cqs_followed_command oldest[CQS_DEAD_COMMANDS_KEPT];
	struct cqs_last_counts last_counts;
};

/* Tells the segments of another build of cqscope, as far as sizes can. */
#define CQS_SEGMENT_SHAPE                                                                       \
	((sizeof(struct cqs_shared_queue) << 48) ^ (sizeof(struct cqs_shared_incident) << 36) ^ \
	 (sizeof(struct cqs_event_log) << 16) ^ (sizeof(struct cqs_region) << 8) ^              \
	 sizeof(struct cqs_commands) ^ CQS_HEAP_AT)

#endif
